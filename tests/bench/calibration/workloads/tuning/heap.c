/* Bound by the allocator or by memory. */
#include "../workload.h"

#include <stdlib.h>
#include <string.h>

struct tree {
    struct tree *children[2];
    uint32_t key;
};

static uint64_t fell(struct tree *tree) {
    if (!tree)
        return 0;
    uint64_t count = 1 + fell(tree->children[0]) + fell(tree->children[1]);
    free(tree);
    return count;
}

static uint64_t forest(unsigned percent) {
    uint32_t seed = 3;
    uint64_t count = 0;
    for (unsigned grown = 0; grown < percent; grown++) {
        struct tree *root = NULL;
        for (int i = 0; i < 60; i++) {
            uint32_t key = next_random(&seed);
            struct tree **place = &root;
            while (*place)
                place = &(*place)->children[key > (*place)->key];
            *place = allocate(1, sizeof **place);
            (*place)->key = key;
        }
        count += fell(root);
    }
    return count;
}

enum { WORDS = 1 << 19 };
static uint64_t *words;

static void set_up_words(void) {
    if (!words)
        words = memset(allocate(WORDS, sizeof *words), 1, WORDS * sizeof *words);
}

static uint64_t scatter(unsigned percent) {
    static uint32_t seed = 4;
    for (unsigned i = 0; i < 1000 * percent; i++)
        words[next_random(&seed) % WORDS] += i;
    return words[percent];
}

static uint64_t copy(unsigned percent) {
    enum { BLOCK = 2048 };
    for (unsigned block = 0; block < percent; block++)
        memcpy(words + block * BLOCK, words + WORDS / 2 + block * BLOCK, BLOCK * sizeof *words);
    return words[percent];
}

const struct workload heap_workloads[] = {
    {"forest", NULL, forest},
    {"scatter", set_up_words, scatter},
    {"copy", set_up_words, copy},
    {0},
};
