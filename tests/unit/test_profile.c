#include "unit.h"

#include "core/base/text.h"
#include "runner/instructions/explain.h"
#include "runner/instructions/instructions.h"
#include "runner/instructions/profile.h"

#include <linux/perf_event.h>
#include <string.h>

static struct arena arena;
static struct error err;

static bool try_reading(const char *body, struct profile *profile) {
    *profile = (struct profile){.checkout = "/checkout", .operations = 1};
    char *text = arena_format(
        &arena, "# callgrind format\ncmd: sh -c a\nb\npart: 1\npositions: line\nevents: Ir\n%s",
        body);
    return profile_add(&arena, profile, text, &err);
}

static struct profile profile_of(const char *body) {
    struct profile profile;
    assert_true(try_reading(body, &profile));
    return profile;
}

static void follows_compressed_names_and_relative_lines(void **state) {
    (void)state;
    struct profile profile = profile_of("ob=(1) /checkout/bench\nfl=(1) /checkout/src/a.c\n"
                                        "fn=(1) outer'main\n10 1\n+2 2\n"
                                        "cfi=(2) /checkout/b.h\ncfn=(2) inner'outer\n"
                                        "calls=3 +90\n* 50\n-1 4\n"
                                        "fi=(2)\n7 8\nfe=(1)\n+6 16\n"
                                        "fl=(2)\nfn=(2)\n102 50\ntotals: 81\n");
    const struct context *outer = &profile.contexts[0];
    static const struct line_cost expected[] = {{"src/a.c", 10, 1},
                                                {"src/a.c", 12, 2},
                                                {"src/a.c", 11, 4},
                                                {"b.h", 7, 8},
                                                {"src/a.c", 13, 16}};
    assert_int_equal(outer->line_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(outer->lines[i].file, expected[i].file);
        assert_int_equal(outer->lines[i].line, expected[i].line);
        assert_int_equal(outer->lines[i].cost, expected[i].cost);
    }
    assert_int_equal(outer->own, 31);
    assert_int_equal(outer->calls[0].cost, 50);
    assert_string_equal(profile.contexts[outer->calls[0].callee].function, "inner");
    assert_int_equal(profile.total, 81);
}

static void refuses_damaged_output(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"fn=(1) f\n1 5\n", "cut short"},
        {"fn=(1) f\n1 5\ntotals: 6\n", "add up to 5"},
        {"fn=(1)\n", "before it is defined"},
        {"1 5\n", "unexpected cost"},
        {"fn=(1) f\n1 5 7\n", "unexpected cost"},
        {"fn=(1) f\ncalls=1 2\n", "unexpected 'calls='"},
        {"fn=(99999999999) f\n", "a name's number"},
        {"events: Dr\n", "unexpected events"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile profile;
        assert_false(try_reading(cases[i][0], &profile));
        assert_non_null(strstr(err.message, cases[i][1]));
    }
}

static void names_do_not_depend_on_the_build(void **state) {
    (void)state;
    static const char *const functions[][2] = {
        {"f.constprop.0.isra.0'g", "f"},      {"f.cold", "f"},
        {"memcpy@@GLIBC_2.14", "memcpy"},     {"a::b(int) [clone .part.0]", "a::b(int)"},
        {"main.coldStart", "main.coldStart"}, {"0x0000000000001234'f", NULL}};
    static const char *const files[][2] = {{"/checkout/build/../src/./a.c", "src/a.c"},
                                           {"/checkout2/a.c", "/checkout2/a.c"},
                                           {"/checkout/../a.c", "/a.c"},
                                           {"./malloc/./malloc/malloc.c", NULL},
                                           {"../a.c", NULL},
                                           {"???", NULL}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        assert_true(
            text_equal(name_of_function(arena_text(&arena, functions[i][0])), functions[i][1]));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_true(
            text_equal(name_of_file(arena_text(&arena, files[i][0]), "/checkout"), files[i][1]));

    /* An object that two builds share names the first. */
    char shared[] = "/cache/00000000000000000000000000000000-00/checkout/out/../a.c";
    assert_string_equal(name_of_file(shared, "/cache/11111111111111111111111111111111-01/checkout"),
                        "a.c");
}

static void tells_namesakes_apart_but_follows_a_move(void **state) {
    (void)state;
    struct profile base = profile_of("fl=(1) /checkout/a.c\nfn=(1) step\n1 10\nfn=(2) moved\n5 99\n"
                                     "fn=(4) gone\n9 40\n"
                                     "fl=(2) /checkout/b.c\nfn=(3) step\n2 20\ntotals: 169\n");
    struct profile head = profile_of("fl=(1) /checkout/a.c\nfn=(1) step\n1 10\n"
                                     "fl=(2) /checkout/b.c\nfn=(3) step\n2 25\nfn=(2) moved\n7 99\n"
                                     "totals: 134\n");
    struct cause *causes;
    size_t count;
    assert_true(causes_find(&arena, &base, &head, &causes, &count, &err));
    assert_int_equal(count, 2);
    assert_string_equal(causes[0].function, "gone");
    assert_int_equal(causes[0].line, 0);
    assert_string_equal(causes[1].file, "b.c");
    assert_int_equal(causes[1].line, 2);
    assert_int_equal(causes[1].head - causes[1].base, 5);
}

static double sum_of_own(const struct frame *frame) {
    double sum = frame->own[FRAME_HEAD];
    for (const struct frame *child = frame->children; child; child = child->next)
        sum += sum_of_own(child);
    return sum;
}

static void recursion_counts_each_instruction_once(void **state) {
    (void)state;
    struct profile profile = profile_of(
        "fn=(1) odd\n1 30\ncfn=(2) even\ncalls=9 1\n1 900\ncfn=(4) leaf\ncalls=1 1\n1 6\n"
        "fn=(2)\n1 40\ncfn=(1)\ncalls=9 1\n1 950\ncfn=(2)\ncalls=2 1\n1 70\n"
        "fn=(3) main\n1 2\ncfn=(2)\ncalls=1 1\n1 76\ncfn=(4)\ncalls=1 1\n1 2\n"
        "fn=(4)\n1 8\ntotals: 80\n");
    struct frame *root;
    assert_true(stacks_unfold(&arena, &profile, &profile, &root, &err));
    assert_string_equal(root->function, "main");
    assert_float_equal(sum_of_own(root), 80, 1e-4);
    assert_string_equal(root->children->function, "even");
    assert_float_equal(root->children->total[FRAME_HEAD], 76, 1e-4);
    assert_float_equal(root->children->next->total[FRAME_HEAD], 2, 1e-4);
}

static void the_graph_escapes_names_and_shows_what_went_away(void **state) {
    (void)state;
    struct profile base = profile_of("fn=(1) old<&>\n1 10\ntotals: 10\n");
    struct profile head = profile_of("fn=(1) </text><script>\n1 10\ntotals: 10\n");
    const char *svg;
    assert_true(flame_graph_draw(&arena, "<b>", &base, &head, &svg, &err));
    assert_null(strstr(svg, "<script"));
    assert_null(strstr(svg, "<b>"));
    assert_non_null(strstr(svg, "old&lt;&amp;&gt;"));
}

/* Few test machines count instructions, but the kernel treats its own clock in the same way. */
static void a_counter_covers_children_and_their_children(void **state) {
    (void)state;
    struct perf_event clock = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK};
    if (!perf_event_works(clock))
        skip();
    const char *argv[] = {"sh", "-c", "true", NULL};
    struct process_options options = {.argv = argv};
    double idle, busy;
    assert_true(perf_event_count(clock, &options, &idle, &err));
    argv[2] = "(i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done); true";
    assert_true(perf_event_count(clock, &options, &busy, &err));
    assert_true(busy > 3 * idle);
    argv[2] = "exit 1";
    assert_false(perf_event_count(clock, &options, &busy, &err));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_compressed_names_and_relative_lines),
        cmocka_unit_test(refuses_damaged_output),
        cmocka_unit_test(names_do_not_depend_on_the_build),
        cmocka_unit_test(tells_namesakes_apart_but_follows_a_move),
        cmocka_unit_test(recursion_counts_each_instruction_once),
        cmocka_unit_test(the_graph_escapes_names_and_shows_what_went_away),
        cmocka_unit_test(a_counter_covers_children_and_their_children),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
