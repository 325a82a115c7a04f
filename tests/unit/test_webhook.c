#include "unit.h"

#include "core/base/files.h"
#include "engine/webhook/announce.h"
#include "engine/webhook/deliver.h"

#include <string.h>

#define PUBLIC_SECRET "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
#define PUBLIC_SIGNATURE "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="

static bool signs_as(const char *secrets, const char *expected) {
    struct buffer out = {0};
    struct error err;
    bool ok = signature_add(&out, secrets, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330,
                            "{\"test\": 2432232314}", &err);
    if (ok)
        assert_string_equal(buffer_text(&out), expected);
    buffer_release(&out);
    return ok;
}

/* The vector is from the Standard Webhooks reference libraries. */
static void signature_matches_the_public_vector(void **state) {
    (void)state;
    assert_true(signs_as(PUBLIC_SECRET, PUBLIC_SIGNATURE));
    assert_true(signs_as(PUBLIC_SECRET " " PUBLIC_SECRET, PUBLIC_SIGNATURE " " PUBLIC_SIGNATURE));
    assert_false(signs_as("whsec_", ""));
    assert_false(signs_as("whsec_not*base64", ""));
}

/* Only text is examined: nothing is sent. */
static void flavour_follows_the_host_alone(void **state) {
    static const char *const cases[][2] = {
        {"https://hooks.slack.com/services/x", "slack"},
        {"https://ptb.DISCORD.com/api/webhooks/x", "discord"},
        {"https://a.westus.logic.azure.com:443/workflows/x", "teams"},
        {"https://a.environment.api.powerplatform.com/x", "teams"},
        {"https://example.invalid/hooks.slack.com", "json"},
        {"https://hooks.slack.com@example.invalid/", "json"},
        {"https://notdiscord.com/", "json"},
        {"nonsense", "json"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(flavour_for_url(cases[i][0])->name, cases[i][1]);
}

struct office {
    struct arena arena;
    const char *directory;
    struct store *store;
};

static int open_office(void **state) {
    static struct office office;
    struct error err;
    *state = &office;
    return !(directory_create_temporary(&office.arena, &office.directory, &err) &&
             store_open(path_join(&office.arena, office.directory, "db"), &office.store, &err));
}

static int close_office(void **state) {
    struct office *office = *state;
    struct error err;
    store_close(office->store);
    bool removed = path_remove(office->directory, &err);
    arena_release(&office->arena);
    return !removed;
}

/* Returns the newest message, after checking how many there are. */
static struct outbox_message enqueue(struct office *office, const struct announced_change *changes,
                                     size_t count, size_t expected) {
    struct target target = {.name = "t", .url = "unused", .wants[EVENT_CHANGE_POINT] = true};
    struct outbox_message *messages;
    size_t waiting;
    struct error err;
    assert_true(enqueue_changes(office->store, &(struct targets){&target, 1}, changes, count,
                                (struct event_origin){0}, &err));
    assert_true(outbox_due(office->store, &office->arena, "t", 0, 10, &messages, &waiting, &err));
    assert_int_equal(waiting, expected);
    return messages[waiting - 1];
}

static void a_change_point_is_announced_once(void **state) {
    const char *neighbours[] = {"c1", NULL};
    struct announced_change changes[] = {
        {.key = {"s/a", "time", "ns", false, false}, .sha = "c1", .step.change = 0.2},
        {.key = {"s/b", "time", "ns", false, false}, .sha = "c1", .step.change = 0.1},
    };
    assert_non_null(strstr(enqueue(*state, changes, 1, 1).event, "s/a is 20.0% slower at c1"));
    enqueue(*state, changes, 1, 1);

    changes[0].sha = "c2";
    changes[0].nearby = (struct strings){neighbours, 1};
    const char *event = enqueue(*state, changes, 2, 2).event;
    assert_non_null(strstr(event, "s/b"));
    assert_null(strstr(event, "s/a"));

    changes[0].step.change = -0.2;
    enqueue(*state, changes, 2, 3);
}

static void a_claim_keeps_others_off_until_it_lapses(void **state) {
    struct store *store = ((struct office *)*state)->store;
    struct outbox_message message = {"t", "msg_1", "{}"};
    struct error err;
    bool claimed;
    size_t dropped;
    assert_true(outbox_add(store, &message, 100, &err));
    assert_true(outbox_claim(store, &message, 100, 160, &claimed, &err) && claimed);
    assert_true(outbox_claim(store, &message, 159, 219, &claimed, &err) && !claimed);
    assert_true(outbox_claim(store, &message, 160, 220, &claimed, &err) && claimed);
    assert_true(outbox_expire(store, 100, &dropped, &err) && dropped == 0);
    assert_true(outbox_expire(store, 101, &dropped, &err) && dropped == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signature_matches_the_public_vector),
        cmocka_unit_test(flavour_follows_the_host_alone),
        cmocka_unit_test_setup_teardown(a_change_point_is_announced_once, open_office,
                                        close_office),
        cmocka_unit_test_setup_teardown(a_claim_keeps_others_off_until_it_lapses, open_office,
                                        close_office),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
