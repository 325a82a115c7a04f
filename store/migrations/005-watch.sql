-- How far `wick watch` has come, and what is known of each server.

-- The branches and tags that a watcher chose at a start. A choice that is not here is a first start.
CREATE TABLE watch_starts (
    remote TEXT NOT NULL,
    choice TEXT NOT NULL, -- its patterns, one a line
    PRIMARY KEY (remote, choice)
) WITHOUT ROWID;

-- The last commit of each branch and tag that has been dealt with.
CREATE TABLE watched_refs (
    remote TEXT NOT NULL,
    name TEXT NOT NULL,
    sha TEXT NOT NULL,
    PRIMARY KEY (remote, name)
) WITHOUT ROWID;

-- Commits that have their verdict.
CREATE TABLE watched_commits (
    sha TEXT PRIMARY KEY,
    failure TEXT, -- why it cannot serve as a base
    finished INTEGER NOT NULL
) WITHOUT ROWID;

-- How far each list of a server has been read. A list is known by a hash of its URL.
CREATE TABLE server_lists (
    id INTEGER PRIMARY KEY,
    list TEXT NOT NULL UNIQUE,
    cursor TEXT
);

-- The runs and comparisons that those lists named, in their order.
CREATE TABLE server_items (
    id INTEGER PRIMARY KEY,
    list INTEGER NOT NULL REFERENCES server_lists,
    uid TEXT NOT NULL,
    UNIQUE (list, uid)
);
