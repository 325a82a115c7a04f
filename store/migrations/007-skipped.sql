-- 1: the failure is only that the benchmark was not run.
ALTER TABLE measurements ADD COLUMN skipped INTEGER NOT NULL DEFAULT 0;
