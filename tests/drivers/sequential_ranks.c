/* sequential_ranks ERROR_RATE ROUNDS: for each count of rounds, how many must lie above a level for
 * the lower bound to lie above it too; one more than the count where none would do. */
#include "judge/sequential.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    static double values[MOST_ROUNDS];
    if (argc != 3)
        return 2;
    struct boundary boundary = {.error_rate = strtod(argv[1], NULL)};
    size_t rounds = strtoul(argv[2], NULL, 10);
    for (size_t count = 1; count <= rounds && count <= MOST_ROUNDS; count++) {
        values[count - 1] = (double)count - 1;
        double bound = sequential_lower_bound(&boundary, values, count);
        printf("%zu\n", isinf(bound) ? count + 1 : count - (size_t)bound);
    }
    return fflush(stdout) != 0;
}
