/* simulate NOISE SCALE SLOWDOWN SLOW_SHARE BENCHMARKS MOST_ROUNDS COMPARISONS SEED: prints each
 * simulated comparison's outcome, then "verdict low high rounds" for each row, on one line. */
#include "simulation.h"

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 9)
        return 2;
    struct world world = {.noise = (enum noise)strtoul(argv[1], NULL, 10),
                          .scale = strtod(argv[2], NULL),
                          .slowdown = strtod(argv[3], NULL),
                          .slow_share = strtod(argv[4], NULL),
                          .most_rounds = (unsigned)strtoul(argv[6], NULL, 10),
                          .random = {strtoull(argv[8], NULL, 10)}};
    for (unsigned long left = strtoul(argv[7], NULL, 10); left; left--) {
        struct arena arena = {0};
        struct comparison comparison = simulate(&arena, &world, strtoul(argv[5], NULL, 10));
        fputs(outcome_name(comparison.outcome), stdout);
        for (size_t i = 0; i < comparison.row_count; i++) {
            const struct row *row = &comparison.rows[i];
            printf(",%s %.9g %.9g %u", verdict_name(row->verdict), row->estimate.low,
                   row->estimate.high, row->rounds);
        }
        putchar('\n');
        arena_release(&arena);
    }
    return fflush(stdout) != 0;
}
