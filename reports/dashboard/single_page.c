#include "reports/dashboard/assets.h"

#include "reports/dashboard/data.h"

/* The page's policy admits its own script and style by their hashes, and nothing else. */
static void allow_by_hash(struct buffer *out, const char *directive, const struct buffer *source) {
    unsigned char hash[crypto_hash_sha256_BYTES];
    char encoded[sodium_base64_ENCODED_LEN(sizeof hash, sodium_base64_VARIANT_ORIGINAL)];
    crypto_hash_sha256(hash, (const unsigned char *)buffer_text(source), source->size);
    sodium_bin2base64(encoded, sizeof encoded, hash, sizeof hash, sodium_base64_VARIANT_ORIGINAL);
    buffer_format(out, "; %s 'sha256-%s'", directive, encoded);
}

bool dashboard_single_page(struct buffer *out, const struct comparison *comparison,
                           const char *repository_url, struct error *err) {
    struct buffer script = {0}, style = {0};
    asset_write(&script, "wick.js");
    asset_write(&style, "wick.css");

    buffer_add_text(out,
                    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" "
                    "content=\"default-src 'none'; img-src data:; base-uri 'none'");
    allow_by_hash(out, "script-src", &script);
    allow_by_hash(out, "style-src", &style);
    buffer_format(out,
                  "\">\n<title>wick</title>\n<link rel=\"icon\" href=\"data:,\">\n"
                  "<style>%s</style>\n</head>\n<body>\n"
                  "<noscript>Verdict: %s. The details need JavaScript.</noscript>\n"
                  "<script type=\"application/json\" id=\"single-page\">",
                  buffer_text(&style), outcome_name(comparison->outcome));
    json_begin_object(out, NULL);
    json_text(out, "repository", repository_url);
    data_add_comparison(out, comparison);
    json_end_object(out);
    buffer_format(out, "</script>\n<script>%s</script>\n</body>\n</html>\n", buffer_text(&script));

    bool ok = buffer_check(&script, err) && buffer_check(&style, err) && buffer_check(out, err);
    buffer_release(&script);
    buffer_release(&style);
    return ok;
}
