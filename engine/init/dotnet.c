/* .NET: a suite for each program that uses BenchmarkDotNet. */
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

#define MANIFEST "\\.(cs|fs|vb)proj$"
#define SOURCE "\\.(cs|fs|vb)$"
#define OUTPUT "wick-dotnet.json"

/* In its own process, since it would otherwise build a project at every start. */
#define FLAGS                                                                           \
    " --filter '*' --inProcess --warmupCount 5 --iterationCount 3 --iterationTime 100 " \
    "--exporters json --artifacts wick-results"

/* The newest that runs on Linux, such as net8.0; NULL if the project names none. */
static const char *framework_of(struct draft *draft, const char *project) {
    struct strings frameworks =
        draft_collect(draft, "(net[0-9]+\\.[0-9])[;< \n]",
                      draft_first(draft, "<TargetFrameworks?[^>]*>(([^<]|\n)*<)",
                                  draft_read(draft, project), ""));
    const char *newest = NULL;
    for (size_t i = 0; i < frameworks.count; i++)
        if (!newest || version_compare(frameworks.items[i], newest) > 0)
            newest = frameworks.items[i];
    return newest;
}

static void add_project(struct draft *draft, const char *project) {
    const char *stem = draft_stem(draft, project), *framework = framework_of(draft, project);
    const char *assembly =
        draft_first(draft, "<AssemblyName>([^<$]+)<", draft_read(draft, project), stem);
    const char *folder = draft_path(draft, "wick-dotnet", stem);
    draft_add_build(draft, ".",
                    draft_format(draft, "dotnet build %s -c Release%s%s -o %s",
                                 draft_quote(draft, project), framework ? " -f " : "",
                                 framework ? framework : "", draft_quote(draft, folder)));
    const char *line =
        draft_format(draft,
                     "rm -rf wick-results && dotnet %s" FLAGS
                     " && cat wick-results/results/*-full-compressed.json >" OUTPUT,
                     draft_quote(draft, draft_format(draft, "%s/%s.dll", folder, assembly)));
    draft_add_suite(draft, stem, ARGUMENTS("harness", line, "output", OUTPUT, "timeout", "10m"));
}

static void find(struct draft *draft) {
    struct strings projects = draft_search(draft, MANIFEST, "Include=[\"']BenchmarkDotNet[\"']");
    struct strings mains = draft_search(draft, SOURCE, "Benchmark(Switcher|Runner)");
    for (size_t i = 0; i < projects.count; i++) {
        const char *folder = draft_folder(draft, projects.items[i]), *start = NULL;
        for (size_t k = 0; !start && k < mains.count; k++)
            start = rest_in_folder(folder, mains.items[k]) ? mains.items[k] : NULL;
        if (!start)
            continue;
        add_project(draft, projects.items[i]);
        if (!pattern_matches("Run[A-Za-z]*.*[(, ]arg[sv]", draft_read(draft, start)))
            draft_add_note(draft, draft_format(draft,
                                               "make %s pass its arguments on, as in "
                                               "BenchmarkSwitcher.FromAssembly(...).Run(args)",
                                               start));
    }
}

static void start(struct draft *draft) {
    struct strings projects = draft_search(draft, MANIFEST, NULL), libraries = {0};
    for (size_t i = 0; i < projects.count; i++)
        if (!pattern_matches("[Tt]est|[Ss]ample|[Ee]xample", projects.items[i]))
            draft_append(draft, &libraries, projects.items[i]);
    const char *library = paths_topmost(libraries.count ? &libraries : &projects);
    if (!library)
        return;
    /* A project compiles all the sources below it, but for those in hidden folders. */
    const char *folder = strchr(library, '/') ? "benchmarks/WickBench" : ".wick-bench";
    const char *project = draft_path(draft, folder, "WickBench.csproj");
    const char *framework = framework_of(draft, library);
    struct buffer reference = {0};
    text_add_html(&reference, draft_relative(draft, folder, library));
    draft_add_starter(draft, draft_path(draft, folder, "Program.cs"),
                      draft_template(draft, "Program.cs", NULL));
    draft_add_file(
        draft, project,
        draft_template(
            draft, "WickBench.csproj",
            ARGUMENTS("FRAMEWORK",
                      framework && version_compare(framework, "net8.0") > 0 ? framework : "net8.0",
                      "LIBRARY", draft_finish(draft, &reference))));
    add_project(draft, project);
}

const struct project_kind dotnet_project = {.name = "BenchmarkDotNet",
                                            .manifest = MANIFEST,
                                            .sources = SOURCE,
                                            .find = find,
                                            .start = start};
