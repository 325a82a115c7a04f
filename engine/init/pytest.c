/* pytest-benchmark: one suite, of the files whose tests take the `benchmark` fixture. */
#include "engine/init/project.h"

#define OUTPUT "wick-pytest.json"

static const char TAKES_FIXTURE[] =
    "def +test[A-Za-z0-9_]* *\\((([^)]|\n)*[ ,\n\t])?benchmark[,:) ]";

/* The project's addopts may hold --benchmark-skip, coverage or parallel workers. */
static const char RUN[] = "python3 -m pytest -q -o addopts= -p no:cacheprovider --benchmark-only "
                          "--benchmark-max-time=0.02 --benchmark-json=" OUTPUT;

static bool add_setup(struct draft *draft, struct error *err) {
    struct strings *setup = &draft->plan->setup;
    bool has_requirements = strings_contain(&draft->paths, "requirements.txt");
    bool is_package =
        strings_contain(&draft->paths, "setup.py") ||
        pattern_matches("^\\[(project|build-system)\\]", draft_read(draft, "pyproject.toml"));
    const char *install =
        arena_format(draft->arena, "\"$RUNNER_TEMP/venv/bin/pip\" install pytest-benchmark%s%s",
                     has_requirements ? " -r requirements.txt" : "", is_package ? " ." : "");
    return draft_add(draft, setup, "python3 -m venv \"$RUNNER_TEMP/venv\"", err) &&
           draft_add(draft, setup, install, err) &&
           draft_add(draft, setup, "echo \"$RUNNER_TEMP/venv/bin\" >> \"$GITHUB_PATH\"", err);
}

static bool add_suite(struct draft *draft, const struct strings *files, struct error *err) {
    struct strings under_src = {0};
    if (!draft_search(draft, "^src/.*\\.py$", NULL, &under_src, err))
        return false;
    for (size_t i = 0; i < files->count; i++)
        if (!draft_add(draft, &draft->benchmarks, files->items[i], err))
            return false;

    /* Each side must import its own checkout. An installed copy would make the two the same. */
    const char *line =
        arena_format(draft->arena, "%s%s", under_src.count ? "PYTHONPATH=src " : "", RUN);
    for (size_t i = 0; line && i < files->count; i++) {
        const char *word = draft_quote(draft, files->items[i]);
        line = word ? arena_format(draft->arena, "%s %s", line, word) : NULL;
    }
    const char *settings[] = {"harness", line, "output", OUTPUT, NULL};
    return draft_add_suite(draft, "python", settings, err) && add_setup(draft, err) &&
           draft_add(draft, &draft->plan->notes,
                     "python3 needs pytest-benchmark and your dependencies. If your package has "
                     "compiled parts, build them in place under `build`",
                     err);
}

static bool find(struct draft *draft, struct error *err) {
    struct strings files = {0};
    return draft_search(draft, "\\.py$", TAKES_FIXTURE, &files, err) &&
           (!files.count || add_suite(draft, &files, err));
}

static bool start(struct draft *draft, struct error *err) {
    const char *path[] = {"benchmarks/test_wick_bench.py", NULL};
    return draft_add_starter(draft, path[0], "", err) &&
           add_suite(draft, &(struct strings){path, 1}, err);
}

const struct project_kind pytest_project = {
    .name = "pytest-benchmark",
    .manifest = "(^|/)(pyproject\\.toml|setup\\.(py|cfg)|(pytest|tox)\\.ini|requirements\\.txt|"
                "conftest\\.py|test_[^/]*\\.py)$",
    .sources = "\\.py$",
    .find = find,
    .start = start};
