#include "runner/survey/x86.h"

#include <string.h>

enum { LONGEST = 15 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };
enum { LEA = 0x8d, VEX2 = 0xc5, VEX3 = 0xc4, EVEX = 0x62 };

/* What follows each opcode:
 *   .  nothing         m  an operand (ModRM)       p  more: it is a prefix     !  not an opcode
 *   b  1 byte          B  an operand and 1 byte    w  2 bytes                  e  3 bytes
 *   z  2 or 4 bytes    Z  an operand and 2 or 4    v  2, 4 or 8 bytes          o  an address
 *   j  a short branch  J  a long branch            t  an operand, and for `test` a constant */
static const char ONE_BYTE[] = "mmmmbz!!mmmmbz!!"
                               "mmmmbz!!mmmmbz!!"
                               "mmmmbzp!mmmmbzp!"
                               "mmmmbzp!mmmmbzp!"
                               "pppppppppppppppp"
                               "................"
                               "!!!mppppzZbB...."
                               "jjjjjjjjjjjjjjjj"
                               "BZ!Bmmmmmmmmmmmm"
                               "..........!....."
                               "oooo....bz......"
                               "bbbbbbbbvvvvvvvv"
                               "BBw.!!BZe.w..b!."
                               "mmmm!!!.mmmmmmmm"
                               "jjjjbbbbJJ!j...."
                               "p.pp..tt......mm";
static const char AFTER_0F[] = "mmmm!.....!.!m.B"
                               "mmmmmmmmmmmmmmmm"
                               "mmmm!!!!mmmmmmmm"
                               "......!.!!!!!!!!"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "BBBBmmm.mmmmmmmm"
                               "JJJJJJJJJJJJJJJJ"
                               "mmmmmmmmmmmmmmmm"
                               "...mBm!!...mBmmm"
                               "mmmmmmmmmmBmmmmm"
                               "mmBmBBBm........"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm";

/* Moves `*at` past the opcode, which an escape or a vector prefix may put in another map. */
static char read_opcode(const unsigned char *code, size_t *at) {
    const unsigned char *bytes = code + *at;
    unsigned map = MAP_0F;
    if (bytes[0] == 0x0f) {
        map = bytes[1] == 0x38 ? MAP_0F38 : bytes[1] == 0x3a ? MAP_0F3A : MAP_0F;
        *at += map == MAP_0F ? 1 : 2;
    } else if (bytes[0] == VEX2) {
        *at += 2;
    } else if (bytes[0] == VEX3 || bytes[0] == EVEX) {
        map = bytes[1] & 7;
        *at += bytes[0] == VEX3 ? 3 : 4;
    } else {
        return ONE_BYTE[code[(*at)++]];
    }
    unsigned char opcode = code[(*at)++];
    return (char)(map == MAP_0F ? AFTER_0F[opcode] : map == MAP_0F3A ? 'B' : 'm');
}

static void read_operand(const unsigned char *code, unsigned rex, struct instruction *instruction) {
    enum { HAS_SIB = 4, NO_INDEX = 4, NO_BASE = 5, REGISTER = 3, REX_B = 1, REX_X = 2, REX_R = 4 };
    unsigned byte = code[instruction->size++], mode = byte >> 6, base = byte & 7;
    instruction->has_operand = true;
    instruction->extension = byte >> 3 & 7;
    instruction->first = 1U << (instruction->extension + (rex & REX_R ? 8 : 0));
    if (mode == 0 && base == NO_BASE) {
        instruction->distance_at = instruction->size;
        instruction->distance_size = 4;
    }
    if (mode != REGISTER && base == HAS_SIB) {
        byte = code[instruction->size++];
        base = byte & 7;
        unsigned index = (byte >> 3 & 7) + (rex & REX_X ? 8 : 0);
        instruction->in_address = index == NO_INDEX ? 0 : 1U << index;
    }
    unsigned named = 1U << (base + (rex & REX_B ? 8 : 0));
    bool has_base = mode != 0 || base != NO_BASE;
    if (mode == REGISTER)
        instruction->second = named;
    else if (has_base)
        instruction->in_address |= named;
    instruction->size += mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0;
}

/* `code` starts with `prefixes` of them, and its opcode ends at `end`. */
static size_t operand_width(const unsigned char *code, size_t prefixes, size_t end) {
    enum { PACKED_SINGLE, PACKED_DOUBLE, SINGLE, DOUBLE, X87 = 0xd8, MOVQ = 0x7e, COMPARE = 0x2e };
    static const unsigned char arithmetic[] = {0x10, 0x51, 0x58, 0x59, 0x5a,
                                               0x5c, 0x5d, 0x5e, 0x5f, 0xc2};
    unsigned char first = code[prefixes], opcode = code[end - 1];
    if (end == prefixes + 1)
        return (opcode & 0xf8) == X87 ? 16 : 8;
    if (first == EVEX)
        return 64;
    bool is_vex = first != 0x0f;
    unsigned type = is_vex                         ? code[end - 2] & 3U
                    : memchr(code, 0xf2, prefixes) ? DOUBLE
                    : memchr(code, 0xf3, prefixes) ? SINGLE
                    : memchr(code, 0x66, prefixes) ? PACKED_DOUBLE
                                                   : PACKED_SINGLE;
    if (first == VEX3 ? (code[prefixes + 1] & 31) == MAP_0F : is_vex || end == prefixes + 2) {
        if (type >= SINGLE && memchr(arithmetic, opcode, sizeof arithmetic))
            return type == SINGLE ? 4 : 8;
        if ((opcode & 0xfe) == COMPARE || opcode == MOVQ)
            return type == PACKED_SINGLE ? 4 : 8;
    }
    return is_vex && code[end - 2] & 4 ? 32 : 16;
}

static size_t constant_size(char form, size_t word) {
    switch (form) {
    case 'b':
    case 'B':
    case 'j':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'J':
        return 4;
    case 'z':
    case 'Z':
        return word == 2 ? 2 : 4;
    case 'v':
        return word;
    case 'o':
        return 8;
    default:
        return 0;
    }
}

bool x86_decode(const unsigned char *code, size_t room, struct instruction *instruction) {
    unsigned char bytes[3 * LONGEST] = {0};
    memcpy(bytes, code, room < LONGEST ? room : LONGEST);
    size_t at = 0, word = 4;
    for (; ONE_BYTE[bytes[at]] == 'p'; at++)
        word = bytes[at] == 0x66 ? 2 : (bytes[at] & 0xf8) == 0x48 ? 8 : word;
    size_t prefixes = at;
    char form = read_opcode(bytes, &at);
    if (form == 't')
        form = (char)((bytes[at] >> 3 & 7) > 1 ? 'm' : bytes[at - 1] & 1 ? 'Z' : 'B');

    unsigned rex = prefixes && (bytes[prefixes - 1] & 0xf0) == 0x40 ? bytes[prefixes - 1] : 0;
    *instruction = (struct instruction){.size = at,
                                        .opcode = at == prefixes + 1   ? bytes[prefixes]
                                                  : at == prefixes + 2 ? X86_0F | bytes[at - 1]
                                                                       : X86_OTHER,
                                        .first = 1U << ((bytes[at - 1] & 7) + (rex & 1) * 8),
                                        .is_branch = form == 'j' || form == 'J'};
    if (form == 'm' || form == 'B' || form == 'Z')
        read_operand(bytes, rex, instruction);
    if (instruction->distance_size) {
        instruction->is_address = instruction->opcode == LEA;
        instruction->width = operand_width(bytes, prefixes, at);
    } else if (instruction->is_branch) {
        instruction->distance_at = at;
        instruction->distance_size = constant_size(form, word);
    }
    instruction->size += constant_size(form, word);
    if (instruction->distance_size == 1)
        instruction->distance = bytes[at] < 128 ? bytes[at] : bytes[at] - 256;
    else if (instruction->distance_size)
        memcpy(&instruction->distance, bytes + instruction->distance_at, 4);
    return form != '!' && instruction->size <= room && instruction->size <= LONGEST;
}
