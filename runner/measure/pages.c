/* Processors tell code apart by its physical address too. A file keeps its pages from one process
 * to the next, so their luck is a bias that no number of rounds averages out: one copy of a program
 * has been seen to take 1.7 times as long as another. Read afresh, the file gets other pages. */
#include "runner/measure/round.h"

#include "core/base/clock.h"
#include "core/base/lanes.h"
#include "core/base/text.h"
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

/* Whole pages of a file. */
struct gap {
    size_t start, end;
};

/* Debug information is often most of a file, and no timed process reads it. The rest is all needed,
 * since a program may have its data at its end. False unless it is a linked file. */
static bool find_debug_information(const char *path, struct gap *gap) {
    struct mapped_file file;
    struct elf elf;
    bool is_linked = mapped_file_open(path, &file) && elf_is_linked(file);
    size_t page = (size_t)getpagesize(), start = SIZE_MAX, end = 0;
    size_t count = is_linked && elf_read(file, &elf) ? elf.section_count : 0;
    for (size_t i = 0; i < count; i++) {
        const Elf64_Shdr *section = &elf.sections[i];
        if (text_starts_with(elf_section_name(&elf, section), ".debug_")) {
            start = end ? start : section->sh_offset;
            end = section->sh_offset + section->sh_size;
        } else if (end) {
            break;
        }
    }
    mapped_file_close(&file);
    *gap = start < end ? (struct gap){(start + page - 1) / page * page, end / page * page}
                       : (struct gap){0};
    return is_linked;
}

/* The kernel would hand the same pages back, unless it is asked for single ones, and some have gone
 * to the buffer meanwhile. */
static void read_into_other_pages(int file, struct gap gap) {
    size_t room = (size_t)getpagesize() * (BUFFER_PAGES + randombytes_uniform(BUFFER_PAGES));
    if (posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) ||
        posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM))
        return;
    void *buffer =
        mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (buffer == MAP_FAILED)
        return;
    for (size_t at = 0;;) {
        size_t wanted = at < gap.start && gap.start - at < room ? gap.start - at : room;
        ssize_t size = pread(file, buffer, wanted, (off_t)at);
        if (size <= 0)
            break;
        at += (size_t)size;
        at = at == gap.start && gap.end > at ? gap.end : at;
    }
    munmap(buffer, room);
}

/* Gives the seconds that it took, but for writing the file out, which is needed once. A failure
 * leaves the pages as they are, and so does a process that has them mapped. */
static double reread(const char *path) {
    struct gap gap;
    int file = find_debug_information(path, &gap) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    lane_step_aside();
    bool is_written = fdatasync(file) == 0;
    double start = clock_seconds();
    if (is_written)
        read_into_other_pages(file, gap);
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
