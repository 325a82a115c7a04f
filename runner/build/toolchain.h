/* What a build depends on besides its files: programs, variables and the system's libraries. */
#pragma once

#include "core/base/hash.h"
#include "runner/config.h"

struct toolchain {
    /* The command that compiles C for the build's target, such as "clang -m32"; NULL: none. */
    const char *c_compiler;
    const char *version;    /* of the compiler that the build seems to use; may be NULL */
    const char *flags;      /* those that shape its code, as far as they show; may be NULL */
    struct digest c_system; /* changes with whatever could change c_compiler's output */
    struct digest whole;    /* changes with whatever could change the build's */
};

/* `command` is the build's, and may be NULL. */
bool toolchain_find(struct arena *arena, const char *command, const struct variant *variant,
                    struct toolchain *toolchain, struct error *err);
