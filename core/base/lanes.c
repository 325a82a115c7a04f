#include "core/base/lanes.h"

#include <pthread.h>

struct lane {
    unsigned number;
    bool has_company;
    pthread_t thread;
    bool (*work)(void *context, struct error *err);
    void *context;
    struct error *err; /* shared; NULL once it holds the first failure */
    struct lane *first;
};

static pthread_mutex_t running = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static _Thread_local const struct lane *own;

unsigned lane_number(void) {
    return own ? own->number : 0;
}

bool lane_has_company(void) {
    return own && own->has_company;
}

void lane_wait(void) {
    pthread_cond_wait(&progress, &running);
}

void lanes_wake(void) {
    pthread_cond_broadcast(&progress);
}

void lane_step_aside(void) {
    if (own)
        pthread_mutex_unlock(&running);
}

void lane_resume(void) {
    if (own)
        pthread_mutex_lock(&running);
}

static void *run_lane(void *argument) {
    struct lane *lane = argument;
    struct error reason;
    own = lane;
    lane_resume();
    if (!lane->work(lane->context, &reason) && lane->first->err) {
        *lane->first->err = reason;
        lane->first->err = NULL;
    }
    lane_step_aside();
    own = NULL;
    return NULL;
}

bool lanes_run(unsigned count, bool (*work)(void *context, struct error *err), void *context,
               struct error *err) {
    struct lane lanes[MOST_LANES];
    for (unsigned i = 0; i < MOST_LANES; i++)
        lanes[i] = (struct lane){.number = i,
                                 .has_company = count > 1,
                                 .work = work,
                                 .context = context,
                                 .err = err,
                                 .first = lanes};
    unsigned started = 1;
    while (started < count && started < MOST_LANES &&
           pthread_create(&lanes[started].thread, NULL, run_lane, &lanes[started]) == 0)
        started++;
    run_lane(lanes);
    while (--started)
        pthread_join(lanes[started].thread, NULL);
    return lanes->err != NULL;
}
