/* Follows an address through the registers of a function. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the address that the instruction at `at` takes is only compared, stored, returned or
 * passed to other functions. It is then one that the source has, and none that the compiler has
 * biased in order to add an index to it. In doubt it is not. */
bool flow_only_hands_on(const unsigned char *code, size_t size, size_t at);
