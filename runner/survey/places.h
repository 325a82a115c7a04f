/* A position-independent x86-64 file, cut into pieces that keep their meaning wherever the linker
 * puts them, and the addresses that its data holds. */
#pragma once

#include "core/base/arena.h"
#include "runner/survey/elf_file.h"

enum piece_kind {
    PIECE_FUNCTION,
    PIECE_VARIABLE, /* or a constant with a name */
    PIECE_STRING,   /* a literal, and those that share its tail */
    PIECE_CASES,    /* the jump table of a `switch` */
    PIECE_UNNAMED,  /* all that lies between the others, since there is no telling its parts */
    PIECE_SECTION,  /* one that may be walked from end to end */
};

/* An address that is held in data, or in an instruction. */
struct link {
    uint64_t at;
    uint64_t target;  /* ELSEWHERE, for what only another file has */
    uint64_t binding; /* a hash of how the loader finds it; 0 if that has no part in it */
};
static const uint64_t ELSEWHERE = UINT64_MAX;

struct piece {
    enum piece_kind kind;
    uint64_t address, size; /* without the padding that follows */
    const Elf64_Shdr *section;
    const char *name; /* may be "" */
    uint64_t key;     /* a hash of the name, or else of the bytes */
    uint64_t origin;  /* tells namesakes apart */
    const struct link *links;
    size_t link_count;

    bool is_loaded_from, is_pointed_at;
    bool is_root;      /* it may be read with no reference to it */
    bool is_only_code; /* of a function: it can be overwritten */
    bool has_labels;   /* of a function: it takes addresses within itself */

    /* Set by changes_mark. */
    struct piece *twin; /* in the other file; may be NULL */
    bool is_changed;    /* of data: it differs from its twin, or may lead to data that does */
    uint64_t reach;     /* how far from it an address may lie that means it */
    /* Changes up to this piece reach below the one address, and later ones from the other on. */
    uint64_t reached_below, reached_from;
};

/* The lists are in the order of their addresses. */
struct places {
    const struct elf *elf;
    struct piece *pieces;
    size_t piece_count;
    struct link *links;
    size_t link_count;
    bool is_understood; /* if not, the lists are incomplete */
};

/* Blanks out, in the file's bytes, the addresses that depend on where things lie. */
bool places_find(struct arena *arena, const struct elf *elf, struct places *places,
                 struct error *err);

/* The last that starts at or before the address, or NULL. */
const Elf64_Shdr *places_section(const struct places *places, uint64_t address);
struct piece *places_piece_before(const struct places *places, uint64_t address);
/* The same, but NULL unless the address lies in that piece's section or at its end. */
struct piece *places_piece(const struct places *places, uint64_t address);
/* The file's bytes at that address, or NULL unless it has `size` of them. */
unsigned char *places_bytes(const struct places *places, uint64_t address, size_t size);
/* If the address is that of an import's stub or slot, what the loader puts there; else NULL. */
const struct link *places_import(const struct places *places, uint64_t address);

uint64_t id_of(const void *bytes, size_t size);
uint64_t id_of_text(const char *text);
uint64_t id_join(uint64_t one, uint64_t other);

static inline int id_order(uint64_t one, uint64_t other) {
    return (one > other) - (one < other);
}
