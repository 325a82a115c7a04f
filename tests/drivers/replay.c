/* replay COMPARISONS MOST_ROUNDS SEED: judges comparisons whose rounds are drawn from pools, a
 * whole cycle at a time, and looks after each cycle as the scheduler does.
 *
 * stdin has doubles, for each benchmark: its placement, whether higher is better, the slowdown that
 * was accepted, its number of rounds, then the base's average and the head's in each round.
 *
 * Each comparison prints one line, with "verdict low high rounds verdict low high fails," for each
 * benchmark. The second verdict and interval are those of judge_change on the same rounds. The last
 * is 1 if it blocks or needs a look. */
#include "core/base/random.h"
#include "judge/judge.h"

#include <stdio.h>
#include <stdlib.h>

struct pool {
    enum placement placement;
    bool higher_is_better;
    struct acceptance acceptance;
    size_t cycles;
    double (*rounds)[2];
};

/* If the rounds run out within a cycle, the head finishes it alone, as for its candles. */
static void replay(const struct pool *pool, struct pairing pairing, size_t most_rounds,
                   struct random *random) {
    double base[MOST_ROUNDS], head[MOST_ROUNDS];
    struct finding finding = judge_rounds(&pairing);
    for (size_t count = 0; count < most_rounds && !finding.is_settled;) {
        size_t first = CYCLE * random_below(random, pool->cycles);
        for (size_t i = first; i < first + CYCLE; i++, count++) {
            base[count] = pool->rounds[i][0];
            head[count] = pool->rounds[i][1];
        }
        pairing.base = (struct rounds){base, count < most_rounds ? count : most_rounds};
        pairing.head = (struct rounds){head, count};
        finding = judge_rounds(&pairing);
        if (finding.verdict == VERDICT_REGRESSED && pairing.placement != pool->placement) {
            pairing.placement = pool->placement;
            finding = judge_rounds(&pairing);
        }
    }
    struct estimate plain = judge_change(pairing.base, pairing.head);
    bool fails = finding.verdict == VERDICT_REGRESSED ||
                 (finding.verdict == VERDICT_INCONCLUSIVE &&
                  judge_suspects(&pairing.limit, finding.estimate, pairing.higher_is_better));
    printf("%s %.9g %.9g %u %s %.9g %.9g %d,", verdict_name(finding.verdict), finding.estimate.low,
           finding.estimate.high, finding.rounds,
           verdict_name(judge_estimate(&pairing.limit, plain, pairing.higher_is_better)), plain.low,
           plain.high, fails);
}

/* That code has moved is found out only once it seems to regress. */
static struct pairing pairing_of(struct pool *pool, struct policy policy, size_t pool_count) {
    policy.acceptances = (struct acceptances){&pool->acceptance, pool->acceptance.amount > 0};
    bool is_untouched = pool->placement == PLACEMENT_UNTOUCHED;
    return (struct pairing){.higher_is_better = pool->higher_is_better,
                            .placement = is_untouched ? PLACEMENT_UNTOUCHED : PLACEMENT_INNOCENT,
                            .limit = policy_limit(&policy, "s/a", METRIC_TIME, true),
                            .block_rate = FALSE_BLOCK_RATE / (double)pool_count};
}

static bool read_pools(struct arena *arena, struct pool **pools, size_t *count) {
    for (double heading[4]; fread(heading, sizeof heading, 1, stdin) == 1;) {
        struct pool *pool = ARENA_APPEND(arena, *pools, *count);
        size_t rounds = (size_t)heading[3];
        if (!pool || rounds < CYCLE)
            return false;
        *pool = (struct pool){(enum placement)heading[0],
                              heading[1] != 0,
                              {.pattern = "s/a", .amount = heading[2]},
                              rounds / CYCLE,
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
        for (size_t i = 0; i < count; i++)
            replay(&pools[i], pairing_of(&pools[i], policy, count), strtoul(argv[2], NULL, 10),
                   &random);
        putchar('\n');
    }
    arena_release(&arena);
    return !ok || fflush(stdout) != 0;
}
