/* relay PROGRAM [ARGUMENT...]: a worker that has its requests answered by the adapters of libwick,
 * inside whichever processes the program starts. npx, tox and vitest pass no descriptors on, so an
 * adapter opens these of the relay's, under the folder of /proc that $WICK_RELAY names:
 *
 *   PENDING   the requests that are still to be answered, each after its number of $WICK_TURN
 *   MESSAGES  the lines of the reply to the first of them, up to `end`; and `turn`, `meet` and
 *             `ready`, which is a turn in which this side is ready to meet
 *   RESUME    a byte after each of those four words, for which the adapter waits: `m` if the sides
 *             have met
 *
 * An adapter answers for as long as it has the benchmark of the first pending request. The program
 * is started again if it ends with some left. `list` is a quick run of everything, in which
 * adapters say `benchmark NAME`, or `failed NAME` for one that explains a bad exit. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REQUESTS = 3, REPLIES = 4, TURN_IN = 5, TURN_OUT = 6 };
enum { PENDING = 20, MESSAGES = 21, RESUME = 22 };

/* The benchmark that fails when the tool does, and no benchmark of its own takes the blame. */
#define EXIT_BENCHMARK "exit-status"

static _Noreturn void give_up(const char *action) {
    fprintf(stderr, "wick's relay cannot %s: %s\n", action, strerror(errno));
    exit(2);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Sides warm up and sample for as many turns as each needs, and meet before, between and after.
 * The turn's byte holds the number of meetings so far, and how many sides in a row are waiting. */

enum { MEETINGS_IN_A_REQUEST = 4, WAITING = 3, MEETING = 4 };

static struct {
    bool is_alone;
    bool has_turn;
    unsigned char byte;
} ring = {.is_alone = true};

/* If another side has died or hangs, this one runs on alone. */
static void await_turn(void) {
    ring.is_alone = ring.is_alone || recv(TURN_IN, &ring.byte, 1, 0) != 1;
    ring.has_turn = true;
}

static void pass_turn(unsigned char byte) {
    ring.is_alone = ring.is_alone || send(TURN_OUT, &byte, 1, MSG_NOSIGNAL) != 1;
    await_turn();
}

/* Lets the others have a turn, unless they are all waiting. True if the sides have now met. */
static bool try_meeting(void) {
    if (!ring.has_turn)
        await_turn();
    unsigned char meeting = ring.byte & ~WAITING;
    if ((ring.byte & WAITING) == WAITING)
        ring.byte = meeting + MEETING;
    else
        pass_turn(ring.byte + 1);
    return ring.is_alone || (ring.byte & ~WAITING) != meeting;
}

static void meet(void) {
    while (!try_meeting())
        continue;
}

struct relay {
    char **program;
    FILE *messages, *replies;
    int messages_in, resume_in; /* the ends of the two pipes that the relay writes */
    char *pending;              /* "TURN REQUEST\n" for each */
    bool is_replying;           /* to the first of them */
    unsigned meetings;          /* in that one */
    bool is_blamed;             /* a listed benchmark has failed */
};

static int move_descriptor(int from, int to) {
    if (from < 0 || dup3(from, to, O_CLOEXEC) < 0 || close(from) != 0)
        give_up("make a descriptor");
    return to;
}

/* Gives the end for writing. */
static int make_pipe(int reading_end) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        give_up("make a pipe");
    move_descriptor(ends[0], reading_end);
    return ends[1];
}

static char *read_requests(void) {
    char *pending, *line = NULL, *turns = getenv("WICK_TURN");
    size_t size, room = 0;
    FILE *in = fdopen(REQUESTS, "r"), *out = open_memstream(&pending, &size);
    if (!in || !out)
        give_up("read the requests");
    while (getline(&line, &room, in) > 1) {
        unsigned long turn = turns ? strtoul(turns + (*turns == ','), &turns, 10) : 0;
        ring.is_alone &= turn == 0;
        fprintf(out, "%lu %.*s\n", turn, (int)strcspn(line, "\n"), line);
    }
    free(line);
    if (ferror(in) || fclose(in) != 0 || fclose(out) != 0)
        give_up("read the requests");
    return pending;
}

static void publish(const char *pending) {
    ssize_t size = (ssize_t)strlen(pending);
    if (pwrite(PENDING, pending, (size_t)size, 0) != size || ftruncate(PENDING, size) != 0)
        give_up("pass the requests on");
}

static void reply(struct relay *relay, const char *word, const char *rest) {
    if (fprintf(relay->replies, "%s%s", word, rest) < 0)
        give_up("reply");
    relay->is_replying = true;
}

/* A side whose benchmark has failed or was skipped still comes to every meeting. */
static void end_reply(struct relay *relay) {
    for (; relay->meetings < MEETINGS_IN_A_REQUEST; relay->meetings++)
        meet();
    reply(relay, "end", "\n");
    if (fflush(relay->replies) != 0)
        give_up("reply");
    relay->pending = strchr(relay->pending, '\n') + 1;
    relay->is_replying = false;
    relay->meetings = 0;
    publish(relay->pending);
}

static void take_message(struct relay *relay, const char *line) {
    unsigned meetings = relay->meetings;
    if (strcmp(line, "turn\n") == 0) {
        pass_turn(ring.byte & ~WAITING);
    } else if (strcmp(line, "meet\n") == 0) {
        meet();
        relay->meetings++;
    } else if (strcmp(line, "ready\n") == 0) {
        relay->meetings += try_meeting();
    } else if (strcmp(line, "end\n") == 0 && *relay->pending) {
        end_reply(relay);
    } else {
        bool has_failed = starts_with(line, "failed ");
        relay->is_blamed |= has_failed;
        if (*line != '\n')
            reply(relay, has_failed ? "benchmark" : "", has_failed ? strchr(line, ' ') : line);
        return;
    }
    if (write(relay->resume_in, relay->meetings > meetings ? "m" : "r", 1) != 1)
        give_up("resume the adapter");
}

/* The pipe's end cannot show the program's, since a daemon may hold it. So this child says it. */
static _Noreturn void watch_program(const struct relay *relay) {
    close(TURN_IN);
    close(TURN_OUT);
    close(REPLIES);
    int status = 0;
    pid_t pid = fork();
    if (pid == 0) {
        execvp(relay->program[0], relay->program);
        perror(relay->program[0]);
        _exit(127);
    }
    if (pid < 0 || waitpid(pid, &status, 0) != pid)
        status = W_EXITCODE(127, 0);
    int code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    _exit(dprintf(relay->messages_in, "\nexited %d\n", code) < 0);
}

/* Gives the program's exit status, as a shell would. */
static int run_program(struct relay *relay, const char *pending) {
    publish(pending);
    pid_t watcher = fork();
    if (watcher < 0)
        give_up("start a process");
    if (watcher == 0)
        watch_program(relay);
    char *line = NULL;
    size_t room = 0;
    for (;;) {
        if (getline(&line, &room, relay->messages) < 0)
            give_up("hear the adapter");
        if (starts_with(line, "exited "))
            break;
        take_message(relay, line);
    }
    int status = (int)strtol(strchr(line, ' '), NULL, 10);
    free(line);
    if (waitpid(watcher, NULL, 0) != watcher)
        give_up("wait for a process");
    return status;
}

static void list(struct relay *relay) {
    reply(relay, "together", "\n");
    if (run_program(relay, "0 list\n") != 0 && !relay->is_blamed)
        reply(relay, "benchmark " EXIT_BENCHMARK, "\n");
    end_reply(relay);
}

/* Fails as the listing did, so that wick shows what the tool says, which is often on stdout. */
static _Noreturn void repeat_bad_exit(struct relay *relay) {
    if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        give_up("make a descriptor");
    exit(run_program(relay, "0 list\n"));
}

static void answer(struct relay *relay) {
    const char *first = relay->pending, *request = strchr(first, ' ') + 1;
    if (starts_with(request, "list\n")) {
        list(relay);
    } else if (starts_with(request, "inspect " EXIT_BENCHMARK "\n")) {
        repeat_bad_exit(relay);
    } else if (!starts_with(request, "time ") && !starts_with(request, "inspect ")) {
        end_reply(relay);
    } else {
        int status = run_program(relay, first);
        if (relay->pending != first && !relay->is_replying && !relay->meetings)
            return;
        if (status == 0)
            fprintf(stderr, "the harness listed this benchmark, but ended without running it\n");
        exit(status ? status : 1);
    }
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: relay PROGRAM [ARGUMENT...]\n");
        return 2;
    }
    /* Whatever the relay opens must not take the numbers of a ring that is not there. */
    for (int descriptor = TURN_IN; descriptor <= TURN_OUT; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && dup2(STDIN_FILENO, descriptor) < 0)
            give_up("make a descriptor");
    char *requests = read_requests();
    struct relay relay = {.program = argv + 1,
                          .pending = requests,
                          .messages_in = make_pipe(MESSAGES),
                          .resume_in = make_pipe(RESUME)};
    move_descriptor(memfd_create("pending", MFD_CLOEXEC), PENDING);
    relay.messages = fdopen(MESSAGES, "r");
    relay.replies = fdopen(REPLIES, "w");
    char folder[PATH_MAX];
    if (!relay.messages || !relay.replies || !realpath("/proc/self", folder) ||
        setenv("WICK_RELAY", folder, 1) != 0 || unsetenv("WICK_PROTOCOL") != 0 ||
        dprintf(REPLIES, "wick 1\n") < 0)
        give_up("start");
    while (*relay.pending)
        answer(&relay);
    free(requests);
    return 0;
}
