/* From tens of nanoseconds to tens of microseconds. */
#include "../workload.h"

static uint64_t hash(unsigned percent) {
    static uint64_t state = 1;
    FOR_EACH_STEP(percent) {
        for (int byte = 0; byte < 14; byte++)
            state = (state ^ (unsigned char)"a short string"[byte]) * 0x100000001B3;
    }
    return state;
}

enum { KEYS = 4096, TEXT = 1 << 18, SCANNED = 12000 };
static uint32_t keys[KEYS];

static void set_up_search(void) {
    for (uint32_t i = 0; i < KEYS; i++)
        keys[i] = i * 4096;
}

static uint64_t search(unsigned percent) {
    static uint32_t seed = 1;
    size_t found = 0;
    FOR_EACH_STEP(percent) {
        uint32_t wanted = next_random(&seed);
        size_t low = 0;
        for (size_t high = KEYS; low < high;) {
            size_t middle = (low + high) / 2;
            if (keys[middle] == wanted)
                break;
            if (keys[middle] < wanted)
                low = middle + 1;
            else
                high = middle;
        }
        found += low;
    }
    return found;
}

static char text[TEXT];

static void set_up_tokens(void) {
    uint32_t seed = 2;
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = "abcdef0123  \"{},"[next_random(&seed) >> 20];
}

/* Each call goes on where the last one stopped. A branch predictor learns a short text by heart,
 * and then 5% more of it takes no more time. */
static uint64_t tokens(unsigned percent) {
    static size_t at;
    uint64_t words = 0, number = 0, depth = 0;
    int quoted = 0;
    for (unsigned i = 0; i < SCANNED / 100 * percent; i++) {
        char c = text[at++ % TEXT];
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            words += c;
        else if (c >= '0' && c <= '9')
            number = number * 10 + (c - '0');
        else if (c == '{' || c == '}')
            depth += c == '{' ? 1 : -1;
        else if (c != ' ')
            words ^= number;
    }
    return words + number + depth;
}

/* A stack machine whose next instruction is random. */
static uint64_t machine(unsigned percent) {
    static uint32_t seed = 5;
    uint64_t stack[16] = {1, 2, 3};
    unsigned top = 2;
    for (unsigned i = 0; i < 3 * percent; i++) {
        uint32_t code = next_random(&seed);
        switch (code >> 21) {
        case 0:
        case 1:
            stack[++top % 16] = code;
            break;
        case 2:
            top--;
            stack[top % 16] += stack[(top + 1) % 16];
            break;
        case 3:
            top--;
            stack[top % 16] *= stack[(top + 1) % 16];
            break;
        case 4:
            stack[top % 16] >>= 3;
            break;
        case 5:
            stack[top % 16] = ~stack[top % 16];
            break;
        default:
            stack[top % 16] ^= code;
        }
    }
    return stack[top % 16];
}

const struct workload small_workloads[] = {
    {"hash", NULL, hash},
    {"search", set_up_search, search},
    {"tokens", set_up_tokens, tokens},
    {"machine", NULL, machine},
    {0},
};
