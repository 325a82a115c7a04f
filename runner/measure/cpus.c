/* A claim is an abstract socket with the CPU's number in its name. Any user can see it, nothing
 * connects to it, and it ends with the process. */
#include "runner/measure/cpus.h"

#include "core/base/interrupt.h"
#include "runner/measure/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct {
    int sockets[MOST_LANES]; /* the home's first, which may be -1 */
    unsigned count;
    int home;
} claims = {.home = -1};

/* The socket, or -1 when another wick has that name. */
static int claim(const char *purpose, int cpu) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "wick-%s-%d", purpose, cpu);
    int holder = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (holder < 0 || bind(holder, (struct sockaddr *)&address, sizeof address) == 0)
        return holder;
    close(holder);
    return -1;
}

static bool is_free(const char *purpose, int cpu) {
    int holder = claim(purpose, cpu);
    return holder >= 0 && close(holder) == 0;
}

static void keep_claims(unsigned count) {
    while (claims.count > count)
        if (claims.sockets[--claims.count] >= 0)
            close(claims.sockets[claims.count]);
}

void cpus_give_back(void) {
    keep_claims(1);
}

void cpus_release(void) {
    keep_claims(0);
}

/* Among equally idle CPUs, the last: the first usually takes the most interrupts. */
static int idlest(const cpu_set_t *cpus, const int64_t idle[CPU_SETSIZE]) {
    int chosen = -1;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, cpus) && (chosen < 0 || idle[cpu] + 1 >= idle[chosen]))
            chosen = cpu;
    return chosen;
}

static bool try_pinning(const cpu_set_t *allowed, int *cpu, struct error *err) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(*cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        *cpu = -1;
    return *cpu < 0 || sched_setaffinity(0, sizeof *allowed, allowed) == 0 ||
           fail_errno(err, "cannot restore the CPU affinity");
}

bool cpus_claim_home(int *home, struct error *err) {
    cpu_set_t allowed;
    int64_t idle[CPU_SETSIZE] = {0};
    cpus_release();
    *home = -1;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return true;
    machine_add_idle_ticks(idle, CPU_SETSIZE, -1);
    if (!interrupt_sleep(0.03, err))
        return false;
    machine_add_idle_ticks(idle, CPU_SETSIZE, 1);

    cpu_set_t untried = allowed;
    int holder = -1;
    while (holder < 0 && (*home = idlest(&untried, idle)) >= 0) {
        holder = claim("home", *home);
        CPU_CLR(*home, &untried);
    }
    claims.sockets[claims.count++] = holder;
    if (holder < 0)
        *home = idlest(&allowed, idle);
    bool ok = try_pinning(&allowed, home, err);
    claims.home = *home;
    return ok;
}

unsigned cpus_borrow(int cpus[MOST_LANES]) {
    cpu_set_t allowed, cores;
    int home = cpus[0] = claims.home;
    cpus_give_back();
    if (home < 0 || claims.count == 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    /* Two threads of one core take each other's speed. */
    CPU_ZERO(&cores);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && (cpu == home || !is_free("home", cpu)))
            CPU_SET(machine_core_of(cpu), &cores);
    for (int cpu = CPU_SETSIZE - 1; cpu >= 0 && claims.count < MOST_LANES; cpu--) {
        int core = CPU_ISSET(cpu, &allowed) ? machine_core_of(cpu) : -1;
        int holder = core >= 0 && !CPU_ISSET(core, &cores) ? claim("lane", core) : -1;
        if (holder >= 0) {
            cpus[claims.count] = cpu;
            claims.sockets[claims.count++] = holder;
        }
    }
    return claims.count;
}
