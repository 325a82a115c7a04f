/* The payload of a GitHub Actions job, as that of each event. */
#include "fuzz.h"

#include "ci/github/trigger.h"
#include "core/base/files.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    static const char *const events[] = {"pull_request", "merge_group", "push", "release",
                                         "workflow_run"};
    int file = memfd_create("payload", 0);
    REQUIRE(file >= 0 && file_write_all(file, input->data, input->size));
    setenv("GITHUB_EVENT_PATH", arena_format(arena, "/proc/self/fd/%d", file), true);
    setenv("GITHUB_SHA", "1111111111111111111111111111111111111111", true);
    unsetenv("GITHUB_REF");
    bool accepted = false;
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        struct trigger trigger;
        setenv("GITHUB_EVENT_NAME", events[i], true);
        if (!trigger_read(arena, &trigger, err))
            continue;
        REQUIRE(trigger.kind == TRIGGER_DELETION || sha_is_valid(trigger.head));
        REQUIRE(!trigger.base || sha_is_valid(trigger.base));
        accepted = true;
    }
    close(file);
    return accepted;
}
