#include "formats/common/machines.h"

#include "core/model/clocks.h"

struct sighting {
    const char *cpu;
    unsigned clock;
    struct sighting *next;
};

bool machine_recognise(struct name_index *seen, const char **cpu) {
    const char *rest;
    unsigned clock = clock_of(*cpu, &rest);
    if (!clock)
        return true;
    void **slot = name_index_slot(seen, (struct index_key){seen, CLOCK_UNIT, rest});
    if (!slot)
        return false;
    for (const struct sighting *each = *slot; each; each = each->next) {
        if (clocks_agree((struct clocks){clock, clock},
                         (struct clocks){each->clock, each->clock})) {
            *cpu = each->cpu;
            return true;
        }
    }
    struct sighting first = {*cpu, clock, *slot};
    *slot = arena_copy(&seen->arena, &first, 1, sizeof first);
    return *slot != NULL;
}
