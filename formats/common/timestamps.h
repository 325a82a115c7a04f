/* Dates and times in other tools' files. */
#pragma once

#include <stdint.h>

/* Seconds since 1970 from "2026-01-31", with an optional time and zone (UTC without one). 0 for
 * anything else, and for NULL. */
int64_t timestamp_parse(const char *text);

/* The line without the timestamp that a CI service or `ts` put before it, if it has one. */
const char *timestamp_skip(const char *line);
