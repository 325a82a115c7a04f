/* The handlers of the JSON API that openapi.yaml describes. */
#pragma once

#include "server/exchange.h"

/* api_uploads.c */
request_handler api_add_runs, api_add_comparison;

/* api_reads.c */
request_handler api_list_runs, api_get_run, api_list_benchmarks, api_list_comparisons,
    api_get_comparison;

/* api_history.c */
request_handler api_get_history, api_list_changes;

/* api_status.c */
request_handler api_describe, api_health, api_metrics;
