#include "reports/dashboard/assets.h"

#include "core/base/text.h"

extern const struct embedded_file dashboard_scripts[], dashboard_styles[], dashboard_library[],
    dashboard_icon[], dashboard_index[];

const struct asset assets[] = {
    {"index.html", "", dashboard_index},       {"icon.svg", "", dashboard_icon},
    {"wick.css", "", dashboard_styles},        {"wick.js", "'use strict';\n", dashboard_scripts},
    {"dygraph.min.js", "", dashboard_library}, {0},
};

bool asset_write(struct buffer *out, const char *name) {
    const struct asset *asset = assets;
    while (asset->name && !text_equal(asset->name, name))
        asset++;
    if (!asset->name)
        return false;
    buffer_add_text(out, asset->preamble);
    for (const struct embedded_file *part = asset->parts; part->name; part++)
        buffer_add(out, part->data, embedded_size(part));
    return true;
}
