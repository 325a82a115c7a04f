-- Browsers that are signed in to a server. A cookie has a row for each project, and is stored only
-- as a hash.
CREATE TABLE sessions (
    hash TEXT NOT NULL,
    token TEXT NOT NULL REFERENCES tokens (id) ON DELETE CASCADE,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (hash, token)
);
