#include "server/clients.h"

#include "core/base/text.h"

#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_PORT = 65535 };

struct address_text address_format(const struct sockaddr *address) {
    struct address_text result = {"-"};
    char host[64];
    char port[8];
    bool is_v6 = address->sa_family == AF_INET6;
    socklen_t size = is_v6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    if (getnameinfo(address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0)
        snprintf(result.text, sizeof result.text, is_v6 ? "[%s]:%s" : "%s:%s", host, port);
    return result;
}

static bool split(struct arena *arena, const char *wanted, const char **host, const char **port,
                  struct error *err) {
    const char *colon = strrchr(wanted, ':');
    size_t length = colon ? (size_t)(colon - wanted) : 0;
    bool bracketed = length > 2 && wanted[0] == '[' && wanted[length - 1] == ']';
    *port = colon ? colon + 1 : wanted;
    if (!**port || (*port)[strspn(*port, "0123456789")] ||
        strtoul(*port, NULL, 10) > LARGEST_PORT || (!bracketed && memchr(wanted, ':', length)))
        return fail(err,
                    "cannot listen on '%s': write HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080",
                    wanted);
    *host = bracketed    ? arena_slice(arena, wanted + 1, length - 2)
            : length > 0 ? arena_slice(arena, wanted, length)
                         : "127.0.0.1";
    return *host || fail_memory(err);
}

static bool listen_on(const struct addrinfo *address, const char *wanted, struct listener *listener,
                      struct error *err) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    const int yes = 1;
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* A restart must not wait for the last server's connections to be forgotten. */
    if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        bind(descriptor, address->ai_addr, address->ai_addrlen) != 0 ||
        listen(descriptor, SOMAXCONN) != 0 ||
        getsockname(descriptor, (struct sockaddr *)&bound, &size) != 0) {
        error_set_errno(err, "cannot listen on '%s'", wanted);
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    listener->socket = descriptor;
    listener->address = address_format((struct sockaddr *)&bound);
    listener->is_loopback = text_starts_with(listener->address.text, "127.") ||
                            text_starts_with(listener->address.text, "[::1]");
    return true;
}

bool address_listen(struct arena *arena, const char *wanted, struct listener *listener,
                    struct error *err) {
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    const char *host;
    const char *port;
    listener->socket = -1;
    if (!split(arena, wanted, &host, &port, err))
        return false;
    int status = getaddrinfo(host, port, &hints, &found);
    if (status != 0)
        return fail(err, "cannot listen on '%s': %s", wanted, gai_strerror(status));
    bool ok = false;
    for (const struct addrinfo *each = found; each && !ok; each = each->ai_next)
        ok = listen_on(each, wanted, listener, err);
    freeaddrinfo(found);
    return ok;
}
