/* Names only suggest which pieces are twins. Any pairing would be sound, since a pair counts as the
 * same only if its bytes are, and its addresses lead to twins in turn. */
#include "runner/survey/changes.h"

#include "core/base/text.h"
#include "runner/survey/unnamed.h"

#include <stdlib.h>
#include <string.h>

/* For table[i - 100], a compiler may take the address of table[-100]. These allow for any byte
 * subtracted from an index into a string, and into a table of 16-byte entries. */
enum { SHORT_REACH = 256, LONG_REACH = 4096 };
/* Of pointers to pointers, where each lies before the next. */
enum { LONGEST_CHAIN = 64 };

static int by_key(const void *left, const void *right) {
    const struct piece *one = *(struct piece *const *)left, *other = *(struct piece *const *)right;
    return one->key != other->key         ? id_order(one->key, other->key)
           : one->origin != other->origin ? id_order(one->origin, other->origin)
                                          : id_order(one->address, other->address);
}

/* It ends with NULL. */
static struct piece **sort_by_key(struct arena *arena, const struct places *places) {
    struct piece **list = arena_alloc(arena, places->piece_count + 1, sizeof *list);
    for (size_t i = 0; list && i < places->piece_count; i++)
        list[i] = &places->pieces[i];
    if (list)
        qsort(list, places->piece_count, sizeof *list, by_key);
    return list;
}

/* One copy of a string is as good as another. */
static void share_twins(struct piece **list) {
    for (struct piece **first = list; *first; first = list) {
        struct piece *twin = NULL;
        for (; *list && (*list)->key == (*first)->key; list++)
            twin = twin ? twin : (*list)->twin;
        for (; first < list && (*first)->kind == PIECE_STRING; first++)
            (*first)->twin = twin;
    }
}

static void pair(struct piece **olds, struct piece **news, bool minds_origin) {
    while (*olds && *news) {
        struct piece *old = *olds, *new = *news;
        int order = old->twin                               ? -1
                    : new->twin                             ? 1
                    : old->key != new->key || !minds_origin ? id_order(old->key, new->key)
                                                            : id_order(old->origin, new->origin);
        if (order == 0) {
            old->twin = new;
            new->twin = old;
        }
        olds += order <= 0;
        news += order >= 0;
    }
}

bool changes_correspond(const struct places *base, uint64_t old, const struct places *head,
                        uint64_t new) {
    const struct piece *one = places_piece(base, old), *other = places_piece(head, new);
    if (one && other)
        return old - one->address == new - other->address &&
               (one->twin == other || (one->kind == PIECE_STRING && one->key == other->key));
    if (one || other || old == ELSEWHERE || new == ELSEWHERE)
        return old == new && !one && !other;
    const Elf64_Shdr *from = places_section(base, old), *to = places_section(head, new);
    if (!from || !to)
        return old == new;
    return text_equal(elf_section_name(base->elf, from), elf_section_name(head->elf, to)) &&
           old - from->sh_addr == new - to->sh_addr;
}

static bool equals_twin(const struct places *own, const struct piece *piece,
                        const struct places *other) {
    const struct piece *twin = piece->twin;
    if (!twin || piece->size != twin->size || piece->link_count != twin->link_count)
        return false;
    const unsigned char *ours = places_bytes(own, piece->address, piece->size);
    const unsigned char *theirs = places_bytes(other, twin->address, twin->size);
    bool same = ours && theirs ? memcmp(ours, theirs, piece->size) == 0 : ours == theirs;
    for (size_t i = 0; same && i < piece->link_count; i++) {
        const struct link *link = &piece->links[i], *its = &twin->links[i];
        same = link->at - piece->address == its->at - twin->address &&
               link->binding == its->binding &&
               changes_correspond(own, link->target, other, its->target);
    }
    return same;
}

/* 0 for zeros, a jump table, and constants that are only ever loaded where they lie. */
static uint64_t reach_of(const struct places *places, const struct piece *piece) {
    const unsigned char *bytes = places_bytes(places, piece->address, piece->size);
    if (!bytes || piece->kind == PIECE_CASES ||
        (piece->kind == PIECE_UNNAMED && piece->is_loaded_from && !piece->is_pointed_at))
        return 0;
    if (piece->size <= sizeof(uint64_t) || looks_like_text(bytes, piece->size))
        return SHORT_REACH;
    return piece->size > LONG_REACH ? piece->size : LONG_REACH;
}

static void mark_changed(const struct places *places, struct piece *piece) {
    piece->is_changed = true;
    piece->reach = reach_of(places, piece);
}

static void measure_reaches(struct places *places) {
    uint64_t below = 0, from = UINT64_MAX;
    for (size_t i = 0; i < places->piece_count; i++) {
        struct piece *early = &places->pieces[i],
                     *late = &places->pieces[places->piece_count - 1 - i];
        uint64_t end = early->address + early->size + early->reach;
        uint64_t start = late->address > late->reach ? late->address - late->reach : 0;
        early->reached_below = below = early->reach && end > below ? end : below;
        late->reached_from = from;
        from = late->reach && start < from ? start : from;
    }
}

bool changes_hold(const struct places *places, uint64_t address) {
    const struct piece *piece = places_piece(places, address);
    return piece && piece->is_changed;
}

static bool is_changed_table(const struct piece *piece) {
    return piece->reach && piece->kind != PIECE_STRING;
}

/* A string is not read from beyond its NUL. */
static bool may_end_at(const struct places *places, const struct piece *piece, uint64_t address) {
    const unsigned char *bytes = places_bytes(places, piece->address, piece->size);
    if (piece->kind == PIECE_UNNAMED) /* its last zeros look like padding */
        return true;
    return piece->address + piece->size == address && bytes &&
           (bytes[piece->size - 1] || !looks_like_text(bytes, piece->size));
}

bool changes_may_reach(const struct places *places, uint64_t address, bool is_handed_on) {
    const struct piece *piece = places_piece(places, address), *first = places->pieces;
    const struct piece *last = first + places->piece_count - 1;
    /* Such as the start of the GOT, from which the medium code model finds data. */
    if (!piece)
        return address != ELSEWHERE && last->reached_below > 0;
    if (piece->is_changed)
        return true;
    /* C++ points into its vtables, and hands this mark to atexit. */
    if (text_starts_with(piece->name, "_ZTV") || text_equal(piece->name, "__dso_handle"))
        return false;
    bool may_be_biased = !is_handed_on || piece->kind != PIECE_STRING;
    if (address > piece->address)
        return may_be_biased && (address < piece->reached_below || address >= piece->reached_from);
    if (piece->kind == PIECE_FUNCTION)
        return false;
    /* The start of one thing is the end of another, and an entry or two before a third. */
    return (piece > first && is_changed_table(piece - 1) &&
            may_end_at(places, piece - 1, address)) ||
           (may_be_biased && piece < last && is_changed_table(piece + 1) &&
            piece[1].address - address <= piece[1].reach);
}

/* To whatever points at a change. False if there was nothing left to mark. */
static bool spread(struct places *places) {
    bool has_spread = false;
    measure_reaches(places);
    for (struct piece *piece = places->pieces; piece < places->pieces + places->piece_count;
         piece++)
        for (size_t i = 0; !piece->is_changed && i < piece->link_count; i++)
            if (piece->kind != PIECE_CASES &&
                changes_may_reach(places, piece->links[i].target, true)) {
                mark_changed(places, piece);
                has_spread = true;
            }
    return has_spread;
}

/* A table to which nothing refers may well be reached from afar. */
static bool is_out_of_sight(const struct piece *piece) {
    return piece->is_root ||
           (piece->reach >= LONG_REACH && !piece->is_pointed_at && !piece->is_loaded_from);
}

static bool mark_changes(struct places *own, const struct places *other) {
    struct piece *end = own->pieces + own->piece_count;
    for (struct piece *piece = own->pieces; piece < end; piece++)
        if (piece->kind != PIECE_FUNCTION && !equals_twin(own, piece, other))
            mark_changed(own, piece);
    for (int length = 0; spread(own); length++)
        if (length == LONGEST_CHAIN)
            return false;
    for (const struct piece *piece = own->pieces; piece < end; piece++)
        if (piece->is_changed && is_out_of_sight(piece))
            return false;
    return true;
}

bool changes_mark(struct arena *arena, struct places *base, struct places *head, bool *is_bounded,
                  struct error *err) {
    struct piece **olds = sort_by_key(arena, base), **news = sort_by_key(arena, head);
    if (!olds || !news)
        return fail_memory(err);
    pair(olds, news, true);
    pair(olds, news, false);
    share_twins(olds);
    share_twins(news);
    *is_bounded = mark_changes(base, head) && mark_changes(head, base);
    return true;
}
