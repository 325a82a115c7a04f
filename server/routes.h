/* What the server answers, as a table. openapi.yaml describes each row. */
#pragma once

#include "server/exchange.h"

enum access {
    ACCESS_OPEN,
    ACCESS_PAGE,  /* as ACCESS_READ, or signed in; a stranger gets the sign-in form */
    ACCESS_READ,  /* a public project, or any of its tokens */
    ACCESS_WRITE, /* one of its write tokens */
};

struct route {
    const char *method; /* a GET also answers HEAD */
    /* {project} and {id} match one segment. {path} matches all the rest, which may be empty. */
    const char *pattern;
    enum access access;
    request_handler *handle;
};

/* The first that matches wins. Ends with a zeroed one. */
extern const struct route routes[];

/* Also sets the request's project_name and item. Refuses with 404 or 405. */
bool route_find(struct request *request, struct response *response, const char *method,
                const char *path, const struct route **route, struct error *err);
