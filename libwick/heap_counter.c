/* Counts allocations under LD_PRELOAD. It is loaded for the untimed pass alone, so timed processes
 * run with the allocator untouched. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "wick_session.h"

#include <dlfcn.h>
#include <errno.h>

struct wick_heap wick_heap_counts;

/* Declared here, since libc's headers name the parameters in their own way. */
void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *block, size_t size);
void *memalign(size_t alignment, size_t size);
void *aligned_alloc(size_t alignment, size_t size);
int posix_memalign(void **block, size_t alignment, size_t size);
void free(void *block);

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    size_t (*malloc_usable_size)(void *);
} real;

#define FIND(function) (*(void **)&real.function = dlsym(RTLD_NEXT, #function))

/* dlsym may itself allocate, and copes with being refused. */
static bool is_ready(void) {
    static enum { UNTRIED, FINDING, FOUND } state;
    if (state == UNTRIED) {
        state = FINDING;
        if (FIND(malloc) && FIND(calloc) && FIND(realloc) && FIND(posix_memalign) && FIND(free) &&
            FIND(malloc_usable_size))
            state = FOUND;
    }
    return state == FOUND;
}

static ptrdiff_t size_of(void *block) {
    return block ? (ptrdiff_t)real.malloc_usable_size(block) : 0;
}

static void *counted(void *block, ptrdiff_t replaced_bytes) {
    struct wick_heap *heap = &wick_heap_counts;
    if (!block)
        return NULL;
    __atomic_add_fetch(&heap->allocations, 1, __ATOMIC_RELAXED);
    ptrdiff_t live =
        __atomic_add_fetch(&heap->live_bytes, size_of(block) - replaced_bytes, __ATOMIC_RELAXED);
    if (live > __atomic_load_n(&heap->peak_bytes, __ATOMIC_RELAXED))
        __atomic_store_n(&heap->peak_bytes, live, __ATOMIC_RELAXED);
    return block;
}

void *malloc(size_t size) {
    return is_ready() ? counted(real.malloc(size), 0) : NULL;
}

void *calloc(size_t count, size_t size) {
    return is_ready() ? counted(real.calloc(count, size), 0) : NULL;
}

void *realloc(void *block, size_t size) {
    if (!is_ready())
        return NULL;
    ptrdiff_t before = size_of(block);
    void *moved = real.realloc(block, size);
    if (!moved && size == 0)
        __atomic_sub_fetch(&wick_heap_counts.live_bytes, before, __ATOMIC_RELAXED);
    return counted(moved, before);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    int failure = is_ready() ? real.posix_memalign(block, alignment, size) : ENOMEM;
    if (!failure)
        counted(*block, 0);
    return failure;
}

void *memalign(size_t alignment, size_t size) {
    void *block = NULL;
    int failure = posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size);
    if (failure)
        errno = failure;
    return block;
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

void free(void *block) {
    if (block && is_ready()) {
        __atomic_sub_fetch(&wick_heap_counts.live_bytes, size_of(block), __ATOMIC_RELAXED);
        real.free(block);
    }
}
