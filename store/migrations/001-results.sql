-- Runs, their samples, and comparisons. docs/store.md explains the tables.

CREATE TABLE testbeds (
    id INTEGER PRIMARY KEY,
    cpu TEXT,
    cores INTEGER NOT NULL,
    memory_bytes INTEGER NOT NULL,
    kernel TEXT,
    governor TEXT,
    compiler TEXT,
    flags TEXT,
    pinned INTEGER NOT NULL,
    pinned_cpu INTEGER NOT NULL,
    niceness INTEGER NOT NULL
);
CREATE INDEX testbeds_by_machine ON testbeds (cpu, memory_bytes, kernel);

-- A run describes its commit, so that a history can be drawn without the repository.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    sha TEXT NOT NULL,
    parents TEXT NOT NULL, -- one a line
    subject TEXT,
    committed_at INTEGER NOT NULL,
    tags TEXT NOT NULL, -- one a line
    measured_at INTEGER NOT NULL,
    source TEXT,
    testbed INTEGER NOT NULL REFERENCES testbeds,
    reference TEXT
);
CREATE INDEX runs_by_commit ON runs (sha, measured_at);

-- What stays the same from run to run.
CREATE TABLE benchmarks (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    metric TEXT NOT NULL,
    unit TEXT NOT NULL,
    higher_is_better INTEGER NOT NULL,
    items REAL NOT NULL,
    library TEXT,
    input TEXT
);
CREATE INDEX benchmarks_by_name ON benchmarks (name, metric);

-- Stored run by run, so that loading one reads few pages.
CREATE TABLE measurements (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    benchmark INTEGER NOT NULL REFERENCES benchmarks,
    cold REAL NOT NULL,
    reference_ratio REAL NOT NULL,
    failure TEXT,
    samples BLOB NOT NULL
);
CREATE INDEX measurements_by_run ON measurements (run);

-- Derived from measurements, and stored benchmark by benchmark, so that a history reads few pages
-- and no samples.
CREATE TABLE summaries (
    benchmark INTEGER NOT NULL REFERENCES benchmarks,
    run INTEGER NOT NULL REFERENCES runs,
    value REAL NOT NULL,
    low REAL NOT NULL,
    open REAL NOT NULL,
    close REAL NOT NULL,
    high REAL NOT NULL,
    mean REAL,
    samples INTEGER NOT NULL,
    reference_ratio REAL NOT NULL,
    PRIMARY KEY (benchmark, run)
) WITHOUT ROWID;

CREATE TABLE comparisons (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    base TEXT,
    head TEXT,
    head_subject TEXT,
    head_is_dirty INTEGER NOT NULL,
    measured_at INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    report TEXT NOT NULL -- JSON
);
