#include "reports/history/history.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "reports/history/writer.h"

static const struct history_writer *const WRITERS[] = {
    [FORMAT_TEXT] = &history_tables_writer,
    [FORMAT_JSON] = &history_json_writer,
    [FORMAT_MARKDOWN] = &history_tables_writer,
    [FORMAT_CSV] = &history_csv_writer,
};

static bool add_series(struct history_page *page, struct series_loader loader, size_t index,
                       struct error *err) {
    struct arena arena = {0};
    struct series series;
    bool ok = interrupt_check(err) &&
              loader.load(loader.context, page->history, &arena, index, &series, err);
    if (ok && series.point_count > 0) {
        WRITERS[page->options.format]->add(page, &series);
        page->series_count++;
    }
    arena_release(&arena);
    return ok;
}

bool render_history(struct buffer *out, const struct history *history,
                    const struct failures *failures, struct series_loader loader,
                    const char *metric, struct render_options options, struct error *err) {
    size_t wanted = 0;
    for (size_t i = 0; i < history->key_count; i++)
        wanted += text_matches(metric, history->keys[i].metric);
    struct history_page page = {.out = out,
                                .history = history,
                                .failures = failures,
                                .options = options,
                                .single = wanted == 1};
    const struct history_writer *writer = WRITERS[options.format];
    size_t start = out->size;

    writer->begin(&page);
    bool ok = true;
    for (size_t i = 0; ok && i < history->key_count; i++)
        ok = !text_matches(metric, history->keys[i].metric) || add_series(&page, loader, i, err);
    if (writer->end)
        writer->end(&page);
    if (!ok)
        buffer_truncate(out, start);
    return ok && buffer_check(out, err);
}
