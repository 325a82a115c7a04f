#include "breakpoints.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <unistd.h>

enum { INT3 = 0xcc };

struct part {
    const char *path;
    size_t offset, size;
};

static struct part *parts;
static size_t part_count;

bool breakpoints_read(FILE *list) {
    char line[PATH_MAX + 1];
    static const char *path;
    for (size_t room = 0; fgets(line, sizeof line, list);) {
        if (*line == '/') {
            path = strndup(line, strcspn(line, "\n"));
            continue;
        }
        if (part_count == room) {
            room = 2 * room + 16;
            struct part *grown = realloc(parts, room * sizeof *parts);
            if (!grown)
                return false;
            parts = grown;
        }
        if (!path)
            return false;
        char *rest;
        size_t offset = strtoul(line, &rest, 10);
        parts[part_count++] = (struct part){path, offset, strtoul(rest, NULL, 10)};
    }
    return !ferror(list);
}

bool breakpoints_are_wanted(void) {
    return part_count > 0;
}

static const struct part *first_part_of(const char *path) {
    for (size_t i = 0; i < part_count; i++)
        if (strcmp(parts[i].path, path) == 0)
            return &parts[i];
    return NULL;
}

bool breakpoints_concern(const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) && first_part_of(real);
}

#ifdef __x86_64__

/* Executable memory that shows a watched file, from `offset` on. */
struct mapping {
    size_t start, end, offset;
    const struct part *parts;
};

static FILE *open_in_proc(pid_t pid, const char *name, const char *mode) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return fopen(path, mode);
}

static bool next_mapping(FILE *maps, struct mapping *mapping) {
    char line[PATH_MAX + 128];
    while (fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = '\0';
        char *rest, *path = strchr(line, '/');
        mapping->start = strtoul(line, &rest, 16);
        mapping->end = strtoul(rest + 1, &rest, 16);
        if (path && strncmp(rest, " r-xp ", 6) == 0 && (mapping->parts = first_part_of(path))) {
            mapping->offset = strtoul(rest + 6, NULL, 16);
            return true;
        }
    }
    return false;
}

/* 0 if the mapping does not hold it. */
static size_t address_of(const struct mapping *mapping, const struct part *part) {
    size_t address = mapping->start + part->offset - mapping->offset;
    return part->offset >= mapping->offset && address + part->size <= mapping->end ? address : 0;
}

static bool belongs(const struct mapping *mapping, const struct part *part) {
    return part < parts + part_count && part->path == mapping->parts->path;
}

/* With the bytes of `file`, or with breakpoints if that is -1. */
static bool overwrite(FILE *memory, const struct mapping *mapping, int file) {
    bool ok = true;
    for (const struct part *part = mapping->parts; belongs(mapping, part); part++) {
        size_t address = address_of(mapping, part);
        ssize_t size = (ssize_t)part->size;
        char *bytes = address ? malloc(part->size) : NULL;
        if (bytes)
            memset(bytes, INT3, part->size);
        ok &= bytes && (file < 0 || pread(file, bytes, part->size, (off_t)part->offset) == size) &&
              pwrite(fileno(memory), bytes, part->size, (off_t)address) == size;
        free(bytes);
    }
    return ok;
}

/* Without `planted`, puts the real code back. */
static void rewrite(pid_t pid, void (*planted)(pid_t pid, const char *path)) {
    FILE *maps = open_in_proc(pid, "maps", "r"), *memory = open_in_proc(pid, "mem", "r+");
    for (struct mapping mapping; maps && memory && next_mapping(maps, &mapping);) {
        int file = planted ? -1 : open(mapping.parts->path, O_RDONLY);
        if (overwrite(memory, &mapping, file) && planted)
            planted(pid, mapping.parts->path);
        if (file >= 0)
            close(file);
    }
    if (maps)
        fclose(maps);
    if (memory)
        fclose(memory);
}

void breakpoints_plant(pid_t pid, void (*planted)(pid_t pid, const char *path)) {
    rewrite(pid, planted);
}

static bool is_watched(pid_t pid, size_t address) {
    FILE *maps = open_in_proc(pid, "maps", "r");
    bool found = false;
    for (struct mapping mapping; maps && !found && next_mapping(maps, &mapping);)
        for (const struct part *part = mapping.parts; belongs(&mapping, part); part++)
            found |= address - address_of(&mapping, part) < part->size;
    if (maps)
        fclose(maps);
    return found;
}

bool breakpoints_take_hit(pid_t pid) {
    struct user_regs_struct registers;
    if (!part_count || ptrace(PTRACE_GETREGS, pid, 0, &registers) != 0 ||
        !is_watched(pid, --registers.rip))
        return false;
    rewrite(pid, NULL);
    ptrace(PTRACE_SETREGS, pid, 0, &registers);
    return true;
}

#else

void breakpoints_plant(pid_t pid, void (*planted)(pid_t pid, const char *path)) {
    (void)pid, (void)planted;
}

bool breakpoints_take_hit(pid_t pid) {
    (void)pid;
    return false;
}

#endif
