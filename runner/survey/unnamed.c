#include "runner/survey/unnamed.h"

#include "core/base/text.h"
#include "runner/survey/inventory.h"

#include <string.h>

/* Goes through one section, from gap to gap between its variables. */
struct cutter {
    struct arena *arena;
    const struct places *named;
    struct places *all;
    struct mentions mentions;
    const Elf64_Shdr *section;
    uint64_t end;           /* of the gap */
    uint64_t no_text_until; /* so that no byte is tried twice */
};

bool section_has_variables(const struct elf *elf, const Elf64_Shdr *section) {
    return section->sh_flags & SHF_ALLOC && !(section->sh_flags & (SHF_TLS | SHF_EXECINSTR)) &&
           (section->sh_type == SHT_NOBITS ||
            name_matches(".rodata .data.rel.ro .data", elf_section_name(elf, section)));
}

/* What only the loader and the unwinder read follows from the rest. */
static bool is_data(const struct elf *elf, const Elf64_Shdr *section) {
    uint32_t type = section->sh_type;
    return section->sh_flags & SHF_ALLOC && !(section->sh_flags & SHF_EXECINSTR) &&
           (type == SHT_PROGBITS || (type >= SHT_INIT_ARRAY && type <= SHT_PREINIT_ARRAY)) &&
           !name_matches(".got* .eh_frame* .gcc_except_table*", elf_section_name(elf, section));
}

/* In UTF-8, and with a terminal's escapes. */
static bool is_letter(unsigned char byte) {
    return (byte >= ' ' && byte < 0xf8) || (byte >= '\t' && byte <= '\r') || byte == '\033';
}

bool looks_like_text(const unsigned char *bytes, size_t size) {
    size_t letters = 0;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] && !is_letter(bytes[i]))
            return false;
        letters += bytes[i] != 0;
    }
    return 2 * letters > size;
}

static unsigned char *bytes_at(const struct cutter *cutter, uint64_t address) {
    const Elf64_Shdr *section = cutter->section;
    return cutter->named->elf->bytes + section->sh_offset + (address - section->sh_addr);
}

/* The index of the first mention of that address or a later one. */
static size_t first_mention(const struct cutter *cutter, uint64_t address) {
    size_t low = 0, high = cutter->mentions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (cutter->mentions.items[middle].target < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The next address that is mentioned, or the end of the gap. */
static uint64_t next_cut(const struct cutter *cutter, uint64_t after) {
    size_t i = first_mention(cutter, after + 1);
    return i < cutter->mentions.count && cutter->mentions.items[i].target < cutter->end
               ? cutter->mentions.items[i].target
               : cutter->end;
}

/* A mention that takes just that address, or NULL. */
static const struct mention *taker_of(const struct cutter *cutter, uint64_t address) {
    const struct mention *all = cutter->mentions.items;
    for (size_t i = first_mention(cutter, address);
         i < cutter->mentions.count && all[i].target == address; i++)
        if (all[i].is_address)
            return &all[i];
    return NULL;
}

static bool is_zero_until_cut(const struct cutter *cutter, uint64_t at) {
    uint64_t cut = next_cut(cutter, at);
    while (at < cut && !*bytes_at(cutter, at))
        at++;
    return at == cut;
}

/* 0 unless it is one string, with nothing but padding before the next cut. */
static uint64_t string_size(struct cutter *cutter, uint64_t start) {
    uint64_t at = start;
    if (start < cutter->no_text_until)
        return 0;
    while (at < cutter->end && is_letter(*bytes_at(cutter, at)))
        at++;
    cutter->no_text_until = at;
    return at > start && at < cutter->end && is_zero_until_cut(cutter, at) ? at + 1 - start : 0;
}

static bool is_part_of(const struct places *places, const struct piece *function,
                       uint64_t address) {
    const struct piece *other = places_piece(places, address);
    return other && address - other->address <= other->size &&
           (other == function || (text_starts_with(other->name, function->name) &&
                                  text_starts_with(other->name + strlen(function->name), ".cold")));
}

/* Where the entry at `at` of a table of distances leads. */
static uint64_t entry_target(const struct cutter *cutter, uint64_t table, uint64_t at) {
    int32_t distance;
    memcpy(&distance, bytes_at(cutter, at), sizeof distance);
    return table + (uint64_t)distance;
}

/* A `switch` has distances from the start of a table to its cases. Where it only picks a constant,
 * clang has them lead to that; `function` is then NULL. */
static uint64_t table_size(const struct cutter *cutter, uint64_t table,
                           const struct piece *function) {
    const Elf64_Shdr *section = cutter->section;
    uint64_t at = table, end = next_cut(cutter, table);
    for (; table % 4 == 0 && at + 4 <= end; at += 4) {
        uint64_t target = entry_target(cutter, table, at);
        if (function
                ? !is_part_of(cutter->named, function, target)
                : target - section->sh_addr >= section->sh_size || target - table < end - table)
            break;
    }
    return at - table;
}

static bool add_table(struct cutter *cutter, uint64_t table, uint64_t size, struct error *err) {
    for (uint64_t at = table; at < table + size; at += 4) {
        struct link *link =
            ARENA_APPEND(cutter->arena, cutter->all->links, cutter->all->link_count);
        if (!link)
            return fail_memory(err);
        *link = (struct link){at, entry_target(cutter, table, at), 0};
    }
    return true;
}

/* Numbers may look like such a table by chance, so its bytes are compared too. */
static bool add_constant_table(struct cutter *cutter, uint64_t table, struct error *err) {
    return cutter->section->sh_flags & SHF_WRITE || !taker_of(cutter, table) ||
           add_table(cutter, table, table_size(cutter, table, NULL), err);
}

static bool add_piece(struct cutter *cutter, enum piece_kind kind, uint64_t address, uint64_t size,
                      struct error *err) {
    const unsigned char *bytes = bytes_at(cutter, address);
    while (kind == PIECE_UNNAMED && size && !bytes[size - 1])
        size--;
    if (!size)
        return true;
    struct piece *piece =
        ARENA_APPEND(cutter->arena, cutter->all->pieces, cutter->all->piece_count);
    if (!piece)
        return fail_memory(err);
    uint64_t section = id_of_text(elf_section_name(cutter->named->elf, cutter->section));
    *piece = (struct piece){.kind = kind,
                            .address = address,
                            .size = size,
                            .section = cutter->section,
                            .name = "",
                            .key = id_join(section + kind, id_of(bytes, size)),
                            .is_root = kind == PIECE_SECTION};
    return true;
}

/* The size of the string or jump table that starts there, or 0. */
static uint64_t recognise(struct cutter *cutter, uint64_t at, enum piece_kind *kind) {
    const struct mention *taker = taker_of(cutter, at);
    if (!taker || cutter->section->sh_flags & SHF_WRITE)
        return 0;
    const struct piece *function = places_piece(cutter->named, taker->function);
    uint64_t size = function ? table_size(cutter, at, function) : 0;
    *kind = size ? PIECE_CASES : PIECE_STRING;
    return size ? size : string_size(cutter, at);
}

static bool cut_gap(struct cutter *cutter, uint64_t at, struct error *err) {
    uint64_t open = at; /* what lies from here to `at` is yet to be added */
    while (at < cutter->end) {
        enum piece_kind kind = PIECE_UNNAMED;
        uint64_t size = recognise(cutter, at, &kind), next = next_cut(cutter, at);
        if (size) {
            if (kind == PIECE_CASES) {
                if (!add_table(cutter, at, size, err))
                    return false;
                memset(bytes_at(cutter, at), 0, size);
            }
            if (!add_piece(cutter, PIECE_UNNAMED, open, at - open, err) ||
                !add_piece(cutter, kind, at, size, err))
                return false;
            open = at += size;
            continue;
        }
        if (!add_constant_table(cutter, at, err))
            return false;
        /* Zeros that lead up to a cut are the padding of what came before. */
        if (open == at && is_zero_until_cut(cutter, at))
            open = next;
        at = next;
    }
    return add_piece(cutter, PIECE_UNNAMED, open, cutter->end - open, err);
}

static bool cut_section(struct cutter *cutter, struct error *err) {
    const Elf64_Shdr *section = cutter->section;
    uint64_t at = section->sh_addr;
    if (!section_has_variables(cutter->named->elf, section))
        return add_piece(cutter, PIECE_SECTION, at, section->sh_size, err);
    for (size_t i = 0; i < cutter->named->piece_count; i++) {
        const struct piece *variable = &cutter->named->pieces[i];
        if (variable->section != section)
            continue;
        cutter->end = variable->address;
        if (!cut_gap(cutter, at, err))
            return false;
        at = cutter->end = variable->address + variable->size;
        if (!add_constant_table(cutter, variable->address, err))
            return false;
    }
    cutter->end = section->sh_addr + section->sh_size;
    return cut_gap(cutter, at, err);
}

bool unnamed_find(struct arena *arena, struct places *places, struct mentions mentions,
                  struct error *err) {
    const struct places named = *places;
    for (size_t i = 0; i < named.elf->section_count; i++) {
        struct cutter cutter = {arena, &named, places, mentions, &named.elf->sections[i], 0, 0};
        if (is_data(named.elf, cutter.section) && !cut_section(&cutter, err))
            return false;
    }
    return true;
}
