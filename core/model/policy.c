#include "core/model/policy.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <math.h>
#include <string.h>

static const double DEFAULT_THRESHOLD = 0.02;
static const double DEFAULT_BUDGET = 600;

/* `value` is a percentage, or `off`. */
static bool add_rule(struct arena *arena, struct policy *policy, const char *pattern,
                     const char *metric, const struct setting *value, struct error *err) {
    struct threshold_rule *rule = ARENA_APPEND(arena, policy->rules, policy->rule_count);
    if (!rule)
        return fail_memory(err);
    *rule = (struct threshold_rule){pattern, metric, !text_equal(value->text, "off"), 0};
    if (rule->gates && !(value->text && units_parse_percent(value->text, &rule->threshold)))
        return fail_setting(err, value, "'%s' must be a percentage such as 2%% or 0.5%%, or off",
                            value->key);
    return true;
}

/* A bare value is about time; a map has one value for each metric. */
static bool add_rules(struct arena *arena, struct policy *policy, const char *pattern,
                      const struct setting *value, struct error *err) {
    if (!value)
        return true;
    if (value->kind != SETTING_MAP)
        return add_rule(arena, policy, pattern, METRIC_TIME, value, err);
    for (size_t i = 0; i < value->child_count; i++)
        if (!add_rule(arena, policy, pattern, value->children[i].key, &value->children[i], err))
            return false;
    return true;
}

static bool read_thresholds(struct arena *arena, const struct setting *gate, struct policy *policy,
                            struct error *err) {
    const struct setting *metrics = setting_get(gate, "metrics");
    const struct setting *benchmarks = setting_get(gate, "benchmarks");
    if (!setting_check_map(metrics, NULL, err) || !setting_check_map(benchmarks, NULL, err) ||
        !add_rules(arena, policy, NULL, setting_get(gate, "threshold"), err) ||
        !add_rules(arena, policy, NULL, metrics, err))
        return false;
    for (size_t i = 0; i < policy->rule_count; i++)
        if (policy->rules[i].gates && text_equal(policy->rules[i].metric, METRIC_TIME))
            policy->threshold = policy->rules[i].threshold;
    for (size_t i = 0; benchmarks && i < benchmarks->child_count; i++)
        if (!add_rules(arena, policy, benchmarks->children[i].key, &benchmarks->children[i], err))
            return false;
    return true;
}

static bool read_directions(struct arena *arena, const struct setting *better,
                            struct policy *policy, struct error *err) {
    if (better && better->kind != SETTING_MAP)
        return fail_setting(err, better, "'better' has the form {ratio: higher, misses: lower}");
    for (size_t i = 0; better && i < better->child_count; i++) {
        const struct setting *entry = &better->children[i];
        bool is_higher = text_equal(entry->text, "higher");
        if (!is_higher && !text_equal(entry->text, "lower"))
            return fail_setting(err, entry, "'%s' must be higher or lower", entry->key);
        if (is_higher && text_equal(entry->key, METRIC_TIME))
            return fail_setting(err, entry, "a longer time is never better");
        struct direction_rule *rule =
            ARENA_APPEND(arena, policy->directions, policy->direction_count);
        if (!rule)
            return fail_memory(err);
        *rule = (struct direction_rule){entry->key, is_higher};
    }
    return true;
}

static bool read_anchor(const struct setting *gate, struct policy *policy, struct error *err) {
    static const char *const keys[] = {"revision", "block", "threshold", NULL};
    const struct setting *anchor = setting_get(gate, "anchor");
    policy->anchor_threshold = policy->threshold;
    if (!anchor || anchor->kind != SETTING_MAP)
        return setting_text(gate, "anchor", &policy->anchor, err);
    return setting_check_map(anchor, keys, err) &&
           setting_text(anchor, "revision", &policy->anchor, err) &&
           setting_bool(anchor, "block", &policy->anchor_blocks, err) &&
           setting_percent(anchor, "threshold", &policy->anchor_threshold, err) &&
           (policy->anchor ||
            fail_setting(err, anchor, "'anchor' needs a 'revision', such as v1.0 or 'v*'"));
}

static bool read_aliases(struct arena *arena, const struct setting *aliases, struct policy *policy,
                         struct error *err) {
    if (!setting_check_map(aliases, NULL, err))
        return false;
    for (size_t i = 0; aliases && i < aliases->child_count; i++) {
        const struct setting *entry = &aliases->children[i];
        if (entry->kind != SETTING_TEXT)
            return fail_setting(err, entry, "an alias has the form 'suite/old: suite/new'");
        struct alias *alias = ARENA_APPEND(arena, policy->aliases, policy->alias_count);
        if (!alias)
            return fail_memory(err);
        *alias = (struct alias){entry->key, entry->text};
    }
    return true;
}

bool policy_read(struct arena *arena, const struct setting *top, struct policy *policy,
                 struct error *err) {
    static const char *const keys[] = {"threshold", "budget", "metrics", "benchmarks",
                                       "better",    "anchor", NULL};
    const struct setting *gate = setting_get(top, "gate");
    *policy = (struct policy){.threshold = DEFAULT_THRESHOLD, .budget = DEFAULT_BUDGET};
    return setting_check_map(gate, keys, err) && read_thresholds(arena, gate, policy, err) &&
           setting_duration(gate, "budget", &policy->budget, err) &&
           read_directions(arena, setting_get(gate, "better"), policy, err) &&
           read_anchor(gate, policy, err) &&
           read_aliases(arena, setting_get(top, "aliases"), policy, err);
}

bool filter_next(const char **filter, char pattern[LONGEST_PATTERN + 1]) {
    *filter += strspn(*filter, "\r\n");
    size_t length = strcspn(*filter, "\r\n");
    *(char *)mempcpy(pattern, *filter, length < LONGEST_PATTERN ? length : LONGEST_PATTERN) = '\0';
    *filter += length;
    return length > 0;
}

static bool pattern_matches(const char *pattern, const char *name) {
    if (text_matches(pattern, name))
        return true;
    char plain[1024];
    const char *variant = strrchr(name, '@');
    if (!variant || (size_t)(variant - name) >= sizeof plain)
        return false;
    memcpy(plain, name, (size_t)(variant - name));
    plain[variant - name] = '\0';
    return text_matches(pattern, plain);
}

bool benchmark_matches(const char *filter, const char *name) {
    if (pattern_matches(filter, name))
        return true;
    if (!strpbrk(filter, "\r\n"))
        return false;
    char pattern[LONGEST_PATTERN + 1];
    while (filter_next(&filter, pattern))
        if (pattern_matches(pattern, name))
            return true;
    return false;
}

bool measurement_matches(const char *filter, const struct measurement *measurement) {
    return benchmark_matches(filter, measurement->name) ||
           (measurement->former_name && benchmark_matches(filter, measurement->former_name));
}

bool policy_selects(const struct policy *policy, const char *filter, const char *name) {
    return benchmark_matches(filter, name) ||
           (policy->short_name_count && benchmark_matches(filter, policy_short_name(policy, name)));
}

static const char *name_in_rules(const struct policy *policy, const char *name) {
    for (size_t i = 0; i < policy->rename_count; i++)
        if (text_equal(policy->renames[i].new_name, name))
            return policy->renames[i].old_name;
    return name;
}

/* On the base's workload, a benchmark that the change renames has its old name again. */
static bool is_accepted_by(const struct policy *policy, const char *pattern, const char *name) {
    for (size_t i = 0; i < policy->alias_count; i++)
        if (text_equal(policy->aliases[i].old_name, name) &&
            policy_selects(policy, pattern, policy->aliases[i].new_name))
            return true;
    return policy_selects(policy, pattern, name);
}

/* The rules are those for `ruling_metric`, and the acceptances those for `metric`. */
static struct limit find_limit(const struct policy *policy, const char *name, const char *metric,
                               const char *ruling_metric) {
    struct limit limit = {.gates = text_equal(ruling_metric, METRIC_TIME),
                          .threshold = policy->threshold};
    const char *ruled = name_in_rules(policy, name);
    for (size_t i = 0; i < policy->rule_count; i++) {
        const struct threshold_rule *rule = &policy->rules[i];
        if (text_equal(rule->metric, ruling_metric) &&
            policy_selects(policy, rule->pattern, ruled)) {
            limit.has_rule = true;
            limit.gates = rule->gates;
            limit.threshold = rule->gates ? rule->threshold : policy->threshold;
        }
    }
    limit.ceiling = limit.threshold;
    for (size_t i = 0; i < policy->acceptances.count; i++) {
        const struct acceptance *entry = &policy->acceptances.items[i];
        if ((entry->metric && !text_equal(entry->metric, metric)) ||
            !is_accepted_by(policy, entry->pattern, name))
            continue;
        if (entry->is_unmeasured || isinf(entry->amount))
            limit.waiver = entry;
        if (!entry->is_unmeasured) {
            limit.acceptance = entry;
            limit.ceiling = (1 + limit.ceiling) * (1 + entry->amount) - 1;
        }
    }
    return limit;
}

struct limit policy_limit(const struct policy *policy, const char *name, const char *metric,
                          bool is_timed) {
    struct limit own = find_limit(policy, name, metric, metric);
    bool is_part = text_ends_with(metric, METRIC_HITS_SUFFIX); /* its whole gates in its place */
    return own.has_rule || is_timed || is_part ? own
                                               : find_limit(policy, name, metric, METRIC_TIME);
}

const char *policy_gated_metric(const struct policy *policy, const char *name) {
    const char *metric = METRIC_TIME;
    for (size_t i = 0; !policy_limit(policy, name, metric, true).gates; i++) {
        if (i == policy->rule_count)
            return METRIC_TIME;
        metric = policy->rules[i].metric;
    }
    return metric;
}

void policy_direct(const struct policy *policy, struct measurement *measurement) {
    const char *metric = measurement->metric;
    for (size_t i = 0; i < policy->direction_count && !text_equal(metric, METRIC_TIME); i++) {
        const struct direction_rule *rule = &policy->directions[i];
        if (text_equal(rule->metric, metric) || text_matches(rule->metric, metric)) {
            measurement->higher_is_better = rule->higher_is_better;
            measurement->lacks_direction = false;
        }
    }
}

const char *policy_current_name(struct arena *arena, const struct policy *policy,
                                const char *name) {
    /* A chain is no longer than the list, which also ends a cycle. */
    bool renamed = true;
    for (size_t step = 0; name && renamed && step < policy->alias_count; step++) {
        renamed = false;
        for (size_t i = 0; !renamed && i < policy->alias_count; i++) {
            const struct alias *alias = &policy->aliases[i];
            if (!text_starts_with(name, alias->old_name))
                continue;
            const char *suffix = name + strlen(alias->old_name);
            renamed = *suffix == '\0' || *suffix == '@';
            if (renamed)
                name = arena_format(arena, "%s%s", alias->new_name, suffix);
        }
    }
    return name;
}

const char *policy_matched_name(struct arena *arena, const struct policy *policy, const char *name,
                                const struct strings *base, const struct strings *head) {
    if (strings_contain_sorted(head, name))
        return name;
    const char *renamed = policy_current_name(arena, policy, name);
    if (!renamed)
        return NULL;
    bool is_free = strings_contain_sorted(head, renamed) && !strings_contain_sorted(base, renamed);
    return is_free ? renamed : name;
}

bool suite_may_match(const char *suite, const char *filter) {
    if (!filter)
        return true;
    char pattern[LONGEST_PATTERN + 1];
    while (filter_next(&filter, pattern)) {
        size_t literal = strcspn(pattern, "*?[\\/");
        if (strncmp(pattern, suite, literal) == 0 &&
            (pattern[literal] != '/' || literal == strcspn(suite, "@")))
            return true;
    }
    return false;
}
