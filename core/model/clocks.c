#include "core/model/clocks.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Any clock may jitter by this share. One that has been seen to wander further may go twice as far
 * again. */
static const double JITTER = 0.1;

unsigned clock_of(const char *cpu, const char **rest) {
    *rest = cpu ? cpu : "";
    char *end;
    unsigned long megahertz = strtoul(*rest, &end, 10);
    if (megahertz == 0 || megahertz > MOST_MEGAHERTZ || !text_starts_with(end, CLOCK_UNIT))
        return 0;
    end += strlen(CLOCK_UNIT);
    *rest = end + strspn(end, ", ");
    return (unsigned)megahertz;
}

static bool is_nominal(struct clocks clocks) {
    return clocks.low == clocks.high && clocks.low % 100 == 0;
}

bool clocks_agree(struct clocks one, struct clocks other) {
    if (is_nominal(one) && is_nominal(other))
        return one.low == other.low;
    double upper = fmax(one.low, other.low), gap = upper - fmin(one.high, other.high);
    return gap <= fmax(JITTER * upper, 2 * fmax(one.high - one.low, other.high - other.low));
}

struct reading {
    struct testbed *testbed;
    struct digest kind; /* all but the clock */
    unsigned clock;
};

/* The readings from `first` up to the next group's. */
struct group {
    size_t first;
    struct clocks clocks;
};

static int by_kind_and_clock(const void *left, const void *right) {
    const struct reading *one = left, *other = right;
    int order = strcmp(one->kind.hex, other->kind.hex);
    return order ? order : (one->clock > other->clock) - (one->clock < other->clock);
}

static size_t find_groups(const struct reading *readings, size_t count, struct group *groups) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        struct group group = {i, {readings[i].clock, readings[i].clock}};
        while (found &&
               text_equal(readings[groups[found - 1].first].kind.hex, readings[i].kind.hex) &&
               clocks_agree(groups[found - 1].clocks, group.clocks)) {
            found--;
            group =
                (struct group){groups[found].first, {groups[found].clocks.low, readings[i].clock}};
        }
        groups[found++] = group;
    }
    return found;
}

bool clocks_unite(struct testbed *testbeds, size_t count, struct error *err) {
    struct arena work = {0};
    struct reading *readings = arena_alloc(&work, count, sizeof *readings);
    struct group *groups = arena_alloc(&work, count, sizeof *groups);
    if (!readings || !groups) {
        arena_release(&work);
        return fail_memory(err);
    }
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        struct testbed kind = testbeds[i];
        unsigned clock = clock_of(testbeds[i].cpu, &kind.cpu);
        if (clock)
            readings[end++] = (struct reading){&testbeds[i], testbed_key(&kind), clock};
    }
    qsort(readings, end, sizeof *readings, by_kind_and_clock);
    for (size_t group = find_groups(readings, end, groups); group-- > 0;) {
        size_t first = groups[group].first;
        const char *cpu = readings[first + (end - first) / 2].testbed->cpu;
        while (end > first)
            readings[--end].testbed->cpu = cpu;
    }
    arena_release(&work);
    return true;
}
