/* Java: JMH, built by Maven or Gradle. */
#include "core/base/text.h"
#include "engine/init/project.h"

#include <string.h>

#define MANIFEST "(^|/)(pom\\.xml|build\\.gradle(\\.kts)?)$"
#define MANIFESTS "pom.xml", "build.gradle", "build.gradle.kts"
#define GRADLE_SCRIPT "benchmarks/wick.gradle"
#define OUTPUT "wick-jmh.json"
#define JMH "1.37"

/* One short fork: wick starts it again in every round. */
#define FLAGS " \"$WICK_FILTER\" -f 1 -wi 5 -w 200ms -i 3 -r 100ms -foe true -rf json -rff " OUTPUT

/* Each side has its own sibling modules, and neither leaves them in the user's repository. */
#define OWN_REPOSITORY " -Dmaven.repo.local=\"$PWD/wick-m2\""

static bool is_maven(struct draft *draft, const char *module) {
    return draft_has(draft, module, "pom.xml");
}

static const char *tool(struct draft *draft, const char *root, const char *wrapper,
                        const char *installed) {
    return draft_has(draft, root, wrapper) ? draft_format(draft, "sh ./%s", wrapper) : installed;
}

static const char *read_pom(struct draft *draft, const char *folder) {
    return draft_read(draft, draft_path(draft, folder, "pom.xml"));
}

/* The folder of the nearest pom.xml around the module, or NULL. */
static const char *maven_parent(struct draft *draft, const char *module) {
    if (text_equal(module, "."))
        return NULL;
    return draft_nearest(draft, draft_folder(draft, module), ARGUMENTS("pom.xml"));
}

/* The topmost project that has the module among its own, directly or not. */
static const char *maven_root(struct draft *draft, const char *module) {
    const char *parent = maven_parent(draft, module);
    struct strings modules = {0};
    if (parent)
        modules = draft_collect(draft, "<module>[ \t]*([^< ]+)", read_pom(draft, parent));
    for (size_t i = 0; i < modules.count; i++)
        if (text_equal(draft_path(draft, parent, modules.items[i]), module))
            return maven_root(draft, parent);
    return module;
}

/* Returns the class path, for use between double quotes in the module. */
static const char *build_with_maven(struct draft *draft, const char *module, bool has_tests) {
    const char *root = maven_root(draft, module), *outer = maven_parent(draft, root);
    const char *maven =
        draft_format(draft, "%s -B -q -Dmaven.javadoc.skip %s", tool(draft, ".", "mvnw", "mvn"),
                     has_tests ? "-DskipTests" : "-Dmaven.test.skip");
    const char *path = "target/classes:target/test-classes:$(cat wick.classpath)";
    /* A project apart depends on the one around it, perhaps on a release of it. */
    if (outer) {
        maven = draft_format(draft, "%s" OWN_REPOSITORY, maven);
        draft_add_build(draft, ".",
                        draft_format(draft, "%s -f %s install", maven,
                                     draft_quote(draft, draft_path(draft, outer, "pom.xml"))));
        path =
            draft_format(draft, "%s/target/classes:%s", draft_relative(draft, module, outer), path);
    }
    const char *part =
        text_equal(root, module)
            ? ""
            : draft_format(draft, " -pl %s -am", draft_quote(draft, rest_in_folder(root, module)));
    /* Only other modules need a jar, which may be shaded. */
    const char *phase = *part ? "package" : has_tests ? "test-compile" : "process-classes";
    draft_add_build(draft, ".",
                    draft_format(draft,
                                 "%s -f %s%s %s dependency:build-classpath "
                                 "-Dmdep.outputFile=wick.classpath",
                                 maven, draft_quote(draft, draft_path(draft, root, "pom.xml")),
                                 part, phase));
    return path;
}

static const char *gradle_in(struct draft *draft, const char *module) {
    const char *root = draft_nearest(draft, module, ARGUMENTS("gradlew"));
    const char *program =
        root ? draft_format(draft, "sh %s", draft_quote(draft, draft_path(draft, root, "gradlew")))
             : "gradle";
    return draft_format(draft, "%s --no-daemon -p %s", program, draft_quote(draft, module));
}

static const char *build_with_gradle(struct draft *draft, const char *module, const char *set,
                                     const char *more) {
    if (!strings_contain(&draft->benchmarks, GRADLE_SCRIPT))
        draft_add_file(draft, GRADLE_SCRIPT, draft_template(draft, "wick.gradle", NULL));
    draft_add_build(
        draft, ".",
        draft_format(draft, "%s -I \"$PWD/" GRADLE_SCRIPT "\" -PwickSources=%s%s wickClasspath",
                     gradle_in(draft, module), set, more));
    return "$(cat wick.classpath)";
}

static void add_suite(struct draft *draft, const char *module, const char *class_path) {
    const char *line =
        draft_format(draft, "java -cp \"%s\" org.openjdk.jmh.Main" FLAGS, class_path);
    draft_add_suite(draft, text_equal(module, ".") ? "jmh" : module,
                    ARGUMENTS("harness", draft_in_folder(draft, module, line), "output",
                              draft_path(draft, module, OUTPUT)));
}

static void add_module(struct draft *draft, const char *module, const char *file) {
    const char *set =
        draft_first(draft, "^src/([A-Za-z0-9]+)/", rest_in_folder(module, file), "main");
    const char *script =
        draft_format(draft, "%s%s", draft_read(draft, draft_path(draft, module, "build.gradle")),
                     draft_read(draft, draft_path(draft, module, "build.gradle.kts")));
    if (is_maven(draft, module)) {
        /* A folder such as src/benchmark is as a rule added to the tests' sources. */
        add_suite(draft, module, build_with_maven(draft, module, !text_equal(set, "main")));
    } else if (pattern_matches("champeau|plugins\\.jmh", script)) {
        draft_add_build(draft, ".", draft_format(draft, "%s jmhJar", gradle_in(draft, module)));
        add_suite(draft, module, "$(echo build/libs/*-jmh.jar)");
    } else {
        add_suite(draft, module, build_with_gradle(draft, module, set, ""));
    }
}

static void find(struct draft *draft) {
    struct strings modules = {0};
    struct strings files =
        draft_search(draft, "\\.(java|kt)$", "org\\.openjdk\\.jmh\\.annotations");
    for (size_t i = 0; i < files.count; i++) {
        const char *module =
            draft_nearest(draft, draft_folder(draft, files.items[i]), ARGUMENTS(MANIFESTS));
        if (module && !strings_contain(&modules, module)) {
            draft_append(draft, &modules, module);
            add_module(draft, module, files.items[i]);
        }
    }
}

static const char *largest_module(struct draft *draft) {
    struct strings manifests = draft_search(draft, MANIFEST, NULL);
    struct strings sources = draft_search(draft, "\\.java$", NULL);
    const char *best = manifests.count ? draft_folder(draft, paths_topmost(&manifests)) : ".";
    size_t most = 0;
    for (size_t i = 0; i < manifests.count; i++) {
        const char *module = draft_folder(draft, manifests.items[i]);
        const char *code = draft_path(draft, module, "src/main");
        size_t count = 0;
        for (size_t k = 0; k < sources.count; k++)
            count += rest_in_folder(code, sources.items[k]) != NULL;
        if (count > most) {
            best = module;
            most = count;
        }
    }
    return best;
}

/* The starter is compiled apart, so that the project's own build needs no edit. */
static void start(struct draft *draft) {
    const char *module = largest_module(draft), *class_path;
    draft_add_starter(draft, draft_path(draft, module, "benchmarks/WickBench.java"),
                      draft_template(draft, "WickBench.java", NULL));
    if (is_maven(draft, module)) {
        class_path = draft_format(draft, "wick-jmh/*:%s", build_with_maven(draft, module, false));
        draft_add_build(
            draft, ".",
            draft_format(
                draft,
                "for jar in org.openjdk.jmh:jmh-{core,generator-annprocess}:" JMH
                " net.sf.jopt-simple:jopt-simple:5.0.4 org.apache.commons:commons-math3:3.6.1;"
                " do %s -B -q -N dependency:copy -Dartifact=\"$jar\""
                " -DoutputDirectory=\"$PWD\"/%s; done",
                tool(draft, ".", "mvnw", "mvn"),
                draft_quote(draft, draft_path(draft, module, "wick-jmh"))));
    } else {
        class_path = build_with_gradle(draft, module, "main", " -PwickJmh=" JMH);
    }
    draft_add_build(draft, module,
                    draft_format(draft,
                                 "javac -cp \"%s\" -processor org.openjdk.jmh.generators."
                                 "BenchmarkProcessor -d wick-classes benchmarks/WickBench.java",
                                 class_path));
    add_suite(draft, module, draft_format(draft, "wick-classes:%s", class_path));
}

const struct project_kind java_project = {
    .name = "JMH", .manifest = MANIFEST, .sources = "\\.java$", .find = find, .start = start};
