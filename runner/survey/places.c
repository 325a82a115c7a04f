#include "runner/survey/places.h"

#include "core/base/text.h"
#include "runner/survey/x86.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static uint64_t id_of(const void *bytes, size_t size) {
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    uint64_t id;
    crypto_shorthash((unsigned char *)&id, bytes, size, key);
    return id;
}

uint64_t id_of_text(const char *text) {
    return id_of(text, strlen(text));
}

uint64_t id_join(uint64_t one, uint64_t other) {
    return id_of((uint64_t[]){one, other}, 2 * sizeof one);
}

static int order(uint64_t one, uint64_t other) {
    return (one > other) - (one < other);
}

static int by_address(const void *left, const void *right) {
    const struct landmark *one = left, *other = right;
    return one->address != other->address ? order(one->address, other->address)
                                          : order(one->id, other->id);
}

static int by_id(const void *left, const void *right) {
    const struct landmark *one = left, *other = right;
    return one->id != other->id ? order(one->id, other->id) : order(one->address, other->address);
}

static int by_slot(const void *left, const void *right) {
    return order(((const struct slot *)left)->address, ((const struct slot *)right)->address);
}

bool section_has_stubs(const struct elf *elf, const Elf64_Shdr *section) {
    const char *name = elf_section_name(elf, section);
    return text_starts_with(name, ".plt") || text_equal(name, ".iplt");
}

static bool is_landmark(const struct elf *elf, const Elf64_Sym *symbol) {
    if (symbol->st_shndx >= elf->section_count)
        return false;
    const Elf64_Shdr *section = &elf->sections[symbol->st_shndx];
    int type = ELF64_ST_TYPE(symbol->st_info);
    if (symbol->st_value - section->sh_addr >= section->sh_size)
        return false;
    if (section->sh_type == SHT_NOBITS)
        return type == STT_OBJECT;
    return (type == STT_FUNC || type == STT_GNU_IFUNC) && section->sh_flags & SHF_EXECINSTR &&
           !section_has_stubs(elf, section);
}

/* Namesakes are numbered, and of several names for one address one is kept. */
static void make_unique(struct places *places) {
    struct landmark *all = places->landmarks;
    size_t count = places->landmark_count;
    qsort(all, count, sizeof *all, by_id);
    for (size_t i = 0, first = 0; i < count; i++) {
        first = all[i].id == all[first].id ? first : i;
        if (i > first)
            all[i].id = id_join(all[i].id, i - first);
    }
    qsort(all, count, sizeof *all, by_address);
    places->landmark_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || all[i].address != all[places->landmark_count - 1].address)
            all[places->landmark_count++] = all[i];
}

static bool find_landmarks(struct arena *arena, struct places *places, struct error *err) {
    const struct elf *elf = places->elf;
    struct elf_table table = elf_table(elf, elf_section(elf, ".symtab"), sizeof(Elf64_Sym));
    const Elf64_Sym *symbols = table.items;
    if (!(places->landmarks = arena_alloc(arena, table.count + 1, sizeof *places->landmarks)))
        return fail_memory(err);
    uint64_t source = 0;
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        const char *name = elf_text(elf, table.link, symbol->st_name);
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FILE)
            source = id_of_text(name);
        if (!is_landmark(elf, symbol))
            continue;
        const Elf64_Shdr *section = &elf->sections[symbol->st_shndx];
        uint64_t id =
            id_join(id_of_text(name), ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ? source : 0);
        if (section->sh_type == SHT_NOBITS)
            id = id_join(id, symbol->st_size);
        places->landmarks[places->landmark_count++] =
            (struct landmark){symbol->st_value, symbol->st_size, id, name, section};
    }
    make_unique(places);
    return true;
}

static bool find_slots(struct arena *arena, struct places *places, struct error *err) {
    const struct elf *elf = places->elf;
    struct elf_table imports = elf_table(elf, elf_section(elf, ".dynsym"), sizeof(Elf64_Sym));
    const Elf64_Sym *symbols = imports.items;
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (section->sh_type != SHT_RELA || !(section->sh_flags & SHF_ALLOC))
            continue;
        struct elf_table table = elf_table(elf, section, sizeof(Elf64_Rela));
        for (size_t k = 0; k < table.count; k++) {
            const Elf64_Rela *relocation = (const Elf64_Rela *)table.items + k;
            size_t index = ELF64_R_SYM(relocation->r_info);
            struct slot *slot = ARENA_APPEND(arena, places->slots, places->slot_count);
            if (!slot)
                return fail_memory(err);
            *slot = (struct slot){
                relocation->r_offset, relocation,
                index < imports.count ? elf_text(elf, imports.link, symbols[index].st_name) : ""};
        }
    }
    if (places->slots)
        qsort(places->slots, places->slot_count, sizeof *places->slots, by_slot);
    return true;
}

bool places_find(struct arena *arena, const struct elf *elf, struct places *places,
                 struct error *err) {
    *places = (struct places){.elf = elf};
    return find_landmarks(arena, places, err) && find_slots(arena, places, err);
}

const Elf64_Shdr *places_section(const struct places *places, uint64_t address) {
    const Elf64_Shdr *found = NULL;
    for (size_t i = 0; i < places->elf->section_count; i++) {
        const Elf64_Shdr *section = &places->elf->sections[i];
        /* The zeros of threads' variables take no room. */
        bool has_room =
            section->sh_size && !(section->sh_type == SHT_NOBITS && section->sh_flags & SHF_TLS);
        if (section->sh_flags & SHF_ALLOC && has_room && section->sh_addr <= address &&
            (!found || section->sh_addr > found->sh_addr))
            found = section;
    }
    return found;
}

const struct landmark *places_landmark(const struct places *places, uint64_t address) {
    size_t low = 0, high = places->landmark_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (places->landmarks[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &places->landmarks[low - 1] : NULL;
}

unsigned char *places_bytes(const struct places *places, uint64_t address, size_t size) {
    const Elf64_Shdr *section = places_section(places, address);
    if (!section || section->sh_type == SHT_NOBITS || size > section->sh_size ||
        address - section->sh_addr > section->sh_size - size)
        return NULL;
    return places->elf->bytes + section->sh_offset + (address - section->sh_addr);
}

static int by_extent(const void *key, const void *item) {
    uint64_t address = *(const uint64_t *)key;
    const struct piece *piece = item;
    return address - piece->address < piece->size ? 0 : order(address, piece->address);
}

const struct piece *pieces_find(const struct pieces *pieces, uint64_t address) {
    return pieces->count
               ? bsearch(&address, pieces->items, pieces->count, sizeof *pieces->items, by_extent)
               : NULL;
}

/* From the start of its section, as the base has it. What it lacks gets one that is in none. */
static uint64_t offset_of(const struct places *places, const Elf64_Shdr *section,
                          uint64_t address) {
    if (!pieces_find(&places->pieces, section->sh_addr))
        return address - section->sh_addr;
    const struct piece *piece = pieces_find(&places->pieces, address);
    return piece && address - piece->address < piece->old_size
               ? piece->old_offset + address - piece->address
               : ~address;
}

static uint64_t plain_id(const struct places *places, uint64_t address) {
    /* Code or a pointer may refer to just before or after what it means, and what has no name may
     * go on beyond its piece. */
    const struct piece *piece = pieces_find(&places->pieces, address);
    if (piece && piece->borders_addition)
        return ~address;
    const Elf64_Shdr *section = places_section(places, address);
    const struct landmark *landmark = places_landmark(places, address);
    if (landmark && landmark->section == section)
        return id_join(landmark->id, address - landmark->address);
    return section ? id_join(id_of_text(elf_section_name(places->elf, section)),
                             offset_of(places, section, address))
                   : address;
}

uint64_t slot_id(const struct places *places, const struct slot *slot) {
    uint64_t type = ELF64_R_TYPE(slot->relocation->r_info);
    uint64_t addend = (uint64_t)slot->relocation->r_addend;
    if (type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE)
        addend = plain_id(places, addend);
    return id_join(id_join(type, id_of_text(slot->symbol)), addend);
}

/* The slot that the stub at that address jumps through; else the address itself. */
static uint64_t follow_stub(const struct places *places, uint64_t address) {
    enum { SHORTEST_STUB = 8, LONGEST_STUB = 16 };
    size_t size = places_bytes(places, address, LONGEST_STUB) ? LONGEST_STUB : SHORTEST_STUB;
    const unsigned char *code = places_bytes(places, address, size);
    struct instruction step;
    for (size_t at = 0; code && x86_decode(code + at, size - at, &step); at += step.size)
        if (step.distance_size)
            return address + at + step.size + (uint64_t)step.distance;
    return address;
}

uint64_t place_id(const struct places *places, uint64_t address) {
    const Elf64_Shdr *section = places_section(places, address);
    if (section && section_has_stubs(places->elf, section))
        section = places_section(places, address = follow_stub(places, address));
    bool is_import = section && text_starts_with(elf_section_name(places->elf, section), ".got");
    const struct slot *slot = is_import && places->slots
                                  ? bsearch(&(struct slot){.address = address}, places->slots,
                                            places->slot_count, sizeof *slot, by_slot)
                                  : NULL;
    return slot ? slot_id(places, slot) : plain_id(places, address);
}
