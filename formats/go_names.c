#include "formats/go_names.h"

#include <stdlib.h>
#include <string.h>

/* A sub-benchmark that is called so is followed by its number. */
#define QUANTITIES                                                                              \
    "n|k|size|len|length|count|num|block|blocksize|chunk|depth|width|level|bits|items|entries|" \
    "elements|rows|workers|threads|goroutines|concurrency|shards"

/* The suffixes that some names have. */
struct suffixes {
    bool has_any;
    bool differ;
    bool has_bare; /* one has none */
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
    suffixes->has_bare |= suffix == 0;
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
static bool may_count_cpus(const char *printed) {
    unsigned count = go_suffix(printed);
    const char *slash = strrchr(printed, '/'), *dash = strrchr(printed, '-');
    if (count < 2 || !slash)
        return count >= 2;
    return (count <= 32 || (count <= 192 && count % 4 == 0 && count != 100)) &&
           !text_is_among(slash + 1, (size_t)(dash - slash - 1), QUANTITIES);
}

struct go_name go_names_read(struct reader *reader, struct go_names *names, const char *group,
                             const char *printed) {
    const struct package *package = package_of(reader, names, group);
    const struct suffixes *stem = stem_of(reader, names, package, printed);
    unsigned suffix = go_suffix(printed), known = reader->options->cpu_count;
    bool is_function = !strchr(printed, '/');
    struct go_name whole = {.length = strlen(printed)};
    if (!package || !stem || known == 1)
        return whole;
    /* With several suffixes, they are part of the names, or `-cpu` ran several counts. */
    if (stem->differ) {
        whole.is_one_of_several =
            is_function || (stem->has_bare && (!suffix || may_count_cpus(printed)));
        whole.cpu_count = !whole.is_one_of_several ? 0 : suffix ? suffix : 1;
        return whole;
    }
    /* On several CPUs, every name of the package ends with their number. */
    const struct suffixes *others =
        package->functions.has_any ? &package->functions : &package->all;
    bool is_shared = is_function || (suffix == others->first && !others->differ);
    if (!(known && suffix == known) && !(is_shared && may_count_cpus(printed)))
        return whole;
    return (struct go_name){(size_t)(strrchr(printed, '-') - printed), suffix, false};
}

void go_names_release(struct go_names *names) {
    name_index_release(&names->packages);
    name_index_release(&names->stems);
}
