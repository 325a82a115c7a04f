/* Text is searched for short stretches of each secret, and not only for the whole. That also finds
 * one which was cut off, wrapped, coloured or quoted line by line, here or by any tool before. */
#include "core/base/secrets.h"

#include "core/base/secret_values.h"
#include "core/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUCKET_BITS = 16, SHORTEST_ENCODED = 6, SHORTEST_HEX = 24 };

/* A place in one spelling of a secret, at which a match may start. */
struct place {
    const char *variable;
    const char *rest;
    bool is_start;
    size_t shortest; /* of the matches that count, short of the whole */
    const struct place *next;
};

/* Made once, and kept for as long as the process runs. */
static struct {
    struct arena arena;
    const struct place *buckets[1 << BUCKET_BITS]; /* by the first SHORTEST_SECRET bytes */
    bool has_any;
    bool failed;
} known;

static bool matches_parts = true;

/* Reads text as it stands, or with its escapes undone and without its line breaks and colours. */
struct cursor {
    const char *at;
    const char *end;
    bool unescapes;
};

static const struct {
    const char *spelling;
    char byte;
} escapes[] = {{"\\n", '\n'},  {"\\r", '\r'}, {"\\t", '\t'}, {"'\\''", '\''}, {"'\"'\"'", '\''},
               {"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&#39;", '\''}};
static const char *const before_hex[] = {"%", "\\x", "\\u00"};
#define ESCAPE_STARTS "\\'&%"

/* The text must be followed by a NUL. */
static char read_byte(struct cursor *cursor) {
    const char *text = cursor->at++;
    if (!cursor->unescapes || !strchr(ESCAPE_STARTS, *text))
        return *text;
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (text_starts_with(text, escapes[i].spelling)) {
            cursor->at = text + strlen(escapes[i].spelling);
            return escapes[i].byte;
        }
    }
    for (size_t i = 0; i < COUNT_OF(before_hex); i++) {
        if (!text_starts_with(text, before_hex[i]))
            continue;
        const char *hex = text + strlen(before_hex[i]);
        if (isxdigit((unsigned char)hex[0]) && isxdigit((unsigned char)hex[1])) {
            cursor->at = hex + 2;
            return (char)strtol((const char[]){hex[0], hex[1], '\0'}, NULL, 16);
        }
    }
    return *text == '\\' && ispunct((unsigned char)text[1]) ? *cursor->at++ : *text;
}

/* A line that follows may be indented, or quoted with bars. */
static void skip_breaks(struct cursor *cursor) {
    while (cursor->unescapes) {
        const char *text = cursor->at;
        if (*text == '\n' || *text == '\r')
            cursor->at += strspn(text, "\r\n\t |");
        else if (text_starts_with(text, "\033["))
            cursor->at += 2 + strspn(text + 2, "0123456789;");
        else
            return;
        cursor->at += *text == '\033' && isalpha((unsigned char)*cursor->at);
    }
}

static size_t bucket_of(struct cursor cursor) {
    uint32_t bytes = 0;
    for (int i = 0; i < SHORTEST_SECRET && cursor.at < cursor.end; i++) {
        bytes = bytes << 8 | (unsigned char)read_byte(&cursor);
        skip_breaks(&cursor);
    }
    return bytes * 2654435761U >> (32 - BUCKET_BITS);
}

static void *allocate(size_t size) {
    void *memory = arena_alloc(&known.arena, 1, size);
    known.failed |= !memory;
    return memory;
}

static void add_spelling(const char *variable, const char *text, size_t shortest) {
    size_t length = strlen(text);
    for (size_t i = 0; length >= SHORTEST_SECRET && (i == 0 || i + shortest <= length); i++) {
        struct place *place = allocate(sizeof *place);
        if (!place)
            return;
        size_t bucket = bucket_of((struct cursor){text + i, text + length, false});
        *place = (struct place){variable, text + i, i == 0, shortest, known.buckets[bucket]};
        known.buckets[bucket] = place;
        known.has_any = true;
    }
}

/* After a prefix such as "user:", the value may start at any place in a group of three bytes. The
 * digits that it shares with its neighbours are left out. */
static void add_base64(const struct secret *secret, int variant) {
    size_t length = strlen(secret->value);
    for (size_t offset = 0; offset < 3; offset++) {
        size_t room = sodium_base64_encoded_len(offset + length, variant);
        size_t first = (offset * 4 + 2) / 3, end = (offset + length) * 4 / 3;
        unsigned char *shifted = allocate(offset + length);
        char *encoded = allocate(room);
        if (!shifted || !encoded || end - first < SHORTEST_ENCODED)
            continue;
        memcpy(shifted + offset, secret->value, length);
        sodium_bin2base64(encoded, room, shifted, offset + length, variant)[end] = '\0';
        add_spelling(secret->variable, encoded + first,
                     secret->has_public_parts ? end - first : SHORTEST_RANDOM);
    }
}

/* Dumps, and Node.js's buffers, have a space after each byte. */
static void add_hex(const struct secret *secret) {
    size_t length = strlen(secret->value);
    char *hex = allocate(2 * length + 1), *spaced = allocate(3 * length + 1);
    if (!hex || !spaced || length < SHORTEST_ENCODED)
        return;
    sodium_bin2hex(hex, 2 * length + 1, (const void *)secret->value, length);
    for (size_t i = 0; i < length; i++)
        snprintf(spaced + 3 * i, sizeof "00 ", "%.2s%s", hex + 2 * i, i + 1 < length ? " " : "");
    add_spelling(secret->variable, hex, secret->has_public_parts ? 2 * length : SHORTEST_HEX);
    add_spelling(secret->variable, spaced,
                 secret->has_public_parts ? 3 * length : SHORTEST_HEX * 3 / 2);
}

static void add_with_encodings(const struct secret *secret) {
    add_spelling(secret->variable, secret->value,
                 secret->has_public_parts ? strlen(secret->value) : SHORTEST_RANDOM);
    add_base64(secret, sodium_base64_VARIANT_ORIGINAL);
    add_base64(secret, sodium_base64_VARIANT_URLSAFE);
    add_hex(secret);
}

/* A password in a URL is escaped there, and a key is often kept in base64. */
static void add_decoded(struct secret secret) {
    size_t length = strlen(secret.value), size = 0;
    char *plain = allocate(length + 1);
    if (!plain)
        return;
    if (sodium_base642bin((unsigned char *)plain, length, secret.value, length, "=\r\n", &size,
                          NULL, sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0) {
        struct cursor cursor = {secret.value, secret.value + length, true};
        for (size = 0; cursor.at < cursor.end;)
            plain[size++] = read_byte(&cursor);
    }
    plain[size] = '\0';
    secret.value = text_trim(plain);
    if (size < length && strlen(secret.value) >= SHORTEST_ENCODED)
        add_with_encodings(&secret);
}

static void learn(void) {
    int reason = errno; /* of the error that is being made */
    struct secrets secrets = {0};
    known.failed = !secrets_find(&known.arena, environ, &secrets);
    /* Backwards, so that the first of two variables with one value heads its bucket. */
    for (size_t i = secrets.count; i-- > 0;) {
        add_decoded(secrets.items[i]);
        add_with_encodings(&secrets.items[i]);
    }
    errno = reason;
}

/* Where the match that starts at the cursor ends, or NULL if it is too short to count. */
static const char *match(const struct place *place, struct cursor cursor, bool follows_word) {
    size_t shortest = matches_parts ? place->shortest : SIZE_MAX;
    size_t enough = shortest > SHORTEST_PLAIN ? shortest : SHORTEST_PLAIN;
    size_t count = 0;
    const char *end = cursor.at;
    for (; count < enough && place->rest[count] && cursor.at < cursor.end; count++) {
        if (read_byte(&cursor) != place->rest[count])
            break;
        end = cursor.at;
        skip_breaks(&cursor);
    }
    if (count == enough)
        return end;
    bool is_whole = place->is_start && !place->rest[count];
    if (!is_whole && count < shortest)
        return NULL;
    /* A short, plain password is not looked for inside longer words. */
    bool stands_alone = !follows_word && !isalnum((unsigned char)*end);
    return looks_random(place->rest, count) ||
                   (is_whole && (count >= SHORTEST_RANDOM || stands_alone))
               ? end
               : NULL;
}

struct finding {
    const char *variable;
    const char *end;
};

static void find_longest(struct cursor cursor, bool follows_word, struct finding *longest) {
    for (const struct place *place = known.buckets[bucket_of(cursor)]; place; place = place->next) {
        const char *end = match(place, cursor, follows_word);
        if (end && end > longest->end)
            *longest = (struct finding){place->variable, end};
    }
}

/* Appends nothing, and returns false, if the text holds no secret. */
static bool add_masked(struct buffer *out, const char *text, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn);
    out->failed |= known.failed;
    if (known.failed || !known.has_any)
        return known.failed;

    const char *end = text + size, *done = text;
    bool has_escapes = strcspn(text, ESCAPE_STARTS "\r\n\033") < size;
    for (const char *at = text; at < end; at++) {
        struct finding found = {NULL, at};
        bool follows_word = at > text && isalnum((unsigned char)at[-1]);
        find_longest((struct cursor){at, end, false}, follows_word, &found);
        if (has_escapes && !iscntrl((unsigned char)*at))
            find_longest((struct cursor){at, end, true}, follows_word, &found);
        if (found.variable && at >= done) {
            buffer_add(out, done, (size_t)(at - done));
            buffer_format(out, "[%s]", found.variable);
        }
        if (found.variable && found.end > done)
            done = found.end;
    }
    if (done > text)
        buffer_add(out, done, (size_t)(end - done));
    return done > text;
}

void secrets_ignore_parts(void) {
    matches_parts = false;
}

void secrets_mask(struct buffer *text) {
    struct buffer masked = {.failed = text->failed};
    if (!add_masked(&masked, buffer_text(text), text->size))
        return;
    buffer_release(text);
    *text = masked;
    if (text->failed)
        buffer_truncate(text, 0);
}

bool secrets_mask_text(struct arena *arena, const char **text, struct error *err) {
    struct buffer masked = {0};
    if (!*text || !add_masked(&masked, *text, strlen(*text)))
        return true;
    *text = buffer_finish(&masked, arena);
    return *text || fail_memory(err);
}
