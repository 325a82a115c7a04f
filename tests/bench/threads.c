/* The benchmarks of threads.py, which edits the two macros. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wick.h>

#define HARMLESS_EDIT __asm__ volatile(".rept 0; nop; .endr")
#define IS_LOCKED 0

enum { SHORT = 200000, LONG = 3000000, NODES = 4000, BLOCK = 1 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static void (*job)(void);

static void mix(long steps) {
    HARMLESS_EDIT;
    unsigned long x = 1;
    for (long i = 0; i < steps; i++) {
        x = x * 6364136223846793005u + 1;
        __asm__ volatile("" : "+r"(x));
    }
}

static void mix_short(void) {
    mix(SHORT);
}

static void mix_long(void) {
    mix(LONG);
}

static void make_nodes(void) {
    HARMLESS_EDIT;
    void **list = NULL;
    for (size_t i = 0; i < NODES; i++) {
        void **node = malloc(16 + i * 37 % 200);
        if (!node)
            abort();
        *node = list;
        list = node;
    }
    wick_keep(list);
    for (void **next; list; list = next) {
        next = *list;
        free(list);
    }
}

static void grow_buffer(void) {
    HARMLESS_EDIT;
    char *buffer = NULL;
    for (size_t size = 64; size <= BLOCK; size *= 2) {
        if (!(buffer = realloc(buffer, size)))
            abort();
        memset(buffer + size / 2, 1, size / 2);
        wick_keep(buffer);
    }
    free(buffer);
}

static void *do_half(void *unused) {
    if (IS_LOCKED)
        pthread_mutex_lock(&lock);
    job();
    if (IS_LOCKED)
        pthread_mutex_unlock(&lock);
    return unused;
}

static void meet_and_do_half(void) {
    pthread_barrier_wait(&barrier);
    do_half(NULL);
    pthread_barrier_wait(&barrier);
}

static void *serve(void *unused) {
    for (;;)
        meet_and_do_half();
    return unused;
}

static void in_new_threads(wick_timer *t, void (*half)(void)) {
    job = half;
    while (wick_loop(t)) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, do_half, NULL) != 0)
            abort();
        do_half(NULL);
        pthread_join(thread, NULL);
    }
}

static void in_a_pool(wick_timer *t, void (*half)(void)) {
    pthread_t thread;
    job = half;
    if (pthread_barrier_init(&barrier, NULL, 2) != 0 ||
        pthread_create(&thread, NULL, serve, NULL) != 0)
        abort();
    while (wick_loop(t))
        meet_and_do_half();
}

static void new_short(wick_timer *t) {
    in_new_threads(t, mix_short);
}

static void new_long(wick_timer *t) {
    in_new_threads(t, mix_long);
}

static void pool_short(wick_timer *t) {
    in_a_pool(t, mix_short);
}

static void pool_long(wick_timer *t) {
    in_a_pool(t, mix_long);
}

static void pool_nodes(wick_timer *t) {
    in_a_pool(t, make_nodes);
}

static void nodes(wick_timer *t) {
    while (wick_loop(t))
        make_nodes();
}

static void buffer(wick_timer *t) {
    while (wick_loop(t))
        grow_buffer();
}

int main(int argc, char **argv) {
    wick_add("threads/new-short", new_short);
    wick_add("threads/new-long", new_long);
    wick_add("threads/pool-short", pool_short);
    wick_add("threads/pool-long", pool_long);
    wick_add("threads/pool-nodes", pool_nodes);
    wick_add("heap/nodes", nodes);
    wick_add("heap/buffer", buffer);
    return wick_main(argc, argv);
}
