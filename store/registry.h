/* A server's projects, and the hashes of their tokens. */
#pragma once

#include "store/store.h"

/* One that is already there stays as it is. */
bool registry_add_project(struct store *store, const char *name, struct error *err);
bool registry_has_project(struct store *store, const char *name, bool *found, struct error *err);
/* Sorted. */
bool registry_list_projects(struct store *store, struct arena *arena, struct strings *names,
                            struct error *err);

struct token {
    const char *id; /* no secret */
    const char *project;
    bool may_write;
    const char *label; /* may be NULL */
    int64_t created_at;
};

struct tokens {
    struct token *items;
    size_t count;
};

/* Adds its project too. */
bool registry_add_token(struct store *store, const struct token *token, const char *hash,
                        struct error *err);
/* `*token` is NULL if there is none. */
bool registry_find_token(struct store *store, struct arena *arena, const char *hash,
                         const struct token **token, struct error *err);
/* Those of one project, or (NULL) of all; oldest first. */
bool registry_list_tokens(struct store *store, struct arena *arena, const char *project,
                          struct tokens *tokens, struct error *err);
bool registry_remove_token(struct store *store, const char *id, struct error *err);

/* A session is the tokens that one browser has signed in with. It ends for each with the token. */

bool registry_add_session(struct store *store, const char *hash, const struct tokens *tokens,
                          int64_t expires_at, struct error *err);
/* There are no tokens if it is unknown or over. */
bool registry_find_session(struct store *store, struct arena *arena, const char *hash,
                           struct tokens *tokens, struct error *err);
bool registry_remove_session(struct store *store, const char *hash, struct error *err);
