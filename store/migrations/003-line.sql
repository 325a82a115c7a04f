-- Whether a run's commit was on the main branch when it was measured: 1 yes, 2 no, 0 not known.
ALTER TABLE runs ADD COLUMN line INTEGER NOT NULL DEFAULT 0;
