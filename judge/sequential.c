#include "judge/sequential.h"

#include <math.h>

/* Bold gamblers win fast on a clear change; careful ones win in the end on a faint one. */
static const double STAKES[] = {0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9, 0.99};
enum { GAMBLERS = sizeof STAKES / sizeof STAKES[0] };

double sequential_evidence(size_t above, size_t count) {
    double wealth = 0;
    for (size_t i = 0; i < GAMBLERS; i++)
        wealth +=
            exp((double)above * log1p(STAKES[i]) + (double)(count - above) * log1p(-STAKES[i]));
    return wealth / GAMBLERS;
}

/* How many of `count` values must lie on one side; count + 1 if even all would not do. */
static size_t rank_at(struct boundary *boundary, size_t count) {
    if (boundary->ranks[count] == 0) {
        size_t too_few = count / 2;
        size_t enough = count + 1;
        while (enough - too_few > 1) {
            size_t middle = (too_few + enough) / 2;
            if (sequential_evidence(middle, count) * boundary->error_rate >= 1)
                enough = middle;
            else
                too_few = middle;
        }
        boundary->ranks[count] = (unsigned short)enough;
    }
    return boundary->ranks[count];
}

double sequential_lower_bound(struct boundary *boundary, const double *sorted, size_t count) {
    size_t rank = rank_at(boundary, count);
    return rank <= count ? sorted[count - rank] : -INFINITY;
}

double sequential_upper_bound(struct boundary *boundary, const double *sorted, size_t count) {
    size_t rank = rank_at(boundary, count);
    return rank <= count ? sorted[rank - 1] : INFINITY;
}
