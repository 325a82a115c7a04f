#include "unit.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/policy.h"
#include "runner/config.h"

#include <math.h>
#include <string.h>

static void candles_take_the_ranks_of_the_definition(void **state) {
    (void)state;
    static const struct {
        size_t count;
        double open, median, close;
    } cases[] = {{250, 50, 125.5, 200}, {15, 3, 8, 12}, {7, 2, 4, 6}, {2, 1, 1.5, 2}, {1, 1, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double values[250];
        for (size_t k = 0; k < cases[i].count; k++)
            values[k] = (double)(cases[i].count - k);
        struct summary summary = stats_summarise(values, cases[i].count);
        assert_true(summary.low == 1 && summary.high == (double)cases[i].count);
        assert_true(summary.open == cases[i].open && summary.close == cases[i].close);
        assert_true(summary.value == cases[i].median);
    }
}

static void selecting_agrees_with_sorting(void **state) {
    (void)state;
    enum { MOST = 40 };
    for (size_t count = 1; count <= MOST; count++) {
        for (size_t rank = 0; rank < count; rank++) {
            double values[MOST];
            for (size_t i = 0; i < count; i++)
                values[i] = (double)((i * i * 7 + rank) % (count / 2 + 1));
            double selected = stats_select(values, count, rank);
            for (size_t i = 0; i < count; i++)
                assert_true(i < rank ? values[i] <= selected : values[i] >= selected);
            double median = stats_median(values, count);
            stats_sort(values, count);
            assert_true(values[rank] == selected);
            assert_true(median == (values[(count - 1) / 2] + values[count / 2]) / 2);
        }
    }

    /* A level that rises and falls again puts the worst pivot in the middle. */
    enum { LONG = 20000 };
    static double hill[LONG];
    for (size_t i = 0; i < LONG; i++)
        hill[i] = (double)(i < LONG / 2 ? 2 * i : 2 * (LONG - i) - 1);
    assert_true(stats_median(hill, LONG) == (LONG - 1) / 2.0);
}

static void quantities_keep_three_digits(void **state) {
    (void)state;
    assert_string_equal(units_format(1234567, "ns").text, "1.23 ms");
    assert_string_equal(units_format(999.7, "ns").text, "1.00 µs");
    assert_string_equal(units_format(0.314, "ns").text, "0.314 ns");
    assert_string_equal(units_format(12, "bytes").text, "12 B");
    assert_string_equal(units_format(4608, "bytes").text, "4.50 KiB");
    assert_string_equal(units_format(1.2e6, "ops/s").text, "1.20M ops/s");
    assert_string_equal(units_format(NAN, "ns").text, "-");
    assert_string_equal(units_format_change(-0.00001).text, "+0.00%");
    assert_string_equal(units_format_change(0.1234).text, "+12.3%");
}

static void json_is_exact_and_valid(void **state) {
    (void)state;
    struct buffer out = {0};
    json_begin_array(&out, NULL);
    json_number(&out, NULL, 9007199254740991);
    json_number(&out, NULL, 0.1 + 0.2);
    json_number(&out, NULL, INFINITY);
    json_text(&out, NULL, "é\"\xff</script>##[");
    json_end_array(&out);
    assert_string_equal(out.data, "[9007199254740991,0.30000000000000004,null,"
                                  "\"é\\\"\\ufffd\\u003c/script>#\\u0023[\"]");
    buffer_release(&out);

    json_begin_object(&out, NULL);
    json_number(&out, "a", 0.000123456789012345);
    json_number(&out, "a key that is too long for one piece", 99999999999999.9);
    json_number(&out, "\"", 1000.5);
    json_number(&out, "", 0);
    json_end_object(&out);
    assert_string_equal(out.data, "{\"a\":0.000123456789012345,\"a key that is too long for one "
                                  "piece\":99999999999999.9,\"\\\"\":1000.5,\"\":0}");
    buffer_release(&out);

    cJSON *document;
    struct error err;
    assert_false(json_parse("{}\n x", 5, "file", &document, &err));
    assert_string_equal(err.message, "file:2: unexpected text after the JSON document");
}

static void text_is_cut_between_characters(void **state) {
    (void)state;
    assert_int_equal(text_fit("aé€", 2), 1);
    assert_int_equal(text_fit("aé€", 5), 3);
    assert_int_equal(text_fit("aé€", 99), 6);
}

static void lists_stay_terminated_as_they_grow(void **state) {
    (void)state;
    struct arena arena = {0};
    struct strings list = {0};
    struct error err;
    for (size_t i = 0; i < 3000; i++) {
        assert_true(strings_add(&arena, &list, arena_format(&arena, "%zu", i), &err));
        assert_null(list.items[list.count]);
    }
    assert_string_equal(list.items[2999], "2999");
    assert_null(arena_alloc(&arena, SIZE_MAX / 2, 4));
    arena_release(&arena);
}

static void thresholds_go_by_metric_and_name(void **state) {
    (void)state;
    static const char text[] = "gate:\n"
                               "  threshold: 3%\n"
                               "  metrics: {size: 0%}\n"
                               "  benchmarks:\n"
                               "    'a/*': 10%\n"
                               "    a/noisy: {time: off, allocations: 1%}\n";
    struct arena arena = {0};
    struct config config;
    struct error err;
    assert_true(config_parse(&arena, "wick.yml", text, strlen(text), &config, &err));
    const struct policy *policy = &config.policy;
    assert_true(policy_limit(policy, "b/x", "time", true).threshold == 0.03);
    assert_true(policy_limit(policy, "a/x/y", "time", true).threshold == 0.10);
    assert_false(policy_limit(policy, "a/noisy@gcc", "time", true).gates);
    assert_true(policy_limit(policy, "a/noisy", "allocations", true).gates);
    assert_false(policy_limit(policy, "a/x", "allocations", true).gates);
    assert_true(policy_limit(policy, "a/x", "size", true).gates);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(candles_take_the_ranks_of_the_definition),
        cmocka_unit_test(selecting_agrees_with_sorting),
        cmocka_unit_test(quantities_keep_three_digits),
        cmocka_unit_test(json_is_exact_and_valid),
        cmocka_unit_test(text_is_cut_between_characters),
        cmocka_unit_test(lists_stay_terminated_as_they_grow),
        cmocka_unit_test(thresholds_go_by_metric_and_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
