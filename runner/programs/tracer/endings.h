/* How each program that a traced process has started comes to its end. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* The process now runs that program. False when memory runs out. */
bool endings_await(pid_t pid, const char *program);
/* It is about to get that signal. */
void endings_note_signal(pid_t pid, int signal);
/* Appends a RECORD_EXITED for a process that is awaited, unless it was asked to end or its reader
 * left, when a failure says nothing. */
void endings_record(FILE *report, pid_t pid, int status);
