-- The rounds behind a run. Lists of averages are packed as samples are.
ALTER TABLE runs ADD COLUMN partner TEXT; -- the uid of the other side of a comparison
ALTER TABLE runs ADD COLUMN block_rate REAL NOT NULL DEFAULT 0;
ALTER TABLE measurements ADD COLUMN rounds BLOB;
ALTER TABLE measurements ADD COLUMN reference_rounds BLOB;
ALTER TABLE measurements ADD COLUMN placement INTEGER NOT NULL DEFAULT 0;
