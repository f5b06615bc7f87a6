/* The events of the running tick, and of the tick before.
 *
 * A system sees what earlier systems have sent in this tick, and what it and later ones sent in
 * the last. No reader keeps a cursor, so there is none for a rollback to leave behind.
 */
#include <stdlib.h>

#include "private.h"

static bool grow_events(ecs_events *events, int64_t size, int64_t count) {
    int64_t capacity = count + events->capacity / 2 + 4;
    if (count > INT32_MAX || (uint64_t)(capacity * size) > SIZE_MAX) return false;
    char *records = realloc(events->records, (size_t)(capacity * size));
    if (!records) return false;
    events->records = records;
    int32_t *senders = realloc(events->senders, (size_t)capacity * sizeof *senders);
    if (!senders) return false;
    events->senders = senders;
    events->capacity = capacity;
    return true;
}

static char *append_events(ecs_kind *kind, int32_t sender, int64_t count) {
    ecs_events *events = &kind->current;
    int64_t first = events->count, end = first + count;
    if ((end > events->capacity || !events->capacity) && !grow_events(events, kind->size, end)) return NULL;
    for (int64_t i = first; i < end; i++) events->senders[i] = sender;
    events->count = end;
    kind->by_match.size = 0;
    return events->records + first * kind->size;
}

void *ecs_emit_unfilled(ecs_world *world, int32_t kind, int64_t count) {
    return append_events(&world->kinds[kind], world->place, count);
}

void *ecs_emit(ecs_world *world, int32_t kind, int64_t count) {
    void *room = ecs_emit_unfilled(world, kind, count);
    return room ? memset(room, 0, (size_t)(count * world->kinds[kind].size)) : NULL;
}

int ecs_send(ecs_world *world, int32_t kind, int32_t sender, const char *records, int64_t count) {
    char *room = append_events(&world->kinds[kind], sender, count);
    if (room) memcpy(room, records, (size_t)(count * world->kinds[kind].size));
    return room ? ECS_OK : ECS_NO_MEMORY;
}

void ecs_begin_tick(ecs_world *world) {
    world->half_tick = true;
    world->ticks_begun++;
    for (int32_t i = 0; i < world->event_kind_count; i++) {
        ecs_kind *kind = &world->kinds[world->event_kinds[i]];
        if (!kind->current.count && !kind->previous.count) continue;
        ecs_events spent = kind->previous;
        kind->previous = kind->current;
        kind->current = spent;
        kind->current.count = kind->by_match.size = 0;
    }
}

void ecs_end_tick(ecs_world *world) {
    for (int32_t i = 0; i < world->event_kind_count; i++) {
        world->kinds[world->event_kinds[i]].previous.count = 0;
    }
    world->place = ECS_BETWEEN_TICKS;
}

/* Adds to `taken` the events whose senders lie from `lowest` to `highest`, a run at a time. */
static int64_t take_events(const ecs_kind *kind, const ecs_events *events, int32_t lowest,
                           int32_t highest, bool closed, char *records, int64_t taken) {
    for (int64_t end = 0; end < events->count; end++) {
        int64_t first = end;
        while (end < events->count && events->senders[end] >= lowest && events->senders[end] <= highest &&
               (closed || match_of_event(kind, events, end) != ECS_CLOSED)) {
            end++;
        }
        if (records && end > first) {
            memcpy(records + taken * kind->size, events->records + first * kind->size, (size_t)((end - first) * kind->size));
        }
        taken += end - first;
    }
    return taken;
}

/* A system gets a closed match's events only if it asks, since another match now has that row. */
int64_t ecs_unseen_events(const ecs_world *world, int32_t number, bool closed, char *records) {
    const ecs_kind *kind = &world->kinds[number];
    int32_t place = world->place, last_sender = place == ECS_BETWEEN_TICKS ? place : place - 1;
    closed = closed || !kind->outlives_match || place == ECS_BETWEEN_TICKS;
    int64_t taken = take_events(kind, &kind->previous, place, INT32_MAX, closed, records, 0);
    return take_events(kind, &kind->current, 0, last_sender, closed, records, taken);
}

static void move_event(const ecs_kind *kind, ecs_events *events, int64_t to, int64_t from) {
    if (to == from) return;
    events->senders[to] = events->senders[from];
    copy_record(events->records + to * kind->size, events->records + from * kind->size, kind->size);
}

void ecs_keep_events(ecs_world *world, int32_t number, int64_t first, const bool *keep) {
    ecs_kind *kind = &world->kinds[number];
    int64_t kept = first;
    for (int64_t i = first; i < kind->current.count; i++) {
        if (keep[i - first]) move_event(kind, &kind->current, kept++, i);
    }
    kind->current.count = kept;
    kind->by_match.size = 0;
}

static void renumber(const ecs_kind *kind, ecs_events *events, const int32_t *new_rows, int32_t count) {
    int64_t kept = 0;
    for (int64_t i = 0; i < events->count; i++) {
        int32_t match = match_of_event(kind, events, i);
        if (match >= 0 && match < count) match = new_rows[match];
        memcpy(events->records + i * kind->size + kind->match_offset, &match, sizeof match);
        if (match != ECS_CLOSED || kind->outlives_match) move_event(kind, events, kept++, i);
    }
    events->count = kept;
}

/* Follows matches to their new rows. A match that has closed has the new row ECS_CLOSED. */
void renumber_events(ecs_world *world, const int32_t *new_rows, int32_t count) {
    for (int32_t i = 0; i < world->event_kind_count; i++) {
        ecs_kind *kind = &world->kinds[world->event_kinds[i]];
        renumber(kind, &kind->previous, new_rows, count);
        renumber(kind, &kind->current, new_rows, count);
        kind->by_match.size = 0;
    }
}
