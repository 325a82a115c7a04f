/* Where the functions of a checkout's programs and shared libraries lie. */
#include "runner/build/kit.h"

#include "core/base/text.h"
#include "runner/survey/elf_file.h"

/* Without symbols, the unwinder's index says where functions start. A changed constant is no move,
 * so of the code itself only the size counts. */
static void hash_functions(struct hash *hash, const struct elf *elf) {
    struct elf_table table = elf_table(elf, elf_section(elf, ".symtab"), sizeof(Elf64_Sym));
    const Elf64_Sym *symbols = table.items;
    for (size_t i = 0; i < table.count; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC)
            hash_add(hash, &symbols[i].st_value, sizeof symbols[i].st_value);
    if (table.count)
        return;
    struct elf_table index = elf_table(elf, elf_section(elf, ".eh_frame_hdr"), 1);
    if (index.count)
        hash_add(hash, index.items, index.count);
    for (size_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].sh_flags & SHF_EXECINSTR)
            hash_add(hash, &elf->sections[i].sh_size, sizeof elf->sections[i].sh_size);
}

/* Any change of a 32-bit file counts as a move. */
static void hash_if_program(struct hash *hash, const char *path) {
    struct mapped_file file;
    struct elf elf;
    if (mapped_file_open(path, &file) && elf_is_linked(file)) {
        if (elf_read(file, &elf))
            hash_functions(hash, &elf);
        else
            hash_add(hash, file.bytes, file.size);
    }
    mapped_file_close(&file);
}

bool code_has_moved(const char *base, const char *head) {
    struct hash old, new;
    hash_begin(&old);
    hash_begin(&new);
    hash_if_program(&old, base);
    hash_if_program(&new, head);
    return !text_equal(hash_end(&old).hex, hash_end(&new).hex);
}

bool code_map_of(const char *checkout, struct digest *map, struct error *err) {
    struct arena arena = {0};
    struct walk walk = {.root = checkout};
    struct hash hash;
    hash_begin(&hash);
    bool ok = walk_folder(&arena, &walk, err);
    for (size_t i = 0; ok && i < walk.count; i++)
        if (S_ISREG(walk.files[i].status.st_mode))
            hash_if_program(&hash, walk.files[i].path);
    *map = hash_end(&hash);
    arena_release(&arena);
    return ok;
}
