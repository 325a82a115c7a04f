#include "core/git/internal.h"

#include <dlfcn.h>

static _Thread_local bool is_starting;

/* Where libgit2 is built with Mbed TLS, as in Debian and Ubuntu, it starts by parsing all of the
 * system's certificates, which is a fifth of a short command's time. It has no option against that,
 * so this takes the place of Mbed TLS's function. Only the git program speaks to remotes. */
int mbedtls_x509_crt_parse_file(void *chain, const char *path);
int mbedtls_x509_crt_parse_file(void *chain, const char *path) {
    if (is_starting)
        return 0;
    /* libcurl may be built with it too. */
    int (*parse)(void *, const char *) = dlsym(RTLD_NEXT, __func__);
    return parse ? parse(chain, path) : -1;
}

bool library_start(struct error *err) {
    is_starting = true;
    int result = git_libgit2_init();
    is_starting = false;
    return result >= 0 || fail_library(err, "cannot start libgit2");
}
