/* What started this GitHub Actions job, from the GITHUB_* variables and the event's payload. */
#pragma once

#include "core/base/json.h"

enum trigger_kind {
    TRIGGER_PULL_REQUEST,
    TRIGGER_MERGE_GROUP,
    TRIGGER_PUSH,     /* also a scheduled or manual run on a branch */
    TRIGGER_TAG,      /* a pushed tag or a release */
    TRIGGER_DELETION, /* of a branch or a tag */
    TRIGGER_MERGED,   /* about a pull request that is merged already, as for a late label */
    TRIGGER_WORKFLOW_RUN,
};

/* What does not apply to the kind is NULL or 0. Every SHA is well formed. */
struct trigger {
    enum trigger_kind kind;
    /* The commit that people look at, which carries the status: for a pull request, its head. */
    const char *head;
    const char *test_merge;
    /* The base in the payload. For a push, the branch's old tip; NULL for a new branch. */
    const char *base;
    const char *base_branch;
    const char *ref_name; /* the branch or tag of `head` */
    const char *default_branch;
    const char *head_repository; /* "owner/name" */
    const char *workflow;        /* the file of the run that has finished */
    bool tip_only;               /* a run that no push started */

    unsigned pull; /* the pull request's number */
    const char *pull_title;
    const char *pull_branch;
    const char *pull_author;
    bool is_fork;
    struct strings labels;
    const char *changed_label; /* the one whose arrival or removal started the job */
    bool label_arrived;
    bool was_opened;
    bool is_rerun;

    const char *repository_url; /* these two may be NULL */
    const char *run_url;        /* the page of the run that measures */
};

/* Fails for an event that must not build anything, such as pull_request_target. */
bool trigger_read(struct arena *arena, struct trigger *event, struct error *err);

/* object[key] as a pull request's number; 0 when it is none. */
unsigned trigger_read_number(const cJSON *object, const char *key);
