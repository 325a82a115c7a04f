-- A metric may once have been stored as a benchmark of its own, beside the one that it belongs to.
-- So two names that one run has stay apart only if it has both for the same metric.
DROP VIEW named_benchmarks;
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
            WHERE name = first.name AND metric = own.metric AND run = last.run)
), name) AS current_name
FROM benchmarks own;
