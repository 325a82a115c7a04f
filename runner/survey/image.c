/* An instruction of the head's is as good as the base's if it lies equally far into the same
 * function, has the same bytes, refers to the same thing, and cannot lead to changed data. Whoever
 * reads data got its address from some instruction, so watching the others is enough. */
#include "runner/survey/image.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "runner/build/cache.h"
#include "runner/survey/changes.h"
#include "runner/survey/flow.h"
#include "runner/survey/inventory.h"
#include "runner/survey/x86.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct image {
    struct mapped_file file;
    struct elf elf;
    struct places places;
};

static bool is_literal(const struct places *places, uint64_t address) {
    const struct piece *piece = places_piece(places, address);
    return piece && !(piece->section->sh_flags & (SHF_WRITE | SHF_EXECINSTR)) &&
           (piece->kind != PIECE_VARIABLE || address - piece->address >= piece->size);
}

static bool is_same_address(const struct places *base, uint64_t old, const struct places *head,
                            uint64_t new, bool is_handed_on) {
    return changes_correspond(base, old, head, new) &&
           !changes_may_reach(base, old, is_handed_on) &&
           !changes_may_reach(head, new, is_handed_on);
}

static bool is_same_operand(const struct places *base, uint64_t old, const struct places *head,
                            uint64_t new, const struct instruction *step) {
    const struct link *from = places_import(base, old), *to = places_import(head, new);
    if (from || to)
        return from && to && from->binding == to->binding &&
               is_same_address(base, from->target, head, to->target, true);
    if (step->is_address)
        return is_same_address(base, old, head, new, false);
    if (!step->is_branch && is_literal(base, old) && is_literal(head, new)) {
        const unsigned char *one = places_bytes(base, old, step->width);
        const unsigned char *other = places_bytes(head, new, step->width);
        if (one && other)
            return memcmp(one, other, step->width) == 0;
    }
    return changes_correspond(base, old, head, new) && !changes_hold(base, old) &&
           !changes_hold(head, new);
}

static void add_watch(struct buffer *watch, const struct piece *function, uint64_t at,
                      uint64_t size) {
    const Elf64_Shdr *section = function->section;
    buffer_format(watch, "%zu %zu\n",
                  (size_t)(section->sh_offset + function->address - section->sh_addr + at),
                  (size_t)size);
}

/* Lists the instructions that differ. False if all of it has to be watched. */
static bool compare_instructions(const struct places *base, const struct places *head,
                                 const struct piece *function, struct buffer *watch) {
    const struct piece *twin = function->twin;
    size_t size = function->size;
    if (!twin || twin->size != size)
        return false;
    const unsigned char *old = places_bytes(base, twin->address, size);
    const unsigned char *new = places_bytes(head, function->address, size);
    struct instruction step, was;
    for (size_t at = 0; at < size; at += step.size) {
        if (!old || !new || !x86_decode(new + at, size - at, &step) ||
            !x86_decode(old + at, size - at, &was) || step.size != was.size)
            return false;
        size_t rest = step.distance_at + step.distance_size;
        uint64_t from = twin->address + at + step.size + (uint64_t)was.distance;
        uint64_t to = function->address + at + step.size + (uint64_t)step.distance;
        bool is_same_branch =
            step.is_branch && step.distance == was.distance && to - function->address < size;
        bool same = memcmp(old + at, new + at, step.distance_at) == 0 &&
                    memcmp(old + at + rest, new + at + rest, step.size - rest) == 0 &&
                    (!step.distance_size || is_same_branch ||
                     is_same_operand(base, from, head, to, &step) ||
                     (step.is_address && is_same_address(base, from, head, to, true) &&
                      flow_only_hands_on(new, size, at)));
        if (same)
            continue;
        if (!function->is_only_code || function->has_labels)
            return false;
        add_watch(watch, function, at, step.size);
    }
    return true;
}

/* False if some code differs that cannot be watched. */
static bool compare_code(const struct places *base, const struct places *head,
                         struct buffer *watch) {
    const struct piece *last = NULL;
    size_t before = watch->size;
    for (size_t i = 0; i < head->piece_count; i++) {
        const struct piece *function = &head->pieces[i];
        if (function->kind != PIECE_FUNCTION)
            continue;
        last = function;
        if (compare_instructions(base, head, function, watch))
            continue;
        if (!function->is_only_code)
            return false;
        add_watch(watch, function, 0, function->size);
    }
    /* The tracer still has to tell that the file was run, and not read as data. */
    if (last && watch->size == before)
        add_watch(watch, last, 0, 0);
    return last;
}

/* A hash of which libraries are loaded, from where, how their names are bound, and how much room
 * each thread gets. */
static uint64_t read_linking(struct places *places) {
    enum { PACKED_RELOCATIONS = 36 };
    const struct elf *elf = places->elf;
    struct elf_table table = elf_table(elf, elf_section(elf, ".dynamic"), sizeof(Elf64_Dyn));
    const struct piece *entry = places_piece(places, elf->header->e_entry);
    uint64_t id = entry ? id_join(entry->key, elf->header->e_entry - entry->address) : 0;
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Dyn *item = (const Elf64_Dyn *)table.items + i;
        int64_t tag = item->d_tag;
        uint64_t value = item->d_un.d_val;
        places->is_understood &= tag != DT_TEXTREL && tag != DT_REL && tag != PACKED_RELOCATIONS;
        if (tag == DT_NEEDED || tag == DT_RPATH || tag == DT_RUNPATH || tag == DT_SONAME)
            value = id_of_text(elf_text(elf, table.link, value));
        else if ((tag == DT_INIT || tag == DT_FINI) && (entry = places_piece(places, value)))
            value = id_join(entry->key, value - entry->address);
        else if (tag != DT_FLAGS && tag != DT_FLAGS_1 && tag != DT_SYMBOLIC)
            continue;
        id = id_join(id, id_join((uint64_t)tag, value));
    }
    for (size_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].sh_flags & SHF_TLS)
            id = id_join(id, elf->sections[i].sh_size);
    return id;
}

struct export {
    const char *name;
    uint64_t value;
    int type;
};

struct exports {
    struct export *items; /* by name */
    size_t count;
};

static int by_name(const void *left, const void *right) {
    const struct export *one = left, *other = right;
    int order = strcmp(one->name, other->name);
    return order ? order : id_order(one->value, other->value);
}

static bool read_exports(struct arena *arena, const struct elf *elf, struct exports *exports,
                         struct error *err) {
    struct elf_table table = elf_table(elf, elf_section(elf, ".dynsym"), sizeof(Elf64_Sym));
    *exports = (struct exports){arena_alloc(arena, table.count + 1, sizeof *exports->items), 0};
    if (!exports->items)
        return fail_memory(err);
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)table.items + i;
        if (elf_is_export(symbol))
            exports->items[exports->count++] =
                (struct export){elf_text(elf, table.link, symbol->st_name), symbol->st_value,
                                ELF64_ST_TYPE(symbol->st_info)};
    }
    qsort(exports->items, exports->count, sizeof *exports->items, by_name);
    return true;
}

static bool is_same_export(const struct places *base, const struct export *old,
                           const struct places *head, const struct export *new) {
    if (old->type == STT_TLS || new->type == STT_TLS)
        return old->type == new->type && old->value == new->value;
    return changes_correspond(base, old->value, head, new->value) &&
           !changes_hold(base, old->value) && !changes_hold(head, new->value);
}

/* A name that is no longer exported leaves its users to another library. A new function is watched
 * like any other. */
static bool compare_exports(struct arena *arena, const struct places *base,
                            const struct places *head, struct image_changes *changes,
                            struct error *err) {
    struct arena scratch = {0};
    struct exports olds = {0}, news = {0};
    bool ok = read_exports(&scratch, base->elf, &olds, err) &&
              read_exports(&scratch, head->elf, &news, err);
    for (size_t i = 0, k = 0; ok && (i < olds.count || k < news.count);) {
        const struct export *old = &olds.items[i], *new = &news.items[k];
        int order = i == olds.count ? 1 : k == news.count ? -1 : strcmp(old->name, new->name);
        bool same =
            order ? order > 0 && new->type == STT_FUNC : is_same_export(base, old, head, new);
        ok = same || strings_add(arena, &changes->exports,
                                 arena_text(arena, (order > 0 ? new : old)->name), err);
        i += order <= 0;
        k += order >= 0;
    }
    arena_release(&scratch);
    return ok;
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

static bool compare_places(struct arena *arena, struct image *old, struct image *new,
                           struct image_changes *changes, struct error *err) {
    struct arena scratch = {0};
    struct places *base = &old->places, *head = &new->places;
    bool is_bounded = false;
    bool ok =
        places_find(&scratch, &old->elf, base, err) && places_find(&scratch, &new->elf, head, err);
    if (ok && read_linking(base) == read_linking(head) && base->is_understood &&
        head->is_understood)
        ok = changes_mark(&scratch, base, head, &is_bounded, err);
    struct buffer watch = {0};
    if (ok && is_bounded && compare_code(base, head, &watch)) {
        changes->difference = DIFFERENCE_FUNCTIONS;
        ok = ((changes->watch = buffer_finish(&watch, arena)) || fail_memory(err)) &&
             compare_exports(arena, base, head, changes, err);
    }
    buffer_release(&watch);
    arena_release(&scratch);
    return ok;
}

bool image_compare(struct arena *arena, struct image_source base, struct image_source head,
                   struct image_changes *changes, struct error *err) {
    struct image old = {0}, new = {0};
    bool are_open = open_image(base, &old) && open_image(head, &new), ok = true;
    *changes = (struct image_changes){.difference = DIFFERENCE_ANY};
    if (are_open && load_the_same(&old.elf, &new.elf))
        changes->difference = DIFFERENCE_NONE;
    else if (are_open)
        ok = compare_places(arena, &old, &new, changes, err);
    mapped_file_close(&old.file);
    mapped_file_close(&new.file);
    return ok;
}

static bool fits_form(char form, unsigned char byte) {
    return form == '0'   ? isdigit(byte)
           : form == '_' ? isdigit(byte) || byte == ' '
           : form == 'a' ? isalpha(byte)
                         : byte == (unsigned char)form;
}

/* As __TIME__, __DATE__ and `date` compile them in. */
static void blank_times(unsigned char *bytes, size_t size) {
    static const char *const forms[] = {"00:00:00", "aaa aaa _0 00", "aaa _0 0000", "0000-00-00"};
    for (size_t k = 0; k < COUNT_OF(forms); k++) {
        size_t length = strlen(forms[k]);
        for (size_t at = 0; at + length <= size; at++) {
            size_t i = 0;
            while (i < length && fits_form(forms[k][i], bytes[at + i]))
                i++;
            if (i == length)
                memcpy(bytes + at, forms[k], length);
        }
    }
}

static void hash_without_checkouts(struct hash *hash, const unsigned char *bytes, size_t size,
                                   const char *cache) {
    const unsigned char *end = bytes + size, *found;
    size_t length = strlen(cache), whole = length + strlen("/") + CACHE_NAME_LENGTH;
    while ((found = memmem(bytes, (size_t)(end - bytes), cache, length))) {
        bool is_checkout = (size_t)(end - found) >= whole && found[length] == '/';
        hash_add(hash, bytes, (size_t)(found - bytes) + length);
        bytes = found + (is_checkout ? whole : length);
    }
    hash_add(hash, bytes, (size_t)(end - bytes));
}

struct digest image_digest(const char *path, const char *cache) {
    static const char idle[] = ".debug_* .zdebug_* .gdb_index .gnu_debug* .symtab .strtab "
                               ".shstrtab .note.gnu.build-id .note.go.buildid";
    struct hash hash;
    struct mapped_file file;
    struct elf elf;
    hash_begin(&hash);
    if (!mapped_file_open(path, &file))
        return hash_end(&hash);
    /* A packer may append a whole program. */
    size_t rest = 0;
    if (elf_read(file, &elf)) {
        rest = elf.header->e_shoff + elf.section_count * sizeof *elf.sections;
        hash_add(&hash, &elf.header->e_entry, sizeof elf.header->e_entry);
        for (size_t i = 0; i < elf.section_count; i++) {
            const Elf64_Shdr *section = &elf.sections[i];
            size_t size = section->sh_type == SHT_NOBITS ? 0 : section->sh_size;
            if (size && rest < section->sh_offset + size)
                rest = section->sh_offset + size;
            if (name_matches(idle, elf_section_name(&elf, section)))
                continue;
            hash_add(&hash, &section->sh_size, sizeof section->sh_size);
            if (!size)
                continue;
            blank_times(elf.bytes + section->sh_offset, size);
            hash_without_checkouts(&hash, elf.bytes + section->sh_offset, size, cache);
        }
    }
    hash_without_checkouts(&hash, file.bytes + rest, file.size - rest, cache);
    mapped_file_close(&file);
    return hash_end(&hash);
}
