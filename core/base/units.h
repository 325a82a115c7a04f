/* Quantities as people read and write them. */
#pragma once

#include <stdbool.h>

/* Returned by value, so `units_format(...).text` can be an argument of printf. */
struct quantity_text {
    char text[64];
};

/* Three significant digits: "ns", "bytes" and "bytes/s" are scaled ("1.23 ms", "4.50 KiB", "8.3
 * GB/s"), "count" has no unit ("12.3M"), and any other unit is kept, cut to fit ("1.20M ops/s").
 * Not finite: "-". */
struct quantity_text units_format(double value, const char *unit);
/* A fraction with its sign: "+12.3%", "-0.40%", "+inf". Not a number: "-". */
struct quantity_text units_format_change(double fraction);
/* A fraction as a setting is written: "2%", "0.5%". */
struct quantity_text units_format_percent(double fraction);
/* "850 ms", "12 s", "3 min 20 s", "2 h 5 min" */
struct quantity_text units_format_duration(double seconds);

/* "2%" is 0.02. The sign is required, since a bare 2 could mean either. */
bool units_parse_percent(const char *text, double *fraction);
/* "500ms", "30s", "10m", "1.5h" */
bool units_parse_duration(const char *text, double *seconds);

/* "500MiB", "4 GB", "2g". K, M, G and T alone are powers of 1,024. */
bool units_parse_bytes(const char *text, double *bytes);
