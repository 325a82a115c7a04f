#include "formats/common/clean_text.h"

#include "formats/common/timestamps.h"
#include "formats/common/words.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

enum { BYTE_ORDER_MARK = 0xFEFF, REPLACEMENT = 0xFFFD, ESCAPE = 0x1B, END_OF_DOS_FILE = 0x1A };
#define REPLACEMENT_TEXT "\xEF\xBF\xBD"

/* By its byte-order mark, or by the zero bytes of its first two characters. NULL: not wide. */
static const char *wide_encoding(const char *bytes, size_t size) {
    if (size < 4)
        return NULL;
    if (memcmp(bytes, "\xFF\xFE\0\0", 4) == 0)
        return "UTF-32LE";
    if (memcmp(bytes, "\0\0\xFE\xFF", 4) == 0)
        return "UTF-32BE";
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
        return "UTF-16LE";
    if (memcmp(bytes, "\xFE\xFF", 2) == 0 || (!bytes[0] && bytes[1] && !bytes[2] && bytes[3]))
        return "UTF-16BE";
    return NULL;
}

/* Whether the text has characters beyond ASCII, and none of them is UTF-8. */
static bool is_legacy_text(const char *text) {
    bool beyond_ascii = false;
    for (; *text; text++) {
        uint32_t character;
        if ((unsigned char)*text < 0x80)
            continue;
        if (text_decode(text, &character) > 1)
            return false;
        beyond_ascii = true;
    }
    return beyond_ascii;
}

static bool transcode(const char *encoding, const char *bytes, size_t size, struct buffer *out,
                      struct error *err) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return fail_errno(err, "cannot read text in %s", encoding);
    int problem = E2BIG;
    /* EINVAL is a last character that was cut in two, which is dropped. */
    for (char *next = (char *)bytes; problem == E2BIG;) {
        char chunk[4096];
        char *end = chunk;
        size_t room = sizeof chunk;
        problem = iconv(converter, &next, &size, &end, &room) == (size_t)-1 ? errno : 0;
        buffer_add(out, chunk, (size_t)(end - chunk));
    }
    iconv_close(converter);
    if (problem == EILSEQ)
        return fail(err, "the text is neither UTF-8 nor valid %s: save it as UTF-8", encoding);
    return buffer_check(out, err);
}

static bool decode(const char *bytes, size_t size, struct buffer *out, struct error *err) {
    const char *encoding = wide_encoding(bytes, size);
    if (!encoding)
        buffer_add(out, bytes, size);
    if (encoding ? !transcode(encoding, bytes, size, out, err) : !buffer_check(out, err))
        return false;
    if (strlen(buffer_text(out)) != out->size)
        return fail(err, "this is not a text file: unpack an archive, save a workbook as CSV");
    if (!is_legacy_text(buffer_text(out)))
        return true;
    buffer_truncate(out, 0);
    return transcode("WINDOWS-1252", bytes, size, out, err);
}

/* Past a terminal's escape sequence: a colour or cursor code, a link or title, a character set. */
static const char *skip_escape(const char *text) {
    text++;
    if (*text == '[') {
        text += 1 + strspn(text + 1, DIGITS ";:?<=>");
    } else if (*text == ']') {
        text += strcspn(text, "\a\x1B\r\n");
        return text + (*text == '\a');
    } else if (*text == '(') {
        text++;
    }
    return text + (*text >= '0' && *text <= '~');
}

/* Copies one line without its end, and returns the start of the next. */
static const char *copy_line(const char *text, struct buffer *out) {
    for (;;) {
        size_t plain = 0;
        while ((text[plain] >= ' ' && text[plain] <= '~') || text[plain] == '\t')
            plain++;
        buffer_add(out, text, plain);
        text += plain;
        if (*text == ESCAPE) {
            text = skip_escape(text);
            continue;
        }
        if (!*text || *text == '\r' || *text == '\n')
            return text;
        uint32_t character;
        size_t length = text_decode(text, &character);
        if (character == REPLACEMENT)
            buffer_add_text(out, REPLACEMENT_TEXT);
        else if (character != BYTE_ORDER_MARK && character != END_OF_DOS_FILE)
            buffer_add(out, text, length);
        text += length;
    }
}

/* A lone CR also ends a line, and so does CR CR LF, which Windows makes of CR LF. */
static const char *skip_line_end(const char *text) {
    if (text_starts_with(text, "\r\r\n"))
        return text + 3;
    return text + (text_starts_with(text, "\r\n") ? 2 : 1);
}

bool clean_text(const char *bytes, size_t size, struct buffer *out, struct error *err) {
    struct buffer decoded = {0};
    struct buffer line = {0};
    bool ok = decode(bytes, size, &decoded, err);
    for (const char *text = buffer_text(&decoded); ok && *text;) {
        buffer_truncate(&line, 0);
        text = copy_line(text, &line);
        buffer_add_text(out, timestamp_skip(buffer_text(&line)));
        if (*text) {
            buffer_add_char(out, '\n');
            text = skip_line_end(text);
        }
    }
    ok = ok && buffer_check(&line, err) && buffer_check(out, err);
    buffer_release(&line);
    buffer_release(&decoded);
    return ok;
}
