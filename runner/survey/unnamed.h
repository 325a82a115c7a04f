/* Data that no symbol describes is told apart by its looks, and by what refers to it. */
#pragma once

#include "runner/survey/places.h"

/* A reference in code or in data. */
struct mention {
    uint64_t target;
    uint64_t function; /* the address of the one that makes it; 0 for data */
    bool is_address;   /* rather than a load or a store */
};

/* In the order of their targets. */
struct mentions {
    struct mention *items;
    size_t count;
};

/* Appends to `places`, which has the named pieces, the others and the links in them. That leaves
 * both lists out of order. */
bool unnamed_find(struct arena *arena, struct places *places, struct mentions mentions,
                  struct error *err);

/* Whether the linker fills it with variables that have nothing to do with each other. */
bool section_has_variables(const struct elf *elf, const Elf64_Shdr *section);
/* Whether the bytes are one or more strings. */
bool looks_like_text(const unsigned char *bytes, size_t size);
