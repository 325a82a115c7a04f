/* Bound by the allocator or by memory. */
#include "../workload.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

struct node {
    struct node *next;
    uint64_t value;
};

static uint64_t list(unsigned percent) {
    struct node *first = NULL;
    uint64_t sum = 0;
    for (unsigned i = 0; i < 3 * percent; i++) {
        struct node *node = allocate(1, sizeof *node + i % 5 * 24);
        *node = (struct node){first, i};
        first = node;
    }
    while (first) {
        struct node *next = first->next;
        sum += first->value;
        free(first);
        first = next;
    }
    return sum;
}

static uint64_t json(unsigned percent) {
    static const char text[] = "{\"id\":1234,\"name\":\"a document\",\"tags\":[\"one\",\"two\"],"
                               "\"created\":\"2026-01-31T12:00:00Z\",\"score\":0.75}";
    cJSON *all = cJSON_CreateArray();
    for (unsigned i = 0; i < 5 * percent; i++)
        cJSON_AddItemToArray(all, cJSON_Parse(text));
    uint64_t count = cJSON_GetArraySize(all);
    cJSON_Delete(all);
    return count;
}

enum { CELLS = 1 << 20, GATHERED = 200000 };
static uint32_t *cells;
static uint32_t *order;

/* One cycle through all the cells, in an order that no prefetcher follows. */
static void set_up_cells(void) {
    if (cells)
        return;
    cells = allocate(CELLS, sizeof *cells);
    for (uint32_t i = 0; i < CELLS; i++)
        cells[i] = (i * 1664525 + 1013904223) % CELLS;
}

static uint64_t chase(unsigned percent) {
    static uint32_t at;
    for (unsigned step = 0; step < 400 * percent; step++)
        at = cells[at];
    return at;
}

/* Which cells are read depends on data alone, so scattering them adds no instruction. */
static void set_up_gather(void) {
    uint32_t seed = 3;
    set_up_cells();
    if (!order)
        order = allocate(2 * (size_t)GATHERED, sizeof *order);
    for (uint32_t i = 0; i < 2 * GATHERED; i++) {
        uint32_t elsewhere = next_random(&seed) % CELLS;
        order[i] = next_random(&seed) % 1000 < scattered_per_mille ? elsewhere : i % 4096;
    }
}

static uint64_t gather(unsigned percent) {
    uint32_t value = 0;
    /* Each read waits for the one before, though no value is large enough to move it. */
    for (unsigned i = 0; i < GATHERED / 100 * percent; i++)
        value = cells[order[i] + (value >> 31)];
    return value;
}

enum { SIDE = 1024 };
static uint64_t *matrix;

static void set_up_matrix(void) {
    if (matrix)
        return;
    matrix = allocate((size_t)SIDE * SIDE, sizeof *matrix);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        matrix[i] = i;
}

/* Sums 8 MB against the grain, so that every read is on another page. */
static uint64_t columns(unsigned percent) {
    static size_t column;
    uint64_t sum = 0;
    for (unsigned i = 0; i < percent; i++) {
        column = (column + 9) % SIDE;
        for (size_t row = 0; row < SIDE; row++)
            sum += matrix[row * SIDE + column];
    }
    return sum;
}

const struct workload heap_workloads[] = {
    {"list", NULL, list},
    {"json", NULL, json},
    {"chase", set_up_cells, chase},
    {"gather", set_up_gather, gather},
    {"columns", set_up_matrix, columns},
    {0},
};
