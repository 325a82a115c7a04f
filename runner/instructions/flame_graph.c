#include "runner/instructions/explain.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/run.h"

#include <math.h>
#include <string.h>

/* In pixels. */
enum { WIDTH = 1200, MARGIN = 10, HEADER = 72, ROW = 18, LABEL_INSET = 3 };
static const double CHARACTER_WIDTH = 7.3;
static const double NARROWEST = 0.5;

struct canvas {
    struct buffer out;
    bool is_time;
    double scale;          /* pixels for one instruction or nanosecond */
    double largest_change; /* gets the strongest colour */
    unsigned rows;
};

static double own_change(const struct frame *frame) {
    return frame->own[FRAME_HEAD] - frame->own[FRAME_BASE];
}

/* Each frame has room for its larger side, so code that went away is still to be seen. */
static double extent(const struct frame *frame) {
    double parts = fmax(frame->own[FRAME_BASE], frame->own[FRAME_HEAD]);
    for (const struct frame *child = frame->children; child; child = child->next)
        parts += extent(child);
    return fmax(parts, fmax(frame->total[FRAME_BASE], frame->total[FRAME_HEAD]));
}

static void survey(struct canvas *canvas, const struct frame *frame, unsigned row) {
    if (extent(frame) * canvas->scale < NARROWEST)
        return;
    canvas->largest_change = fmax(canvas->largest_change, fabs(own_change(frame)));
    if (row >= canvas->rows)
        canvas->rows = row + 1;
    for (const struct frame *child = frame->children; child; child = child->next)
        survey(canvas, child, row + 1);
}

/* From grey to red or blue, light enough for black text. */
static void add_colour(struct canvas *canvas, double change) {
    static const int grey[] = {226, 226, 226}, red[] = {250, 100, 85}, blue[] = {95, 160, 250};
    const int *full = change > 0 ? red : blue;
    /* Under a thousandth of an instruction for each operation is rounding. */
    double strength = fabs(change) < 1e-3 ? 0 : sqrt(fabs(change) / canvas->largest_change);
    buffer_add_char(&canvas->out, '#');
    for (size_t i = 0; i < COUNT_OF(grey); i++)
        buffer_format(&canvas->out, "%02lx", lround(grey[i] + strength * (full[i] - grey[i])));
}

static void add_costs(struct canvas *canvas, const double costs[2]) {
    struct buffer *out = &canvas->out;
    const char *unit = canvas->is_time ? UNIT_NS : UNIT_COUNT;
    double base = costs[FRAME_BASE], head = costs[FRAME_HEAD];
    buffer_format(out, "%s → %s", units_format(base, unit).text, units_format(head, unit).text);
    if (base > 0)
        buffer_format(out, " (%s)", units_format_change(head / base - 1).text);
}

/* Shown as an image, the graph has no tooltips, so a label also gives the change if it fits. */
static void add_label(struct buffer *out, const struct frame *frame, double x, unsigned y,
                      double width) {
    char label[WIDTH / 4];
    double room = floor((width - 2 * LABEL_INSET) / CHARACTER_WIDTH);
    if (room < 3)
        return;
    bool is_cut = (double)strlen(frame->function) > room;
    size_t length = text_fit(frame->function, (size_t)room - is_cut);
    memcpy(label, frame->function, length);
    label[length] = '\0';
    buffer_format(out, "<text x=\"%.1f\" y=\"%u\">", x + LABEL_INSET, y + ROW - 5);
    text_add_html(out, label);

    double base = frame->total[FRAME_BASE], head = frame->total[FRAME_HEAD];
    struct quantity_text change =
        base > 0 ? units_format_change(head / base - 1) : (struct quantity_text){"new"};
    if (is_cut)
        buffer_add_text(out, "…");
    else if (fabs(head - base) >= 1e-4 * base && (double)(length + 1 + strlen(change.text)) <= room)
        buffer_format(out, " %s", change.text);
    buffer_add_text(out, "</text>");
}

static void draw_frame(struct canvas *canvas, const struct frame *frame, double x, unsigned row) {
    struct buffer *out = &canvas->out;
    double width = extent(frame) * canvas->scale;
    if (width < NARROWEST)
        return;
    unsigned y = HEADER + (canvas->rows - 1 - row) * ROW;
    buffer_add_text(out, "<g><title>");
    text_add_html(out, frame->function);
    buffer_add_text(out, "\nown: ");
    add_costs(canvas, frame->own);
    buffer_add_text(out, "\nwith callees: ");
    add_costs(canvas, frame->total);
    buffer_format(out, "</title><rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" fill=\"", x,
                  y, width, ROW);
    add_colour(canvas, own_change(frame));
    buffer_add_text(out, "\"/>");
    add_label(out, frame, x, y, width);
    buffer_add_text(out, "</g>\n");

    for (const struct frame *child = frame->children; child; child = child->next) {
        draw_frame(canvas, child, x, row + 1);
        x += extent(child) * canvas->scale;
    }
}

static void draw_header(struct canvas *canvas, const char *title, const struct frame *root) {
    struct buffer *out = &canvas->out;
    unsigned height = HEADER + canvas->rows * ROW + MARGIN;
    buffer_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                  "viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"12\">\n<title>",
                  WIDTH, height, WIDTH, height);
    text_add_html(out, title);
    buffer_format(out,
                  "</title>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                  "<text x=\"%d\" y=\"22\" font-size=\"15\" font-weight=\"bold\">",
                  MARGIN);
    text_add_html(out, title);
    buffer_format(out, "</text>\n<text x=\"%d\" y=\"41\">%s per operation: ", MARGIN,
                  canvas->is_time ? "Sampled time" : "Instructions");
    add_costs(canvas, root->total);
    buffer_format(out,
                  "</text>\n<text x=\"%d\" y=\"58\" fill=\"#555\">Red: the function's own "
                  "cost grew. Blue: it shrank. Width: the larger side. Callers are "
                  "below. Percentages include callees.</text>\n",
                  MARGIN);
}

bool flame_graph_draw(struct arena *arena, const char *title, const struct profile *base,
                      const struct profile *head, const char **svg, struct error *err) {
    struct arena scratch = {0};
    struct frame *root;
    bool ok = stacks_unfold(&scratch, base, head, &root, err);
    if (ok) {
        struct canvas canvas = {.is_time = head->is_time,
                                .scale = (WIDTH - 2 * MARGIN) / fmax(extent(root), 1e-9)};
        survey(&canvas, root, 0);
        draw_header(&canvas, title, root);
        buffer_add_text(&canvas.out, "<style>g rect{stroke:#fff;stroke-width:.6}</style>\n");
        draw_frame(&canvas, root, MARGIN, 0);
        buffer_add_text(&canvas.out, "</svg>\n");
        *svg = buffer_finish(&canvas.out, arena);
        ok = *svg || fail_memory(err);
    }
    arena_release(&scratch);
    return ok;
}
