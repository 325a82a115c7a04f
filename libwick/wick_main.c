/* The worker's side of docs/formats.md, and the quick timing of a program run by hand. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "wick_session.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REQUEST_DESCRIPTOR = 3, REPLY_DESCRIPTOR = 4 };

static void *volatile heap_padding;

/* Where data falls within a cache line or a page moves time, and would otherwise follow from
 * whatever was allocated before. wick gives each process a padding of a random length. */
__attribute__((constructor)) static void shift_heap(void) {
    const char *padding = getenv("WICK_PADDING");
    if (padding)
        heap_padding = malloc(strlen(padding) + 1);
}

static void reply_text(FILE *reply, const char *word, const char *text) {
    fprintf(reply, "%s ", word);
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? ' ' : *text, reply);
    fputc('\n', reply);
}

/* The benchmark may have set a locale with a decimal comma, so its mark is replaced. */
static void reply_metric(FILE *reply, const char *name, const char *unit, double value) {
    char text[48];
    snprintf(text, sizeof text, "%+.16e", value);
    const char *decimals = text + 2 + strcspn(text + 2, "0123456789");
    fprintf(reply, "metric %s %s %s%c.%s\n", name, unit, value < 0 ? "-" : "", text[1], decimals);
}

static bool choose(struct wick_session *session, const char *name) {
    size_t count;
    const char *mistake;
    const struct wick_benchmark *benchmarks = wick_benchmarks(&count, &mistake);
    for (size_t i = 0; i < count && !session->benchmark; i++)
        if (strcmp(benchmarks[i].name, name) == 0)
            session->benchmark = &benchmarks[i];
    if (!session->benchmark)
        wick_fail(&session->timer, "there is no benchmark '%s'", name);
    return session->benchmark != NULL;
}

/* Reads a number and the space after it. */
static bool take_number(char **cursor, size_t *number) {
    char *end;
    *number = strtoul(*cursor, &end, 10);
    if (end == *cursor || *end != ' ')
        return false;
    *cursor = end + 1;
    return true;
}

static void answer_time(FILE *reply, struct wick_session *session, char *words, size_t turn) {
    struct wick_timing timing = {.turn = turn};
    if (take_number(&words, &timing.batch) && take_number(&words, &timing.warmup) &&
        take_number(&words, &timing.sample_count) && timing.sample_count)
        timing.samples = calloc(timing.sample_count, sizeof *timing.samples);
    if (!timing.samples)
        wick_fail(&session->timer, "cannot take the samples asked for");
    else if (choose(session, words))
        wick_time(session, &timing);
    if (timing.samples && !*session->failure) {
        fprintf(reply, "cold %" PRIu64 "\nbatch %zu\n", timing.cold, timing.batch);
        for (size_t i = 0; i < timing.sample_count; i++)
            fprintf(reply, "sample %" PRIu64 "\n", timing.samples[i]);
        if (session->is_parallel)
            fputs("parallel\n", reply);
    }
    free(timing.samples);
}

static void answer_inspect(FILE *reply, struct wick_session *session, const char *name) {
    struct wick_heap_use use = {0};
    if (choose(session, name))
        wick_inspect(session, &use);
    if (session->has_size)
        reply_metric(reply, "size", "bytes", (double)session->size);
    for (size_t i = 0; i < session->metric_count; i++)
        reply_metric(reply, session->metrics[i].name, session->metrics[i].unit,
                     session->metrics[i].value);
    if (use.known) {
        reply_metric(reply, "allocations", "count", use.allocations);
        reply_metric(reply, "peak_heap", "bytes", (double)use.peak_bytes);
    }
    if (session->takes_turns)
        fputs("turns\n", reply);
    if (session->is_parallel)
        fputs(wick_has_children() ? "parallel\n" : "parallel\nretakes\n", reply);
    if (session->bytes)
        fprintf(reply, "bytes %zu\n", session->bytes);
    if (*session->label)
        reply_text(reply, "label", session->label);
    if (session->items)
        fprintf(reply, "items %zu\n", session->items);
    if (*session->library)
        reply_text(reply, "library", session->library);
    if (session->has_input)
        fprintf(reply, "input %016" PRIx64 "\n", session->input);
}

static void answer_count(FILE *reply, struct wick_session *session, char *words) {
    size_t calls;
    if (!take_number(&words, &calls) || calls == 0) {
        wick_fail(&session->timer, "cannot count the calls asked for");
    } else if (choose(session, words)) {
        double instructions = wick_count(session, calls);
        fputs("marked\n", reply);
        if (instructions >= 0)
            reply_metric(reply, "instructions", "count", instructions);
    }
}

static void answer_list(FILE *reply, const struct wick_benchmark *benchmarks, size_t count) {
    if (wick_can_fork())
        fputs("together\n", reply);
    for (size_t i = 0; i < count; i++)
        reply_text(reply, "benchmark", benchmarks[i].name);
}

static bool answer(FILE *reply, char *request, size_t turn) {
    struct wick_session session = {0};
    size_t count;
    const char *mistake;
    const struct wick_benchmark *benchmarks = wick_benchmarks(&count, &mistake);
    char *words = strchrnul(request, ' ');
    if (*words)
        *words++ = '\0';

    if (mistake)
        wick_fail(&session.timer, "%s", mistake);
    else if (strcmp(request, "time") == 0)
        answer_time(reply, &session, words, turn);
    else if (strcmp(request, "inspect") == 0)
        answer_inspect(reply, &session, words);
    else if (strcmp(request, "count") == 0)
        answer_count(reply, &session, words);
    else if (strcmp(request, "list") == 0)
        answer_list(reply, benchmarks, count);

    if (*session.failure)
        reply_text(reply, session.is_skipped ? "skip" : "fail", session.failure);
    fputs("end\n", reply);
    return fflush(reply) == 0 && !ferror(reply);
}

/* So that no benchmark finds what another has left. If the fork dies, this process ends the same
 * way, for wick to see. */
static bool answer_in_fork(FILE *reply, char *request, size_t turn) {
    enum { ANSWERED = 113 };
    pid_t child = fork();
    if (child == 0)
        _exit(answer(reply, request, turn) ? ANSWERED : 2);
    if (child < 0)
        return false;
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return false;
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        return false;
    }
    if (WEXITSTATUS(status) != ANSWERED)
        _exit(WEXITSTATUS(status));
    return true;
}

static bool serve_requests(FILE *requests, FILE *reply) {
    char *line = NULL;
    size_t capacity = 0;
    char *turns = getenv("WICK_TURN");
    bool has_several = turns && strchr(turns, ',');
    /* Nothing stays buffered while a benchmark runs, or a child that it forks would repeat it. */
    bool ok = fputs("wick 1\n", reply) >= 0 && fflush(reply) == 0;
    while (ok && getline(&line, &capacity, requests) > 0) {
        line[strcspn(line, "\n")] = '\0';
        size_t turn = turns ? strtoul(turns + (*turns == ','), &turns, 10) : 0;
        ok = has_several ? answer_in_fork(reply, line, turn) : answer(reply, line, turn);
    }
    free(line);
    return ok;
}

static FILE *open_private(int descriptor, const char *mode) {
    return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? fdopen(descriptor, mode) : NULL;
}

static bool serve(void) {
    FILE *requests = open_private(REQUEST_DESCRIPTOR, "r");
    FILE *reply = open_private(REPLY_DESCRIPTOR, "w");
    bool ok =
        requests && reply && unsetenv("WICK_PROTOCOL") == 0 && serve_requests(requests, reply);
    if (!ok)
        perror("libwick: cannot talk to wick on descriptors 3 and 4");
    if (requests)
        fclose(requests);
    return reply && fclose(reply) == 0 && ok;
}

static bool time_by_hand(const struct wick_benchmark *benchmark) {
    enum { SAMPLES = 9 };
    uint64_t samples[SAMPLES] = {0};
    struct wick_timing timing = {.warmup = 1, .sample_count = SAMPLES, .samples = samples};
    struct wick_heap_use use = {0};
    struct wick_session session = {.benchmark = benchmark};
    wick_inspect(&session, &use);
    if (!*session.failure) {
        session = (struct wick_session){.benchmark = benchmark};
        wick_time(&session, &timing);
    }
    if (*session.failure) {
        fprintf(stderr, "%s: %s\n", benchmark->name, session.failure);
        return session.is_skipped;
    }
    uint64_t best = samples[0];
    for (size_t i = 1; i < SAMPLES; i++)
        best = samples[i] < best ? samples[i] : best;
    return printf("%14.1f ns  %s\n", (double)best / (double)timing.batch, benchmark->name) > 0;
}

static bool run_by_hand(int argc, char **argv) {
    size_t count;
    const char *mistake;
    const struct wick_benchmark *benchmarks = wick_benchmarks(&count, &mistake);
    bool ok = true;
    bool found = false;
    for (size_t i = 0; !mistake && i < count; i++) {
        bool wanted = argc < 2;
        for (int word = 1; word < argc; word++)
            wanted = wanted || fnmatch(argv[word], benchmarks[i].name, 0) == 0;
        found = found || wanted;
        if (wanted && !time_by_hand(&benchmarks[i]))
            ok = false;
    }
    if (!found)
        fprintf(stderr, "%s\n", mistake ? mistake : "no benchmark matches");
    return fflush(stdout) == 0 && ok && found;
}

int wick_main(int argc, char **argv) {
    bool ok = getenv("WICK_PROTOCOL") ? serve() : run_by_hand(argc, argv);
    wick_forget_benchmarks();
    return ok ? 0 : 2;
}
