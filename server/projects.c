#include "server/projects.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "server/snapshot.h"
#include "store/registry.h"
#include "store/served.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_IDLE_READERS = 8 };

struct open_project {
    struct hosted_project shown; /* first, so that one pointer serves for both */
    struct open_project *next;
    const char *path;
    atomic_uint_fast64_t revision;
    pthread_mutex_t writer_lock;
    struct store *writer;
    atomic_bool has_writer; /* it is opened on first use */
    pthread_mutex_t readers_lock;
    struct store *idle_readers[MOST_IDLE_READERS];
    size_t idle_count;
};

struct projects {
    const struct server_config *config;
    int folder; /* locked for as long as it is open */
    pthread_mutex_t registry_lock;
    struct store *registry;
    pthread_mutex_t list_lock; /* taken before registry_lock; also guards the arena */
    struct open_project *list;
    struct arena arena;
};

char *projects_folder(struct arena *arena, const char *db_path) {
    return arena_format(arena, "%s.projects", db_path);
}

char *project_file(struct arena *arena, const char *db_path, const char *name) {
    const char *folder = projects_folder(arena, db_path);
    return folder ? arena_format(arena, "%s/%s.db", folder, name) : NULL;
}

static bool claim_folder(struct projects *projects, const char *db_path, struct error *err) {
    const char *folder = projects_folder(&projects->arena, db_path);
    if (!folder)
        return fail_memory(err);
    if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
        return fail_errno(err, "cannot create the folder '%s'", folder);
    projects->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (projects->folder < 0)
        return fail_errno(err, "cannot open the folder '%s'", folder);
    if (flock(projects->folder, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK
                   ? fail(err,
                          "another server is using '%s': stop it, or give this one its own --db",
                          db_path)
                   : fail_errno(err, "cannot lock the folder '%s'", folder);
    const char *parent = path_parent(&projects->arena, folder);
    return parent ? directory_sync(parent, err) : fail_memory(err);
}

static bool register_configured(struct projects *projects, struct error *err) {
    for (size_t i = 0; i < projects->config->project_count; i++)
        if (!registry_add_project(projects->registry, projects->config->projects[i].name, err))
            return false;
    return true;
}

bool projects_open(const char *db_path, const struct server_config *config,
                   struct projects **projects, struct error *err) {
    *projects = malloc(sizeof **projects);
    if (!*projects)
        return fail_memory(err);
    **projects = (struct projects){
        .config = config,
        .folder = -1,
        .registry_lock = PTHREAD_MUTEX_INITIALIZER,
        .list_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (store_open(db_path, &(*projects)->registry, err) && claim_folder(*projects, db_path, err) &&
        register_configured(*projects, err))
        return true;
    projects_close(*projects);
    *projects = NULL;
    return false;
}

void projects_close(struct projects *projects) {
    if (!projects)
        return;
    for (struct open_project *project = projects->list; project; project = project->next) {
        snapshot_cache_free(project->shown.snapshots);
        while (project->idle_count > 0)
            store_close(project->idle_readers[--project->idle_count]);
        store_close(project->writer);
    }
    store_close(projects->registry);
    if (projects->folder >= 0)
        close(projects->folder);
    arena_release(&projects->arena);
    free(projects);
}

struct store *projects_lock_registry(struct projects *projects) {
    pthread_mutex_lock(&projects->registry_lock);
    return projects->registry;
}

void projects_unlock_registry(struct projects *projects) {
    pthread_mutex_unlock(&projects->registry_lock);
}

static bool add_to_list(struct projects *projects, const char *name, struct error *err) {
    struct open_project *project = ARENA_NEW(&projects->arena, struct open_project);
    const char *own_name = arena_text(&projects->arena, name);
    const char *path = project_file(&projects->arena, store_path(projects->registry), name);
    if (!project || !own_name || !path)
        return fail_memory(err);
    *project = (struct open_project){
        .shown = {.name = own_name, .config = server_config_project(projects->config, name)},
        .next = projects->list,
        .path = path,
        .writer_lock = PTHREAD_MUTEX_INITIALIZER,
        .readers_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    project->shown.snapshots = snapshot_cache_new(&project->shown);
    if (!project->shown.snapshots)
        return fail_memory(err);
    projects->list = project;
    return true;
}

static bool find_or_add(struct projects *projects, const char *name, struct open_project **project,
                        struct error *err) {
    for (*project = projects->list; *project; *project = (*project)->next)
        if (text_equal((*project)->shown.name, name))
            return true;
    bool exists = false;
    bool ok = registry_has_project(projects_lock_registry(projects), name, &exists, err);
    projects_unlock_registry(projects);
    ok = ok && (!exists || add_to_list(projects, name, err));
    *project = ok && exists ? projects->list : NULL;
    return ok;
}

/* Under the project's own lock, since migrating or recovering its file may take a while. */
static bool open_writer(struct open_project *project, struct error *err) {
    pthread_mutex_lock(&project->writer_lock);
    if (!project->has_writer) {
        struct store *writer = NULL;
        if (!file_exists(project->path))
            log_info("Starting an empty store for the project '%s'", project->shown.name);
        if (store_open(project->path, &writer, err) && store_become_writer(writer, err))
            project->writer = writer;
        else
            store_close(writer);
        project->has_writer = project->writer != NULL;
    }
    bool ok = project->has_writer;
    pthread_mutex_unlock(&project->writer_lock);
    return ok;
}

bool projects_find(struct projects *projects, const char *name, struct hosted_project **project,
                   struct error *err) {
    struct open_project *found;
    pthread_mutex_lock(&projects->list_lock);
    bool ok = find_or_add(projects, name, &found, err);
    pthread_mutex_unlock(&projects->list_lock);
    ok = ok && (!found || found->has_writer || open_writer(found, err));
    *project = ok && found ? &found->shown : NULL;
    return ok;
}

static struct open_project *opened(struct hosted_project *project) {
    return (struct open_project *)project;
}

bool project_borrow_reader(struct hosted_project *project, struct store **store,
                           struct error *err) {
    struct open_project *open = opened(project);
    pthread_mutex_lock(&open->readers_lock);
    *store = open->idle_count > 0 ? open->idle_readers[--open->idle_count] : NULL;
    pthread_mutex_unlock(&open->readers_lock);
    if ((*store || (store_open(open->path, store, err) && store_become_reader(*store, err))) &&
        store_begin_snapshot(*store, err))
        return true;
    store_close(*store);
    *store = NULL;
    return false;
}

void project_return_reader(struct hosted_project *project, struct store *store) {
    struct open_project *open = opened(project);
    struct error ends_by_closing;
    bool keep = store_end_snapshot(store, &ends_by_closing);
    pthread_mutex_lock(&open->readers_lock);
    keep = keep && open->idle_count < MOST_IDLE_READERS;
    if (keep)
        open->idle_readers[open->idle_count++] = store;
    pthread_mutex_unlock(&open->readers_lock);
    if (!keep)
        store_close(store);
}

struct store *project_lock_writer(struct hosted_project *project) {
    pthread_mutex_lock(&opened(project)->writer_lock);
    return opened(project)->writer;
}

void project_unlock_writer(struct hosted_project *project, bool changed) {
    if (changed)
        opened(project)->revision++;
    pthread_mutex_unlock(&opened(project)->writer_lock);
}

uint64_t project_revision(struct hosted_project *project) {
    return opened(project)->revision;
}
