/* How a project names its releases. */
#include "core/base/text.h"
#include "engine/init/init.h"
#include "engine/init/project.h"

#include <string.h>

/* A project may have changed its habit, or made an odd tag. */
enum { RECENT_TAGS = 5 };

static const char PLAIN[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./@-";

/* The length of what stands before the version, as "lz4-" does in lz4-1.2; -1 without a version. */
static int prefix_length(const char *tag) {
    if (tag[strspn(tag, PLAIN)])
        return -1;
    for (const char *at = tag; *at; at++)
        if (pattern_matches("^[0-9]+(([._][0-9]+)+([-.a-z].*)?)?$", at))
            return (int)(at - tag);
    return -1;
}

const char *init_tag_pattern(struct job *job) {
    struct process_options options = {
        .argv = ARGUMENTS("for-each-ref", "--merged=HEAD", "--sort=-version:refname",
                          "--sort=-creatordate", "--format=%(refname:strip=2)", "refs/tags"),
        .timeout = 60};
    struct error none;
    char *printed;
    const char *prefixes[RECENT_TAGS], *best = "v";
    size_t count = 0, most = 0;
    if (!repo_ask_git(job->repo, &job->arena, &options, &printed, NULL, &none))
        return "v*";
    /* In a monorepo, a project's own tags have its name. */
    const char *own = basename(repo_folder(job->repo));
    own = strstr(printed, own) ? own : "";
    for (const char *tag; count < RECENT_TAGS && (tag = text_next_line(&printed));) {
        int length = strstr(tag, own) ? prefix_length(tag) : -1;
        if (length >= 0 && !(prefixes[count++] = arena_slice(&job->arena, tag, (size_t)length)))
            return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        size_t votes = 0;
        for (size_t k = 0; k < count; k++)
            votes += text_equal(prefixes[i], prefixes[k]);
        if (votes > most) {
            best = prefixes[i];
            most = votes;
        }
    }
    return text_equal(best, "v") ? "v*" : arena_format(&job->arena, "%s[0-9]*", best);
}
