#include "runner/survey/places.h"

#include "core/base/text.h"
#include "runner/survey/inventory.h"
#include "runner/survey/unnamed.h"
#include "runner/survey/x86.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

uint64_t id_of(const void *bytes, size_t size) {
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

struct piece *places_piece_before(const struct places *places, uint64_t address) {
    size_t low = 0, high = places->piece_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (places->pieces[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &places->pieces[low - 1] : NULL;
}

struct piece *places_piece(const struct places *places, uint64_t address) {
    struct piece *piece = places_piece_before(places, address);
    return piece && address - piece->section->sh_addr <= piece->section->sh_size ? piece : NULL;
}

unsigned char *places_bytes(const struct places *places, uint64_t address, size_t size) {
    const Elf64_Shdr *section = places_section(places, address);
    if (!section || section->sh_type == SHT_NOBITS || size > section->sh_size ||
        address - section->sh_addr > section->sh_size - size)
        return NULL;
    return places->elf->bytes + section->sh_offset + (address - section->sh_addr);
}

static bool section_has_stubs(const struct elf *elf, const Elf64_Shdr *section) {
    const char *name = elf_section_name(elf, section);
    return text_starts_with(name, ".plt") || text_equal(name, ".iplt");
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

static int by_place(const void *left, const void *right) {
    return id_order(((const struct link *)left)->at, ((const struct link *)right)->at);
}

const struct link *places_import(const struct places *places, uint64_t address) {
    const Elf64_Shdr *section = places_section(places, address);
    if (section && section_has_stubs(places->elf, section))
        section = places_section(places, address = follow_stub(places, address));
    if (!section || !places->links ||
        !text_starts_with(elf_section_name(places->elf, section), ".got"))
        return NULL;
    return bsearch(&(struct link){.at = address}, places->links, places->link_count,
                   sizeof *places->links, by_place);
}

/* At one address, the largest comes first. */
static int by_address(const void *left, const void *right) {
    const struct piece *one = left, *other = right;
    return one->address != other->address ? id_order(one->address, other->address)
           : one->size != other->size     ? id_order(other->size, one->size)
                                          : id_order(one->key, other->key);
}

static int by_target(const void *left, const void *right) {
    return id_order(((const struct mention *)left)->target,
                    ((const struct mention *)right)->target);
}

/* Compilers number the statics of functions, and their own tables, through the whole file. */
static size_t unnumbered_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && !dot[1 + strspn(dot + 1, "0123456789")] ? (size_t)(dot - name) : strlen(name);
}

/* False unless the symbol is a function or a variable. */
static bool read_symbol(const struct elf *elf, const Elf64_Sym *symbol, const char *name,
                        struct piece *piece) {
    if (symbol->st_shndx >= elf->section_count)
        return false;
    const Elf64_Shdr *section = &elf->sections[symbol->st_shndx];
    int type = ELF64_ST_TYPE(symbol->st_info);
    uint64_t offset = symbol->st_value - section->sh_addr;
    uint64_t size = text_equal(name, "__dso_handle") ? sizeof(uint64_t) : symbol->st_size;
    if (offset >= section->sh_size || size > section->sh_size - offset)
        return false;
    enum piece_kind kind = type == STT_OBJECT ? PIECE_VARIABLE : PIECE_FUNCTION;
    *piece = (struct piece){.kind = kind,
                            .address = symbol->st_value,
                            .size = size,
                            .section = section,
                            .name = name,
                            .key = id_join(kind, id_of(name, unnumbered_length(name))),
                            /* The unwinder finds the types that are caught through these. */
                            .is_root = text_starts_with(name, "DW.ref.")};
    if (kind == PIECE_VARIABLE)
        return size && section_has_variables(elf, section);
    return (type == STT_FUNC || type == STT_GNU_IFUNC) && section->sh_flags & SHF_EXECINSTR &&
           section->sh_type != SHT_NOBITS && !section_has_stubs(elf, section);
}

/* Of several names for one address one is kept, and variables that overlap become one. */
static void merge_aliases(struct places *places) {
    struct piece *all = places->pieces;
    size_t kept = 1;
    qsort(all, places->piece_count, sizeof *all, by_address);
    for (size_t i = 1; i < places->piece_count; i++) {
        struct piece *last = &all[kept - 1];
        uint64_t distance = all[i].address - last->address;
        if (distance && (last->kind == PIECE_FUNCTION || distance >= last->size))
            all[kept++] = all[i];
        else if (all[i].section != last->section)
            places->is_understood = false;
        else if (distance + all[i].size > last->size)
            last->size = distance + all[i].size;
    }
    places->piece_count = kept;
}

static bool find_named(struct arena *arena, struct places *places, struct error *err) {
    const struct elf *elf = places->elf;
    struct elf_table table = elf_table(elf, elf_section(elf, ".symtab"), sizeof(Elf64_Sym));
    uint64_t source = 0;
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)table.items + i;
        const char *name = elf_text(elf, table.link, symbol->st_name);
        struct piece piece;
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FILE)
            source = id_of_text(name);
        if (!read_symbol(elf, symbol, name, &piece))
            continue;
        piece.origin = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ? source : 0;
        struct piece *added = ARENA_APPEND(arena, places->pieces, places->piece_count);
        if (!added)
            return fail_memory(err);
        *added = piece;
    }
    places->is_understood = places->piece_count > 0;
    if (places->is_understood)
        merge_aliases(places);
    return true;
}

static bool add_mention(struct arena *arena, struct mentions *mentions, struct mention mention,
                        struct error *err) {
    struct mention *added = ARENA_APPEND(arena, mentions->items, mentions->count);
    if (added)
        *added = mention;
    return added || fail_memory(err);
}

/* A file reaches what it exports by name, as other files do. */
static struct link read_relocation(const struct elf *elf, struct elf_table symbols,
                                   const Elf64_Rela *relocation) {
    uint64_t type = ELF64_R_TYPE(relocation->r_info), addend = (uint64_t)relocation->r_addend;
    size_t index = ELF64_R_SYM(relocation->r_info);
    if (type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE)
        return (struct link){relocation->r_offset, addend, type};
    Elf64_Sym symbol =
        index < symbols.count ? ((const Elf64_Sym *)symbols.items)[index] : (Elf64_Sym){0};
    bool is_of_threads = ELF64_ST_TYPE(symbol.st_info) == STT_TLS;
    bool is_own = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS && !is_of_threads &&
                  type != R_X86_64_COPY;
    uint64_t name = id_of_text(elf_text(elf, symbols.link, symbol.st_name));
    return (struct link){
        relocation->r_offset, is_own ? symbol.st_value + addend : ELSEWHERE,
        id_join(id_join(type, name), addend + (is_of_threads ? symbol.st_value : 0))};
}

static bool find_links(struct arena *arena, struct places *places, struct mentions *mentions,
                       struct error *err) {
    enum { BLANK = 0x01 }; /* neither padding nor text */
    const struct elf *elf = places->elf;
    struct elf_table symbols = elf_table(elf, elf_section(elf, ".dynsym"), sizeof(Elf64_Sym));
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (section->sh_type != SHT_RELA || !(section->sh_flags & SHF_ALLOC))
            continue;
        struct elf_table table = elf_table(elf, section, sizeof(Elf64_Rela));
        for (size_t k = 0; k < table.count; k++) {
            struct link *link = ARENA_APPEND(arena, places->links, places->link_count);
            if (!link)
                return fail_memory(err);
            *link = read_relocation(elf, symbols, (const Elf64_Rela *)table.items + k);
            unsigned char *word = places_bytes(places, link->at, sizeof(uint64_t));
            if (word)
                memset(word, BLANK, sizeof(uint64_t));
            if (!add_mention(arena, mentions, (struct mention){link->target, 0, true}, err))
                return false;
        }
    }
    return true;
}

/* Without the no-ops, traps and zeros that align what follows. */
static size_t unpadded_size(const unsigned char *code, size_t size) {
    static const unsigned char fillers[] = {0x00, 0x90, 0xcc, 0x66, 0x2e, 0x0f,
                                            0x1f, 0x40, 0x44, 0x80, 0x84};
    while (size && memchr(fillers, code[size - 1], sizeof fillers))
        size--;
    return size;
}

/* Its size becomes that of all the code before the next function, which is `room` away. */
static bool read_function(struct arena *arena, struct places *places, struct piece *function,
                          size_t room, struct mentions *mentions, struct error *err) {
    const unsigned char *code = places_bytes(places, function->address, room);
    size_t end = code ? unpadded_size(code, room) : 0, at = 0;
    end = function->size > end && function->size <= room ? function->size : end;
    for (struct instruction step; code && at < end && x86_decode(code + at, room - at, &step);) {
        /* In the large code model a function finds all data from its own address. */
        places->is_understood &= !step.is_address || step.distance != -(int32_t)step.size;
        at += step.size;
        struct mention mention = {function->address + at + (uint64_t)step.distance,
                                  function->address, step.is_address};
        if (step.distance_size && !step.is_branch && !add_mention(arena, mentions, mention, err))
            return false;
    }
    places->is_understood &= code && at >= end;
    function->is_only_code = at == function->size;
    function->size = at;
    return true;
}

static bool read_code(struct arena *arena, struct places *places, const Elf64_Shdr *section,
                      struct mentions *mentions, struct error *err) {
    uint64_t end = section->sh_addr + section->sh_size;
    for (size_t i = places->piece_count; i--;) {
        struct piece *function = &places->pieces[i];
        if (function->section != section)
            continue;
        /* The compiler's own start-up code refers to the end of .data, which alignment may or may
         * not make the address of a variable too. */
        if (name_matches("register_tm_clones deregister_tm_clones", function->name))
            function->size = 0;
        else if (!read_function(arena, places, function, end - function->address, mentions, err))
            return false;
        end = function->address;
    }
    places->is_understood &=
        unpadded_size(places->elf->bytes + section->sh_offset, end - section->sh_addr) == 0;
    return true;
}

static void note_mention(struct places *places, const struct mention *mention) {
    struct piece *piece = places_piece(places, mention->target);
    if (!piece || mention->target - piece->address >= piece->size)
        return;
    const struct piece *user = places_piece(places, mention->function);
    if (piece->kind == PIECE_FUNCTION) {
        /* Assembly may keep its constants among its instructions. */
        bool is_within = user && (mention->target > piece->address || !mention->is_address);
        piece->has_labels |= is_within;
        piece->is_only_code &= !is_within || user == piece;
        return;
    }
    bool is_first = !piece->is_pointed_at && !piece->is_loaded_from;
    bool has_own_name = *piece->name && !piece->name[unnumbered_length(piece->name)];
    if (user && !has_own_name && (is_first || user->key < piece->origin))
        piece->origin = user->key;
    piece->is_pointed_at |= mention->is_address;
    piece->is_loaded_from |= !mention->is_address;
}

static void share_out_links(struct places *places) {
    if (places->links)
        qsort(places->links, places->link_count, sizeof *places->links, by_place);
    for (size_t i = 0; places->links && i < places->link_count; i++) {
        const struct link *link = &places->links[i];
        struct piece *piece = places_piece(places, link->at);
        if (piece && link->at - piece->address < piece->size && !piece->link_count++)
            piece->links = link;
    }
}

/* Assembly or a linker script may put labels around data, and walk from one to the other. */
static void find_walks(struct places *places, const Elf64_Shdr *section) {
    const struct elf *elf = places->elf;
    struct elf_table table = elf_table(elf, elf_section(elf, ".symtab"), sizeof(Elf64_Sym));
    uint64_t first = UINT64_MAX, last = 0;
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)table.items + i;
        if (symbol->st_shndx != section - elf->sections ||
            ELF64_ST_TYPE(symbol->st_info) != STT_NOTYPE ||
            name_matches(".L* *data_start _edata edata __bss_start",
                         elf_text(elf, table.link, symbol->st_name)))
            continue;
        first = symbol->st_value < first ? symbol->st_value : first;
        last = symbol->st_value > last ? symbol->st_value : last;
    }
    for (struct piece *piece = places->pieces; piece < places->pieces + places->piece_count;
         piece++)
        piece->is_root |= piece->address + piece->size > first && piece->address <= last &&
                          piece->kind != PIECE_CASES;
}

bool places_find(struct arena *arena, const struct elf *elf, struct places *places,
                 struct error *err) {
    struct mentions mentions = {0};
    *places = (struct places){.elf = elf};
    if (elf->header->e_machine != EM_X86_64 || elf->header->e_type != ET_DYN)
        return true;
    bool ok = find_named(arena, places, err) && find_links(arena, places, &mentions, err);
    for (size_t i = 0; ok && places->is_understood && i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (section->sh_flags & SHF_EXECINSTR && section->sh_type != SHT_NOBITS &&
            !section_has_stubs(elf, section))
            ok = read_code(arena, places, section, &mentions, err);
    }
    if (!ok || !places->is_understood)
        return ok;
    if (mentions.items)
        qsort(mentions.items, mentions.count, sizeof *mentions.items, by_target);
    if (!unnamed_find(arena, places, mentions, err))
        return false;
    qsort(places->pieces, places->piece_count, sizeof *places->pieces, by_address);
    share_out_links(places);
    for (size_t i = 0; i < mentions.count; i++)
        note_mention(places, &mentions.items[i]);
    for (size_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].sh_type != SHT_NOBITS && section_has_variables(elf, &elf->sections[i]))
            find_walks(places, &elf->sections[i]);
    return true;
}
