#include "formats/go_names.h"

#include <stdlib.h>
#include <string.h>

/* The suffixes that some names have. */
struct suffixes {
    bool has_any;
    bool differ;
    unsigned first;
};

struct package {
    struct suffixes all;
    struct suffixes functions; /* whose own names cannot hold a dash */
};

unsigned go_suffix(const char *printed) {
    const char *dash = strrchr(printed, '-');
    if (!dash || !text_consists_of(dash + 1, DIGITS) || strlen(dash) > 6)
        return 0;
    return (unsigned)strtoul(dash + 1, NULL, 10);
}

static void *find(struct reader *reader, struct name_index *index, struct index_key key,
                  size_t size) {
    void **slot = name_index_slot(index, key);
    if (slot && !*slot)
        *slot = arena_alloc(reader->arena, 1, size);
    return reader_allocated(reader, slot ? *slot : NULL);
}

static struct package *package_of(struct reader *reader, struct go_names *names,
                                  const char *group) {
    return find(reader, &names->packages, (struct index_key){.name = group},
                sizeof(struct package));
}

static struct suffixes *stem_of(struct reader *reader, struct go_names *names,
                                const struct package *package, const char *printed) {
    size_t length =
        go_suffix(printed) ? (size_t)(strrchr(printed, '-') - printed) : strlen(printed);
    const char *stem = reader_format(reader, "%.*s", (int)length, printed);
    return find(reader, &names->stems, (struct index_key){package, NULL, stem},
                sizeof(struct suffixes));
}

static void note(struct suffixes *suffixes, unsigned suffix) {
    if (!suffixes->has_any)
        *suffixes = (struct suffixes){.has_any = true, .first = suffix};
    suffixes->differ |= suffix != suffixes->first;
}

void go_names_note(struct reader *reader, struct go_names *names, const char *group,
                   const char *printed) {
    struct package *package = package_of(reader, names, group);
    struct suffixes *stem = stem_of(reader, names, package, printed);
    if (!package || !stem)
        return;
    note(stem, go_suffix(printed));
    note(&package->all, go_suffix(printed));
    if (!strchr(printed, '/'))
        note(&package->functions, go_suffix(printed));
}

/* To keep a CPU count in a name loses nothing, so what is more often a size is not one. */
static bool is_usual_cpu_count(unsigned count) {
    return count <= 32 || (count <= 192 && count % 4 == 0 && count != 100);
}

unsigned go_names_cpu_count(struct reader *reader, struct go_names *names, const char *group,
                            const char *printed) {
    const struct package *package = package_of(reader, names, group);
    const struct suffixes *stem = stem_of(reader, names, package, printed);
    unsigned suffix = go_suffix(printed), known = reader->options->cpu_count;
    /* With several suffixes, they are part of the names, or `-cpu` ran several counts. */
    if (!package || !stem || suffix < 2 || known == 1 || stem->differ)
        return 0;
    if (!strchr(printed, '/') || suffix == known)
        return suffix;
    if (package->functions.has_any)
        return suffix == package->functions.first ? suffix : 0;
    return !package->all.differ && is_usual_cpu_count(suffix) ? suffix : 0;
}
