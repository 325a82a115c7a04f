#include "core/base/log.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char ERASE_LINE[] = "\r\033[K";

static struct {
    double started; /* 0: no progress is being shown */
    double drawn;
    size_t first_done;
    size_t total;
    bool on_screen;
} progress;

static bool never_waits;
static atomic_size_t dropped;

static bool is_terminal(int descriptor) {
    return isatty(descriptor) && !text_equal(getenv("TERM"), "dumb");
}

bool log_wants_colour(int descriptor) {
    return is_terminal(descriptor) && !environment_get("NO_COLOR");
}

void log_add_defused(struct buffer *out, const char *text) {
    bool in_workflow = text_equal(getenv("GITHUB_ACTIONS"), "true");
    /* The runner skips any Unicode white space before "::", so only visible ASCII ends a margin. */
    bool in_margin = true;
    for (char before = '\0'; *text; before = *text++) {
        buffer_add_char(out, *text);
        if (in_workflow && ((in_margin && text_starts_with(text, "::")) ||
                            (before == '#' && text_starts_with(text, "#["))))
            buffer_add_char(out, ' ');
        if (*text == '\n' || *text == '\r')
            in_margin = true;
        else if (*text > ' ' && *text < 0x7F)
            in_margin = false;
    }
}

void log_never_wait(void) {
    never_waits = true;
}

size_t log_dropped(void) {
    return dropped;
}

static void write_if_room(struct buffer *out) {
    /* So that the room which one thread has seen is not taken by another. */
    static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
    /* A pipe that has any room has this much. */
    if (out->size > PIPE_BUF) {
        buffer_truncate(out, text_fit(out->data, PIPE_BUF - 1));
        buffer_add_char(out, '\n');
    }
    pthread_mutex_lock(&writing);
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0)
        file_write_all(STDERR_FILENO, out->data, out->size);
    else
        dropped++;
    pthread_mutex_unlock(&writing);
}

/* If stderr cannot be written, there is nowhere left to say so. */
static void emit(struct buffer *text) {
    struct buffer out = {0};
    if (progress.on_screen) {
        buffer_add_text(&out, ERASE_LINE);
        progress.on_screen = false;
    }
    log_add_defused(&out, buffer_text(text));
    if (never_waits)
        write_if_room(&out);
    else
        file_write_all(STDERR_FILENO, out.data, out.size);
    buffer_release(&out);
    buffer_release(text);
}

static void log_message(const char *label, const char *colour, const char *format,
                        va_list arguments) {
    struct buffer message = {0};
    struct buffer out = {0};
    buffer_vformat(&message, format, arguments);
    secrets_mask(&message);
    if (label && log_wants_colour(STDERR_FILENO))
        buffer_format(&out, "\033[%sm%s:\033[0m ", colour, label);
    else if (label)
        buffer_format(&out, "%s: ", label);
    char *cursor = message.data;
    for (const char *line; (line = text_next_line(&cursor));) {
        text_add_printable(&out, line);
        buffer_add_char(&out, '\n');
    }
    emit(&out);
    buffer_release(&message);
}

#define LOG_ARGUMENTS(label, colour)                   \
    do {                                               \
        va_list arguments;                             \
        va_start(arguments, format);                   \
        log_message(label, colour, format, arguments); \
        va_end(arguments);                             \
    } while (0)

void log_info(const char *format, ...) {
    LOG_ARGUMENTS(NULL, NULL);
}

void log_warning(const char *format, ...) {
    LOG_ARGUMENTS("warning", "1;33");
}

void log_error(const char *format, ...) {
    LOG_ARGUMENTS("error", "1;31");
}

/* Only a terminal gets a bar. */
static void add_share(struct buffer *out, size_t done, size_t total, double elapsed,
                      bool with_bar) {
    enum { WIDTH = 20 };
    if (done > total)
        done = total;
    if (with_bar) {
        buffer_add_char(out, '[');
        buffer_repeat(out, "#", WIDTH * done / total);
        buffer_repeat(out, ".", WIDTH - WIDTH * done / total);
        buffer_add_text(out, "] ");
    }
    buffer_format(out, "%zu/%zu", done, total);
    if (done > progress.first_done && done < total && elapsed >= 1) {
        double left = elapsed * (double)(total - done) / (double)(done - progress.first_done);
        buffer_format(out, ", %s left", units_format_duration(left).text);
    }
    buffer_add_text(out, "  ");
}

static size_t terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

void progress_update(size_t done, size_t total, const char *format, ...) {
    double now = clock_seconds();
    bool redraws = is_terminal(STDERR_FILENO);
    bool is_new = progress.started == 0 || total != progress.total || done < progress.first_done;
    if (is_new) {
        progress.started = now;
        progress.first_done = done;
        progress.total = total;
    } else if (now - progress.drawn < (redraws ? 0.1 : 30)) {
        return;
    }
    progress.drawn = now;

    struct buffer label = {0};
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&label, format, arguments);
    va_end(arguments);
    secrets_mask(&label);
    if (total)
        add_share(&line, done, total, now - progress.started, redraws);
    text_add_printable(&line, buffer_text(&label));
    if (redraws)
        buffer_truncate(&line, text_fit(buffer_text(&line), terminal_width() - 1));
    else
        buffer_add_char(&line, '\n');
    emit(&line);
    progress.on_screen = redraws;
    buffer_release(&label);
}

void progress_end(void) {
    emit(&(struct buffer){0});
    progress.started = 0;
}
