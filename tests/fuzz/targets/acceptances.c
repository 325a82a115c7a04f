/* wick-accepted.yml, and the slowdowns that a pull request's comment carries. */
#include "fuzz.h"

#include "ci/github/comment.h"
#include "engine/acceptances.h"

static bool read_as_comment(struct arena *arena, const struct buffer *input,
                            struct acceptances *list, struct error *err) {
    const int variant = sodium_base64_VARIANT_ORIGINAL;
    size_t size = sodium_base64_encoded_len(input->size, variant);
    char *encoded = arena_alloc(arena, size, 1);
    sodium_bin2base64(encoded, size, (const unsigned char *)input->data, input->size, variant);
    return slowdowns_decode(arena, encoded, "labelled", list, err);
}

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    struct policy policy;
    REQUIRE(policy_read(arena, NULL, &policy, err));
    if (!acceptances_parse(arena, ACCEPTANCES_FILE, input, &policy.acceptances, err) &&
        !read_as_comment(arena, input, &policy.acceptances, err))
        return false;
    for (size_t i = 0; i < policy.acceptances.count; i++)
        REQUIRE(acceptance_format_amount(&policy.acceptances.items[i]).text[0]);
    struct limit limit = policy_limit(&policy, "s/a", METRIC_TIME, true);
    REQUIRE(limit.ceiling >= limit.threshold * 0.999);
    return true;
}
