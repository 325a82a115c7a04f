#include "runner/survey/elf_file.h"

#include "core/base/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool mapped_file_open(const char *path, struct mapped_file *file) {
    static unsigned char nothing[1];
    struct stat status;
    *file = (struct mapped_file){0};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)status.st_size;
    void *bytes =
        size ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0)
             : nothing;
    close(descriptor);
    if (bytes != MAP_FAILED)
        *file = (struct mapped_file){bytes, size};
    return bytes != MAP_FAILED;
}

void mapped_file_close(struct mapped_file *file) {
    if (file->size)
        munmap(file->bytes, file->size);
    *file = (struct mapped_file){0};
}

bool elf_has_magic(struct mapped_file file) {
    return file.size >= sizeof(Elf64_Ehdr) && memcmp(file.bytes, ELFMAG, SELFMAG) == 0;
}

bool elf_is_linked(struct mapped_file file) {
    return elf_has_magic(file) && ((const Elf64_Ehdr *)file.bytes)->e_type != ET_REL;
}

bool elf_path_is_linked(const char *path) {
    struct mapped_file file;
    bool is_linked = mapped_file_open(path, &file) && elf_is_linked(file);
    mapped_file_close(&file);
    return is_linked;
}

static bool holds(struct mapped_file file, uint64_t offset, uint64_t size) {
    return offset <= file.size && size <= file.size - offset;
}

bool elf_read(struct mapped_file file, struct elf *elf) {
    const Elf64_Ehdr *header = (const void *)file.bytes;
    if (!elf_has_magic(file) || header->e_ident[EI_CLASS] != ELFCLASS64 || !header->e_shnum ||
        header->e_shoff % 8 || !holds(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return false;
    *elf = (struct elf){file.bytes, header, (const void *)(file.bytes + header->e_shoff),
                        header->e_shnum};
    for (size_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].sh_type != SHT_NOBITS &&
            !holds(file, elf->sections[i].sh_offset, elf->sections[i].sh_size))
            return false;
    return true;
}

const char *elf_text(const struct elf *elf, size_t string_section, size_t offset) {
    if (string_section >= elf->section_count)
        return "";
    const Elf64_Shdr *section = &elf->sections[string_section];
    if (section->sh_type != SHT_STRTAB || offset >= section->sh_size)
        return "";
    const char *strings = (const char *)elf->bytes + section->sh_offset;
    return strings[section->sh_size - 1] ? "" : strings + offset;
}

const char *elf_section_name(const struct elf *elf, const Elf64_Shdr *section) {
    return elf_text(elf, elf->header->e_shstrndx, section->sh_name);
}

const Elf64_Shdr *elf_section(const struct elf *elf, const char *name) {
    for (size_t i = 0; i < elf->section_count; i++)
        if (text_equal(elf_section_name(elf, &elf->sections[i]), name))
            return &elf->sections[i];
    return NULL;
}

struct elf_table elf_table(const struct elf *elf, const Elf64_Shdr *section, size_t item_size) {
    if (!section || section->sh_type == SHT_NOBITS || (item_size > 1 && section->sh_offset % 8))
        return (struct elf_table){0};
    return (struct elf_table){elf->bytes + section->sh_offset, section->sh_size / item_size,
                              section->sh_link};
}

bool elf_is_export(const Elf64_Sym *symbol) {
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS && symbol->st_size &&
           ELF64_ST_BIND(symbol->st_info) != STB_LOCAL;
}

bool elf_path_has_section(const char *path, const char *name) {
    struct mapped_file file;
    struct elf elf;
    bool has = mapped_file_open(path, &file) && elf_read(file, &elf) && elf_section(&elf, name);
    mapped_file_close(&file);
    return has;
}

bool elf_needs(const char *path, const char *library) {
    struct mapped_file file;
    struct elf elf;
    struct elf_table table = {0};
    if (mapped_file_open(path, &file) && elf_read(file, &elf))
        table = elf_table(&elf, elf_section(&elf, ".dynamic"), sizeof(Elf64_Dyn));
    const Elf64_Dyn *tags = table.items;
    bool needs = false;
    for (size_t i = 0; i < table.count && !needs; i++)
        needs = tags[i].d_tag == DT_NEEDED &&
                text_equal(elf_text(&elf, table.link, tags[i].d_un.d_val), library);
    mapped_file_close(&file);
    return needs;
}

bool elf_may_use(const char *path, const struct strings *names, bool is_owner) {
    struct mapped_file file;
    struct elf elf;
    struct elf_table table = {0};
    if (mapped_file_open(path, &file) && elf_read(file, &elf))
        table = elf_table(&elf, elf_section(&elf, ".dynsym"), sizeof(Elf64_Sym));
    const Elf64_Sym *symbols = table.items;
    bool may = !table.count && elf_has_magic(file);
    for (size_t i = 0; i < table.count && !may; i++) {
        const char *name = elf_text(&elf, table.link, symbols[i].st_name);
        /* libwick has a weak dlsym, with which it finds only its own. */
        may = (!is_owner && strings_contain_sorted(names, name)) ||
              (symbols[i].st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbols[i].st_info) != STB_WEAK &&
               (text_equal(name, "dlsym") || text_equal(name, "dlvsym")));
    }
    mapped_file_close(&file);
    return may;
}
