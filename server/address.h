/* Socket addresses, and listening on one. */
#pragma once

#include "core/base/arena.h"

#include <sys/socket.h>

struct address_text {
    char text[96];
};
/* "127.0.0.1:8080" or "[::1]:8080" */
struct address_text address_format(const struct sockaddr *address);

struct listener {
    int socket;                  /* the caller closes it; -1 after a failure */
    struct address_text address; /* with the port that was picked for port 0 */
    bool is_loopback;
};

/* `wanted` is HOST:PORT or [IPv6]:PORT. Without a host it is 127.0.0.1. */
bool address_listen(struct arena *arena, const char *wanted, struct listener *listener,
                    struct error *err);
