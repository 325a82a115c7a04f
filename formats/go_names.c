#include "formats/go_names.h"

#include <stdlib.h>
#include <string.h>

/* A sub-benchmark that is called so is followed by its number. */
#define QUANTITIES                                                                              \
    "n|k|size|len|length|count|num|block|blocksize|chunk|depth|width|level|bits|items|entries|" \
    "elements|rows|workers|threads|goroutines|concurrency|shards"

/* And these are names with their number. */
#define STANDARDS "utf-8|utf-16|utf-32|crc-8|crc-16|crc-32|crc-64|base-32|base-64|sha-2|sha-3"

/* The suffixes that some names have. */
struct suffixes {
    bool has_any;
    bool differ;
    bool has_bare;    /* one has none */
    bool follow_name; /* what they follow is itself a printed name */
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

size_t go_stem_length(const char *printed) {
    return go_suffix(printed) ? (size_t)(strrchr(printed, '-') - printed) : strlen(printed);
}

static struct package *package_of(struct reader *reader, struct go_names *names,
                                  const char *group) {
    return reader_entry(reader, &names->packages, (struct index_key){.name = group},
                        sizeof(struct package));
}

/* The suffixes that follow the name's first `length` bytes. */
static struct suffixes *suffixes_after(struct reader *reader, struct go_names *names,
                                       const struct package *package, const char *printed,
                                       size_t length) {
    const char *stem = reader_format(reader, "%.*s", (int)length, printed);
    return reader_entry(reader, &names->stems, (struct index_key){package, NULL, stem},
                        sizeof(struct suffixes));
}

static void note(struct suffixes *suffixes, unsigned suffix) {
    if (!suffixes->has_any)
        suffixes->first = suffix;
    suffixes->has_any = true;
    suffixes->differ |= suffix != suffixes->first;
    suffixes->has_bare |= suffix == 0;
}

void go_names_note(struct reader *reader, struct go_names *names, const char *group,
                   const char *printed) {
    struct package *package = package_of(reader, names, group);
    struct suffixes *stem =
        suffixes_after(reader, names, package, printed, go_stem_length(printed));
    struct suffixes *longer = suffixes_after(reader, names, package, printed, strlen(printed));
    if (!package || !stem || !longer)
        return;
    note(stem, go_suffix(printed));
    longer->follow_name = true;
    note(&package->all, go_suffix(printed));
    if (!strchr(printed, '/'))
        note(&package->functions, go_suffix(printed));
}

/* To keep a CPU count in a name loses nothing, so what is more often a size is not one. A machine
 * with over 96 is believed only where a function's name shows it. */
static bool may_count_cpus(const struct package *package, const char *printed) {
    unsigned count = go_suffix(printed), most = package->functions.has_any ? 192 : 96;
    const char *slash = strrchr(printed, '/'), *dash = strrchr(printed, '-');
    if (count < 2 || !slash)
        return count >= 2;
    return (count <= 32 || (count <= most && count % 4 == 0 && count != 100)) &&
           !text_is_among(slash + 1, (size_t)(dash - slash - 1), QUANTITIES) &&
           !text_is_among(slash + 1, strlen(slash + 1), STANDARDS);
}

struct go_name go_names_read(struct reader *reader, struct go_names *names, const char *group,
                             const char *printed) {
    struct go_name whole = {.length = strlen(printed)};
    size_t length = go_stem_length(printed);
    const struct package *package = package_of(reader, names, group);
    const struct suffixes *stem = suffixes_after(reader, names, package, printed, length);
    const struct suffixes *longer = suffixes_after(reader, names, package, printed, whole.length);
    unsigned suffix = go_suffix(printed), known = reader->options->cpu_count;
    bool is_function = !strchr(printed, '/');
    if (!package || !stem || !longer || known == 1)
        return whole;
    /* A name with no number is on one CPU, and so is "/aes-128" beside "/aes-128-4". */
    bool may_be_bare =
        package->functions.has_any ? package->functions.has_bare : package->all.differ;
    if (!suffix || (longer->has_any && may_be_bare))
        return (struct go_name){whole.length, 1, suffix || longer->differ};
    /* With several suffixes, they are part of the names, or `-cpu` ran several counts. */
    bool has_bare = stem->has_bare || (stem->follow_name && may_be_bare);
    if (stem->differ || has_bare) {
        whole.is_one_of_several =
            is_function || ((has_bare || (package->functions.differ && !may_be_bare)) &&
                            may_count_cpus(package, printed));
        whole.cpu_count = whole.is_one_of_several ? suffix : 0;
        return whole;
    }
    /* On several CPUs, every name of the package ends with their number. */
    const struct suffixes *others =
        package->functions.has_any ? &package->functions : &package->all;
    bool is_shared = is_function || (suffix == others->first && !others->differ);
    if (!(known && suffix == known) && !(is_shared && may_count_cpus(package, printed)))
        return whole;
    return (struct go_name){length, suffix, false};
}

void go_names_release(struct go_names *names) {
    name_index_release(&names->packages);
    name_index_release(&names->stems);
}
