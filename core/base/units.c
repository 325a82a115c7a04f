#include "core/base/units.h"

#include "core/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct quantity_text quantity(const char *format, ...) PRINTF_LIKE(1, 2);
static struct quantity_text quantity(const char *format, ...) {
    struct quantity_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct scale {
    const char *unit; /* NULL: any other */
    double step;
    bool whole; /* unscaled whole numbers take no decimals */
    const char *suffixes[6];
};

static const struct scale scales[] = {
    {"ns", 1000, false, {" ns", " µs", " ms", " s"}},
    {"bytes", 1024, true, {" B", " KiB", " MiB", " GiB", " TiB"}},
    {"bytes/s", 1000, true, {" B/s", " kB/s", " MB/s", " GB/s", " TB/s"}},
    {NULL, 1000, true, {"", "k", "M", "G", "T"}},
};

struct quantity_text units_format(double value, const char *unit) {
    if (!isfinite(value))
        return quantity("-");
    const struct scale *scale = scales;
    while (scale->unit && !text_equal(scale->unit, unit))
        scale++;
    size_t level = 0;
    for (; fabs(value) >= scale->step - 0.5 && scale->suffixes[level + 1]; level++)
        value /= scale->step;

    double size = fabs(value);
    struct quantity_text digits;
    if (size >= 1e6 || (size < 0.995 && size > 0) || (size < 99.95 && text_equal(unit, "bytes/s")))
        digits = quantity("%.3g", value);
    else if (size >= 99.95 || size == 0 || (level == 0 && scale->whole && value == round(value)))
        digits = quantity("%.0f", value);
    else
        digits = quantity("%.*f", size >= 9.995 ? 1 : 2, value);

    if (scale->unit || !unit || !*unit || text_equal(unit, "count"))
        return quantity("%s%s", digits.text, scale->suffixes[level]);
    return quantity("%s%s %.*s", digits.text, scale->suffixes[level], (int)text_fit(unit, 40),
                    unit);
}

struct quantity_text units_format_change(double fraction) {
    double percent = fraction * 100;
    if (isnan(percent))
        return quantity("-");
    if (isinf(percent))
        return quantity(percent > 0 ? "+inf" : "-inf");
    if (fabs(percent) < 0.005)
        return quantity("+0.00%%");
    if (fabs(percent) >= 1e9)
        return quantity("%+.2g%%", percent);
    return quantity("%+.*f%%",
                    fabs(percent) >= 99.95   ? 0
                    : fabs(percent) >= 0.995 ? 1
                                             : 2,
                    percent);
}

struct quantity_text units_format_percent(double fraction) {
    return quantity("%.5g%%", fraction * 100);
}

struct quantity_text units_format_duration(double seconds) {
    if (!(seconds >= 0 && seconds < 1e9))
        return quantity("-");
    long whole = lround(seconds);
    if (seconds < 0.9995)
        return quantity("%.0f ms", seconds * 1000);
    if (seconds < 9.95)
        return quantity("%.1f s", seconds);
    if (whole < 60)
        return quantity("%ld s", whole);
    if (whole < 3600)
        return quantity("%ld min %ld s", whole / 60, whole % 60);
    return quantity("%ld h %ld min", whole / 3600, whole % 3600 / 60);
}

/* A number that is not negative, and what follows it. NULL if there is none. */
static const char *split_number(const char *text, double *number) {
    char *rest;
    *number = strtod(text, &rest);
    if (rest == text || !isfinite(*number) || *number < 0)
        return NULL;
    return rest + strspn(rest, " ");
}

bool units_parse_percent(const char *text, double *fraction) {
    double number;
    if (!text_equal(split_number(text, &number), "%"))
        return false;
    *fraction = number / 100;
    return true;
}

bool units_parse_duration(const char *text, double *seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    double number;
    const char *unit = split_number(text, &number);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_equal(unit, units[i].name)) {
            *seconds = number * units[i].seconds;
            return true;
        }
    }
    return false;
}

bool units_parse_bytes(const char *text, double *bytes) {
    static const char prefixes[] = "KMGT";
    double number;
    const char *unit = split_number(text, &number);
    const char *prefix = unit && *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (!prefix)
        return false;
    bool is_decimal = strcasecmp(unit + 1, "B") == 0;
    *bytes = number * pow(is_decimal ? 1000 : 1024, (double)(prefix - prefixes + 1));
    return is_decimal || !unit[1] || strcasecmp(unit + 1, "iB") == 0;
}
