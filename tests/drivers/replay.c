/* replay COMPARISONS MOST_ROUNDS SEED: judges comparisons whose rounds are drawn from pools, a
 * whole cycle at a time, and looks after each cycle as the scheduler does.
 *
 * stdin has doubles, for each benchmark: its placement, its number of rounds, then the base's
 * average and the head's in each round. Each comparison prints one line, with "verdict low high
 * rounds," for each benchmark. */
#include "core/base/random.h"
#include "judge/judge.h"

#include <stdio.h>
#include <stdlib.h>

struct pool {
    enum placement placement;
    size_t cycles;
    double (*rounds)[2];
};

static struct finding replay(const struct pool *pool, struct pairing pairing, size_t most_rounds,
                             struct random *random) {
    double base[MOST_ROUNDS], head[MOST_ROUNDS];
    struct finding finding = {0};
    for (size_t count = 0; count + CYCLE <= most_rounds && !finding.is_settled;) {
        size_t first = CYCLE * random_below(random, pool->cycles);
        for (size_t i = first; i < first + CYCLE; i++, count++) {
            base[count] = pool->rounds[i][0];
            head[count] = pool->rounds[i][1];
        }
        pairing.base = (struct rounds){base, count};
        pairing.head = (struct rounds){head, count};
        finding = judge_rounds(&pairing);
        if (finding.verdict == VERDICT_REGRESSED && pairing.placement != pool->placement) {
            pairing.placement = pool->placement;
            finding = judge_rounds(&pairing);
        }
    }
    return finding;
}

static bool read_pools(struct arena *arena, struct pool **pools, size_t *count) {
    for (double heading[2]; fread(heading, sizeof heading, 1, stdin) == 1;) {
        struct pool *pool = ARENA_APPEND(arena, *pools, *count);
        size_t rounds = (size_t)heading[1];
        if (!pool || rounds < CYCLE)
            return false;
        *pool = (struct pool){(enum placement)heading[0], rounds / CYCLE,
                              arena_alloc(arena, rounds, sizeof *pool->rounds)};
        if (!pool->rounds || fread(pool->rounds, sizeof *pool->rounds, rounds, stdin) != rounds)
            return false;
    }
    return *count > 0;
}

int main(int argc, char **argv) {
    struct arena arena = {0};
    struct pool *pools = NULL;
    size_t count = 0;
    struct policy policy;
    struct error err;
    bool ok = argc == 4 && strtoul(argv[2], NULL, 10) <= MOST_ROUNDS &&
              read_pools(&arena, &pools, &count) && policy_read(&arena, NULL, &policy, &err);
    struct random random = {ok ? strtoull(argv[3], NULL, 10) : 0};
    for (unsigned long left = ok ? strtoul(argv[1], NULL, 10) : 0; left; left--) {
        struct pairing pairing = {.limit = policy_limit(&policy, "s/a", METRIC_TIME, true),
                                  .block_rate = FALSE_BLOCK_RATE / (double)count};
        for (size_t i = 0; i < count; i++) {
            struct finding found = replay(&pools[i], pairing, strtoul(argv[2], NULL, 10), &random);
            printf("%s %.9g %.9g %u,", verdict_name(found.verdict), found.estimate.low,
                   found.estimate.high, found.rounds);
        }
        putchar('\n');
    }
    arena_release(&arena);
    return !ok || fflush(stdout) != 0;
}
