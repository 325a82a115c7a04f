#include "ci/github/session.h"

enum { MOST_COMMITS_OF_A_PUSH = 100 };

const struct github_settings github_default_settings = {
    .label = "wick-accept",
    .author = "github-actions[bot]",
    .comment = true,
    .sync = true,
    .push_limit = 5,
};

bool github_settings_read(const struct config *config, struct github_settings *settings,
                          struct error *err) {
    static const char *const keys[] = {"label",      "author", "comment", "sync",
                                       "push_limit", "server", "project", NULL};
    const struct setting *section = config ? setting_get(config->top, "github") : NULL;
    struct github_settings read = github_default_settings;
    if (!setting_check_map(section, keys, err) ||
        !setting_text(section, "label", &read.label, err) ||
        !setting_text(section, "author", &read.author, err) ||
        !setting_bool(section, "comment", &read.comment, err) ||
        !setting_bool(section, "sync", &read.sync, err) ||
        !setting_count(section, "push_limit", 1, MOST_COMMITS_OF_A_PUSH, &read.push_limit, err) ||
        !setting_text(section, "server", &read.address.server, err) ||
        !setting_text(section, "project", &read.address.project, err))
        return false;
    if (section && !project_address_check(read.address, err))
        return fail_within(err, "%s:%u", section->file, section->line);
    *settings = read;
    return true;
}
