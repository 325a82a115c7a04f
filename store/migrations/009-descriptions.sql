-- 1: nothing says which way is better.
ALTER TABLE benchmarks ADD COLUMN lacks_direction INTEGER NOT NULL DEFAULT 0;
-- How many bytes one operation handles; 0: not known.
ALTER TABLE benchmarks ADD COLUMN bytes REAL NOT NULL DEFAULT 0;
ALTER TABLE benchmarks ADD COLUMN label TEXT;
