#include "server/access.h"

#include "core/base/clock.h"
#include "core/base/text.h"

#include <string.h>

enum { ID_DIGITS = 12, SHORTEST_CONCEALED = 16 };

static struct digest derive(const char *purpose, const char *text) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, purpose);
    hash_add_text(&hash, text);
    return hash_end(&hash);
}

/* Stored hashes depend on both steps. */
struct digest token_to_hash(const char *secret) {
    return derive("stored", derive("session", secret).hex);
}

bool token_create(struct store *store, struct arena *arena, struct token *token,
                  const char **secret, struct error *err) {
    if (!project_name_is_valid(token->project))
        return fail(err, "'%s' cannot name a project: use " PROJECT_NAME_RULE, token->project);
    *secret = arena_format(arena, TOKEN_PREFIX "%s", hash_random().hex);
    if (!*secret)
        return fail_memory(err);
    struct digest hash = token_to_hash(*secret);
    token->id = arena_slice(arena, hash.hex, ID_DIGITS);
    token->created_at = clock_unix();
    return token->id ? registry_add_token(store, token, hash.hex, err) : fail_memory(err);
}

bool token_revoke(struct store *store, struct arena *arena, const char *which, const char *project,
                  const struct token **token, struct error *err) {
    struct tokens tokens;
    const char *id = text_starts_with(which, TOKEN_PREFIX)
                         ? arena_slice(arena, token_to_hash(which).hex, ID_DIGITS)
                         : which;
    if (!id)
        return fail_memory(err);
    if (!registry_list_tokens(store, arena, project, &tokens, err))
        return false;
    for (size_t i = 0; i < tokens.count; i++) {
        if (text_equal(tokens.items[i].id, id)) {
            *token = &tokens.items[i];
            return registry_remove_token(store, id, err);
        }
    }
    return fail(err, "no such token: 'wick token list' shows their ids");
}

void tokens_conceal(char *text) {
    while ((text = strstr(text, TOKEN_PREFIX))) {
        text += strlen(TOKEN_PREFIX);
        size_t digits = strspn(text, "0123456789abcdef");
        if (digits >= SHORTEST_CONCEALED)
            memset(text, '*', digits);
    }
}
