/* Just enough of x86-64 to tell where an instruction ends, where it holds a distance, and which
 * registers it names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { X86_0F = 0x100, X86_OTHER = 0x200 };

struct instruction {
    size_t size;
    unsigned opcode; /* with X86_0F after that escape; X86_OTHER in other maps, and for AVX */
    /* A bit for each register: in ModRM's `reg` or else in the opcode; as its other operand; and in
     * the address of that. */
    unsigned first, second, in_address;
    unsigned extension; /* `reg` where that is part of the opcode */
    bool has_operand;
    /* A branch's or an operand's distance from the end of the instruction, and its bytes there. */
    int32_t distance;
    size_t distance_at;
    size_t distance_size; /* 0: it has none */
    bool is_branch;
    bool is_address; /* it takes the address at that distance */
    size_t width;    /* otherwise it reads at most so many bytes there */
};

/* False if the first of `room` bytes do not start an instruction. */
bool x86_decode(const unsigned char *code, size_t room, struct instruction *instruction);
