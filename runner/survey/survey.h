/* What a site's processes really load. Untimed runs are traced. Where they take code from elsewhere
 * that the checkout has too, the site gets a search path that leads to the checkout's; where no
 * search path does, they fail with a message that names the file. */
#pragma once

#include "runner/survey/inventory.h"
#include "runner/survey/trace.h"

/* It lives in the site's arena. */
struct survey {
    struct inventory inventory;
    struct strings *notes;
    bool cannot_trace;
    bool avoids_ptrace;  /* so its traces show what is loaded, but not that nothing else is used */
    bool keeps_programs; /* as they were linked, since they do not work as their layouts */
    bool delegates;      /* to a container or a daemon, as far as is known or likely */
    bool opens_own_code; /* some run has, also if it was through those */
    const char *server_report; /* which servers go on writing after the trace that started them */

    bool has_run_benchmark; /* for kinds with no untimed pass */
    bool may_load_more;     /* so that each of their benchmarks has to be traced */
    const char *refusal;    /* why none of them can be measured; NULL if they can */

    /* From the checkout's root: what the first traced run used, and any program or library that a
     * later one did. */
    struct strings common_files, late_programs;
    struct strings data_files; /* the checkout's files that any has read, other than as code */
    struct contrast *contrast; /* with the base; NULL until it is needed */
};

/* The kind's `list`, and the first run at a site. `working_tree` may be NULL. The list of `notes`
 * grows in the site's arena, now and in later calls. */
bool survey_list(struct site *site, const char *working_tree, struct strings *notes,
                 struct strings *names, struct error *err);

/* The kind's `inspect`. For a kind that has none, as many benchmarks are run as it takes to see
 * what they load. */
bool survey_inspect(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err);

/* Runs the subjects once at `head`, as their `sampling` says, and finds whether all the code that
 * they ran and all that they read is the same at `base`. In doubt it is not. */
bool survey_is_untouched(const struct site *base, struct site *head, int cpu,
                         struct subject *subjects, size_t count, bool *is_untouched,
                         struct error *err);

/* The same, but it does not matter that variables may have moved under its threads. */
bool survey_runs_old_code(const struct site *base, struct site *head, struct subject *subject,
                          bool *is_old, struct error *err);

/* After those: whether a program that they loaded differs, if only in code that they did not run.
 */
bool survey_found_new_code(const struct site *head);

/* The same, or any file of the commits but for prose: a longer life might get to it. */
bool survey_may_differ_late(const struct site *head);

/* The absolute path of a file, from the root of the site's checkout. */
struct path site_path(const struct site *site, const char *own);

/* Whether a file of a commit is one that only people read. */
bool path_is_prose(const char *path);

/* For this module: adds to the site's `data_files`. */
bool survey_remember_data(struct site *site, const struct trace *trace, struct error *err);

/* For this module: the errand that observes copies of subjects, and fails if any of them does. */
struct rehearsal {
    struct subject *subjects;
    size_t count;
};
bool rehearsal_run(struct site *site, void *rehearsal, struct error *err);
