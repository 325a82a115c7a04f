-- What people decided about results.
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    made_at INTEGER NOT NULL,
    json TEXT NOT NULL
);
CREATE INDEX records_by_kind ON records (kind, made_at);

-- The runs and comparisons that removals have taken out, and that are never stored again.
CREATE TABLE removed (uid TEXT PRIMARY KEY) WITHOUT ROWID;
