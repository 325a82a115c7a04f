/* changed_functions BASE HEAD: prints "none" or "any", or "OFFSET SIZE" for each function of the
 * program HEAD that differs from BASE's. */
#include "runner/survey/image.h"

#include <stdio.h>

int main(int argc, char **argv) {
    struct buffer watch = {0};
    struct error err = {"usage: changed_functions BASE HEAD"};
    enum difference difference;
    bool ok = argc == 3 &&
              image_compare((struct image_source){"/base/", argv[1]},
                            (struct image_source){"/head/", argv[2]}, &difference, &watch, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    else if (difference == DIFFERENCE_FUNCTIONS)
        fputs(buffer_text(&watch), stdout);
    else
        puts(difference == DIFFERENCE_NONE ? "none" : "any");
    buffer_release(&watch);
    return !ok;
}
