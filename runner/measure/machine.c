#include "runner/measure/machine.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "runner/measure/cpus.h"
#include "runner/measure/side.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The columns of a "cpu" line in /proc/stat. */
enum { IDLE_COLUMN = 3, STEAL_COLUMN = 7, COLUMNS = 8 };

/* NULL where the kernel does not offer the file. */
static char *read_system_file(struct arena *arena, const char *path) {
    struct buffer text = {0};
    struct error ignored;
    if (path && file_read(path, 16 << 20, &text, &ignored))
        return buffer_finish(&text, arena);
    buffer_release(&text);
    return NULL;
}

/* Arm kernels give no model name, only a part number. */
static const char *read_cpu_model(struct arena *arena, const char *architecture) {
    char *cursor = read_system_file(arena, "/proc/cpuinfo");
    for (char *line; (line = text_next_line(&cursor));) {
        char *colon = strchr(line, ':');
        if (colon && text_starts_with(line, "model name"))
            return arena_text(arena, text_trim(colon + 1));
        if (colon && text_starts_with(line, "CPU part"))
            return arena_format(arena, "%s part %s", architecture, text_trim(colon + 1));
    }
    return arena_text(arena, architecture);
}

static void read_columns(char *text, uint64_t columns[COLUMNS]) {
    for (size_t i = 0; i < COLUMNS; i++)
        columns[i] = strtoull(text, &text, 10);
}

struct cpu_ticks machine_ticks(void) {
    struct arena arena = {0};
    struct cpu_ticks ticks = {0};
    char *text = read_system_file(&arena, "/proc/stat");
    if (text && text_starts_with(text, "cpu ")) {
        uint64_t columns[COLUMNS];
        read_columns(text + strlen("cpu "), columns);
        for (size_t i = 0; i < COLUMNS; i++)
            ticks.total += columns[i];
        ticks.stolen = columns[STEAL_COLUMN];
    }
    arena_release(&arena);
    return ticks;
}

void machine_add_idle_ticks(int64_t *idle, size_t cpu_count, int sign) {
    struct arena arena = {0};
    char *cursor = read_system_file(&arena, "/proc/stat");
    for (char *line; (line = text_next_line(&cursor)) && text_starts_with(line, "cpu");) {
        unsigned long cpu = line[3] == ' ' ? cpu_count : strtoul(line + 3, &line, 10);
        uint64_t columns[COLUMNS];
        if (cpu < cpu_count) {
            read_columns(line, columns);
            idle[cpu] += sign * (int64_t)columns[IDLE_COLUMN];
        }
    }
    arena_release(&arena);
}

int machine_core_of(int cpu) {
    struct arena arena = {0};
    const char *siblings = read_system_file(
        &arena,
        arena_format(&arena, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu));
    int core = siblings ? (int)strtol(siblings, NULL, 10) : cpu;
    arena_release(&arena);
    return core;
}

double machine_free_memory(void) {
    static const char *const limits[] = {"/sys/fs/cgroup/memory.max",
                                         "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    static const char label[] = "MemAvailable:";
    struct arena arena = {0};
    const char *text = read_system_file(&arena, "/proc/meminfo");
    const char *available = text ? strstr(text, label) : NULL;
    double bytes = available ? 1024 * strtod(available + strlen(label), NULL) : 0;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if ((text = read_system_file(&arena, limits[i])) && strtod(text, NULL) > 0)
            bytes = fmin(bytes, strtod(text, NULL));
    arena_release(&arena);
    return bytes;
}

/* A priority that is higher already is kept, since an ordinary user could not get it back. */
static bool try_priority(struct testbed *testbed, struct error *err) {
    int own = getpriority(PRIO_PROCESS, 0);
    bool granted = own > MEASURED_NICENESS && setpriority(PRIO_PROCESS, 0, MEASURED_NICENESS) == 0;
    testbed->niceness = granted ? MEASURED_NICENESS : own;
    return !granted || setpriority(PRIO_PROCESS, 0, own) == 0 ||
           fail_errno(err, "cannot restore the priority");
}

bool machine_is_quiet(void) {
    struct arena arena = {0};
    const char *text = read_system_file(&arena, "/proc/loadavg");
    bool is_quiet = text && strstr(text, " 1/");
    arena_release(&arena);
    return is_quiet;
}

bool machine_has_two_free_cpus(bool *has_two, struct error *err) {
    static const double PROBE_SECONDS = 0.04, FREE_CPUS = 1.6;
    cpu_set_t allowed;
    int64_t idle[CPU_SETSIZE] = {0}, ticks = 0;
    *has_two = true;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || machine_ticks().total == 0)
        return true;
    double started = clock_seconds();
    machine_add_idle_ticks(idle, CPU_SETSIZE, -1);
    if (!interrupt_sleep(PROBE_SECONDS, err))
        return false;
    machine_add_idle_ticks(idle, CPU_SETSIZE, 1);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        ticks += CPU_ISSET(cpu, &allowed) ? idle[cpu] : 0;
    double idle_seconds = (double)ticks / (double)sysconf(_SC_CLK_TCK);
    *has_two = idle_seconds >= FREE_CPUS * (clock_seconds() - started);
    return true;
}

bool machine_has_several_cpus(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

bool machine_probe(struct arena *arena, struct testbed *testbed, struct error *err) {
    struct utsname system;
    if (uname(&system) != 0)
        return fail_errno(err, "cannot name the kernel");
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    long pages = sysconf(_SC_PHYS_PAGES);
    *testbed = (struct testbed){
        .cpu = read_cpu_model(arena, system.machine),
        .cores = cores > 0 ? (unsigned)cores : 0,
        .memory_bytes = pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : 0,
        .kernel = arena_format(arena, "%s %s", system.sysname, system.release)};
    if (!testbed->cpu || !testbed->kernel)
        return fail_memory(err);
    int home;
    if (!cpus_claim_home(&home, err) || !try_priority(testbed, err))
        return false;
    testbed->pinned = home >= 0;
    testbed->pinned_cpu = home >= 0 ? home : 0;
    char *governor = read_system_file(
        arena, arena_format(arena, "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor",
                            testbed->pinned_cpu));
    testbed->governor = governor ? text_trim(governor) : NULL;
    return true;
}
