/* A section is cut wherever a variable starts, and wherever something without a name is referred
 * to. The base's pieces must all be among the head's, in their order. */
#include "runner/survey/additions.h"

#include "runner/survey/inventory.h"

#include <stdlib.h>
#include <string.h>

bool section_takes_additions(const struct elf *elf, const Elf64_Shdr *section) {
    const char *name = elf_section_name(elf, section);
    return section->sh_type == SHT_PROGBITS && name_matches(".rodata .data.rel.ro .data", name) &&
           section == elf_section(elf, name);
}

/* At one address, the largest comes first. */
static int by_address(const void *left, const void *right) {
    const struct piece *one = left, *other = right;
    if (one->address != other->address)
        return one->address > other->address ? 1 : -1;
    return (one->size < other->size) - (one->size > other->size);
}

static bool add_cut(struct arena *arena, const Elf64_Shdr *section, uint64_t address, uint64_t size,
                    struct pieces *cuts, struct error *err) {
    if (address - section->sh_addr >= section->sh_size)
        return true;
    struct piece *cut = ARENA_APPEND(arena, cuts->items, cuts->count);
    if (cut)
        *cut = (struct piece){.address = address, .size = size};
    return cut || fail_memory(err);
}

static bool cut_section(struct arena *arena, struct blanked_file file, const Elf64_Shdr *section,
                        struct pieces *pieces, struct error *err) {
    struct elf_table table =
        elf_table(file.elf, elf_section(file.elf, ".symtab"), sizeof(Elf64_Sym));
    const Elf64_Sym *symbols = table.items;
    bool ok = add_cut(arena, section, section->sh_addr, 0, pieces, err);
    for (size_t i = 0; ok && i < table.count; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT)
            ok = add_cut(arena, section, symbols[i].st_value, symbols[i].st_size, pieces, err);
    for (size_t i = 0; ok && i < file.reference_count; i++)
        ok = add_cut(arena, section, file.references[i], 0, pieces, err);
    if (!ok || !pieces->count)
        return ok;
    struct piece *all = pieces->items;
    qsort(all, pieces->count, sizeof *all, by_address);
    size_t kept = 1;
    for (size_t i = 1; i < pieces->count; i++) {
        uint64_t distance = all[i].address - all[kept - 1].address;
        if (distance && distance >= all[kept - 1].size)
            all[kept++] = all[i];
    }
    pieces->count = kept;
    for (size_t i = 0; i < kept; i++)
        all[i].size = (i + 1 < kept ? all[i + 1].address : section->sh_addr + section->sh_size) -
                      all[i].address;
    return true;
}

struct bytes {
    const unsigned char *start;
    size_t size;
};

/* Without the zeros that align what follows. */
static struct bytes contents(const struct elf *elf, const Elf64_Shdr *section,
                             const struct piece *piece) {
    struct bytes bytes = {elf->bytes + section->sh_offset + (piece->address - section->sh_addr),
                          piece->size};
    while (bytes.size && !bytes.start[bytes.size - 1])
        bytes.size--;
    return bytes;
}

static bool are_equal(struct bytes one, struct bytes other) {
    return one.size == other.size && memcmp(one.start, other.start, one.size) == 0;
}

static bool match_section(struct arena *arena, struct blanked_file base, struct blanked_file head,
                          const Elf64_Shdr *section, struct pieces *all, bool *only_adds,
                          struct error *err) {
    const Elf64_Shdr *old = elf_section(base.elf, elf_section_name(head.elf, section));
    if (!(*only_adds = old && section_takes_additions(base.elf, old)) ||
        are_equal((struct bytes){base.elf->bytes + old->sh_offset, old->sh_size},
                  (struct bytes){head.elf->bytes + section->sh_offset, section->sh_size}))
        return true;
    struct pieces olds = {0}, news = {0};
    if (!cut_section(arena, base, old, &olds, err) ||
        !cut_section(arena, head, section, &news, err))
        return false;
    size_t matched = 0;
    struct bytes wanted = olds.count ? contents(base.elf, old, olds.items) : (struct bytes){0};
    for (size_t i = 0; i < news.count; i++) {
        struct piece *piece = &news.items[i];
        piece->is_added =
            matched == olds.count || !are_equal(wanted, contents(head.elf, section, piece));
        if (piece->is_added)
            continue;
        piece->old_offset = olds.items[matched].address - old->sh_addr;
        piece->old_size = olds.items[matched].size;
        if (++matched < olds.count)
            wanted = contents(base.elf, old, &olds.items[matched]);
    }
    *only_adds = matched == olds.count;
    for (size_t i = 0; i < news.count; i++) {
        struct piece *slot = ARENA_APPEND(arena, all->items, all->count);
        if (!slot)
            return fail_memory(err);
        *slot = news.items[i];
        slot->borders_addition =
            (i && news.items[i - 1].is_added) || (i + 1 < news.count && news.items[i + 1].is_added);
    }
    return true;
}

bool additions_find(struct arena *arena, struct blanked_file base, struct blanked_file head,
                    struct pieces *pieces, bool *only_adds, struct error *err) {
    const struct elf *elf = head.elf;
    *pieces = (struct pieces){0};
    *only_adds = true;
    for (size_t i = 0; *only_adds && i < elf->section_count; i++)
        if (section_takes_additions(elf, &elf->sections[i]) &&
            !match_section(arena, base, head, &elf->sections[i], pieces, only_adds, err))
            return false;
    if (pieces->count)
        qsort(pieces->items, pieces->count, sizeof *pieces->items, by_address);
    struct elf_table table = elf_table(elf, elf_section(elf, ".dynsym"), sizeof(Elf64_Sym));
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)table.items + i;
        const struct piece *piece = pieces_find(pieces, symbol->st_value);
        *only_adds &= !(elf_is_export(symbol) && piece && piece->is_added);
    }
    return true;
}
