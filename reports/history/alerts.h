/* Alerts, for `wick triage`, the server and the dashboard. */
#pragma once

#include "judge/trend/alerts.h"
#include "reports/render.h"

/* One object, as `Alert` in server/openapi.yaml. `key` is as in core/base/json.h. */
void alert_write_json(struct buffer *out, const char *key, const struct history *history,
                      const struct alert *alert);

/* A row for each. */
bool render_alerts(struct buffer *out, const struct history *history, const struct alert *alerts,
                   size_t count, struct render_options options, struct error *err);
/* One, with its changes and its history. */
bool render_alert(struct buffer *out, const struct history *history, const struct alert *alert,
                  struct render_options options, struct error *err);
