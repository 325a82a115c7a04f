-- What `wick serve` hosts. Each project's results are in a file of their own.

CREATE TABLE projects (
    name TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL
) WITHOUT ROWID;

-- No token is stored, only its hash. Revoking one deletes its row.
CREATE TABLE tokens (
    id TEXT NOT NULL UNIQUE,
    hash TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL REFERENCES projects,
    may_write INTEGER NOT NULL,
    label TEXT,
    created_at INTEGER NOT NULL
);
