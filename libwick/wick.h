/* libwick: the timing loop inside a benchmark program. Works from C and C++.
 *
 *     static void parse(wick_timer *t) {
 *         // set-up, not timed
 *         while (wick_loop(t)) wick_keep(parse_all(input));
 *     }
 *     int main(int argc, char **argv) { wick_add("parse", parse); return wick_main(argc, argv); }
 */
#ifndef WICK_H
#define WICK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Grows when this header gains functions. The first libwick does not define it. */
#define WICK_API_LEVEL 2

/* Only libwick makes these. The field is public so that wick_loop can be inlined. */
typedef struct wick_timer {
    size_t calls_left;
} wick_timer;

typedef void wick_function(wick_timer *timer);

/* Registers a benchmark. The name is copied; it is unique and has no control characters. A mistake
 * here makes wick_main fail. */
void wick_add(const char *name, wick_function *function);
/* The same, with a pointer that the function gets back from wick_context. */
void wick_add_with(const char *name, wick_function *function, void *context);
void *wick_context(const wick_timer *timer);
/* A sweep: registers "NAME/VALUE" for each value, which the function gets from wick_parameter. */
void wick_add_sweep(const char *name, wick_function *function, const int64_t *values, size_t count);
/* The same for first, first * factor and so on, and then last: (8, 100, 4) gives 8, 32 and 100. */
void wick_add_range(const char *name, wick_function *function, int64_t first, int64_t last,
                    int64_t factor);
int64_t wick_parameter(const wick_timer *timer);

/* Answers wick's requests or, when run by hand, prints a quick timing of each benchmark that
 * matches an argument. Returns the exit status. */
int wick_main(int argc, char **argv);

/* True in the untimed pass, the place to check results. Checking there alone keeps the first call
 * of a timed process cold. */
bool wick_verifying(const wick_timer *timer);
/* Fails the benchmark; wick_loop is false from then on. */
void wick_fail(wick_timer *timer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same for a benchmark that cannot run here, which is no failure. */
void wick_skip(wick_timer *timer, const char *reason);

/* Facts about the benchmark. Give them outside the loop. */
/* The `size` metric: the bytes that one operation makes or reads. */
void wick_set_size(wick_timer *timer, size_t bytes);
/* An exact metric of your own, of which there may be 16. Its name and unit are single words, and
 * are copied. The last value counts. `gate.better` in wick.yml says which way is better. */
void wick_set_metric(wick_timer *timer, const char *name, const char *unit, double value);
/* How many bytes one operation handles, for bytes per second. */
void wick_set_bytes_handled(wick_timer *timer, size_t bytes);
/* How many items one operation handles, for items per second and costs per item. */
void wick_set_items(wick_timer *timer, size_t items);
/* Text that reports show beside the name, such as what the data is. It is copied. */
void wick_set_label(wick_timer *timer, const char *label);
/* The library under test, as loaded. */
void wick_set_library(wick_timer *timer, const char *name, const char *version);
/* Adds data to the benchmark's fingerprint. A slowdown on different data asks for a look. */
void wick_input(wick_timer *timer, const void *bytes, size_t size);

/* For wick_loop alone: ends one batch and gives the number of calls in the next, or 0. */
size_t wick_next_batch(wick_timer *timer);

/* True while the operation should run once more. */
static inline __attribute__((always_inline)) bool wick_loop(wick_timer *timer) {
    size_t left = timer->calls_left;
    /* The barrier stops the compiler from hoisting the operation out of the loop. Standing between
     * the load and the store, it still lets the count travel in a register. */
    __asm__ __volatile__("" : : : "memory");
    if (__builtin_expect(left == 0, 0)) {
        left = wick_next_batch(timer);
        if (left == 0)
            return false;
    }
    timer->calls_left = left - 1;
    return true;
}

#ifdef __cplusplus
#define WICK_AUTO auto
#else
#define WICK_AUTO __extension__ __auto_type
#endif

/* Makes the compiler compute a scalar, or a pointer (type class 5) and what it points to. */
#define wick_keep(...)                                                \
    do {                                                              \
        WICK_AUTO wick_kept = (__VA_ARGS__);                          \
        if (__builtin_classify_type(wick_kept) == 5)                  \
            __asm__ __volatile__("" : : "r,m"(wick_kept) : "memory"); \
        else                                                          \
            __asm__ __volatile__("" : : "r,m"(wick_kept));            \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
