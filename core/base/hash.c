#include "core/base/hash.h"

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
