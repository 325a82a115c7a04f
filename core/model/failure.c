#include "core/model/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct suite_name suite_name_of(const char *benchmark) {
    struct suite_name suite;
    const char *variant = strrchr(benchmark, '@');
    snprintf(suite.text, sizeof suite.text, "%.*s%s", (int)strcspn(benchmark, "/@"), benchmark,
             variant ? variant : "");
    return suite;
}

static int compare_to_failure(const void *name, const void *failure) {
    return strcmp(name, ((const struct failure *)failure)->name);
}

static const struct failure *find_name(const struct failures *failures, const char *name) {
    if (failures->count == 0)
        return NULL;
    return bsearch(name, failures->items, failures->count, sizeof *failures->items,
                   compare_to_failure);
}

const struct failure *failure_find(const struct failures *failures, const char *benchmark) {
    const struct failure *of_suite = find_name(failures, suite_name_of(benchmark).text);
    return of_suite && of_suite->is_suite ? of_suite : find_name(failures, benchmark);
}
