/* Reading files in place, and 64-bit ELF files among them. Any bytes are safe to read. */
#pragma once

#include "core/base/arena.h"

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

/* Writes to the bytes stay in memory. */
struct mapped_file {
    unsigned char *bytes;
    size_t size;
};

/* False, and zeroed, unless it is a regular file that can be read. Closing that is allowed. */
bool mapped_file_open(const char *path, struct mapped_file *file);
void mapped_file_close(struct mapped_file *file);

/* Of any word size. */
bool elf_has_magic(struct mapped_file file);
/* The same, but for an object that is yet to be linked. */
bool elf_is_linked(struct mapped_file file);
bool elf_path_is_linked(const char *path);

/* A view of a file's bytes. Each section that has contents lies within them. */
struct elf {
    unsigned char *bytes;
    const Elf64_Ehdr *header;
    const Elf64_Shdr *sections;
    size_t section_count;
};

/* False unless it is a sound 64-bit file with sections. */
bool elf_read(struct mapped_file file, struct elf *elf);

/* "" where there is none. */
const char *elf_text(const struct elf *elf, size_t string_section, size_t offset);
const char *elf_section_name(const struct elf *elf, const Elf64_Shdr *section);
/* The first with that name, or NULL. */
const Elf64_Shdr *elf_section(const struct elf *elf, const char *name);

/* A section of symbols, relocations or dynamic tags. */
struct elf_table {
    const void *items;
    size_t count;
    size_t link; /* the section of its strings or symbols */
};
/* Empty if `section` is NULL. */
struct elf_table elf_table(const struct elf *elf, const Elf64_Shdr *section, size_t item_size);

/* Whether other programs can bind to this entry of .dynsym. */
bool elf_is_export(const Elf64_Sym *symbol);
/* Whether the file at `path` has a section of that name. */
bool elf_path_has_section(const char *path, const char *name);
/* Go's linker leaves this one in every program. */
#define GO_SECTION ".go.buildinfo"
/* Whether the file at `path` was linked with the shared library of that name. */
bool elf_needs(const char *path, const char *library);
/* Whether it binds any of those names, which are sorted, unless it `is_owner` of them; or could
 * look any name up as it runs. */
bool elf_may_use(const char *path, const struct strings *names, bool is_owner);
