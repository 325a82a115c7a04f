/* A worker whose benchmarks take no time, so that what is left is the work of wick itself. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef BENCHMARKS
#define BENCHMARKS 1
#endif

int main(void) {
    char line[256];
    FILE *requests = fdopen(3, "r");
    FILE *replies = fdopen(4, "w");
    if (!requests || !replies || !fgets(line, sizeof line, requests))
        return 1;
    fputs("wick 1\n", replies);
    if (strcmp(line, "list\n") == 0) {
        for (int i = 0; i < BENCHMARKS; i++)
            fprintf(replies, "benchmark group%d/case%d\n", i % 10, i);
    } else if (strncmp(line, "time ", 5) == 0) {
        char *at = line + 5;
        long samples = 0;
        for (int field = 0; field < 3; field++)
            samples = strtol(at, &at, 10);
        fputs("batch 1\n", replies);
        for (long i = 0; i < samples; i++)
            fputs("sample 100000\n", replies);
    } else {
        fputs("metric size bytes 100\nmetric allocations count 3\n", replies);
    }
    fputs("end\n", replies);
    return fclose(replies) != 0;
}
