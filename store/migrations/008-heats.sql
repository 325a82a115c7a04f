-- The rounds in which a codec took turns with its rivals, which have the same number as `heat`.
ALTER TABLE measurements ADD COLUMN heat INTEGER NOT NULL DEFAULT 0;
ALTER TABLE measurements ADD COLUMN heat_rounds BLOB;
