/* Results: what was measured, at which commit, on which machine. Everything a run points to lives
 * in one arena. Zero and NULL mean "not known". */
#pragma once

#include "core/base/arena.h"
#include "core/base/hash.h"
#include "core/stats/summary.h"

#include <stdint.h>

#define METRIC_TIME "time"
#define METRIC_SIZE "size"
#define METRIC_SIZE_ZLIB "size_zlib"
#define METRIC_SIZE_ZSTD "size_zstd"
#define METRIC_LOSS_PREFIX "lost_" /* of counts of the values that a codec changes */
#define METRIC_HITS_SUFFIX "_hits" /* of the parts of a simulated cost */
#define METRIC_ALLOCATIONS "allocations"
#define METRIC_PEAK_HEAP "peak_heap"
#define METRIC_INSTRUCTIONS "instructions"

#define UNIT_NS "ns"
#define UNIT_BYTES "bytes"
#define UNIT_COUNT "count"

struct commit {
    const char *sha; /* 40 or 64 digits */
    struct strings parents;
    const char *subject;
    int64_t date; /* the committer's, in seconds since 1970 */
    struct strings tags;
};

struct testbed {
    const char *cpu;
    unsigned cores;
    uint64_t memory_bytes;
    const char *kernel;
    const char *governor;
    const char *compiler;
    const char *flags;
    bool pinned; /* this and the next two are what was granted, not what was asked */
    int pinned_cpu;
    int niceness;
};

/* Whether a difference in time may come from where the code lies. It may when the head's code has
 * moved, and runs no more instructions than the base's. The numbers are stored. */
enum placement {
    PLACEMENT_INNOCENT = 0,
    PLACEMENT_VARIED = 1,    /* it may, and the rounds went through several layouts */
    PLACEMENT_FIXED = 2,     /* it may, and some of the code has one layout only */
    PLACEMENT_UNTOUCHED = 3, /* the sides ran the same code on the same data, wherever it lay */
    /* As FIXED, where the code with one layout has itself moved, and: */
    PLACEMENT_ALONE = 5,  /* the sides ran the same code on the same data */
    PLACEMENT_OPAQUE = 6, /* nothing else differs, but wick cannot compare that code */
};

/* One side's average in each round, in order. Round i runs layout i % CYCLE. */
enum { CYCLE = 8, MOST_ROUNDS = 2000 };
struct rounds {
    double *averages;
    size_t count;
};

/* How the failure of a skipped measurement starts if nothing but a lack of time kept it from being
 * run. The reason follows. Unlike any other skip, it is not excused by happening on the base too.
 */
#define NEVER_REACHED "never reached: "

/* How the `input` of a command's time starts if all its runs had one status, which follows, and
 * that is not 0. */
#define INPUT_EXITED "exited with status "

/* One metric of one benchmark. */
struct measurement {
    const char *name;
    /* Of an import: what it is called where its program or its parameters are not told, as in a
     * suite or an older import. The store joins the two histories. */
    const char *former_name;
    const char *metric;
    const char *unit;
    bool higher_is_better;
    bool lacks_direction; /* nothing says which way is better; higher_is_better is then false */
    double *samples;      /* per operation, finite, in the order taken; one for an exact metric */
    size_t sample_count;
    double cold;         /* the first call, which is not a sample */
    double items;        /* how many items one operation handles */
    double bytes;        /* the same in bytes, for a time */
    const char *label;   /* what people read beside the name, for a time */
    const char *library; /* name and version of the library that was loaded */
    const char *input;   /* fingerprint of the data; results with different ones don't compare */
    const char *failure; /* why there are no samples */
    bool was_skipped;    /* the failure is only that it was not run */
    /* Round i of these two, and of the run's partner, is the same round. */
    struct rounds rounds;
    struct rounds reference_rounds; /* of run.reference */
    double reference_ratio;         /* this commit over run.reference, as the judge found it */
    enum placement placement;
    /* Of a codec's time: the rounds in which it took turns with its rivals. Round i is the same
     * round in all results that have this `heat`, a random number. */
    struct rounds heat_rounds;
    uint32_t heat;
};

struct measurements {
    struct measurement *items;
    size_t count;
};

#define SOURCE_RUN "run"
#define SOURCE_COMPARE "compare" /* one side of a comparison */
#define SOURCE_NOTE "note"       /* no measurements: news of a measured commit, such as a tag */
#define SOURCE_IMPORT "import:"  /* followed by the format's name */

/* Where a commit stood when it was measured, for a history that has no repository to ask. The
 * numbers are stored. */
enum run_line {
    LINE_UNKNOWN = 0,
    LINE_MAIN = 1, /* among the first parents of the main branch */
    LINE_SIDE = 2,
};

/* One sitting at one commit. Runs are never changed, only added. */
struct run {
    struct digest id; /* random; for an import, a hash of its contents */
    struct commit commit;
    int64_t measured_at;
    const char *source;
    enum run_line line;
    struct testbed testbed;
    const char *reference; /* the SHA that reference_ratio is relative to */
    struct digest partner; /* the run of the other side of a comparison */
    double block_rate;     /* with a partner: the chance of a false block that each test may take */
    struct measurements measurements;
};

/* Appends a measurement with copies of the three strings. NULL when memory runs out. Earlier
 * pointers into the list become stale. */
struct measurement *measurements_add(struct arena *arena, struct measurements *list,
                                     const char *name, const char *metric, const char *unit);
/* A linear search; NULL when absent. */
struct measurement *measurements_find(const struct measurements *list, const char *name,
                                      const char *metric);
/* NULL when none has failed. To be skipped is not to fail. */
const struct measurement *run_first_failure(const struct run *run);
/* For samples that have only ever been added by this function. */
bool measurement_add_sample(struct arena *arena, struct measurement *measurement, double sample,
                            struct error *err);
/* The same for rounds. */
bool rounds_add(struct arena *arena, struct rounds *rounds, double average, struct error *err);
bool measurement_summarise(const struct measurement *measurement, struct summary *summary,
                           struct error *err);

/* Whether two results may be of the same data. A fingerprint that only one has says nothing; so it
 * is with either part of "BENCHMARK'S+SUITE'S". */
bool inputs_agree(const char *one, const char *other);

/* Sizes and counts, which no machine changes, and which therefore need no reference. */
bool unit_is_exact(const char *unit);

/* Equal for machines whose raw times can share a chart: same CPU, cores and compiler. */
struct digest testbed_key(const struct testbed *testbed);

struct short_sha {
    char text[11];
};
struct short_sha sha_shorten(const char *sha);
/* Whether the text is 40 or 64 lower-case hexadecimal digits. */
bool sha_is_valid(const char *text);

/* The name of a server's project is also that of a file, and part of a URL. */
#define PROJECT_NAME_RULE \
    "up to 64 letters, digits, '.', '_' and '-', starting with a letter or digit"
bool project_name_is_valid(const char *name);

/* Ids for runs that were not measured here.
 * A hash of what the run holds, so that the same results get the same id. */
bool run_identify(struct run *run, struct error *err);
/* Keeps the benchmarks that match. A run that loses some is another run, and gets another id. */
bool run_filter(struct run *run, const char *filter, struct error *err);
