/* What wick and the library that it preloads into Criterion's programs say to each other. */
#pragma once

/* The variable that says how many times faster the clock runs in a warm-up. */
#define CLOCK_HASTE "WICK_HASTE"
/* After that number: go on even if the benchmark waits. */
#define CLOCK_LENIENT " lenient"

/* On stderr, one for each benchmark. The first is followed by the seconds that were measured. */
#define CLOCK_SAYS_OWN "wick: timed by its own time: "
#define CLOCK_SAYS_FOREIGN "wick: timed by a clock of its choosing"
#define CLOCK_SAYS_WAITED "wick: it has waited, and needs the true clock"
