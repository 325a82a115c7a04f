/* Just enough of x86-64 to tell where an instruction ends, and where it holds a distance. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct instruction {
    size_t size;
    /* A branch's or an operand's distance from the end of the instruction, and its bytes there. */
    int32_t distance;
    size_t distance_at;
    size_t distance_size; /* 0: it has none */
    bool is_branch;
};

/* False if the first of `room` bytes do not start an instruction. */
bool x86_decode(const unsigned char *code, size_t room, struct instruction *instruction);
