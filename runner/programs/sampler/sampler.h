/* sampler FOLDER SECONDS PROGRAM [ARGUMENT...]: runs a program again and again for SECONDS, and at
 * least once, and writes where its threads and children spend their time to FOLDER/native.samples,
 * in the format of runner/sampling/recording.h. It ends as the last run did.
 *
 * It stops the threads with ptrace, which a process may do to its own children where perf_event is
 * closed to it, and which also finds a thread that is asleep. Python and Node.js are made to load
 * the hooks in FOLDER, which sample the interpreted code.
 *
 * A failure ends the sampler with a message, and the program with it. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* Reports errno. */
_Noreturn void die(const char *what);
/* Returns the result of an allocation, unless that failed. */
void *checked(void *allocated);

/* Follows a seized child and all that it starts until the child ends. Returns its wait status. */
int follow(pid_t child, const char *folder, FILE *out);
int64_t now_ns(void);

/* Writes the frames of a stopped thread, innermost first. `*unwinder` belongs to its process: NULL
 * at first, and freed with dwfl_end. */
void stack_write(FILE *out, Dwfl **unwinder, pid_t process, pid_t thread);

/* The frames at an address of an ELF file: any inlined functions, then the one that holds them.
 * The text is never freed. */
const char *frames_at(const char *path, Dwarf_Addr address);
