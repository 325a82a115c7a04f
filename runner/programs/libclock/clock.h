/* What wick and the library that it preloads into Rust's benchmarks say to each other. */
#pragma once

/* For Criterion, the variable that says how many times faster the clock runs in a warm-up. */
#define CLOCK_HASTE "WICK_HASTE"
/* For libtest, the one that says how many batches of calls it is to time. */
#define CLOCK_BATCHES "WICK_BATCHES"
enum { CLOCK_BATCH_CALLS = 250, CLOCK_MOST_BATCHES = 250000 };
/* With this variable too, it goes by the wall clock, and the benchmark may wait. */
#define CLOCK_WALL "WICK_WALL_CLOCK"
/* After either number: go on even if the benchmark waits. */
#define CLOCK_LENIENT " lenient"

/* On stderr, one for each benchmark. The first two end with the seconds that were measured. */
#define CLOCK_SAYS_WALL "wick: timed by the wall clock: "
#define CLOCK_SAYS_OWN "wick: timed by its own time: "
#define CLOCK_SAYS_FOREIGN "wick: timed by a clock of its choosing"
#define CLOCK_SAYS_WAITED "wick: it has waited, and needs the true clock"
