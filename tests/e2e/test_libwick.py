"""Real C benchmarks: gross slowdowns on the real clock, and fine ones on a scripted clock."""

import pytest

from support import rows
from webhook_support import KEY, Listener

CONFIG = """build: cc -O2 $WICK_CFLAGS bench.c $WICK_LIBS -o bench
suites:
  c: {worker: ./bench}
"""

# The program's own clock_gettime takes the place of libc's, so time passes only by spend().
SCRIPTED_CLOCK = """
#include <time.h>
static unsigned long long now = 1;
static void spend(unsigned long long ns) { now += ns; }
int clock_gettime(clockid_t clock, struct timespec *time) {
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}
"""


def program(benchmarks, prelude="", clock=SCRIPTED_CLOCK):
    functions = "".join(f"static void {name}(wick_timer *t) {{ {body} }}\n"
                        for name, body in benchmarks.items())
    adds = "".join(f'wick_add("{name}", {name}); ' for name in benchmarks)
    return {"wick.yml": CONFIG, "bench.c": (
        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n#include <wick.h>\n"
        f"{clock}{prelude}\n{functions}"
        f"int main(int argc, char **argv) {{ {adds}return wick_main(argc, argv); }}\n")}


def without_counts(files):
    return {**files, "wick.yml": files["wick.yml"] + "measure: {instructions: false}\n"}


@pytest.mark.slow
def test_a_slower_function_is_named_blocked_and_posted(repo):
    def version(steps):
        mix = ("static __attribute__((noinline)) unsigned long mix_%s(unsigned long x) {"
               " for (int i = 0; i < %d; i++) x = (x ^ x >> 7) * 0x9E3779B1; return x; }\n")
        loop = "unsigned long x = 1; while (wick_loop(t)) wick_keep(x = mix_%s(x));"
        files = program({name: loop % name for name in ["grows", "stays"]},
                        mix % ("grows", steps) + mix % ("stays", 5000), clock="")
        return {**files, "wick.yml": CONFIG + "gate: {threshold: 25%}\n"}

    repo.commit(version(5000))
    repo.commit(version(15000))
    with Listener() as listener:
        report = repo.json("compare", "HEAD~1", "HEAD", status=1, env=listener.environment())
    assert [name for name, row in rows(report).items() if row["verdict"] == "regressed"] \
        == ["c/grows"]
    assert rows(report)["c/grows"]["causes"][0]["function"].startswith("mix_grows")
    (request,) = listener.requests
    assert request.is_signed_with(KEY) and b"c/grows" in request.body


def test_only_the_loop_is_timed_and_the_cold_call_is_apart(repo):
    repo.commit(program({"a": """
        spend(5000000); int calls = 0;
        while (wick_loop(t)) spend(calls++ ? 25 : 7000);
        puts("sample 1"); fputs("end\\n", stderr); spend(5000000);"""}))
    row = rows(repo.json("run"))["c/a"]
    assert (row["low"], row["high"], row["cold"], row["samples"]) == (25, 25, 7000, 250)


def test_the_untimed_pass_counts_the_heap_of_the_loop_alone(repo):
    repo.commit(program({"a": """
        void *kept = malloc(1 << 20); wick_keep(kept);
        wick_set_size(t, 42); wick_set_items(t, 6); wick_set_library(t, "lib", "1.2");
        while (wick_loop(t)) {
            void *one = malloc(1000), *two = calloc(30, 100);
            wick_keep(one); wick_keep(two); free(one); free(two); spend(100000);
        }"""}))
    report = repo.json("run")
    assert rows(report, "size")["c/a"]["value"] == 42
    assert rows(report, "allocations")["c/a"]["value"] == 2
    assert 4000 <= rows(report, "peak_heap")["c/a"]["value"] < 4064
    assert (rows(report)["c/a"]["items"], rows(report)["c/a"]["library"]) == (6, "lib 1.2")


def test_misuse_of_the_loop_fails_that_benchmark(repo):
    repo.commit(program({
        "never": "",
        "leaves": "while (wick_loop(t)) break;",
        "wrong": 'if (wick_verifying(t)) wick_fail(t, "lost %s", "it"); while (wick_loop(t)) {}'}))
    stderr = repo.wick("run", status=2).stderr
    assert "c/leaves and 1 more: the function returned before its loop ended" in stderr
    assert "c/wrong: lost it" in stderr


def test_a_sleep_is_charged_in_full(repo):
    files = program({"a": "while (wick_loop(t)) usleep(2000);"}, clock="")
    repo.commit({**files, "wick.yml": CONFIG + "measure: {samples: 10}\n"})
    assert rows(repo.json("run"))["c/a"]["low"] >= 2e6


def test_different_data_is_incomparable(repo):
    for data in "one", "two":
        repo.commit(program({"a": f'wick_input(t, "{data}", 3); while (wick_loop(t)) spend(900);'}))
    assert rows(repo.json("compare", "HEAD~1", "HEAD"))["c/a"]["verdict"] == "incomparable"


@pytest.mark.parametrize("ns", [50, 30_000, 20_000_000])
def test_one_call_in_ten_three_times_slower_blocks(repo, ns):
    for factor in 1, 3:
        body = f"int n = 0; while (wick_loop(t)) spend({ns}ULL * (++n % 10 ? 1 : {factor}));"
        repo.commit(without_counts(program({"a": body})))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]
    assert row["change"] == pytest.approx(0.2, abs=0.03)


@pytest.mark.slow
def test_the_function_behind_one_slow_call_in_ten_is_named(repo):
    prelude = ("static __attribute__((noinline)) void %s(int steps) {"
               " spend(steps * 1000); while (steps--) wick_keep(steps %s 3); }\n")
    for extra in "", "if (n % 10 == 0) rehash(2000);":
        body = f"for (int n = 1; wick_loop(t); n++) {{ insert(1000); {extra} }}"
        repo.commit(program({"a": body}, prelude % ("insert", "+") + prelude % ("rehash", "^")))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]
    assert row["causes"][0]["function"] == "rehash" and "some calls" in row["note"]


def by_layout(times):
    """A benchmark whose time depends on which layout runs, as its program's name tells."""
    return program({"a": f"""
        extern char *program_invocation_name;
        static const int times[] = {{{", ".join(map(str, times))}}};
        int ns = times[program_invocation_name[__builtin_strlen(program_invocation_name) - 1] % 8];
        while (wick_loop(t)) spend(ns * 1000);"""})


@pytest.mark.parametrize("head, verdict", [
    ([110, 120, 130, 100] * 2, "unchanged"),  # slower in six layouts of eight
    ([137, 105, 116, 126] * 2, "regressed"),  # faster in six of eight, and 5% slower in all
])
def test_a_shifted_loop_is_judged_over_all_layouts(repo, head, verdict):
    repo.commit(without_counts(by_layout([100, 110, 120, 130] * 2)))
    repo.commit(without_counts(by_layout(head)))
    assert rows(repo.json("compare", "HEAD~1", "HEAD", status=None))["c/a"]["verdict"] == verdict


ONE_LAYOUT = {
    "program": "cc -O2 $WICK_CFLAGS bench.c lib.c $WICK_LIBS -o built && "
               "cp built bench && echo >>bench",
    "library": "cc -O2 -shared -fPIC lib.c -o built && cp built libw.so && echo >>libw.so && "
               "cc -O2 $WICK_CFLAGS bench.c ./libw.so $WICK_LIBS -o bench",
}


@pytest.mark.slow
@pytest.mark.parametrize("build, ns, steps, is_moved, verdict", [
    ("program", 103, 1000, False, "regressed"), ("program", 103, 1000, True, "inconclusive"),
    ("library", 103, 1000, True, "inconclusive"), ("library", 103, 1030, True, "regressed"),
    ("program", 110, 1000, True, "regressed")])
def test_one_layout_excuses_only_code_that_moved_and_does_no_more(
        repo, build, ns, steps, is_moved, verdict):
    config = f"build: {ONE_LAYOUT[build]}\nsuites:\n  c: {{worker: ./bench}}\n"
    unused = "int unused(int x) { return x * x + 3; }\n"
    for time, work, before in (100, 1000, ""), (ns, steps, unused * is_moved):
        library = (f"{before}int work(void) {{ for (volatile int i = 0; i < {work}; i++) {{}} "
                   f"return {time}000; }}\n")
        files = program({"a": "while (wick_loop(t)) spend(work());"}, "int work(void);")
        repo.commit({**files, "wick.yml": config, "lib.c": library})
    for flags in [], ["--stored"]:
        row = rows(repo.json("compare", "HEAD~1", "HEAD", *flags, status=None))["c/a"]
        assert (row["verdict"], row["threshold"]) == (verdict, 0.02)
        assert verdict == "regressed" or "its code has moved" in row["note"]


@pytest.mark.slow
def test_one_layout_excuses_a_harness_that_runs_no_changed_code(repo):
    """It reports 8% more where `last` lies further from `first`."""
    source = """#include <stdio.h>
        void first(void) {}
        void unused(void) { __asm__(".fill %d, 4, 0"); }
        void last(void) {}
        int main(void) {
            printf("BenchmarkA 1 %%d ns/op\\n", (char *)last - (char *)first > 200 ? 1080 : 1000);
        }"""
    for size in 1, 64:
        repo.commit({"wick.yml": "build: cc h.c -o built && cp built h && echo >>h\n"
                                 "suites: {h: {harness: ./h}}\n", "h.c": source % size})
    row = rows(repo.json("compare", "HEAD~1", "HEAD"))["h/BenchmarkA"]
    assert row["verdict"] == "inconclusive" and "its code has moved" in row["note"]


@pytest.mark.slow
def test_a_program_that_wick_cannot_compare_is_not_blocked_for_moving(repo):
    """It takes 8% longer where `last` lies further from `first`, or when a constant says so."""
    config = ("build: cc -no-pie $WICK_CFLAGS bench.c $WICK_LIBS -o built && cp built bench && "
              "echo >>bench\nsuites: {c: {worker: ./bench}}\n")
    prelude = 'void first() {} void unused() { __asm__(".fill %d, 4, 0"); } void last() {}'
    body = "while (wick_loop(t)) spend(%d + 8000 * (((char *)last - (char *)first) >> 8));"
    for size, ns in (1, 100000), (64, 100000), (64, 109000):
        repo.commit({**program({"a": body % ns}, prelude % size), "wick.yml": config})
    for flags in [], ["--stored"]:
        row = rows(repo.json("compare", "HEAD~2", "HEAD~1", *flags, status=3))["c/a"]
        assert row["verdict"] == "inconclusive" and "its code has moved" in row["note"]
    repo.wick("compare", "HEAD~1", "HEAD", status=1)


def test_one_hiccup_at_the_base_does_not_excuse_slow_calls(repo, tmp_path):
    hiccup = f'!wick_verifying(t) && n == 9 && unlink("{tmp_path}/once") == 0 ? 30 : 1'
    for factor in hiccup, "n % 10 ? 1 : 3":
        body = f"for (int n = 1; wick_loop(t); n++) spend(1000000 * ({factor}));"
        repo.commit(without_counts(program({"a": body})))
    (tmp_path / "once").touch()
    repo.wick("compare", "HEAD~1", "HEAD", status=1)
    assert not (tmp_path / "once").exists()


def test_a_benchmark_that_warms_up_slowly_gets_longer(repo):
    repo.commit(program({"a": """
        for (int n = 0; wick_loop(t); n++) spend(500000 + (n < 30 ? 30 - n : 0) * 50000);"""}))
    row = rows(repo.json("run"))["c/a"]
    assert row["value"] == 500000 and row["high"] > 1e6


def test_noise_in_a_few_processes_does_not_lengthen_the_warm_up(repo, tmp_path):
    log = tmp_path / "calls"
    repo.commit(without_counts(program({"a": f"""
        FILE *log = fopen("{log}", "a");
        int process = ftell(log) / 8, n = 0;
        for (; wick_loop(t); n++) spend((process == 6 || process == 7) && n < 20 ? 700000 : 500000);
        fprintf(log, "%7d\\n", n);
        fclose(log);"""})))
    assert rows(repo.json("run"))["c/a"]["high"] == 700000
    calls = [int(line) for line in log.read_text().splitlines()]
    assert len(calls) > 9 and max(calls[8:]) <= calls[5]


TICKING_CLOCK = """
#include <time.h>
static unsigned long long now = 1;
static void spend(unsigned long long ns) { now += ns + 90000 * (now % 4000000 + ns >= 4000000); }
int clock_getres(clockid_t clock, struct timespec *period) {
    *period = (struct timespec){0, 4000000};
    return 0;
}
int clock_gettime(clockid_t clock, struct timespec *time) {
    spend(20);
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}
"""


@pytest.mark.parametrize("slow, change", [(1, 0), (3, 0.2)])
def test_no_sample_pays_for_the_timer_and_slow_calls_count_in_full(repo, slow, change):
    for factor in 1, slow:
        body = f"for (int n = 1; wick_loop(t); n++) spend(n % 10 ? 150000 : {factor} * 150000);"
        repo.commit(without_counts(program({"a": body}, clock=TICKING_CLOCK)))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=int(change > 0)))["c/a"]
    assert row["base"]["high"] == pytest.approx(150000, rel=0.01)
    assert row["change"] == pytest.approx(change, abs=change / 5 + 0.001)


def test_rounds_lengthen_while_a_benchmark_leans_slower(repo, tmp_path):
    """A process is lucky or not by its layout, which its program's name ends with."""
    log = tmp_path / "calls"
    for ns, luck in (100000, 0), (101500, 3000):
        repo.commit(without_counts(program({"a": f"""
            char path[4096];
            int n = 0, is_lucky = path[readlink("/proc/self/exe", path, sizeof path) - 1] % 2;
            for (; wick_loop(t); n++) spend({ns} + (is_lucky ? -{luck} : {luck}));
            if (!wick_verifying(t)) fprintf(fopen("{log}", "a"), "%d\\n", n), fflush(NULL);"""})))
    assert rows(repo.json("compare", "HEAD~1", "HEAD"))["c/a"]["rounds"] > 32
    calls = [int(line) for line in log.read_text().splitlines()]
    assert calls[20] < 50 and sum(120 < count < 150 for count in calls) >= 16


def overlapping(repo, tmp_path, set_up):
    """Compares a benchmark with itself. Gives whether a timed process ever saw another."""
    alive, seen = tmp_path / "alive", tmp_path / "seen"
    repo.commit(without_counts(program({"a": f"""
        {set_up}
        int is_first = mkdir("{alive}", 0700) == 0;
        if (!is_first) mkdir("{seen}", 0700);
        while (wick_loop(t)) spend(100000);
        if (is_first) rmdir("{alive}");"""}, "#include <pthread.h>\n#include <sys/stat.h>\n")))
    repo.commit()
    assert rows(repo.json("compare", "HEAD~1", "HEAD"))["c/a"]["verdict"] == "unchanged"
    return seen.exists()


def test_the_sides_of_a_round_take_turns(repo, tmp_path):
    assert overlapping(repo, tmp_path, "")


@pytest.mark.parametrize("set_up", [
    'fopen("bench.c", "r");',
    'FILE *file = fopen("scratch", "w"); fputs("x", file); fclose(file);',
    "pthread_t thread; pthread_create(&thread, NULL, (void *(*)(void *))pause, NULL);",
    'if (system("true")) abort();'], ids=["descriptor", "write", "thread", "child"])
def test_a_benchmark_that_may_clash_with_its_copy_runs_alone(repo, tmp_path, set_up):
    assert not overlapping(repo, tmp_path, set_up)


def test_sides_that_fail_only_together_run_apart(repo, tmp_path):
    lock = tmp_path / "lock"
    repo.commit(without_counts(program({"a": f"""
        if (mkdir("{lock}", 0700)) abort();
        while (wick_loop(t)) spend(100000);
        rmdir("{lock}");"""}, "#include <sys/stat.h>\n")))
    repo.commit()
    assert rows(repo.json("compare", "HEAD~1", "HEAD"))["c/a"]["verdict"] == "unchanged"


def test_a_crash_in_a_later_turn_fails_that_side_alone(repo):
    crash = "if (n == 9 && __builtin_strchr(program_invocation_name, '5')) abort();"
    for extra in "", crash:
        body = f"for (int n = 0; wick_loop(t); n++) {{ spend(100000); {extra} }}"
        repo.commit(without_counts(program({"a": body}, "extern char *program_invocation_name;")))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=2))["c/a"]
    assert row["note"].startswith("at the head") and "signal 6" in row["note"]


def cold_after_a_switch(tmp_path, calls, cost):
    """`cost` is in C, where `cold` is true for that many calls after the other side has run."""
    (tmp_path / "last").write_bytes(bytes(4096))
    prelude = ("#include <fcntl.h>\n#include <sys/mman.h>\n"
               "int sched_getcpu(void);\nextern char *program_invocation_name;")
    return without_counts(program({"a": f"""
        int file = open("{tmp_path}/last", O_RDWR), left = 0;
        volatile int *last = mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
        while (wick_loop(t)) {{
            left = last[sched_getcpu()] != getpid() ? {calls} : left - 1;
            last[sched_getcpu()] = getpid();
            int cold = left > 0;
            spend({cost});
        }}"""}, prelude))


@pytest.mark.parametrize("calls, penalty, highest", [
    (3, 100_000, 100_000), (3, 1_000_000, 100_000), (1, 6000, 106_000)])
def test_caches_that_the_other_side_has_used_do_not_dilute_a_slowdown(repo, tmp_path, calls,
                                                                      penalty, highest):
    """A call that is only a little cold is sampled, in a turn of two."""
    for ns in 100_000, 103_000:
        repo.commit(cold_after_a_switch(tmp_path, calls, f"{ns} + cold * {penalty}"))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]
    assert row["change"] == pytest.approx(0.03, rel=0.04) and row["base"]["high"] == highest


def test_a_disturbed_turn_of_the_pilot_does_not_pass_for_a_warm_one(repo, tmp_path):
    disturbed = '({ static int n; atoi(getenv("WICK_TURN") ?: "0") == 16 && ++n / 20 == 2; })'
    for ns in 100_000, 103_000:
        repo.commit(cold_after_a_switch(tmp_path, 3, f"{ns} + (cold | {disturbed}) * 100000"))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]
    assert row["change"] == pytest.approx(0.03, rel=0.04)


def test_a_pilot_that_only_begins_cold_brings_no_long_turns(repo, tmp_path):
    """A switch costs only in the three turns of the first pilot. Turns of one batch are marked by
    that cost too."""
    early = '({ static int n; atoi(getenv("WICK_TURN") ?: "0") == 1 || ++n < 60; })'
    for ns in 100_000, 103_000:
        repo.commit(cold_after_a_switch(tmp_path, 3, f"{ns} + (cold & {early}) * 100000"))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=None))["c/a"]
    assert row["base"]["low"] == 200_000


def test_a_doubt_is_not_settled_by_the_first_calls_of_each_process(repo):
    """Those show 1.5% of a slowdown of 4%. The layouts' noise leaves the first 16 rounds open."""
    noise = "program_invocation_name[__builtin_strlen(program_invocation_name) - 1] % 2 * 6000"
    for cost in "100000", f"(n < 50 ? 98500 : 101000) + {noise}":
        repo.commit(without_counts(program(
            {"a": f"for (int n = 0; wick_loop(t); n++) spend({cost});"},
            "extern char *program_invocation_name;")))
    assert rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]["change"] > 0.025


@pytest.mark.parametrize("warm, status", [(100_000, 0), (112_000, 1)])
def test_caches_that_others_keep_emptying_neither_delay_nor_hide(repo, tmp_path, warm, status):
    """Each side is mostly cold in three layouts of its own, which alone would take thousands of
    rounds. The slowdown costs nothing in a cold call."""
    layout = "(program_invocation_name[__builtin_strlen(program_invocation_name) - 1] - '0')"
    for first, cost in (2, 100_000), (5, warm):
        emptied = f"{layout} >= {first} && {layout} < {first + 3} && left % 4"
        repo.commit(cold_after_a_switch(tmp_path, 3, f"cold || ({emptied}) ? 400000 : {cost}"))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=status))["c/a"]
    assert row["verdict"] == ["unchanged", "regressed"][status]
    assert row["rounds"] <= (16 if status else 72), "a pass may get the spare rounds"
    assert row["change"] == pytest.approx(0.047 * status, abs=0.005)
    stored = rows(repo.json("compare", "--stored", "HEAD~1", "HEAD", status=status))["c/a"]
    assert (stored["verdict"], stored["interval"]) == (row["verdict"], row["interval"])


@pytest.mark.parametrize("cost, status", [("1000001", 0), ("n % 10 == 9 ? 1400000 : 1000000", 1),
                                          ("n > 5 ? 1080000 : 1000000", 1)])
def test_only_calls_that_all_cost_alike_get_brief_rounds(repo, cost, status):
    for each in "1000000", cost:
        repo.commit(without_counts(program(
            {"a": f"for (int n = 0; wick_loop(t); n++) spend({each});"})))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=status))["c/a"]
    assert (row["head"]["samples"] < 5 * row["rounds"]) == (status == 0)


def test_a_hang_in_a_later_turn_is_not_charged_to_the_side_that_waits(repo):
    hang = "if (n == 9 && __builtin_strchr(program_invocation_name, '5')) pause();"
    for extra in hang, "":
        body = f"for (int n = 0; wick_loop(t); n++) {{ spend(100000); {extra} }}"
        files = program({"a": body}, "extern char *program_invocation_name;")
        repo.commit({**files, "wick.yml": CONFIG + "measure: {timeout: 2s}\n"})
    row = rows(repo.json("compare", "HEAD~1", "HEAD"))["c/a"]
    assert row["verdict"] == "incomparable" and "at the base, hung" in row["note"]
