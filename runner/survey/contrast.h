/* What survey_is_untouched has learned of the two builds. */
#pragma once

#include "runner/suite.h"

/* Whether a program that the site has loaded differs, if only in code that it did not run. */
bool survey_found_new_code(const struct site *head);
