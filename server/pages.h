/* The server's own pages: the list of public projects, and signing in to a private one. Every link
 * is relative, so a proxy may put the server under any path. */
#pragma once

#include "server/exchange.h"

request_handler page_front, page_style, page_add_slash;
/* The form that signs in, or out, and what it posts to. */
request_handler page_account, page_sign_in, page_sign_out;
/* What a stranger gets in place of any file of a private dashboard. */
request_handler page_demand_sign_in;
/* Any file of a project's dashboard. */
request_handler page_dashboard;
