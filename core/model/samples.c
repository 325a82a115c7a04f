#include "core/model/samples.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* The first byte. */
enum packing { PACKING_DOUBLES = 1, PACKING_DECIMAL = 2 };

/* Powers of ten up to the 22nd and integers below 2^53 are exact doubles, so one multiplication
 * or division gives the same correctly rounded result on every machine. */
enum { MOST_DECIMALS = 22, MOST_BITS = 56 };
static const double LARGEST_DIGITS = 9e15;
static const double POWERS[MOST_DECIMALS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double shift_point(double value, int places) {
    return places >= 0 ? value * POWERS[places] : value / POWERS[-places];
}

static int64_t digits_of(double sample, int decimals) {
    return llround(shift_point(sample, decimals));
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool is_decimal(double sample, int decimals) {
    return fabs(shift_point(sample, decimals)) < LARGEST_DIGITS &&
           bits_of(shift_point((double)digits_of(sample, decimals), -decimals)) == bits_of(sample);
}

/* The fewest decimal places that hold every sample exactly. */
static bool find_decimals(const double *samples, size_t count, int *decimals) {
    /* Only 0 is a multiple of a power of ten that is larger than itself. */
    int zeros = count && samples[0] != 0 ? 0 : MOST_DECIMALS;
    while (zeros < MOST_DECIMALS && POWERS[zeros + 1] <= fabs(samples[0]))
        zeros++;
    for (*decimals = -zeros; *decimals <= MOST_DECIMALS; ++*decimals) {
        size_t exact = 0;
        while (exact < count && is_decimal(samples[exact], *decimals))
            exact++;
        if (exact == count)
            return true;
    }
    return false;
}

/* 0, -1, 1, -2 become 0, 1, 2, 3. */
static uint64_t fold_sign(int64_t value) {
    return value < 0 ? 2 * (uint64_t)-value - 1 : 2 * (uint64_t)value;
}

static int64_t unfold_sign(uint64_t folded) {
    return folded % 2 ? -(int64_t)(folded / 2) - 1 : (int64_t)(folded / 2);
}

static unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

struct bit_writer {
    struct buffer *out;
    uint64_t pending; /* in its lowest bits */
    unsigned pending_count;
};

static void write_whole_bytes(struct bit_writer *writer) {
    unsigned char bytes[sizeof writer->pending];
    size_t count = 0;
    while (writer->pending_count >= 8) {
        writer->pending_count -= 8;
        bytes[count++] = (unsigned char)(writer->pending >> writer->pending_count);
    }
    buffer_add(writer->out, bytes, count);
}

/* `value` fits in `count` bits, which are at most MOST_BITS + 1. */
static void put_bits(struct bit_writer *writer, uint64_t value, unsigned count) {
    if (writer->pending_count + count > 64)
        write_whole_bytes(writer);
    writer->pending = writer->pending << count | value;
    writer->pending_count += count;
}

/* The exponential Golomb code of that order: short for values below 2^order, and still
 * logarithmic for a spike. */
static void put_number(struct bit_writer *writer, uint64_t value, unsigned order) {
    uint64_t shifted = value + ((uint64_t)1 << order);
    unsigned beyond = bit_length(shifted >> (order + 1));
    put_bits(writer, 0, beyond);
    put_bits(writer, shifted, order + 1 + beyond);
}

/* A typical sample, without sorting: the median of three medians of three. */
static double typical(const double *samples, size_t count, unsigned depth) {
    if (depth == 0 || count < 3)
        return count ? samples[count / 2] : 0;
    size_t third = count / 3;
    double a = typical(samples, third, depth - 1);
    double b = typical(samples + third, third, depth - 1);
    double c = typical(samples + 2 * third, third, depth - 1);
    return fmax(fmin(a, b), fmin(fmax(a, b), c));
}

static unsigned cheapest_order(const double *samples, size_t count, int decimals, int64_t centre) {
    size_t with_length[MOST_BITS + 1] = {0};
    size_t bits_of_longer = 0;
    unsigned longest = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned length = bit_length(fold_sign(digits_of(samples[i], decimals) - centre));
        with_length[length]++;
        bits_of_longer += length;
        longest = length > longest ? length : longest;
    }

    /* An order beyond the longest only adds bits. */
    unsigned best = 0;
    size_t best_cost = SIZE_MAX, longer = count;
    for (unsigned order = 0; order <= longest && order < MOST_BITS; order++) {
        longer -= with_length[order];
        bits_of_longer -= with_length[order] * order;
        size_t cost = (count - longer) * (order + 1) + 2 * bits_of_longer - longer * order;
        if (cost < best_cost) {
            best = order;
            best_cost = cost;
        }
    }
    return best;
}

static void put_decimals(struct bit_writer *writer, const double *samples, size_t count,
                         int decimals) {
    int64_t centre = digits_of(typical(samples, count, 3), decimals);
    unsigned order = cheapest_order(samples, count, decimals, centre);
    put_number(writer, fold_sign(decimals), 0);
    put_number(writer, fold_sign(centre), 0);
    put_number(writer, order, 0);
    for (size_t i = 0; i < count; i++)
        put_number(writer, fold_sign(digits_of(samples[i], decimals) - centre), order);
}

void samples_pack(struct buffer *out, const double *samples, size_t count) {
    struct bit_writer writer = {.out = out};
    int decimals;
    bool decimal = find_decimals(samples, count, &decimals);
    put_bits(&writer, decimal ? PACKING_DECIMAL : PACKING_DOUBLES, 8);
    put_number(&writer, count, 0);
    if (decimal)
        put_decimals(&writer, samples, count, decimals);
    else
        for (size_t i = 0; i < count; i++) {
            put_bits(&writer, bits_of(samples[i]) >> 32, 32);
            put_bits(&writer, bits_of(samples[i]) & UINT32_MAX, 32);
        }
    put_bits(&writer, 0, (64 - writer.pending_count) % 8);
    write_whole_bytes(&writer);
}

/* Damage is sticky, and reads as zeros. */
struct bit_reader {
    const unsigned char *bytes;
    size_t position;
    size_t end;
    bool damaged;
};

static inline uint64_t get_bits(struct bit_reader *reader, unsigned count) {
    reader->damaged |= count > reader->end - reader->position;
    uint64_t value = 0;
    while (count > 0 && !reader->damaged) {
        unsigned left = 8 - reader->position % 8, taken = count < left ? count : left;
        value = value << taken |
                (reader->bytes[reader->position / 8] >> (left - taken) & ((1U << taken) - 1));
        reader->position += taken;
        count -= taken;
    }
    return value;
}

static uint64_t get_number(struct bit_reader *reader, unsigned order) {
    unsigned length = order;
    while (!reader->damaged && get_bits(reader, 1) == 0)
        reader->damaged |= ++length > MOST_BITS;
    if (reader->damaged)
        return 0;
    return ((uint64_t)1 << length | get_bits(reader, length)) - ((uint64_t)1 << order);
}

static void get_decimals(struct bit_reader *reader, double *samples, size_t count) {
    int64_t decimals = unfold_sign(get_number(reader, 0));
    int64_t centre = unfold_sign(get_number(reader, 0));
    uint64_t order = get_number(reader, 0);
    reader->damaged |= decimals < -MOST_DECIMALS || decimals > MOST_DECIMALS || order >= MOST_BITS;
    for (size_t i = 0; i < count && !reader->damaged; i++) {
        int64_t digits = centre + unfold_sign(get_number(reader, (unsigned)order));
        samples[i] = shift_point((double)digits, (int)-decimals);
    }
}

static void get_doubles(struct bit_reader *reader, double *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = get_bits(reader, 64);
        memcpy(&samples[i], &bits, sizeof bits);
    }
}

bool samples_unpack(struct arena *arena, const void *bytes, size_t size, double **samples,
                    size_t *count, struct error *err) {
    struct bit_reader reader = {.bytes = bytes, .end = size * 8};
    uint64_t packing = get_bits(&reader, 8);
    uint64_t claimed = get_number(&reader, 0);
    /* A sample takes at least one bit, which bounds the allocation by the input. */
    if (reader.damaged || claimed > reader.end - reader.position)
        return fail(err, "the packed samples are damaged");
    if (packing != PACKING_DECIMAL && packing != PACKING_DOUBLES)
        return fail(err,
                    "the samples are packed in an unknown way (%u): a newer wick may read them",
                    (unsigned)packing);

    *count = claimed;
    *samples = arena_alloc(arena, *count, sizeof **samples);
    if (!*samples)
        return fail_memory(err);
    if (packing == PACKING_DECIMAL)
        get_decimals(&reader, *samples, *count);
    else
        get_doubles(&reader, *samples, *count);
    if (reader.damaged || reader.end - reader.position >= 8)
        return fail(err, "the packed samples are damaged");
    return true;
}

uint64_t samples_claimed(const void *bytes, size_t size) {
    struct bit_reader reader = {.bytes = bytes, .end = size * 8};
    get_bits(&reader, 8);
    return get_number(&reader, 0);
}

void rounds_pack(struct buffer *out, struct rounds rounds) {
    if (rounds.count)
        samples_pack(out, rounds.averages, rounds.count);
}

bool rounds_unpack(struct arena *arena, const void *bytes, size_t size, struct rounds *rounds,
                   struct error *err) {
    *rounds = (struct rounds){0};
    if (size && !samples_unpack(arena, bytes, size, &rounds->averages, &rounds->count, err))
        return false;
    for (size_t i = 0; i < rounds->count; i++)
        if (!isfinite(rounds->averages[i]))
            return fail(err, "a round's average is not a finite number");
    return true;
}

double sample_shorten(double nanoseconds, int digits) {
    if (!(nanoseconds > 1e-9 && nanoseconds < 1e21))
        return nanoseconds;
    int decimals = digits - 1 - (int)floor(log10(nanoseconds));
    return shift_point((double)digits_of(nanoseconds, decimals), -decimals);
}
