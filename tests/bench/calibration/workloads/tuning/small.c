/* From tens of nanoseconds to tens of microseconds. */
#include "../workload.h"

#include <stdlib.h>
#include <string.h>

static uint64_t divisor(unsigned percent) {
    static uint32_t seed = 1;
    uint64_t sum = 0;
    FOR_EACH_STEP(percent) {
        uint32_t a = next_random(&seed), b = next_random(&seed) >> 16;
        while (b) {
            uint32_t rest = a % b;
            a = b;
            b = rest;
        }
        sum += a;
    }
    return sum;
}

static uint64_t decimal(unsigned percent) {
    static const char *const texts[] = {"3.14159", "-2.5e10", "1234567.125", "0.001"};
    static unsigned turn;
    double sum = 0;
    FOR_EACH_STEP(percent) {
        sum += strtod(texts[turn++ % 4], NULL);
    }
    return sum > 0;
}

static unsigned char bytes[24000];

static void set_up_bytes(void) {
    uint32_t seed = 2;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(next_random(&seed) >> 16);
}

static uint64_t base64(unsigned percent) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static char out[8000];
    size_t size = 0;
    for (size_t i = 0; i < 30 * percent; i += 3) {
        uint32_t group = bytes[i] << 16 | bytes[i + 1] << 8 | bytes[i + 2];
        for (int shift = 18; shift >= 0; shift -= 6)
            out[size++] = digits[group >> shift & 63];
    }
    return out[size / 2];
}

static uint64_t varints(unsigned percent) {
    uint64_t sum = 0;
    for (size_t i = 0; i < 100 * percent;) {
        uint64_t value = 0;
        for (int shift = 0; shift < 63; shift += 7) {
            value |= (uint64_t)(bytes[i] & 127) << shift;
            if (bytes[i++] < 128)
                break;
        }
        sum += value;
    }
    return sum;
}

static uint64_t histogram(unsigned percent) {
    static uint32_t counts[256];
    memset(counts, 0, sizeof counts);
    for (size_t i = 0; i < 100 * percent; i++)
        counts[bytes[i]]++;
    return counts[percent];
}

const struct workload small_workloads[] = {
    {"divisor", NULL, divisor},
    {"decimal", NULL, decimal},
    {"base64", set_up_bytes, base64},
    {"varints", set_up_bytes, varints},
    {"histogram", set_up_bytes, histogram},
    {0},
};
