#include "runner/suite.h"

extern const struct suite_kind worker_suite, command_suite, harness_suite;

const struct suite_kind *const suite_kinds[] = {&worker_suite, &command_suite, &harness_suite,
                                                NULL};
