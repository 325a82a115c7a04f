#include "runner/suite.h"

extern const struct suite_kind worker_suite;

const struct suite_kind *const suite_kinds[] = {&worker_suite, NULL};
