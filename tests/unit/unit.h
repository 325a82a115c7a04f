/* What every unit test includes first: cmocka needs these headers before its own. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* core/base/error.h has a macro of the same name; tests use fail_msg. */
#undef fail
