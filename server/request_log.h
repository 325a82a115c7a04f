/* One line on stderr for each request. */
#pragma once

#include "server/exchange.h"

/* Neither headers nor the query are logged, since that is where secrets travel. */
void request_log(const struct request *request, const char *method, const char *path,
                 unsigned status, double seconds);
