/* The last tick's WarmStart events, and room for this tick's. Within a match, both are in the order of
 * the pairs.
 *
 * For as long as this tick's are just the first of the last tick's over again, they are counted in `sent` and
 * not yet copied. In a world that is all asleep, they never are: the last tick's list becomes this tick's. */
#ifndef BODIES_WARM_STARTS_H
#define BODIES_WARM_STARTS_H
#include "step.h"

typedef struct { int64_t first, end; } warm_range;

static inline ecs_kind *warm_start_kind(const step *s) {
    return ((ecs_world *)s->run->world)->kinds + s->run->links[WARM_START_KIND].integer;
}

static inline const ecs_events *old_warm_starts(const step *s) {
    bool between_ticks = ((const ecs_world *)s->run->world)->place == ECS_BETWEEN_TICKS;
    return between_ticks ? &warm_start_kind(s)->current : &warm_start_kind(s)->previous;
}

/* Find each match's range among the last tick's. A match's events lie side by side, so an exponential search
 * finds their end, though the matches may have changed their order. */
static inline int index_warm_starts(step *s) {
    const ecs_events *sent = old_warm_starts(s);
    const int32_t matches = s->run->match_count, place = ((const ecs_world *)s->run->world)->place;
    warm_range *ranges = list_room(list_reset(&s->warm_ranges), sizeof *ranges, matches + 1);
    if (!ranges) return RULE_NO_MEMORY;
    memset(ranges, 0, (size_t)(matches + 1) * sizeof *ranges);
    const warm_start *all = s->old = (const void *)sent->records;
    for (int64_t first = 0, end = 1; first < sent->count; first = end++) {
        int32_t match = all[first].match, sender = sent->senders[first];
        for (int64_t leap = 1, growing = true; leap; leap = growing ? 2 * leap : leap / 2) {
            int64_t last = end + leap - 1;
            if (last < sent->count && all[last].match == match && sent->senders[last] == sender) end += leap;
            else growing = false;
        }
        if (sender == place && match >= OUTSIDE_MATCHES && match < matches)
            ranges[match + 1] = (warm_range){first, end};
    }
    return RULE_OK;
}

/* Begin to look up a match's old warm starts. A body's pairs with scenery come before its others. Scenery mostly
 * has the lowest names, but not if a reload has added it, or if it came after a body that is outside matches. */
static inline void open_warm_starts(step *s, int32_t match) {
    const scene *in = s->scene;
    warm_range old = ((warm_range *)s->warm_ranges.items)[match + 1];
    s->old_first = old.first;
    s->old_end = old.end;
    s->names_rise = !in->scenery || in->first[match] == in->first[match + 1] ||
                    name_in(match, in->colliders + in->scenery - 1) < in->colliders[in->first[match]].serial;
}

/* Return the place of a pair's old warm start, or NOBODY. Pairs are looked up in order, so the match's
 * range only ever shrinks. */
static inline int64_t find_warm_start(step *s, int64_t a, int64_t b) {
    while (s->old_first < s->old_end && s->old[s->old_first].b < b) s->old_first++;
    for (int64_t i = s->old_first; i < s->old_end && s->old[i].b == b; i++) {
        if (s->old[i].a == a) {
            s->old_first = i + 1;
            return i;
        }
        if (!s->names_rise) continue;
        if (s->old[i].a > a) break;
        s->old_first = i + 1;
    }
    return NOBODY;
}

/* Return room for some new warm starts, or NULL. Both the new and the old ones may move. */
static inline warm_start *add_warm_starts(step *s, int64_t count) {
    enum { AT_A_TIME = 128 };
    if (s->sent + count > s->reserved) {
        int64_t more = s->sent + count - s->reserved;
        more = more > AT_A_TIME ? more : AT_A_TIME;
        warm_start *room = s->run->emit_unfilled(s->run, s->run->links[WARM_START_KIND].integer, more);
        if (!room) return NULL;
        s->old = (const void *)old_warm_starts(s)->records;
        if (s->sent > s->reserved) memcpy(room, s->old, (size_t)s->sent * sizeof *room);
        s->warm_starts = room - s->reserved;
        s->reserved += more;
    }
    s->sent += count;
    return s->warm_starts + s->sent - count;
}

/* Send some old warm starts again, for pairs that sleep. */
static inline bool carry_warm_starts(step *s, int64_t first, int64_t count) {
    if (!s->reserved && first == s->sent) {
        s->sent += count;
        return true;
    }
    warm_start *room = add_warm_starts(s, count);
    if (room) memcpy(room, s->old + first, (size_t)count * sizeof *room);
    return room;
}

/* Copy the warm starts that have only been counted, unless the last tick's whole list can be handed on. */
static inline int complete_warm_starts(step *s) {
    const ecs_kind *kind = warm_start_kind(s);
    bool whole_list = s->sent == kind->previous.count && !kind->current.count;
    return s->sent <= s->reserved || whole_list || add_warm_starts(s, 0) ? RULE_OK : RULE_NO_MEMORY;
}

/* Leave the world with the first `kept` of this call's warm starts, which must be complete, and no more. */
static inline void keep_warm_starts(step *s, int64_t kept) {
    ecs_kind *kind = warm_start_kind(s);
    if (kept > s->reserved) { /* No later system reads what an earlier one sent in the last tick. */
        ecs_events empty = kind->current;
        kind->current = kind->previous;
        kind->previous = empty;
        kind->by_match.size = 0;
    } else {
        kind->current.count -= s->reserved - kept;
    }
    s->sent = s->reserved = 0;
}

#endif
