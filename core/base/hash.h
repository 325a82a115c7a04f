/* Content hashes (BLAKE2b) and identifiers, 128 bits in hexadecimal. */
#pragma once

#include <sodium.h>
#include <stdbool.h>
#include <stddef.h>

struct digest {
    char hex[33];
};

struct hash {
    crypto_generichash_state state;
};

void hash_begin(struct hash *hash);
void hash_add(struct hash *hash, const void *bytes, size_t size);
/* Adds a delimited string, so that "ab","c" and "a","bc" differ. NULL is allowed. */
void hash_add_text(struct hash *hash, const char *text);
struct digest hash_end(struct hash *hash);

struct digest hash_bytes(const void *bytes, size_t size);
/* An unpredictable identifier. */
struct digest hash_random(void);
/* Takes text that is exactly a digest's lower-case digits. False for any other, and for NULL. */
bool digest_parse(const char *text, struct digest *digest);
