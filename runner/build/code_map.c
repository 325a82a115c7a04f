/* Where the functions of a checkout's programs and shared libraries lie. */
#include "runner/build/kit.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool holds(size_t size, uint64_t offset, uint64_t length) {
    return offset <= size && length <= size - offset;
}

static void hash_functions(struct hash *hash, const unsigned char *symbols, size_t size) {
    for (size_t at = 0; at + sizeof(Elf64_Sym) <= size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        memcpy(&symbol, symbols + at, sizeof symbol);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
            hash_add(hash, &symbol.st_value, sizeof symbol.st_value);
    }
}

/* Where no symbols say more, any change of the code counts as a move. */
static void hash_program(struct hash *hash, const unsigned char *bytes, size_t size) {
    Elf64_Ehdr header;
    memcpy(&header, bytes, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !holds(size, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr))) {
        hash_add(hash, bytes, size);
        return;
    }
    bool has_symbols = false;
    for (int pass = 0; pass < 2 && !has_symbols; pass++) {
        for (size_t i = 0; i < header.e_shnum; i++) {
            Elf64_Shdr section;
            memcpy(&section, bytes + header.e_shoff + i * sizeof section, sizeof section);
            if (!holds(size, section.sh_offset, section.sh_size))
                continue;
            if (pass == 0 && section.sh_type == SHT_SYMTAB) {
                has_symbols = true;
                hash_functions(hash, bytes + section.sh_offset, section.sh_size);
            } else if (pass == 1 && section.sh_flags & SHF_EXECINSTR) {
                hash_add(hash, bytes + section.sh_offset, section.sh_size);
            }
        }
    }
}

static bool hash_if_program(struct hash *hash, const struct found_file *file, struct error *err) {
    size_t size = (size_t)file->status.st_size;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr header;
    bool is_program = descriptor >= 0 &&
                      read(descriptor, &header, sizeof header) == sizeof header &&
                      memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type != ET_REL;
    void *bytes = is_program ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    bool ok = bytes != MAP_FAILED || fail_errno(err, "cannot read '%s'", file->path);
    if (is_program && ok) {
        hash_program(hash, bytes, size);
        munmap(bytes, size);
    }
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

bool code_map_of(const char *checkout, struct digest *map, struct error *err) {
    struct arena arena = {0};
    struct walk walk = {.root = checkout};
    struct hash hash;
    hash_begin(&hash);
    bool ok = walk_folder(&arena, &walk, err);
    for (size_t i = 0; ok && i < walk.count; i++)
        if (S_ISREG(walk.files[i].status.st_mode))
            ok = hash_if_program(&hash, &walk.files[i], err);
    *map = hash_end(&hash);
    arena_release(&arena);
    return ok;
}
