/* A list has a line "/NAME DIGEST" for each header, which goes on after a tab with the refusal. */
#include "runner/survey/spare_headers.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/image.h"
#include "runner/survey/likeness.h"
#include "runner/survey/trace.h"

#include <stdio.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 28 };
/* A first line with no name. */
#define ALL_CODE "all code\t\n"

static struct path list_of(const char *checkout) {
    return path_format("%s/spare-headers", path_above(checkout).text);
}

bool spare_headers_add(struct arena *arena, struct spare_headers *headers,
                       struct spare_header header, struct error *err) {
    for (size_t i = 0; i < headers->count; i++)
        if (text_equal(headers->items[i].own, header.own))
            return true;
    struct spare_header *added = ARENA_APPEND(arena, headers->items, headers->count);
    if (added)
        *added = header;
    return added || fail_memory(err);
}

/* The installed one need not be split up as the checkout's is. */
static bool add_included(struct arena *arena, struct spare_headers *headers,
                         struct spare_header header, const struct inventory *inventory,
                         const struct strings *used, struct error *err) {
    struct buffer text = {0};
    bool ok =
        file_read(path_format("%s/%s", inventory->root, header.own).text, LARGEST_FILE, &text, err);
    char *cursor = text.data;
    for (char *line; ok && cursor && (line = text_next_line(&cursor));) {
        struct path included;
        if (sscanf(line, " # include %*[<\"]%4095[^>\"]", included.text) != 1)
            continue;
        const char *name = path_name(included.text);
        struct strings files = inventory_named(inventory, name);
        for (size_t i = 0; ok && i < files.count; i++)
            if (!path_is_aside(files.items[i]) && !strings_contain_sorted(used, files.items[i]))
                ok = spare_headers_add(
                    arena, headers, (struct spare_header){files.items[i], header.installed}, err);
    }
    buffer_release(&text);
    return ok;
}

bool spare_headers_list(struct arena *arena, struct spare_headers *headers,
                        const struct inventory *inventory, const struct strings *used,
                        const char *cache, struct error *err) {
    struct buffer list = {0};
    buffer_add_text(&list, headers->are_all_code ? ALL_CODE : "");
    bool ok = true;
    for (size_t i = 0; ok && i < headers->count; i++) {
        struct spare_header header = headers->items[i];
        struct path path = path_format("%s/%s", inventory->root, header.own);
        buffer_format(&list, "/%s %s\tthe build takes '%s' in place of the checkout's '%s'\n",
                      path_name(header.own), image_digest(path.text, cache).hex, header.installed,
                      header.own);
        ok = add_included(arena, headers, header, inventory, used, err);
    }
    ok = ok && buffer_check(&list, err) &&
         file_write(list_of(inventory->root).text, list.data, list.size, err);
    buffer_release(&list);
    return ok;
}

bool spare_headers_check(const char *older, const char *head, bool stands_alone,
                         struct error *err) {
    if (!file_exists(list_of(head).text))
        return true;
    struct buffer list = {0};
    bool ok = file_read(list_of(head).text, LARGEST_FILE, &list, err);
    bool refuses_any = stands_alone && text_starts_with(buffer_text(&list), ALL_CODE);
    struct path old = older ? list_of(older) : (struct path){""};
    char *cursor = list.data;
    for (char *line; ok && cursor && (line = text_next_line(&cursor));) {
        int whole = (int)strcspn(line, "\t"), named = whole - (int)sizeof(struct digest) + 1;
        if (*line != '/' || !line[whole])
            continue;
        bool is_edited = file_mentions(old.text, path_format("%.*s", named, line).text) &&
                         !file_mentions(old.text, path_format("%.*s", whole, line).text);
        if (is_edited || refuses_any)
            ok = fail(err,
                      "%s, %s: put the checkout's first with -I, or move that to a folder 'vendor' "
                      "if it is not yours",
                      line + whole + 1,
                      is_edited ? "so the change to that is not measured" : "whatever the commit");
    }
    buffer_release(&list);
    return ok;
}
