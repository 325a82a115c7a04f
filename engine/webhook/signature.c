#include "engine/webhook/deliver.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define SECRET_PREFIX "whsec_"
#define SPACES " \t\r\n"

enum { LONGEST_KEY = 512 };

static bool begin_with_key(crypto_auth_hmacsha256_state *state, const char *secret, size_t length) {
    unsigned char key[LONGEST_KEY];
    size_t key_size = 0;
    size_t prefix = text_starts_with(secret, SECRET_PREFIX) ? strlen(SECRET_PREFIX) : 0;
    bool ok = sodium_base642bin(key, sizeof key, secret + prefix, length - prefix, "=", &key_size,
                                NULL, sodium_base64_VARIANT_ORIGINAL_NO_PADDING) == 0 &&
              key_size > 0 && crypto_auth_hmacsha256_init(state, key, key_size) == 0;
    sodium_memzero(key, sizeof key);
    return ok;
}

static void add_digest(struct buffer *out, crypto_auth_hmacsha256_state *state, const char *id,
                       int64_t timestamp, const char *body) {
    char stamp[32];
    snprintf(stamp, sizeof stamp, ".%" PRId64 ".", timestamp);
    const char *const parts[] = {id, stamp, body};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        crypto_auth_hmacsha256_update(state, (const unsigned char *)parts[i], strlen(parts[i]));
    unsigned char digest[crypto_auth_hmacsha256_BYTES];
    char encoded[sodium_base64_ENCODED_LEN(sizeof digest, sodium_base64_VARIANT_ORIGINAL)];
    crypto_auth_hmacsha256_final(state, digest);
    sodium_bin2base64(encoded, sizeof encoded, digest, sizeof digest,
                      sodium_base64_VARIANT_ORIGINAL);
    buffer_format(out, "v1,%s", encoded);
}

bool signature_add(struct buffer *out, const char *secrets, const char *id, int64_t timestamp,
                   const char *body, struct error *err) {
    const char *secret = secrets + strspn(secrets, SPACES);
    do {
        size_t length = strcspn(secret, SPACES);
        crypto_auth_hmacsha256_state state;
        if (!begin_with_key(&state, secret, length))
            return fail(err, "the secret is not '" SECRET_PREFIX "' followed by base64: make one "
                             "with: echo " SECRET_PREFIX "$(openssl rand -base64 32)");
        add_digest(out, &state, id, timestamp, body);
        secret += length + strspn(secret + length, SPACES);
        buffer_add_text(out, *secret ? " " : "");
    } while (*secret);
    return buffer_check(out, err);
}
