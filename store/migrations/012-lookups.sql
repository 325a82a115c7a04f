-- One measurement is found without reading its whole run, and failures without reading them all.
DROP INDEX measurements_by_run;
CREATE INDEX measurements_by_run ON measurements (run, benchmark);
CREATE INDEX failed_measurements ON measurements (run) WHERE failure IS NOT NULL;
