/* Callgrind's output, as one side of an explanation and then as the other. */
#include "fuzz.h"

#include "runner/instructions/explain.h"

static void explain(struct arena *arena, const struct profile *base, const struct profile *head) {
    struct error err;
    struct cause *causes;
    size_t count;
    const char *svg;
    fuzz_require(causes_find(arena, base, head, &causes, &count, &err) &&
                     flame_graph_draw(arena, "s/a", base, head, &svg, &err),
                 err.message);
    REQUIRE(count <= MOST_CAUSES);
}

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    /* Nothing can lie under this checkout, so no input can have a source file read. */
    struct profile known = {.checkout = "/dev/null", .operations = 1}, fuzzed = known;
    char text[] = "fl=(1) /dev/null/a.c\nfn=(1) main\n1 5\ntotals: 5\n";
    REQUIRE(profile_add(arena, &known, text, err));
    if (!profile_add(arena, &fuzzed, input->data, err))
        return false;
    explain(arena, &known, &fuzzed);
    explain(arena, &fuzzed, &known);
    return true;
}
