#include "core/base/secret_values.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERIC DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" LOWER_CASE
#define SPACES " \t\r\n"
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { SHORTEST_GENERATED = 20 };

enum suspicion {
    INNOCENT,
    UNKNOWN, /* a secret if a generator seems to have made its value */
    SUSPECT, /* a secret unless its value is a short, plain word */
    CERTAIN,
};

/* Parts of a name that is spelled as "^_GH_TOKEN_$". The first row that has one decides. */
static const struct {
    enum suspicion suspicion;
    const char *const *parts;
} name_rules[] = {
    {CERTAIN, LIST("^_WICK_WEBHOOK_")},
    /* These say something about a secret, or are keys of another kind. */
    {INNOCENT, LIST("_FILE_$", "_PATH_$", "_DIR_$", "_SOCK_$", "_NAME_$", "_USER_$", "_USERNAME_$",
                    "_HOST_$", "_TYPE_$", "_MODE_$", "_METHOD_$", "_ALGORITHM_$", "_FORMAT_$",
                    "_SOURCE_$", "_PROVIDER_$", "_HELPER_$", "_COUNT_$", "_SIZE_$", "_LENGTH_$",
                    "_LIMIT_$", "_CACHE_KEY_", "_PUBLIC_KEY_", "_SORT_KEY_", "_GIT_CONFIG_KEY_")},
    {CERTAIN, LIST("SECRET_", "PASSWORD_", "PASSWD_", "PASSPHRASE_", "TOKEN_$", "_PASS_$", "_PWD_$",
                   "_PW_$", "_APIKEY_", "_API_KEY_", "_ACCESS_KEY_", "_PRIVATE_KEY_",
                   "_CREDENTIALS_$", "_AUTHORIZATION_$")},
    {SUSPECT, LIST("TOKEN_", "TOKENS_", "SECRETS_", "PASSWORDS_", "KEY_", "KEYS_$", "_PASS_",
                   "_PAT_", "_AUTH_", "_OAUTH_", "_CREDENTIAL", "_CREDS_", "_JWT_", "_BEARER_",
                   "_COOKIE_", "_SIG_", "_SIGNATURE_", "WEBHOOK_", "_DSN_")},
    /* Generated, but public, and worth reading in a message. */
    {INNOCENT, LIST("_SHA_", "_COMMIT_", "_REF_", "_REV_", "_REVISION_", "_BRANCH_", "_TAG_",
                    "_VERSION_", "_HASH_", "_DIGEST_")},
};

/* Switches, and the passwords of throw-away services. Masking them would only mangle text. */
static const char *const *const ordinary_words = LIST(
    "true", "false", "none", "null", "auto", "unset", "empty", "default", "enabled", "disabled",
    "required", "optional", "always", "never", "test", "testing", "example", "admin", "root",
    "user", "guest", "pass", "password", "secret", "token", "postgres", "mysql", "redis", "mongo");

static const char *const *const secret_marks =
    LIST("PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "://hooks.slack.com/", "/api/webhooks/",
         ".webhook.office.com/");
static const char *const *const token_prefixes =
    LIST("ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-",
         "whsec_", "sk_live_", "pypi-Ag", "AKIA", "AIza", "eyJ");
/* A branch's name or a sentence may start with these too. */
static const char *const *const common_prefixes = LIST("npm_", "hf_", "sk-", "wick_", "Bearer ");
static const char *const *const header_schemes = LIST("bearer ", "basic ", "token ", "bearer%20");

struct finder {
    struct arena *arena;
    struct secrets *secrets;
    const char *variable;
    const char
        *taken; /* the end of the last secret inside its value, which is not searched again */
    bool failed;
};

bool looks_random(const char *bytes, size_t size) {
    bool has_lower = false, has_upper = false, has_digit = false;
    for (size_t i = 0; i < size; i++) {
        has_lower |= islower((unsigned char)bytes[i]) != 0;
        has_upper |= i > 0 && isupper((unsigned char)bytes[i]);
        has_digit |= isdigit((unsigned char)bytes[i]) != 0;
    }
    return has_lower + has_upper + has_digit > 1;
}

static bool looks_secret(const char *text) {
    size_t length = strlen(text);
    return length >= SHORTEST_PLAIN || (length >= SHORTEST_RANDOM && looks_random(text, length));
}

/* As "Base64EncodeAvx2" is. */
static bool is_made_of_words(const char *text, size_t length) {
    size_t letters = 0;
    for (size_t i = 0; i < length; i++) {
        size_t rest = isupper((unsigned char)text[i]) ? strspn(text + i + 1, LOWER_CASE) : 0;
        letters += rest >= 2 ? 1 + rest : 0;
    }
    return 4 * letters >= 3 * length;
}

/* In one long word, kinds of character alternate far more often than in names and paths. Forty
 * hexadecimal digits are a commit. */
static bool looks_generated(const char *text, size_t shortest) {
    enum { COMMIT_DIGITS = 40, MOST_BETWEEN_CHANGES = 4 };
    size_t length = strspn(text, ALPHANUMERIC "_-.+/~"), changes = 0;
    if (length < shortest || text[length + strspn(text + length, "=")] ||
        (length == COMMIT_DIGITS && strspn(text, DIGITS "abcdef") == length) ||
        is_made_of_words(text, length))
        return false;
    for (size_t i = 1; i < length; i++) {
        unsigned char before = text[i - 1], now = text[i];
        changes += isalnum(before) && isalnum(now) &&
                   (!isdigit(before) != !isdigit(now) || (islower(before) && isupper(now)));
    }
    return changes * MOST_BETWEEN_CHANGES >= length;
}

static bool contains_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

/* The length of the prefix that the text has, or 0. */
static size_t prefix_length(const char *text, const char *const *prefixes,
                            int (*compare)(const char *, const char *, size_t)) {
    for (; *prefixes; prefixes++)
        if (compare(text, *prefixes, strlen(*prefixes)) == 0)
            return strlen(*prefixes);
    return 0;
}

static enum suspicion suspicion_of(const char *name, size_t length) {
    char spelled[256] = "^_";
    size_t size = strlen(spelled);
    for (size_t i = 0; i <= length && size < sizeof spelled - 4; i++) {
        unsigned char c = i < length ? name[i] : '_';
        bool ends_word =
            !isalpha(c) || (i > 0 && isupper(c) && islower((unsigned char)name[i - 1]));
        if (ends_word && spelled[size - 1] != '_')
            spelled[size++] = '_';
        if (isalpha(c))
            spelled[size++] = (char)toupper(c);
    }
    spelled[size] = '$';
    for (size_t i = 0; i < COUNT_OF(name_rules); i++)
        if (contains_any(spelled, name_rules[i].parts))
            return name_rules[i].suspicion;
    return UNKNOWN;
}

static bool is_ordinary(const char *value) {
    enum { LONGEST_COUNT = 5 };
    size_t length = strlen(value);
    for (const char *const *word = ordinary_words; *word; word++)
        if (strcasecmp(value, *word) == 0)
            return true;
    return length < SHORTEST_SECRET || (length <= LONGEST_COUNT && !value[strspn(value, DIGITS)]) ||
           (*value == '/' && file_exists(value));
}

/* A trimmed copy; empty once memory has run out. */
static const char *slice(struct finder *finder, const char *text, size_t length) {
    char *copy = arena_slice(finder->arena, text, length);
    finder->failed |= !copy;
    return copy ? text_trim(copy) : "";
}

static void add(struct finder *finder, const char *value, bool has_public_parts) {
    if (is_ordinary(value))
        return;
    struct secret *added =
        ARENA_APPEND(finder->arena, finder->secrets->items, finder->secrets->count);
    if (added)
        *added = (struct secret){finder->variable, value, has_public_parts};
    finder->failed |= !added;
}

static void add_named(struct finder *finder, enum suspicion suspicion, const char *value) {
    value += prefix_length(value, header_schemes, strncasecmp);
    if (suspicion == INNOCENT ||
        (suspicion == UNKNOWN && !looks_generated(value, SHORTEST_GENERATED)) ||
        (suspicion == SUSPECT && !looks_secret(value)))
        return;
    const char *host = strpbrk(value, SPACES "\"") ? NULL : strstr(value, "://");
    add(finder, value, host != NULL);
    const char *path = host ? strchr(host + strlen("://"), '/') : NULL;
    if (path && looks_secret(path + 1))
        add(finder, path + 1, false);
    for (const char *line = strchr(value, '\n') ? value : ""; *line;) {
        size_t length = strcspn(line, "\n");
        add(finder, slice(finder, line, length), false);
        line += length + strspn(line + length, "\n");
    }
}

/* "USER:PASSWORD@HOST", where the password may hold '/' and '@', or "TOKEN@HOST". */
static void find_in_authority(struct finder *finder, const char *authority) {
    if (authority < finder->taken && *finder->taken == '@')
        return;
    size_t user = strcspn(authority, ":@/\"" SPACES);
    const char *password = authority + user + (authority[user] == ':');
    const char *first = password + strcspn(password, "@\"" SPACES);
    bool is_port = password[strspn(password, DIGITS)] == '/' && isdigit((unsigned char)*password);
    if (authority[user] == '/' || is_port || *first != '@')
        return;
    const char *last = memrchr(first, '@', strcspn(first, "/,\"" SPACES));
    const char *name = slice(finder, authority, user);
    finder->taken = last;
    if (user >= SHORTEST_PLAIN && looks_random(name, user))
        add(finder, name, false);
    if (last == password)
        return;
    add(finder, slice(finder, password, (size_t)(last - password)), false);
    /* Even a short or ordinary password is known by its place. */
    add(finder, slice(finder, authority, (size_t)(last - authority)), true);
}

/* NAME=VALUE, as in flags, queries and connection strings; "NAME": "VALUE"; NAME: VALUE; or
 * --NAME VALUE. */
static void find_in_setting(struct finder *finder, const char *name, size_t length) {
    const char *sign = name + length + (name[length] == '"');
    if (*sign != '=' && !(*sign == ':' && (sign[1] == ' ' || sign[1] == '"')) &&
        !(*name == '-' && *sign == ' ' && sign[1] != '-'))
        return;
    const char *value = sign + 1 + strspn(sign + 1, " \\\"'");
    enum suspicion suspicion = suspicion_of(name, length);
    bool is_login = text_starts_with(name, "-u ") || text_starts_with(name, "--user ");
    if (is_login && value[strcspn(value, ":" SPACES)] == ':') {
        value = strchr(value, ':') + 1;
        suspicion = SUSPECT; /* Docker's is a user and a group */
    }
    if (suspicion == INNOCENT)
        return;
    if (suspicion == CERTAIN && *sign != '=' && value[-1] == ' ')
        suspicion = SUSPECT; /* it may be prose, such as a commit's message */
    value += prefix_length(value, header_schemes, strncasecmp);
    const char *ends = value[-1] == '"' ? "\\\"" : value[-1] == '\'' ? "'" : "&;,\"'" SPACES;
    size_t size = strcspn(value, suspicion == UNKNOWN ? "=:&;,\\\"'" SPACES : ends);
    size_t count = finder->secrets->count;
    add_named(finder, suspicion, slice(finder, value, size));
    if (finder->secrets->count > count)
        finder->taken = value + size;
}

static void find_token(struct finder *finder, const char *word) {
    size_t common = prefix_length(word, common_prefixes, strncmp);
    if (!common && !prefix_length(word, token_prefixes, strncmp))
        return;
    word += common && word[common - 1] == ' ' ? common : 0;
    size_t length = strspn(word, ALPHANUMERIC "_-.+/=");
    bool is_token = !common && length >= SHORTEST_PLAIN;
    for (size_t i = 0; i < length && !is_token; i++) {
        size_t run = strspn(word + i, ALPHANUMERIC);
        is_token = run >= SHORTEST_PLAIN && looks_random(word + i, run);
        i += run;
    }
    if (!is_token)
        return;
    add(finder, slice(finder, word, length), false);
    finder->taken = word + length;
}

/* `by_looks`: also any part of a URL that seems generated. */
static void find_within(struct finder *finder, bool by_looks, const char *value) {
    bool is_in_url = false;
    finder->taken = value;
    /* Go's driver for MySQL takes no scheme. */
    if (contains_any(value, LIST("@tcp(", "@unix(", "@/")))
        find_in_authority(finder, value);
    for (const char *word = value; *word;) {
        size_t length = strspn(word, ALPHANUMERIC "_-");
        const char *end = word + length;
        if (length && word >= finder->taken) {
            find_token(finder, word);
            find_in_setting(finder, word, length);
        }
        if (by_looks && is_in_url && length >= SHORTEST_PLAIN && word >= finder->taken) {
            const char *part = slice(finder, word, length);
            if (looks_generated(part, SHORTEST_PLAIN))
                add(finder, part, false);
        }
        if (text_starts_with(end, "://")) {
            find_in_authority(finder, end + strlen("://"));
            is_in_url = true;
        }
        is_in_url &= !isspace((unsigned char)*end);
        word = end + (*end != '\0');
    }
}

bool secrets_find(struct arena *arena, char *const *environment, struct secrets *secrets) {
    struct finder finder = {.arena = arena, .secrets = secrets};
    for (; *environment; environment++) {
        size_t length = strcspn(*environment, "=");
        const char *given = *environment + length + ((*environment)[length] == '=');
        const char *value = slice(&finder, given, strlen(given));
        finder.variable = slice(&finder, *environment, length);
        bool is_marked = contains_any(value, secret_marks);
        enum suspicion suspicion = is_marked ? CERTAIN : suspicion_of(*environment, length);
        size_t count = secrets->count;
        add_named(&finder, suspicion, value);
        find_within(&finder, suspicion == UNKNOWN && secrets->count == count, value);
    }
    return !finder.failed;
}
