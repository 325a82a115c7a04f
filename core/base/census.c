/* What a child and its descendants are doing, as /proc shows it. */
#include "core/base/spawn.h"

#include "core/base/files.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 64, LARGEST_FILE = 1 << 20 };

/* Empty when the thread has gone. */
static const char *read_file(pid_t pid, const char *thread, const char *name, struct buffer *text) {
    char path[320];
    struct error ignored;
    snprintf(path, sizeof path, "/proc/%d/task/%s/%s", (int)pid, thread, name);
    buffer_truncate(text, 0);
    return file_read(path, LARGEST_FILE, text, &ignored) ? buffer_text(text) : "";
}

static double bytes_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? 1024 * strtod(found + strlen(label), NULL) : 0;
}

struct census {
    void (*count)(pid_t pid, const char *thread, struct census *census);
    const char *file, *own, *shared; /* for count_memory: where to look, and for which labels */
    struct buffer text;
    double runnable, under_way, bytes;
};

static void count_runnable(pid_t pid, const char *thread, struct census *census) {
    enum { THREADS_FIELD = 20, STARTING_NS = 2000000 };
    const char *field = strrchr(read_file(pid, thread, "stat", &census->text), ')');
    if (!field || strncmp(field, ") R", 3) != 0)
        return;
    for (int number = 2; field && number < THREADS_FIELD; number++)
        field = strchr(field + 1, ' ');
    bool is_alone = field && strtol(field, NULL, 10) <= 1;
    const char *spent = is_alone ? read_file(pid, thread, "schedstat", &census->text) : "";
    census->runnable++;
    census->under_way += !*spent || strtod(spent, NULL) >= STARTING_NS;
}

static void count_memory(pid_t pid, const char *thread, struct census *census) {
    if (strtol(thread, NULL, 10) != pid)
        return;
    const char *counts = read_file(pid, thread, census->file, &census->text);
    census->bytes += bytes_after(counts, census->own) + bytes_after(counts, census->shared);
}

static void count_family(pid_t pid, struct census *census, unsigned depth) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", (int)pid);
    DIR *threads = depth < DEEPEST ? opendir(path) : NULL;
    if (!threads)
        return;
    struct buffer text = {0};
    for (const struct dirent *entry; (entry = readdir(threads));) {
        if (entry->d_name[0] == '.')
            continue;
        census->count(pid, entry->d_name, census);
        const char *children = read_file(pid, entry->d_name, "children", &text);
        char *end;
        for (pid_t child; (child = (pid_t)strtol(children, &end, 10)); children = end)
            count_family(child, census, depth + 1);
    }
    buffer_release(&text);
    closedir(threads);
}

static struct census take(pid_t pid, struct census census) {
    count_family(pid, &census, 0);
    buffer_release(&census.text);
    return census;
}

static double take_memory(pid_t pid, const char *file, const char *own, const char *shared) {
    struct census census = {.count = count_memory, .file = file, .own = own, .shared = shared};
    return take(pid, census).bytes;
}

double census_memory_at_most(pid_t pid) {
    return take_memory(pid, "status", "RssAnon:", "RssShmem:");
}

double census_memory(pid_t pid) {
    return take_memory(pid, "smaps_rollup", "Pss_Anon:", "Pss_Shmem:");
}

static void note_look(struct looks *looks, double runnable) {
    enum { TELLING_STRETCH = 24 };
    looks->sightings.busy += runnable >= 1;
    looks->sightings.together += runnable >= 2;
    looks->stretch = runnable >= 2 ? looks->stretch + 1 : looks->stretch * 3 / 4;
    looks->had_stretch |= looks->stretch >= TELLING_STRETCH;
}

void overlap_look(struct overlap *overlap, pid_t pid) {
    struct census census = take(pid, (struct census){.count = count_runnable});
    note_look(&overlap->all, census.runnable);
    note_look(&overlap->under_way, census.under_way);
}

/* Beside a neighbour, a `tee` may queue for much of a run and then have next to nothing to do. So
 * short processes count only where they are most of the work. A long set-up may come before a
 * stretch, and a child that fills every CPU leaves wick few chances to look. */
void overlap_conclude(const struct overlap *overlap, double cpus, struct sightings *all) {
    bool are_short = 2 * overlap->under_way.sightings.busy < overlap->all.sightings.busy;
    const struct looks *looks = are_short ? &overlap->all : &overlap->under_way;
    bool is_plain = looks->had_stretch || cpus > 1.25;
    all->busy += is_plain ? TELLING_SIGHTINGS : looks->sightings.busy;
    double together = fmax(looks->sightings.together, (cpus - 1) * looks->sightings.busy);
    all->together += is_plain ? TELLING_SIGHTINGS : (unsigned)together;
}
