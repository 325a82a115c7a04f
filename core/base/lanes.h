/* Lanes: threads that run child processes side by side. Only one of them runs at a time, until it
 * waits for a child or for another lane, so what they share needs no other lock. */
#pragma once

#include "core/base/error.h"

enum { MOST_LANES = 8 };

/* Calls `work` in up to `count` lanes, of which the caller's thread is number 0, and waits for them
 * all. It fails with the first that fails; the others are not stopped. */
bool lanes_run(unsigned count, bool (*work)(void *context, struct error *err), void *context,
               struct error *err);

/* 0 outside lanes_run. */
unsigned lane_number(void);
/* Whether other lanes may be running children. */
bool lane_has_company(void);

/* Lets the other lanes run until one of them calls lanes_wake. It may return sooner. */
void lane_wait(void);
void lanes_wake(void);

/* Between these two, other lanes run. They do nothing outside lanes_run. */
void lane_step_aside(void);
void lane_resume(void);
