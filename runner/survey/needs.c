#include "runner/survey/needs.h"

#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"

#include <ctype.h>
#include <string.h>

bool file_is_script(const char *path) {
    return !elf_path_is_linked(path) && (is_code_name(path) || file_mentions(path, "#!/"));
}

struct path module_of(const struct inventory *inventory, const char *own) {
    struct path path = path_format("%s/%s", inventory->root, own);
    const char *name = path_within(language_root(path.text).text, path.text);
    return path_format("%.*s", name ? (int)strcspn(name, "/.") : 0, name ? name : "");
}

static bool is_in_comment(const char *text, const char *at) {
    const char *line = memrchr(text, '\n', (size_t)(at - text));
    for (line = line ? line + 1 : text; line < at && isblank((unsigned char)*line);)
        line++;
    return strchr("#/*", *line);
}

static bool imports(const char *path, const char *module) {
    struct mapped_file file;
    if (!*module || !mapped_file_open(path, &file))
        return false;
    const char *text = (const char *)file.bytes, *end = text + file.size, *at = text;
    bool does = false;
    while (!does && (at = memmem(at, (size_t)(end - at), module, strlen(module)))) {
        const char *last = at, *first;
        while (last > text && strchr(" ('\"", last[-1]))
            last--;
        for (first = last; first > text && isalpha((unsigned char)first[-1]);)
            first--;
        bool is_apart = last < at && !is_in_comment(text, at);
        at += strlen(module);
        does = is_apart && (at == end || !(isalnum((unsigned char)*at) || strchr("_-", *at))) &&
               name_matches("import from require use",
                            path_format("%.*s", (int)(last - first), first).text);
    }
    mapped_file_close(&file);
    return does;
}

bool needs_module(const struct inventory *inventory, const char *own,
                  const struct strings *modules) {
    const char *ending = strrchr(path_name(own), '.');
    struct path path = path_format("%s/%s", inventory->root, own);
    bool is_compiled = elf_path_is_linked(path.text), is_script = file_is_script(path.text);
    for (size_t i = 0; is_script && i < inventory->package_count; i++)
        if (imports(path.text, inventory->packages[i].name))
            return true;
    for (size_t i = 0; (is_compiled || is_script) && i < inventory->files.count; i++) {
        const char *other = inventory->files.items[i], *name = path_name(other);
        if (path_is_aside(other) ||
            !(is_compiled ? is_library_name(name) : ending && text_ends_with(name, ending)))
            continue;
        struct path module = module_of(inventory, other);
        if (!strings_contain_sorted(modules, module.text) &&
            (is_compiled ? elf_needs(path.text, name) : imports(path.text, module.text)))
            return true;
    }
    return false;
}
