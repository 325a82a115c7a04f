#include "reports/render.h"

#include "core/base/text.h"
#include "reports/formats/formats.h"

static const struct renderer *const renderers[] = {
    [FORMAT_TEXT] = &text_renderer,
    [FORMAT_JSON] = &json_renderer,
    [FORMAT_MARKDOWN] = &markdown_renderer,
    [FORMAT_CSV] = &csv_renderer,
};

const char *format_name(size_t index) {
    return index < COUNT_OF(renderers) ? renderers[index]->name : NULL;
}

bool format_parse(const char *name, enum format *format, struct error *err) {
    for (size_t i = 0; i < COUNT_OF(renderers); i++) {
        if (text_equal(name, renderers[i]->name)) {
            *format = (enum format)i;
            return true;
        }
    }
    return fail(err, "unknown format '%s': use text, json, markdown or csv", name);
}

bool render_run(struct buffer *out, const struct run *run, struct render_options options,
                struct error *err) {
    return renderers[options.format]->run(out, run, &options, err) && buffer_check(out, err);
}

bool render_comparison(struct buffer *out, const struct comparison *comparison,
                       struct render_options options, struct error *err) {
    return renderers[options.format]->comparison(out, comparison, &options, err) &&
           buffer_check(out, err);
}
