#include "formats/common/conversion.h"

#include "formats/common/reader.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPERATIONS "op|ops|operation|operations|iter|iters|it|iteration|iterations|run|runs|call"

/* A part of a unit, such as either side of its slash. */
struct part {
    const char *text;
    size_t length;
};

struct scale {
    const char *names;
    double size;
};

/* In picoseconds. The last spellings of microseconds are UTF-8 read through Windows code pages. */
static const struct scale times[] = {
    {"ps|picosecond|picoseconds", 1},
    {"ns|nsec|nsecs|nanos|nanosecond|nanoseconds", 1e3},
    {"us|usec|usecs|micros|microsecond|microseconds|\u00B5s|\u03BCs|\u00B5sec|\u03BCsec|"
     "\u00C2\u00B5s|\u252C\u2561s|\u252C\u00C1s",
     1e6},
    {"ms|msec|msecs|millis|millisecond|milliseconds", 1e9},
    {"s|sec|secs|second|seconds", 1e12},
    {"min|mins|minute|minutes", 60e12},
    {"h|hr|hour|hours", 3600e12},
    {0},
};

/* Matched with their case, since "Mb" is not "MB". */
static const struct scale prefixes[] = {
    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"k", 1e3},
    {"K", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"", 1},
};

static bool is_among(struct part part, const char *choices) {
    return text_is_among(part.text, part.length, choices);
}

/* 0 when the part is no time. */
static double picoseconds(struct part part) {
    for (const struct scale *time = times; time->names; time++)
        if (is_among(part, time->names))
            return time->size;
    return 0;
}

/* How many of the base unit the part is, as 1000 for "kB"; 0 when it is something else. */
static double multiple_of(struct part part, const char *base_names) {
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i].names);
        if (length < part.length && text_starts_with(part.text, prefixes[i].names) &&
            text_is_among(part.text + length, part.length - length, base_names))
            return prefixes[i].size;
    }
    return 0;
}

static double bytes_in(struct part part) {
    bool is_bits = part.length && part.text[part.length - 1] == 'b';
    return is_bits ? 0 : multiple_of(part, "B|byte|bytes");
}

static struct part trimmed(const char *text, size_t length) {
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    return (struct part){text, length};
}

/* Splits "ops/s" and "ops per second". The second part is empty for "ms". */
static void split(const char *unit, struct part *amount, struct part *per) {
    const char *slash = strrchr(unit, '/');
    const char *end = slash ? slash : strcasestr(unit, " per ");
    const char *rest = !end ? "" : end + (slash ? 1 : strlen(" per "));
    *amount = trimmed(unit, end ? (size_t)(end - unit) : strlen(unit));
    *per = trimmed(rest, strlen(rest));
}

static bool find_rate(struct arena *arena, struct part amount, double period,
                      struct conversion *conversion) {
    double bytes = bytes_in(amount);
    double operations = multiple_of(amount, OPERATIONS);
    double items = multiple_of(amount, "elem|elements|item|items|char");
    double multiple = bytes + operations + items; /* at most one is not 0 */
    *conversion = (struct conversion){
        .dimension = DIMENSION_RATE,
        .unit = bytes        ? "bytes/s"
                : operations ? "ops/s"
                : items      ? "items/s"
                             : arena_format(arena, "%.*s/s", (int)amount.length, amount.text),
        .metric = METRIC_THROUGHPUT,
        .multiplier = (multiple ? multiple : 1) * fmax(1e12 / period, 1),
        .divisor = fmax(period / 1e12, 1),
    };
    return conversion->unit != NULL;
}

/* Go's tools name a metric by what precedes its unit, as in "build-real-ns/op". */
static struct part after_last_dash(struct part part) {
    const char *dash = memrchr(part.text, '-', part.length);
    return dash ? trimmed(dash + 1, part.length - (size_t)(dash + 1 - part.text)) : part;
}

bool conversion_find(struct arena *arena, const char *unit, struct conversion *conversion) {
    struct part amount;
    struct part per;
    split(unit, &amount, &per);
    if (picoseconds(per))
        return find_rate(arena, amount, picoseconds(per), conversion);

    *conversion = (struct conversion){DIMENSION_OTHER, unit, METRIC_VALUE, 1, 1};
    if (per.length && !is_among(per, OPERATIONS))
        return true;
    double time = picoseconds(after_last_dash(amount));
    double bytes = bytes_in(after_last_dash(amount));
    if (time)
        *conversion = (struct conversion){DIMENSION_TIME, UNIT_NS, METRIC_TIME, fmax(time / 1e3, 1),
                                          fmax(1e3 / time, 1)};
    else if (bytes)
        *conversion =
            (struct conversion){DIMENSION_BYTES, UNIT_BYTES,
                                per.length ? METRIC_ALLOCATED_BYTES : METRIC_SIZE, bytes, 1};
    else if (is_among(amount, "allocs|allocations"))
        *conversion = (struct conversion){DIMENSION_COUNT, UNIT_COUNT, METRIC_ALLOCATIONS, 1, 1};
    return true;
}

double conversion_apply(const struct conversion *conversion, double value) {
    if (conversion->multiplier == 1 && conversion->divisor == 1)
        return value;
    /* A double holds 15 decimal digits; keeping more would make 1.1 us 1100.0000000000002 ns. */
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.15g",
                   value * conversion->multiplier / conversion->divisor);
    return strtod(digits, NULL);
}

/* What is counted. More work in a given time is better, and more trouble never is. */
#define WORK                                                                                   \
    OPERATIONS "|calls|b|kb|mb|gb|kib|mib|gib|byte|bytes|bit|bits|mbit|gbit|item|items|elem|"  \
               "elements|req|reqs|request|requests|query|queries|msg|msgs|message|messages|"   \
               "event|events|row|rows|record|records|token|tokens|frame|frames|packets|pkts|"  \
               "block|blocks|line|lines|chars|words|docs|files|pixels|images|samples|keys|tx|" \
               "txn|txns|transactions|reads|writes|inserts|lookups|hashes|nodes|jobs|tasks|"   \
               "steps|flop|flops|instructions"
#define TROUBLE                                                                              \
    "error|errors|errs|failure|failures|failed|fault|faults|miss|misses|drops|dropped|lost|" \
    "loss|retries|timeouts|stalls|conflicts|collisions|evictions|alloc|allocs|allocated|"    \
    "allocations"
#define COST "time|latency|duration|cycles|instructions|memory|size|bytes|blocks"
#define MERIT                                                                                \
    "throughput|bandwidth|speedup|score|accuracy|hz|khz|mhz|ghz|fps|qps|rps|tps|iops|flops|" \
    "mflops|gflops|tflops|bps|kbps|mbps|gbps|ipc"
#define PERIOD "s|sec|secs|second|ms|us|ns|min|minute|cycle|clock"
/* These turn the sense of the words beside them, or may. */
#define GAIN "saved|savings|free|avoided|processed|reduction|reuse|reused"
#define QUALIFIER GAIN "|rate|ratio"

/* What the words of a name and a unit say. They end at anything but a letter, and in camelCase. */
struct clues {
    bool work, trouble, cost, merit, gain, qualifier;
    bool is_rate;
};

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) &&
           !(length > 2 && islower((unsigned char)text[length - 1]) &&
             isupper((unsigned char)text[length])))
        length++;
    return length;
}

static void gather_clues(const char *text, struct clues *clues) {
    bool is_divisor = false;
    for (size_t length; *text; text += length ? length : 1) {
        struct part word = {text, length = word_length(text)};
        if (*text == '/' || is_among(word, "per")) {
            is_divisor = true;
        } else if (is_divisor) {
            clues->is_rate |= is_among(word, PERIOD);
        } else {
            clues->work |= is_among(word, WORK);
            clues->trouble |= is_among(word, TROUBLE);
            clues->cost |= is_among(word, COST);
            clues->merit |= is_among(word, MERIT);
            clues->gain |= is_among(word, GAIN);
            clues->qualifier |= is_among(word, QUALIFIER);
        }
    }
}

bool conversion_names_gain(const char *metric) {
    struct clues clues = {0};
    gather_clues(metric, &clues);
    return clues.gain;
}

enum direction conversion_direction(const struct conversion *conversion, const char *metric) {
    if (conversion->dimension != DIMENSION_OTHER && conversion->dimension != DIMENSION_RATE)
        return conversion_names_gain(metric) ? DIRECTION_UNKNOWN : DIRECTION_LOWER;
    struct clues clues = {0};
    /* Any rate is given that name, so it says nothing. */
    if (conversion->dimension != DIMENSION_RATE || !text_equal(metric, METRIC_THROUGHPUT))
        gather_clues(metric, &clues);
    gather_clues(conversion->unit, &clues);
    /* Google Benchmark does not say which counters are rates, and these often are. */
    if (text_equal(conversion->unit, UNIT_COUNT) &&
        is_among((struct part){metric, strlen(metric)}, "bytes|blocks"))
        return DIRECTION_UNKNOWN;
    if (clues.trouble)
        return clues.merit ? DIRECTION_UNKNOWN : DIRECTION_LOWER;
    if (clues.is_rate)
        return clues.work || clues.merit ? DIRECTION_HIGHER : DIRECTION_UNKNOWN;
    if (clues.merit == clues.cost || (clues.cost && clues.qualifier))
        return DIRECTION_UNKNOWN;
    return clues.merit ? DIRECTION_HIGHER : DIRECTION_LOWER;
}
