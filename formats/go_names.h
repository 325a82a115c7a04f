/* Go ends a name with "-8" for the number of CPUs, unless that is 1, and a sub-benchmark's own name
 * may end so too. A survey of each package's names tells the two apart as far as that can be. */
#pragma once

#include "formats/common/reader.h"

/* Zeroed, it is empty. The caller releases the indexes. */
struct go_names {
    struct name_index packages;
    struct name_index stems;
};

/* The number after a name's last dash; 0 when it does not end so. */
unsigned go_suffix(const char *printed);
/* The length of what precedes that dash; else the whole. */
size_t go_stem_length(const char *printed);
/* `group` stands for the package and its machine. */
void go_names_note(struct reader *reader, struct go_names *names, const char *group,
                   const char *printed);

struct go_name {
    size_t length;          /* of the printed name, less a suffix that is its only CPU count */
    unsigned cpu_count;     /* 0: the name does not tell */
    bool is_one_of_several; /* of the counts that `-cpu` lists */
};

struct go_name go_names_read(struct reader *reader, struct go_names *names, const char *group,
                             const char *printed);
void go_names_release(struct go_names *names);
