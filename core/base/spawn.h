/* Starting a child process, and ending what it leaves behind. For core/base/process.c alone. */
#pragma once

#include "core/base/process.h"

#include <sys/types.h>

/* stdin, stdout, stderr, the request, the reply, and the two ends by which turns come and go. */
enum { CHILD_DESCRIPTORS = 7 };

/* Starts the child in a new process group, with descriptors[i] as its descriptor i (-1: none).
 * All of them must be CHILD_DESCRIPTORS or higher. `started` is the moment just before.
 * The guard must have been started. */
bool spawn(const struct process_options *options, const int descriptors[CHILD_DESCRIPTORS],
           pid_t *pid, double *started, struct error *err);

/* What a child leaves behind, also outside its process group. While wick adopts, every descendant
 * whose parent ends becomes wick's child. */

struct orphans {
    bool adopting;        /* false where Linux does not list children; the guard then ends them */
    struct buffer spared; /* wick's earlier children, such as the reader of its output */
};

/* Call before the child starts. */
void orphans_adopt(struct orphans *orphans);
/* Reaps those that have ended, but none of `children`, so that nobody waits for a zombie to go. */
void orphans_reap(const struct orphans *orphans, const pid_t *children, size_t count);
/* Call once the child is reaped. Kills and reaps them all, and releases `orphans`, which may also
 * be zeroed. */
void orphans_end(struct orphans *orphans);

/* How many bytes of memory a child and its descendants hold, files aside. The bound counts what
 * forks share once for each, and is quick. */
double census_memory_at_most(pid_t pid);
double census_memory(pid_t pid);

/* Many looks at how many of their threads want a CPU. A process with one thread is under way once
 * it has run for 2 ms. */
struct overlap {
    struct looks {
        struct sightings sightings;
        unsigned stretch;
        bool had_stretch;
    } all, under_way;
};
void overlap_look(struct overlap *overlap, pid_t pid);
/* Adds them to `all`, once the child has ended. It kept `cpus` busy on average. */
void overlap_conclude(const struct overlap *overlap, double cpus, struct sightings *all);
