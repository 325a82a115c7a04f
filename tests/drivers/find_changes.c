/* Reads series from stdin, each a count and then its values, and prints the shifts of at least 2%
 * in each as one line of JSON. */
#include "judge/trend/changes.h"

#include <stdio.h>
#include <stdlib.h>

static bool answer(double *values, struct shift *shifts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (scanf("%lf", &values[i]) != 1)
            return false;
    size_t found;
    if (!changes_find(values, count, 0.02, shifts, &found))
        return false;
    printf("[");
    for (size_t i = 0; i < found; i++)
        printf("%s{\"gradual\":%d,\"first\":%zu,\"last\":%zu,\"before\":%.17g,\"after\":%.17g}",
               i > 0 ? "," : "", shifts[i].gradual, shifts[i].first, shifts[i].last,
               shifts[i].before, shifts[i].after);
    return printf("]\n") > 0;
}

int main(void) {
    bool ok = true;
    for (size_t count; ok && scanf("%zu", &count) == 1;) {
        double *values = calloc(count + 1, sizeof *values);
        struct shift *shifts = calloc(count + 1, sizeof *shifts);
        ok = values && shifts && answer(values, shifts, count);
        free(values);
        free(shifts);
    }
    return ok ? 0 : 1;
}
