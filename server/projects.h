/* The projects that a server hosts. Their names and tokens are in the --db file. Each one's results
 * are an ordinary store in a file of its own, so that no query can cross from one to another.
 * Everything here may be called from any thread. */
#pragma once

#include "server/config.h"
#include "store/store.h"

/* What the handlers of one server share. */
struct service {
    const char *db_path;
    const struct server_config *config;
    struct projects *projects;
    struct metrics *metrics;
};

/* It stays at its address until the server stops. */
struct hosted_project {
    const char *name;
    const struct project_config *config;
    struct snapshot_cache *snapshots;
};

/* Where the results are kept: DB.projects, and DB.projects/NAME.db. NULL when memory runs out. */
char *projects_folder(struct arena *arena, const char *db_path);
char *project_file(struct arena *arena, const char *db_path, const char *name);

/* Registers the projects that the config names, and fails if another server has the file. Closing
 * waits for the threads that build snapshots, and NULL is allowed. */
bool projects_open(const char *db_path, const struct server_config *config,
                   struct projects **projects, struct error *err);
void projects_close(struct projects *projects);

/* `*project` is NULL if there is none. One that was made while the server runs is found. */
bool projects_find(struct projects *projects, const char *name, struct hosted_project **project,
                   struct error *err);

/* The --db file, for one thread at a time and briefly: every token is looked up in it. */
struct store *projects_lock_registry(struct projects *projects);
void projects_unlock_registry(struct projects *projects);

/* A connection that can only read, and sees one snapshot until it is returned. It neither waits for
 * an upload nor holds one up. Return it soon: the log cannot be shortened meanwhile. */
bool project_borrow_reader(struct hosted_project *project, struct store **store, struct error *err);
void project_return_reader(struct hosted_project *project, struct store *store);

/* The one connection that writes. Unlocking with `changed` advances the revision. */
struct store *project_lock_writer(struct hosted_project *project);
void project_unlock_writer(struct hosted_project *project, bool changed);

/* Grows after each upload that added something, before that is acknowledged. For a cache's key,
 * read it before borrowing the reader. */
uint64_t project_revision(struct hosted_project *project);
