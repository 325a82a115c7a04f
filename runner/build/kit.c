#include "runner/build/kit.h"

#include "core/base/embedded.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/process.h"

extern const struct embedded_file harness_files[], codec_files[], kit_scripts[], program_files[];

static const struct contents {
    const char *folder;
    const struct embedded_file *files;
    bool (*write)(const char *path, const void *data, size_t size, struct error *err);
} contents[] = {{"harness", harness_files, file_write},
                {"codecs", codec_files, file_write},
                {"scripts", kit_scripts, file_write_executable},
                {"programs", program_files, file_write_executable}};

struct kit_order {
    struct arena *arena;
    const struct variant *variant;
    const char *compiler; /* NULL: sources alone */
};

static bool unpack(struct arena *arena, const char *directory, const struct contents *part,
                   struct error *err) {
    const char *folder = path_join(arena, directory, part->folder);
    if (!folder)
        return fail_memory(err);
    if (!directory_create(folder, err))
        return false;
    for (const struct embedded_file *file = part->files; file->name; file++) {
        const char *path = path_join(arena, folder, file->name);
        if (!path)
            return fail_memory(err);
        if (!part->write(path, file->data, embedded_size(file), err))
            return false;
    }
    return true;
}

static bool fill_kit(void *context, const char *directory, bool *reusable, struct error *err) {
    (void)reusable;
    const struct kit_order *order = context;
    for (size_t i = 0; i < COUNT_OF(contents); i++)
        if (!unpack(order->arena, directory, &contents[i], err))
            return false;
    if (!order->compiler)
        return true;

    struct process_options options = {
        .argv = (const char *[]){"/bin/sh", "scripts/compile.sh", order->compiler, NULL},
        .directory = directory,
        .environment = order->variant->environment.items,
        .output = OUTPUT_LOG,
        .timeout = 600,
    };
    progress_update(0, 0, "compiling libwick with %s", order->compiler);
    return process_capture(order->arena, &options, order->compiler, NULL, err);
}

static bool lease_kit(struct kit_order *order, const struct toolchain *toolchain,
                      struct cache_lease **lease, struct error *err) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, order->compiler ? toolchain->c_system.hex : "sources");
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        for (const struct embedded_file *file = contents[i].files; file->name; file++) {
            hash_add_text(&hash, file->name);
            hash_add(&hash, file->data, embedded_size(file));
        }
    }
    return cache_open(&(struct cache_order){hash_end(&hash), .fill = fill_kit, .context = order},
                      lease, err);
}

bool kit_open(struct arena *arena, const struct toolchain *toolchain, const struct variant *variant,
              bool wants_libwick, struct kit *kit, struct error *err) {
    struct kit_order order = {arena, variant, wants_libwick ? toolchain->c_compiler : NULL};
    *kit = (struct kit){0};
    if (order.compiler && lease_kit(&order, toolchain, &kit->lease, err)) {
        const char *counter = path_join(arena, kit->lease->directory, "lib/heap_counter.so");
        const char *loader = path_join(arena, kit->lease->directory, "lib/layout_loader.so");
        if (!counter || !loader)
            return fail_memory(err);
        kit->heap_counter = file_exists(counter) ? counter : NULL;
        kit->layout_loader = file_exists(loader) ? loader : NULL;
        return true;
    }
    if (wants_libwick) {
        kit->problem = order.compiler ? arena_text(arena, err->message)
                                      : "there is no C compiler: install one, or set CC";
        if (!kit->problem)
            return fail_memory(err);
    }
    order.compiler = NULL;
    return interrupt_check(err) && lease_kit(&order, toolchain, &kit->lease, err);
}

bool kit_add_variables(struct arena *arena, const struct kit *kit, struct strings *environment,
                       struct error *err) {
    const char *home = kit->lease->directory;
    /* Function sections let the linker place each function; valgrind misreads some DWARF 5. */
    const char *cflags =
        arena_format(arena, "WICK_CFLAGS=-I%s/include -ffunction-sections -gdwarf-4", home);
    /* Every word is an option, and -u makes their place on the command line immaterial. */
    const char *libs =
        arena_format(arena, "WICK_LIBS=-B%s/linkers/ -L%s/lib -Wl,-u,wick_main -lwick", home, home);
    return strings_add(arena, environment, cflags, err) &&
           strings_add(arena, environment, libs, err) &&
           strings_add(arena, environment, arena_format(arena, "WICK_CODECS=%s/codecs", home), err);
}
