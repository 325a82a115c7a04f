/* wick.yml, with the sections that other layers read. */
#include "fuzz.h"

#include "ci/github/session.h"
#include "engine/history/history.h"
#include "engine/webhook/target.h"

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    struct config config;
    struct github_settings github;
    struct history_settings history;
    if (!config_parse(arena, "wick.yml", input->data, input->size, &config, err))
        return false;
    REQUIRE(setting_equal(config.top, config.top));
    REQUIRE(policy_limit(&config.policy, "s/a@gcc", METRIC_TIME, true).threshold >= 0);
    for (size_t i = 0; i < config.policy.alias_count; i++)
        REQUIRE(policy_current_name(arena, &config.policy, config.policy.aliases[i].old_name));
    return webhooks_check(config.top, err) && github_settings_read(&config, &github, err) &&
           history_settings_read(&config, &history, err);
}
