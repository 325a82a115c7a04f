-- One benchmark may be stored under two names: a full one, with its program and its parameters, and
-- the short one that suites, some formats and older imports give it. Runs never change, so the two
-- are joined when they are read.
ALTER TABLE benchmarks ADD COLUMN former_name TEXT;
CREATE INDEX benchmarks_by_former_name ON benchmarks (former_name) WHERE former_name IS NOT NULL;

-- Each full name, with where it first had a result.
CREATE VIEW claims AS
SELECT former_name, name, runs.id AS run, sha
FROM benchmarks CROSS JOIN runs
    ON runs.id = (SELECT min(run) FROM summaries WHERE benchmark = benchmarks.id)
WHERE former_name IS NOT NULL;

-- Each name, with where it last had a result.
CREATE VIEW sightings AS
SELECT name, runs.id AS run, source LIKE 'import:%' AS is_import
FROM benchmarks CROSS JOIN runs
    ON runs.id = (SELECT max(run) FROM summaries WHERE benchmark = benchmarks.id);

-- The short name's history belongs to the full name that claimed it first. It belongs to none if
-- several did so at one commit, or if one run has both names. The benchmark goes by its full name,
-- unless wick itself measures it under the short one.
CREATE VIEW named_benchmarks AS
SELECT *, coalesce((
    SELECT CASE WHEN last.is_import THEN first.name ELSE last.name END
    FROM claims first CROSS JOIN sightings last
    WHERE first.former_name = coalesce(own.former_name, own.name)
        AND last.name = first.former_name
        AND own.name IN (first.name, last.name)
        AND first.run = (SELECT min(run) FROM claims WHERE former_name = first.former_name)
        AND last.run = (SELECT max(run) FROM sightings WHERE name = last.name)
        AND NOT EXISTS (SELECT 1 FROM claims
            WHERE former_name = first.former_name AND sha = first.sha AND name != first.name)
        AND NOT EXISTS (SELECT 1 FROM benchmarks CROSS JOIN summaries ON benchmark = id
            WHERE name = first.name AND run = last.run)
), name) AS current_name
FROM benchmarks own;
