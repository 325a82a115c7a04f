/* changed_functions BASE HEAD: prints "none" or "any"; or "OFFSET SIZE" for each part of the code
 * of HEAD that has to be watched, and the name of each export that has changed. */
#include "runner/survey/image.h"

#include <stdio.h>

int main(int argc, char **argv) {
    struct arena arena = {0};
    struct error err = {"usage: changed_functions BASE HEAD"};
    struct image_changes changes = {0};
    bool ok = argc == 3 && image_compare(&arena, (struct image_source){"/base/", argv[1]},
                                         (struct image_source){"/head/", argv[2]}, &changes, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    else if (changes.difference == DIFFERENCE_FUNCTIONS)
        fputs(changes.watch, stdout);
    else
        puts(changes.difference == DIFFERENCE_NONE ? "none" : "any");
    for (size_t i = 0; i < changes.exports.count; i++)
        puts(changes.exports.items[i]);
    arena_release(&arena);
    return !ok;
}
