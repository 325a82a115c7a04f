#include "core/base/clock.h"

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return in_seconds(now);
}

int64_t clock_unix(void) {
    return time(NULL);
}

struct date_text clock_format(int64_t unix_seconds) {
    struct date_text date;
    time_t seconds = (time_t)unix_seconds;
    struct tm parts;
    if (!gmtime_r(&seconds, &parts) ||
        !strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", &parts))
        return (struct date_text){"1970-01-01T00:00:00Z"};
    return date;
}
