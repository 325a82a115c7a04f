#include "core/model/run.h"

#include "core/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct measurement *measurements_add(struct arena *arena, struct measurements *list,
                                     const char *name, const char *metric, const char *unit) {
    struct measurement fresh = {.name = arena_text(arena, name),
                                .metric = arena_text(arena, metric),
                                .unit = arena_text(arena, unit)};
    if (!fresh.name || !fresh.metric || !fresh.unit)
        return NULL;
    struct measurement *added = ARENA_APPEND(arena, list->items, list->count);
    if (added)
        *added = fresh;
    return added;
}

struct measurement *measurements_find(const struct measurements *list, const char *name,
                                      const char *metric) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0 && strcmp(list->items[i].metric, metric) == 0)
            return &list->items[i];
    return NULL;
}

const struct measurement *run_first_failure(const struct run *run) {
    for (size_t i = 0; i < run->measurements.count; i++)
        if (run->measurements.items[i].failure && !run->measurements.items[i].was_skipped)
            return &run->measurements.items[i];
    return NULL;
}

bool rounds_add(struct arena *arena, struct rounds *rounds, double average, struct error *err) {
    double *slot = ARENA_APPEND(arena, rounds->averages, rounds->count);
    if (!slot)
        return fail_memory(err);
    *slot = average;
    return true;
}

bool measurement_add_sample(struct arena *arena, struct measurement *measurement, double sample,
                            struct error *err) {
    double *slot = ARENA_APPEND(arena, measurement->samples, measurement->sample_count);
    if (!slot)
        return fail_memory(err);
    *slot = sample;
    return true;
}

bool measurement_summarise(const struct measurement *measurement, struct summary *summary,
                           struct error *err) {
    *summary = (struct summary){0};
    if (measurement->sample_count == 0)
        return true;
    size_t size = measurement->sample_count * sizeof *measurement->samples;
    double *sorted = malloc(size);
    if (!sorted)
        return fail_memory(err);
    memcpy(sorted, measurement->samples, size);
    *summary = stats_summarise(sorted, measurement->sample_count);
    free(sorted);
    return true;
}

struct digest testbed_key(const struct testbed *testbed) {
    char cores[16];
    snprintf(cores, sizeof cores, "%u", testbed->cores);
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, testbed->cpu);
    hash_add_text(&hash, cores);
    hash_add_text(&hash, testbed->compiler);
    return hash_end(&hash);
}

struct short_sha sha_shorten(const char *sha) {
    struct short_sha shortened = {0};
    if (sha)
        memcpy(shortened.text, sha, strnlen(sha, sizeof shortened.text - 1));
    return shortened;
}

bool sha_is_valid(const char *text) {
    size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    return (length == 40 || length == 64) && text[length] == '\0';
}

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
enum { LONGEST_PROJECT_NAME = 64 };

bool project_name_is_valid(const char *name) {
    size_t length = strspn(name, LETTERS_AND_DIGITS "._-");
    return strspn(name, LETTERS_AND_DIGITS) > 0 && length <= LONGEST_PROJECT_NAME && !name[length];
}

bool unit_is_exact(const char *unit) {
    return text_equal(unit, UNIT_BYTES) || text_equal(unit, UNIT_COUNT);
}

static bool is_part_of(const char *part, const char *whole) {
    const char *suites = strrchr(whole, '+');
    if (!suites)
        return false;
    bool is_benchmarks = text_starts_with(whole, part) && whole + strlen(part) == suites;
    return is_benchmarks || text_equal(part, suites + 1);
}

bool inputs_agree(const char *one, const char *other) {
    return !one || !other || text_equal(one, other) || is_part_of(one, other) ||
           is_part_of(other, one);
}
