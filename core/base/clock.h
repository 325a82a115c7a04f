/* The time. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Seconds on the monotonic clock. */
double clock_seconds(void);
/* Seconds since 1970. */
int64_t clock_unix(void);

struct date_text {
    char text[32];
};
/* "2026-01-31T12:00:00Z" */
struct date_text clock_format(int64_t unix_seconds);

static inline double in_seconds(struct timespec time) {
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
