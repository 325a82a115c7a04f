-- What a list of comparisons shows, so that it reads no report.
ALTER TABLE comparisons ADD COLUMN pull INTEGER NOT NULL DEFAULT 0; -- 0: not of a pull request
ALTER TABLE comparisons ADD COLUMN title TEXT;
ALTER TABLE comparisons ADD COLUMN branch TEXT;
ALTER TABLE comparisons ADD COLUMN author TEXT;
ALTER TABLE comparisons ADD COLUMN needs_look INTEGER NOT NULL DEFAULT 0;
ALTER TABLE comparisons ADD COLUMN regressed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE comparisons ADD COLUMN improved INTEGER NOT NULL DEFAULT 0;

UPDATE comparisons SET
    needs_look = json_extract(report, '$.needs_look') IS 1,
    regressed = (SELECT count(*) FROM json_each(report, '$.benchmarks')
                 WHERE json_extract(value, '$.verdict') = 'regressed'),
    improved = (SELECT count(*) FROM json_each(report, '$.benchmarks')
                WHERE json_extract(value, '$.verdict') = 'improved')
WHERE json_valid(report);

-- In the table, these columns lie behind the report, which may fill many pages.
CREATE INDEX comparison_headings ON comparisons (id, uid, base, head, head_subject, head_is_dirty,
    measured_at, outcome, pull, title, branch, author, needs_look, regressed, improved);
