/* Names for the addresses in a position-independent x86-64 file that do not depend on where the
 * linker has put things: so far into a function, into a variable that starts as zero, or into a
 * section of data; or an import. */
#pragma once

#include "core/base/arena.h"
#include "runner/survey/elf_file.h"

/* A function, or a variable that starts as zero. */
struct landmark {
    uint64_t address, size;
    uint64_t id; /* of its name; no other in the file has it */
    const char *name;
    const Elf64_Shdr *section;
};

/* A word that the loader fills in. */
struct slot {
    uint64_t address;
    const Elf64_Rela *relocation;
    const char *symbol;
};

/* Some data of a section in which the head has added some. */
struct piece {
    uint64_t address, size;
    uint64_t old_offset, old_size; /* in the base's section; 0 for an addition */
    bool is_added;
    bool borders_addition;
};

/* In the order of their addresses. */
struct pieces {
    struct piece *items;
    size_t count;
};

/* The one that holds the address, or NULL. */
const struct piece *pieces_find(const struct pieces *pieces, uint64_t address);

/* Both lists are in the order of their addresses, and have one entry for each. */
struct places {
    const struct elf *elf;
    struct landmark *landmarks;
    size_t landmark_count;
    struct slot *slots;
    size_t slot_count;
    struct pieces pieces; /* may be set, to name the head's data as the base does */
};

bool places_find(struct arena *arena, const struct elf *elf, struct places *places,
                 struct error *err);

/* The last that starts at or before the address, or NULL. */
const Elf64_Shdr *places_section(const struct places *places, uint64_t address);
const struct landmark *places_landmark(const struct places *places, uint64_t address);
/* The file's bytes at that address, or NULL unless it has `size` of them. */
unsigned char *places_bytes(const struct places *places, uint64_t address, size_t size);

uint64_t place_id(const struct places *places, uint64_t address);
/* Of what the loader puts there. */
uint64_t slot_id(const struct places *places, const struct slot *slot);

uint64_t id_of_text(const char *text);
uint64_t id_join(uint64_t one, uint64_t other);

/* Whether it holds stubs that jump to imports. */
bool section_has_stubs(const struct elf *elf, const Elf64_Shdr *section);
