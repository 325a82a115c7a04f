/* The records that judge/blend.h needs of a trial, and the rounds that come of them. */
#include "runner/measure/round.h"

bool trial_keep_extremes(struct arena *arena, struct trial *trial, bool is_cold,
                         struct error *err) {
    struct lineup lineup = trial_lineup(trial);
    bool ok = true;
    for (size_t i = 0; ok && i < lineup.count; i++) {
        const struct measurement *time = lineup.benchmarks[i]->latest.items;
        struct extremes *extremes = &trial->extremes[lineup.roles[i]];
        ok = is_cold ? rounds_add(arena, &extremes->cold,
                                  stats_mean(time->samples, time->sample_count), err)
                     : rounds_add(arena, &extremes->best,
                                  stats_least(time->samples, time->sample_count), err);
    }
    return ok;
}

void trial_blend(struct trial *trial, struct pairing *pairing, double rooms[2][MOST_ROUNDS]) {
    const struct extremes *base = &trial->extremes[ROLE_BASE], *head = &trial->extremes[ROLE_HEAD];
    bool may_blend = trial->turn > 1 && !trial->is_untouched;
    trial->blend = may_blend ? judge_blend(pairing, base, head) : (struct blend){0};
    if (!trial->blend.stands)
        return;
    pairing->base = blend_rounds(&trial->blend, base, rooms[0]);
    pairing->head = blend_rounds(&trial->blend, head, rooms[1]);
}

bool trial_adopt_blend(struct arena *arena, struct trial *trial, struct error *err) {
    if (!trial->blend.stands || !trial_is_paired(trial, ROLE_BASE))
        return true;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        struct benchmark *benchmark = trial->of[role];
        if (!benchmark || benchmark->failure)
            continue;
        double *room = arena_alloc(arena, trial->blend.count, sizeof *room);
        if (!room)
            return fail_memory(err);
        measurements_find(&benchmark->sampled, benchmark->name, METRIC_TIME)->rounds =
            blend_rounds(&trial->blend, &trial->extremes[role], room);
    }
    return true;
}
