/* Constants and initialised variables that the head has added. They push the others aside, but are
 * nothing to code that does not refer to them. */
#pragma once

#include "runner/survey/places.h"

/* A file in which every word that holds an address has been blanked out. */
struct blanked_file {
    const struct elf *elf;
    const uint64_t *references; /* the addresses that its code and data refer to */
    size_t reference_count;
};

/* Whether code reaches what is in it only by referring to that, and never reads it all. */
bool section_takes_additions(const struct elf *elf, const Elf64_Shdr *section);

/* Lists the pieces of those of the head's such sections that differ from the base's.
 * `*only_adds` is false if anything of the base's is changed or gone, or if another file could
 * reach an addition by its name. */
bool additions_find(struct arena *arena, struct blanked_file base, struct blanked_file head,
                    struct pieces *pieces, bool *only_adds, struct error *err);
