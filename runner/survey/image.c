/* Each file is read by itself into hashes, in which every address is replaced by its place_id: one
 * for each function, and one for the data. The sections that take additions are compared apart. */
#include "runner/survey/image.h"

#include "core/base/hash.h"
#include "core/base/text.h"
#include "runner/survey/additions.h"
#include "runner/survey/inventory.h"
#include "runner/survey/x86.h"

#include <stdlib.h>
#include <string.h>

/* A function, or an exported name. */
struct entry {
    uint64_t id;
    uint64_t contents;
    size_t offset, size; /* in the file */
    bool is_only_code;   /* it is just as long as its symbol says, so it can be overwritten */
};

struct entries {
    struct entry *items;
    size_t count;
};

struct image {
    struct hash data;
    struct mapped_file file;
    struct elf elf;
    struct places places;
    struct entries functions, exports; /* by id */
    struct entries jump_tables;
    uint64_t *references; /* to what may be data */
    size_t reference_count;
    bool is_understood;
};

static bool add_entry(struct arena *arena, struct entries *list, struct entry entry,
                      struct error *err) {
    struct entry *added = ARENA_APPEND(arena, list->items, list->count);
    if (added)
        *added = entry;
    return added || fail_memory(err);
}

static bool add_reference(struct arena *arena, struct image *image, uint64_t address,
                          struct error *err) {
    uint64_t *added = ARENA_APPEND(arena, image->references, image->reference_count);
    if (added)
        *added = address;
    return added || fail_memory(err);
}

static int by_id(const void *left, const void *right) {
    uint64_t one = ((const struct entry *)left)->id, other = ((const struct entry *)right)->id;
    return (one > other) - (one < other);
}

static bool has_entry(const struct entries *list, const struct entry *entry) {
    const struct entry *found =
        list->count ? bsearch(entry, list->items, list->count, sizeof *entry, by_id) : NULL;
    return found && found->contents == entry->contents;
}

static void hash_id(struct hash *hash, uint64_t id) {
    hash_add(hash, &id, sizeof id);
}

/* Without the no-ops, traps and zeros that align what follows. */
static size_t unpadded_size(const unsigned char *code, size_t size) {
    static const unsigned char fillers[] = {0x00, 0x90, 0xcc, 0x66, 0x2e, 0x0f,
                                            0x1f, 0x40, 0x44, 0x80, 0x84};
    while (size && memchr(fillers, code[size - 1], sizeof fillers))
        size--;
    return size;
}

static bool is_part_of(const struct image *image, const struct landmark *function,
                       uint64_t address) {
    const struct landmark *other = places_landmark(&image->places, address);
    return address - function->address <= function->size ||
           (other && address - other->address <= other->size &&
            text_starts_with(other->name, function->name) &&
            text_starts_with(other->name + strlen(function->name), ".cold"));
}

/* A `switch` has distances from the start of a table to its cases. They count as its code. */
static bool read_jump_table(struct arena *arena, struct image *image,
                            const struct landmark *function, uint64_t table, struct hash *hash,
                            struct error *err) {
    const Elf64_Shdr *section = places_section(&image->places, table);
    if (!section || section->sh_flags & (SHF_EXECINSTR | SHF_WRITE) || table % 4)
        return true;
    size_t size = 0;
    int32_t distance;
    for (const unsigned char *bytes; (bytes = places_bytes(&image->places, table, size + 4));
         size += 4) {
        memcpy(&distance, bytes + size, 4);
        if (!is_part_of(image, function, table + (uint64_t)distance))
            break;
        uint64_t inner = table + (uint64_t)distance - function->address;
        hash_id(hash, inner <= function->size
                          ? inner
                          : place_id(&image->places, table + (uint64_t)distance));
    }
    struct entry entry = {.offset = section->sh_offset + table - section->sh_addr, .size = size};
    return !size || add_entry(arena, &image->jump_tables, entry, err);
}

/* `room` is the distance to the next function. */
static bool read_function(struct arena *arena, struct image *image, const struct landmark *function,
                          size_t room, struct error *err) {
    const unsigned char *code = places_bytes(&image->places, function->address, room);
    image->is_understood &= code != NULL;
    if (!code)
        return true;
    size_t end = unpadded_size(code, room), at = 0, hashed = 0;
    end = function->size > end && function->size <= room ? function->size : end;
    struct hash hash;
    hash_begin(&hash);
    for (struct instruction step; at < end; at += step.size) {
        if (!x86_decode(code + at, room - at, &step)) {
            image->is_understood = false;
            return true;
        }
        uint64_t inner = at + step.size + (uint64_t)step.distance;
        if (!step.distance_size || inner < end)
            continue;
        hash_add(&hash, code + hashed, at + step.distance_at - hashed);
        hashed = at + step.distance_at + step.distance_size;
        hash_id(&hash, place_id(&image->places, function->address + inner));
        if (!step.is_branch &&
            !(add_reference(arena, image, function->address + inner, err) &&
              read_jump_table(arena, image, function, function->address + inner, &hash, err)))
            return false;
    }
    hash_add(&hash, code + hashed, at - hashed);
    struct entry entry = {function->id, id_of_text(hash_end(&hash).hex),
                          (size_t)(code - image->elf.bytes), at, at == function->size};
    return add_entry(arena, &image->functions, entry, err);
}

static bool read_code(struct arena *arena, struct image *image, const Elf64_Shdr *section,
                      struct error *err) {
    uint64_t end = section->sh_addr + section->sh_size;
    for (size_t i = image->places.landmark_count; i--;) {
        const struct landmark *function = &image->places.landmarks[i];
        if (function->section != section)
            continue;
        /* The compiler's own start-up code refers to the end of .data, which alignment may or may
         * not make the address of a variable too. */
        if (!name_matches("register_tm_clones deregister_tm_clones", function->name) &&
            !read_function(arena, image, function, end - function->address, err))
            return false;
        end = function->address;
    }
    image->is_understood &=
        unpadded_size(image->elf.bytes + section->sh_offset, end - section->sh_addr) == 0;
    return true;
}

/* What only the loader and the unwinder read follows from the rest. */
static bool is_data(const struct elf *elf, const Elf64_Shdr *section) {
    const char *name = elf_section_name(elf, section);
    uint32_t type = section->sh_type;
    return section->sh_flags & SHF_ALLOC && !(section->sh_flags & SHF_EXECINSTR) &&
           (type == SHT_PROGBITS || (type >= SHT_INIT_ARRAY && type <= SHT_PREINIT_ARRAY)) &&
           !text_starts_with(name, ".got") && !text_starts_with(name, ".eh_frame") &&
           !text_starts_with(name, ".gcc_except_table");
}

static bool read_data(struct arena *arena, struct image *image, struct error *err) {
    enum { BLANK = 0xa5 };
    const struct elf *elf = &image->elf;
    for (size_t i = 0; i < image->jump_tables.count; i++)
        memset(elf->bytes + image->jump_tables.items[i].offset, 0,
               image->jump_tables.items[i].size);
    for (size_t i = 0; i < image->places.slot_count; i++) {
        const struct slot *slot = &image->places.slots[i];
        unsigned char *word = places_bytes(&image->places, slot->address, sizeof(uint64_t));
        if (ELF64_R_TYPE(slot->relocation->r_info) == R_X86_64_RELATIVE &&
            !add_reference(arena, image, (uint64_t)slot->relocation->r_addend, err))
            return false;
        if (!word || !is_data(elf, places_section(&image->places, slot->address)))
            continue;
        memset(word, BLANK, sizeof(uint64_t));
        const struct piece *piece = pieces_find(&image->places.pieces, slot->address);
        if (!piece || !piece->is_added)
            hash_id(&image->data, slot_id(&image->places, slot));
    }
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (!is_data(elf, section) && !(section->sh_flags & SHF_TLS))
            continue;
        hash_id(&image->data, id_of_text(elf_section_name(elf, section)));
        if (section_takes_additions(elf, section))
            continue;
        hash_id(&image->data, section->sh_size);
        if (is_data(elf, section))
            hash_add(&image->data, elf->bytes + section->sh_offset, section->sh_size);
    }
    hash_id(&image->data, place_id(&image->places, elf->header->e_entry));
    return true;
}

/* Which libraries are loaded, from where, and how their names are bound. */
static void read_linking(struct image *image) {
    enum { PACKED_RELOCATIONS = 36 };
    const struct elf *elf = &image->elf;
    struct elf_table table = elf_table(elf, elf_section(elf, ".dynamic"), sizeof(Elf64_Dyn));
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Dyn *entry = (const Elf64_Dyn *)table.items + i;
        int64_t tag = entry->d_tag;
        uint64_t value = entry->d_un.d_val;
        image->is_understood &= tag != DT_TEXTREL && tag != DT_REL && tag != PACKED_RELOCATIONS;
        if (tag == DT_NEEDED || tag == DT_RPATH || tag == DT_RUNPATH || tag == DT_SONAME)
            value = id_of_text(elf_text(elf, table.link, value));
        else if (tag == DT_INIT || tag == DT_FINI)
            value = place_id(&image->places, value);
        else if (tag != DT_FLAGS && tag != DT_FLAGS_1 && tag != DT_SYMBOLIC)
            continue;
        hash_id(&image->data, id_join((uint64_t)tag, value));
    }
}

static bool read_exports(struct arena *arena, struct image *image, struct error *err) {
    const struct elf *elf = &image->elf;
    struct elf_table table = elf_table(elf, elf_section(elf, ".dynsym"), sizeof(Elf64_Sym));
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)table.items + i;
        if (!elf_is_export(symbol))
            continue;
        uint64_t place = ELF64_ST_TYPE(symbol->st_info) == STT_TLS
                             ? symbol->st_value
                             : place_id(&image->places, symbol->st_value);
        struct entry entry = {
            .id = id_join(id_of_text(elf_text(elf, table.link, symbol->st_name)), place)};
        if (!add_entry(arena, &image->exports, entry, err))
            return false;
    }
    return true;
}

static bool read_image(struct arena *arena, struct image *image, struct pieces pieces,
                       struct error *err) {
    const struct elf *elf = &image->elf;
    image->is_understood = elf->header->e_machine == EM_X86_64 && elf->header->e_type == ET_DYN;
    if (!image->is_understood)
        return true;
    bool ok = places_find(arena, elf, &image->places, err);
    image->places.pieces = pieces;
    ok = ok && read_exports(arena, image, err);
    for (size_t i = 0; ok && i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (section->sh_flags & SHF_EXECINSTR && section->sh_type != SHT_NOBITS &&
            !section_has_stubs(elf, section))
            ok = read_code(arena, image, section, err);
    }
    if (!ok)
        return false;
    hash_begin(&image->data);
    read_linking(image);
    if (!read_data(arena, image, err))
        return false;
    if (image->functions.count)
        qsort(image->functions.items, image->functions.count, sizeof(struct entry), by_id);
    if (image->exports.count)
        qsort(image->exports.items, image->exports.count, sizeof(struct entry), by_id);
    return true;
}

/* A name that is no longer exported leaves its callers to another library. */
static enum difference list_changes(struct image *base, struct image *head, struct buffer *watch) {
    if (!base->is_understood || !head->is_understood ||
        !text_equal(hash_end(&base->data).hex, hash_end(&head->data).hex))
        return DIFFERENCE_ANY;
    for (size_t i = 0; i < base->exports.count; i++)
        if (!has_entry(&head->exports, &base->exports.items[i]))
            return DIFFERENCE_ANY;
    enum difference difference = DIFFERENCE_NONE;
    for (size_t i = 0; i < head->functions.count; i++) {
        const struct entry *function = &head->functions.items[i];
        if (has_entry(&base->functions, function))
            continue;
        if (!function->is_only_code)
            return DIFFERENCE_ANY;
        buffer_format(watch, "%zu %zu\n", function->offset, function->size);
        difference = DIFFERENCE_FUNCTIONS;
    }
    return difference;
}

static bool is_loaded(const Elf64_Shdr *section) {
    return section->sh_flags & SHF_ALLOC && section->sh_type != SHT_NOTE &&
           section->sh_type != SHT_NOBITS;
}

/* __FILE__ and rpaths hold the checkout's path, which says nothing about the commit. */
static bool open_image(struct image_source source, struct image *image) {
    if (!mapped_file_open(source.path, &image->file) || !elf_read(image->file, &image->elf))
        return false;
    size_t length = strlen(source.checkout);
    for (size_t i = 0; i < image->elf.section_count; i++) {
        const Elf64_Shdr *section = &image->elf.sections[i];
        if (!is_loaded(section) || section->sh_flags & SHF_EXECINSTR)
            continue;
        unsigned char *at = image->elf.bytes + section->sh_offset, *end = at + section->sh_size;
        while ((at = memmem(at, (size_t)(end - at), source.checkout, length)))
            memset(at, '.', length);
    }
    return true;
}

static bool load_the_same(const struct elf *base, const struct elf *head) {
    bool same = base->section_count == head->section_count &&
                base->header->e_entry == head->header->e_entry;
    for (size_t i = 0; same && i < base->section_count; i++) {
        const Elf64_Shdr *one = &base->sections[i], *other = &head->sections[i];
        if ((one->sh_flags | other->sh_flags) & SHF_ALLOC)
            same = one->sh_type == other->sh_type && one->sh_addr == other->sh_addr &&
                   one->sh_size == other->sh_size &&
                   (!is_loaded(one) || memcmp(base->bytes + one->sh_offset,
                                              head->bytes + other->sh_offset, one->sh_size) == 0);
    }
    return same;
}

static struct blanked_file blanked(const struct image *image) {
    return (struct blanked_file){&image->elf, image->references, image->reference_count};
}

/* Where the head has added data, it is read again, with the base's names for the rest. */
static bool read_both(struct arena *arena, struct image *old, struct image *new,
                      struct image_source head, struct error *err) {
    struct pieces pieces = {0};
    if (!read_image(arena, old, pieces, err) || !read_image(arena, new, pieces, err))
        return false;
    if (!old->is_understood || !new->is_understood)
        return true;
    if (!additions_find(arena, blanked(old), blanked(new), &pieces, &new->is_understood, err))
        return false;
    if (!new->is_understood || !pieces.count)
        return true;
    mapped_file_close(&new->file);
    *new = (struct image){0};
    return !open_image(head, new) || read_image(arena, new, pieces, err);
}

bool image_compare(struct image_source base, struct image_source head, enum difference *difference,
                   struct buffer *watch, struct error *err) {
    struct arena arena = {0};
    struct image old = {0}, new = {0};
    bool are_open = open_image(base, &old) && open_image(head, &new), ok = true;
    *difference = DIFFERENCE_ANY;
    if (are_open && load_the_same(&old.elf, &new.elf))
        *difference = DIFFERENCE_NONE;
    else if (are_open && (ok = read_both(&arena, &old, &new, head, err)))
        *difference = list_changes(&old, &new, watch);
    mapped_file_close(&old.file);
    mapped_file_close(&new.file);
    arena_release(&arena);
    return ok;
}
