#include "core/base/hash.h"

#include <stdio.h>
#include <string.h>

enum { DIGEST_BYTES = 16 };

static struct digest to_digest(const unsigned char *bytes) {
    struct digest digest;
    sodium_bin2hex(digest.hex, sizeof digest.hex, bytes, DIGEST_BYTES);
    return digest;
}

void hash_begin(struct hash *hash) {
    crypto_generichash_init(&hash->state, NULL, 0, DIGEST_BYTES);
}

void hash_add(struct hash *hash, const void *bytes, size_t size) {
    if (size)
        crypto_generichash_update(&hash->state, bytes, size);
}

void hash_add_text(struct hash *hash, const char *text) {
    hash_add(hash, text ? "+" : "-", 1);
    if (text)
        hash_add(hash, text, strlen(text) + 1);
}

bool hash_add_file(struct hash *hash, const char *path, struct error *err) {
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_errno(err, "cannot open '%s'", path);
    char part[1 << 14];
    for (size_t size; (size = fread(part, 1, sizeof part, file));)
        hash_add(hash, part, size);
    bool ok = !ferror(file) || fail_errno(err, "cannot read '%s'", path);
    fclose(file);
    return ok;
}

struct digest hash_end(struct hash *hash) {
    unsigned char bytes[DIGEST_BYTES];
    crypto_generichash_final(&hash->state, bytes, sizeof bytes);
    return to_digest(bytes);
}

struct digest hash_bytes(const void *bytes, size_t size) {
    struct hash hash;
    hash_begin(&hash);
    hash_add(&hash, bytes, size);
    return hash_end(&hash);
}

struct digest hash_random(void) {
    unsigned char bytes[DIGEST_BYTES];
    randombytes_buf(bytes, sizeof bytes);
    return to_digest(bytes);
}

bool digest_parse(const char *text, struct digest *digest) {
    size_t digits = sizeof digest->hex - 1;
    if (!text || strspn(text, "0123456789abcdef") != digits || text[digits] != '\0')
        return false;
    memcpy(digest->hex, text, sizeof digest->hex);
    return true;
}
