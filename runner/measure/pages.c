/* Processors tell code apart by its physical address too. A file keeps its pages from one process
 * to the next, so their luck is a bias that no number of rounds averages out: one copy of a program
 * has been seen to take 1.7 times as long as another. Read afresh, the file gets other pages. */
#include "runner/measure/round.h"

#include "core/base/clock.h"
#include "core/base/lanes.h"
#include "runner/site_layouts.h"
#include "runner/survey/elf_file.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/mman.h>
#include <unistd.h>

/* Luck that is too small to look like a change lasts for this many cycles at most. */
enum { CYCLES_OF_LUCK = 4 };
enum { BUFFER_PAGES = 32 };
/* After rereading, this many times as long passes without, so slow disks cost a fifth at most. */
static const double RESTING_FACTOR = 4;

/* The kernel would hand the same pages back, unless it is asked for single ones, and some have gone
 * to the buffer meanwhile. All of the file is read, since a program may have its data at its end.
 */
static void read_into_other_pages(int file) {
    size_t room = (size_t)getpagesize() * (BUFFER_PAGES + randombytes_uniform(BUFFER_PAGES));
    if (posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) ||
        posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM))
        return;
    void *buffer =
        mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (buffer == MAP_FAILED)
        return;
    while (read(file, buffer, room) > 0)
        continue;
    munmap(buffer, room);
}

/* Gives the seconds that it took, but for writing the file out, which is needed once. A failure
 * leaves the pages as they are, and so does a process that has them mapped. */
static double reread(const char *path) {
    int file = elf_path_is_linked(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    lane_step_aside();
    bool is_written = fdatasync(file) == 0;
    double start = clock_seconds();
    if (is_written)
        read_into_other_pages(file);
    double seconds = clock_seconds() - start;
    close(file);
    lane_resume();
    return seconds;
}

static double reread_code(const struct site *site) {
    double seconds = 0;
    struct path file;
    for (size_t i = 0; site_find_used_file(site, i, &file); i++)
        seconds += reread(file.text);
    return seconds;
}

static bool wants_new_pages(const struct round *round) {
    for (size_t i = 0; i < round->count; i++) {
        const struct trial *trial = round->trials[i];
        unsigned cycle = (trial_rounds_so_far(trial) + round->ahead) / CYCLE;
        if (trial->lacks_verdict && (trial->looks_changed || cycle % CYCLES_OF_LUCK == 2))
            return true;
    }
    return false;
}

void round_renew_pages(const struct round *round) {
    static double rests_until;
    if (clock_seconds() < rests_until || !wants_new_pages(round))
        return;
    double seconds = 0;
    for (size_t i = 0; i < round->part_count; i++)
        seconds += reread_code(&round->parts[i].site);
    rests_until = clock_seconds() + RESTING_FACTOR * seconds;
}
