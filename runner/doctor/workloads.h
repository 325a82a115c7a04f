/* The benchmarks that `wick doctor` compares with themselves, so that it needs no compiler. */
#pragma once

/* Serves the worker protocol, and returns the exit status. */
int doctor_serve_workloads(void);
