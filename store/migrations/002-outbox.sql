-- Webhook messages. No URL or secret is ever stored: a webhook is known by its name.

-- Messages that have not been delivered yet.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    uid TEXT NOT NULL,
    event TEXT NOT NULL, -- JSON
    created_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    UNIQUE (target, uid)
);

-- What each audience has been told, so that it is told once.
CREATE TABLE announcements (
    audience TEXT NOT NULL,
    finding TEXT NOT NULL,
    place TEXT NOT NULL,
    size REAL NOT NULL,
    PRIMARY KEY (audience, finding, place)
) WITHOUT ROWID;
