/* Notices when a traced process enters watched code. Every byte of that code becomes a breakpoint,
 * so it does not matter where it is entered. Only on x86-64; elsewhere none are planted. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Reads lines: a file's absolute path, then "OFFSET SIZE" for each watched part of it. */
bool breakpoints_read(FILE *list);
bool breakpoints_are_wanted(void);
/* Whether that path leads to a watched file. */
bool breakpoints_concern(const char *path);

/* In a stopped process, for each watched file that it has mapped. `planted` hears of each. */
void breakpoints_plant(pid_t pid, void (*planted)(pid_t pid, const char *path));
/* For a thread that stopped with SIGTRAP. If a breakpoint did that, this takes them all out of its
 * process, and sets it to run the real instruction. */
bool breakpoints_take_hit(pid_t pid);
