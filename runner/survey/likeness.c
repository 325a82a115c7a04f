#include "runner/survey/likeness.h"

#include "core/base/arena.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/inventory.h"

#include <ar.h>
#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Shorter lines, such as "return 0;", are in every file. */
enum { SKETCH_BITS = 1 << 20, SHORTEST_LINE = 10 };

/* A set of strings, as one bit for each. */
struct sketch {
    uint64_t words[SKETCH_BITS / 64];
    size_t count;
    bool is_opaque; /* an ELF file that cannot be looked into, as one of 32 bits */
};

static void add(struct sketch *sketch, const void *text, size_t length) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)text)[i]) * 0x100000001b3;
    hash = (hash ^ hash >> 32) % SKETCH_BITS;
    uint64_t bit = (uint64_t)1 << hash % 64;
    sketch->count += !(sketch->words[hash / 64] & bit);
    sketch->words[hash / 64] |= bit;
}

/* Comments are left out, for the licence that unrelated files share. */
static void add_lines(struct sketch *sketch, const unsigned char *bytes, size_t size,
                      size_t shortest) {
    for (size_t start = 0, end; start < size; start = end + 1) {
        while (start < size && isblank(bytes[start]))
            start++;
        for (end = start; end < size && bytes[end] && bytes[end] != '\n' && bytes[end] != '\r';)
            end++;
        if (end - start >= shortest && bytes[start] != '#')
            add(sketch, bytes + start, end - start);
    }
}

static void sketch_text(struct sketch *sketch, struct mapped_file file) {
    struct elf elf;
    struct elf_table text = {.items = file.bytes, .count = file.size};
    if (elf_read(file, &elf))
        text = elf_table(&elf, elf_section(&elf, ".rodata"), 1);
    add_lines(sketch, text.items, text.count, SHORTEST_LINE);
}

static bool is_of_name(unsigned char c) {
    return isalnum(c) || c == '_';
}

/* The names after "define", "struct" or "class", and those before a parenthesis. */
static void sketch_names(struct sketch *sketch, struct mapped_file file) {
    static const char keywords[] = "if for while switch return sizeof defined __attribute__";
    bool is_announced = false;
    for (size_t start = 0, end; start < file.size; start = end + 1) {
        for (end = start; end < file.size && is_of_name(file.bytes[end]);)
            end++;
        if (end == start || end - start > NAME_MAX)
            continue;
        char name[NAME_MAX + 1] = "";
        memcpy(name, file.bytes + start, end - start);
        if (is_announced ||
            (end < file.size && file.bytes[end] == '(' && !name_matches(keywords, name)))
            add(sketch, name, end - start);
        is_announced = !strcmp(name, "define") || !strcmp(name, "struct") || !strcmp(name, "class");
    }
}

/* An archive starts with an index: a count, that many offsets, and the names. */
static void sketch_archive(struct sketch *sketch, struct mapped_file file) {
    const size_t start = SARMAG + sizeof(struct ar_hdr);
    uint32_t count;
    if (file.size < start + sizeof count || memcmp(file.bytes, ARMAG "/ ", SARMAG + 2) != 0)
        return;
    const struct ar_hdr *header = (const void *)(file.bytes + SARMAG);
    char digits[sizeof header->ar_size + 1] = "";
    memcpy(digits, header->ar_size, sizeof header->ar_size);
    memcpy(&count, file.bytes + start, sizeof count);
    size_t size = strtoul(digits, NULL, 10), names = sizeof count * (1 + (size_t)ntohl(count));
    if (names < size && size <= file.size - start)
        add_lines(sketch, file.bytes + start + names, size - names, 1);
}

/* Weak names are left out: unrelated C++ libraries share those of the same templates. */
static void sketch_exports(struct sketch *sketch, struct mapped_file file) {
    struct elf elf;
    if (!elf_read(file, &elf)) {
        sketch->is_opaque = elf_has_magic(file);
        sketch_archive(sketch, file);
        return;
    }
    struct elf_table table = elf_table(&elf, elf_section(&elf, ".dynsym"), sizeof(Elf64_Sym));
    const Elf64_Sym *symbols = table.items;
    for (size_t i = 0; i < table.count; i++) {
        const char *name = elf_text(&elf, table.link, symbols[i].st_name);
        if (elf_is_export(&symbols[i]) && ELF64_ST_BIND(symbols[i].st_info) == STB_GLOBAL)
            add(sketch, name, strlen(name));
    }
}

static bool share(const char *one, const char *other,
                  void (*draw)(struct sketch *sketch, struct mapped_file file), size_t least,
                  size_t one_in, size_t one_in_larger) {
    const char *paths[] = {one, other};
    struct sketch sketches[COUNT_OF(paths)] = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct mapped_file file;
        if (mapped_file_open(paths[i], &file))
            draw(&sketches[i], file);
        mapped_file_close(&file);
    }
    size_t common = 0;
    for (size_t i = 0; i < COUNT_OF(sketches->words); i++)
        common += (size_t)__builtin_popcountll(sketches[0].words[i] & sketches[1].words[i]);
    size_t fewer = sketches[sketches[1].count < sketches[0].count].count;
    size_t more = sketches[0].count + sketches[1].count - fewer;
    return (common >= least && common * one_in >= fewer && common * one_in_larger >= more) ||
           (sketches[0].is_opaque && sketches[1].is_opaque);
}

bool libraries_are_alike(const char *one, const char *other) {
    return share(one, other, sketch_exports, 1, 4, SKETCH_BITS);
}

bool texts_are_alike(const char *one, const char *other, size_t least) {
    return share(one, other, sketch_text, least, 2, SKETCH_BITS);
}

bool headers_are_alike(const char *one, const char *other) {
    return share(one, other, sketch_names, 1, 2, 4);
}

bool source_holds(const char *whole, const char *part) {
    enum { MOST_LINES = 64, MOST_MISSES = 8, FEWEST_BYTES = 120 };
    struct mapped_file large, small = {0};
    size_t lines = 0, misses = 0, bytes = 0;
    bool are_open = mapped_file_open(whole, &large) && mapped_file_open(part, &small);
    for (size_t start = 0, end;
         are_open && start < small.size && lines < MOST_LINES && misses <= MOST_MISSES;
         start = end + 1) {
        while (start < small.size && isblank(small.bytes[start]))
            start++;
        for (end = start; end < small.size && !strchr("\r\n", small.bytes[end]);)
            end++;
        if (end - start < SHORTEST_LINE || strchr("*/", small.bytes[start]) ||
            !strchr(";{}", small.bytes[end - 1]))
            continue;
        bool is_found = memmem(large.bytes, large.size, small.bytes + start, end - start);
        lines++;
        misses += !is_found;
        bytes += is_found ? end - start : 0;
    }
    mapped_file_close(&large);
    mapped_file_close(&small);
    return bytes >= FEWEST_BYTES && misses * MOST_LINES <= MOST_MISSES * lines;
}

struct quotations program_find_quotations(const char *program, const char *source) {
    enum { MOST_TEXTS = 48 };
    struct mapped_file binary, text = {0};
    struct quotations texts = {0};
    bool are_open = mapped_file_open(program, &binary) && mapped_file_open(source, &text);
    for (size_t at = 0, end; are_open && at < text.size && texts.sought < MOST_TEXTS;
         at = end + 1) {
        for (end = at; end < text.size && text.bytes[end] != '\n';)
            end++;
        const unsigned char *start = memchr(text.bytes + at, '"', end - at), *stop = start;
        if (!start++)
            continue;
        /* Up to what a compiler would translate. With no blank, it may be an import or a key. */
        while (++stop < text.bytes + end && !strchr("\"\\{%", *stop))
            ;
        size_t length = (size_t)(stop - start);
        if (length >= SHORTEST_LINE && memchr(start, ' ', length)) {
            texts.sought++;
            texts.found += memmem(binary.bytes, binary.size, start, length) != NULL;
        }
    }
    mapped_file_close(&binary);
    mapped_file_close(&text);
    return texts;
}

bool files_are_equal(const char *one, const char *other) {
    struct mapped_file left, right = {0};
    bool are_equal = mapped_file_open(one, &left) && mapped_file_open(other, &right) &&
                     left.size == right.size && memcmp(left.bytes, right.bytes, left.size) == 0;
    mapped_file_close(&left);
    mapped_file_close(&right);
    return are_equal;
}

bool file_mentions(const char *path, const char *text) {
    struct mapped_file file;
    bool found = mapped_file_open(path, &file) && memmem(file.bytes, file.size, text, strlen(text));
    mapped_file_close(&file);
    return found;
}
