/* A bursty neighbour on every CPU: spells of 10 to 200 ms that compute, sweep memory or rest. It
 * asks for the priority that wick asks for, so that the two compete as equals. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MEMORY = 64 << 20 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void disturb(void) {
    static volatile unsigned char memory[MEMORY];
    size_t at = 0;
    srand48(getpid());
    for (;;) {
        double seconds = 0.01 + 0.19 * drand48();
        double kind = drand48();
        if (kind < 0.4) {
            usleep((useconds_t)(seconds * 1e6));
            continue;
        }
        size_t stride = kind < 0.7 ? 0 : 4160;
        for (double end = now() + seconds; now() < end;)
            for (int i = 0; i < 1000; i++)
                memory[at = (at + stride) % MEMORY]++;
    }
}

int main(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    setpriority(PRIO_PROCESS, 0, -10);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        pid_t child = CPU_ISSET(cpu, &allowed) ? fork() : 1;
        if (child < 0)
            return 1;
        if (child == 0) {
            cpu_set_t one;
            CPU_ZERO(&one);
            CPU_SET(cpu, &one);
            if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
                sched_setaffinity(0, sizeof one, &one) != 0)
                return 1;
            disturb();
        }
    }
    /* It lives until its starter closes the pipe, or dies. */
    char byte;
    return read(STDIN_FILENO, &byte, 1) != 0;
}
