/* All that the C of a rule includes: its checks, and what OneMatch does. */
#ifndef RULE_H
#define RULE_H
#include "library/collections.h"

/* Leave the function on a fault. The innermost statement and entity that report it are kept. */
#define CHECK(site, subject, ...) \
    do { \
        int rule_fault = (__VA_ARGS__); \
        if (RULE_RARELY(rule_fault)) return rule_blame(run, site, subject), rule_fault; \
    } while (0)

#ifdef _WIN32
#define RULE_EXPORT __declspec(dllexport)
#else
#define RULE_EXPORT
#endif

#define LINK(index) (run->links + (index))

/* RULE_SPAWN leaves the entity's serial in run->detail[0], and so fixes it. RULE_SPAWN_UNNAMED, for
 * a rule that drops the serial, lets a later system's immediate spawn go first. The other verbs take
 * an id; or minus a serial, for an entity of the present match that does not exist yet. */
enum { RULE_SPAWN_UNNAMED = -1, RULE_SPAWN = 0, RULE_DESPAWN = 2, RULE_ADD_TO = 3, RULE_REMOVE_FROM = 4 };

RULE_RARE void rule_blame(rule_run *run, int32_t site, const void *subject) {
    if (run->site < 0) run->site = site;
    if (!run->subject) run->subject = subject;
}

static inline int rule_explain(rule_run *run, int fault, int64_t first, int64_t second) {
    run->detail[0].integer = first;
    run->detail[1].integer = second;
    return fault;
}

/* Each turn of a loop burns fuel, and an empty tank leads to a poll: see budget.c. */
static inline int rule_turn(rule_run *run) {
    return RULE_RARELY(--run->fuel < 0) ? run->poll(run) : RULE_OK;
}

static inline int rule_require(bool holds, int fault) { return holds ? RULE_OK : fault; }

static inline int rule_raise(rule_run *run, int note, const void *numbers, size_t size) {
    memcpy(run->message, numbers, size);
    return rule_explain(run, RULE_RAISED, 0, note);
}

/* Call a native, and take its result as the C type that the name ends in. `char` is for None. */
#define RULE_CALL(type, ...) \
    static inline int rule_call_##type(rule_run *run, const rule_word *link, const rule_word *in, \
                                       type *out) { \
        rule_word word[2]; \
        int fault = link->native(run, link + 1, in, word); \
        if (!fault && out) *out = __VA_ARGS__; \
        return fault; \
    }
RULE_CALL(char, 0)
RULE_CALL(bool, word[0].integer != 0)
RULE_CALL(int64_t, word[0].integer)
RULE_CALL(double, word[0].real)
RULE_CALL(rule_list, (rule_list){word[0].pointer, word[1].integer})

static inline int rule_index(rule_run *run, int64_t index, int64_t length, int64_t *out) {
    *out = index;
    if ((uint64_t)index < (uint64_t)length) return RULE_OK;
    if (index >= 0 || index < -length) return rule_explain(run, RULE_INDEX, index, length);
    *out = index + length;
    return RULE_OK;
}

/* `limits` is the number under which the program keeps the field's name and range. */
static inline int rule_fit(rule_run *run, int64_t value, int64_t low, int64_t high, int limits) {
    return value >= low && value <= high ? RULE_OK : rule_explain(run, RULE_FIELD, value, limits);
}

static inline int rule_big_fit(rule_run *run, rule_big value, rule_big low, rule_big high, int limits) {
    if (rule_big_order(value, low) >= 0 && rule_big_order(value, high) <= 0) return RULE_OK;
    int64_t small;
    return rule_big_narrow(value, &small) ? RULE_OVERFLOW : rule_explain(run, RULE_FIELD, small, limits);
}

static inline int rule_real_fit(rule_run *run, double value, double low, double high, int limits) {
    if (value >= low && value <= high) return RULE_OK;
    run->detail[0].real = value;
    run->detail[1].integer = limits;
    return RULE_FIELD_REAL;
}

static inline int rule_writable(const rule_run *run, const void *row) {
    bool among_scenery = (uintptr_t)row - run->scenery_start < run->scenery_size;
    return among_scenery && run->is_scenery(run, row) ? RULE_SCENERY : RULE_OK;
}

static inline void rule_note_write(rule_run *run, const void *address) {
    rule_journal *journal = &run->journal;
    if (journal->count < journal->capacity) journal->addresses[journal->count] = address;
    journal->count++;
}

static inline const void *rule_own(const rule_run *run) {
    const rule_query *matches = run->matches;
    return matches->rows[2 * ((int64_t)matches->first[0] + run->match)];
}

/* A Match record starts with its seed and its tick. */
static inline uint64_t rule_whole_seed(const rule_run *run) {
    return ((const uint64_t *)rule_own(run))[0];
}
static inline int64_t rule_seed(const rule_run *run) {
    return (int64_t)(rule_whole_seed(run) & (uint64_t)INT64_MAX);
}
static inline int64_t rule_tick(const rule_run *run) {
    return ((const int64_t *)rule_own(run))[1];
}

/* The mixing step of SplitMix64, as in ecs.roll. */
static inline uint64_t rule_mix(uint64_t word) {
    word = (word ^ (word >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94D049BB133111EB);
    return word ^ (word >> 31);
}

static inline uint64_t rule_random(uint64_t seed, int64_t purpose, int64_t seat, int64_t stamp,
                                   int64_t tick) {
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t word = rule_mix(seed * golden + (uint64_t)purpose);
    word = rule_mix(word + (uint64_t)tick * golden);
    return rule_mix(word + (((uint64_t)seat << 32) + (uint64_t)stamp + 1) * golden);
}

static inline double rule_roll(const rule_run *run, int64_t purpose, int64_t seat, int64_t stamp,
                               int64_t tick) {
    uint64_t word = rule_random(rule_whole_seed(run), purpose, seat, stamp, tick);
    return (double)(int32_t)(word >> 40) / 16777216.0;
}

/* Copy the first `size` bytes of the pointers to one entity's components. */
static inline int rule_pick(const rule_query *query, int64_t place, void *out, size_t size) {
    memcpy(out, query->rows + place * query->kind_count, size);
    return RULE_OK;
}

static inline rule_list rule_entities(const rule_run *run, const rule_word *link) {
    const rule_query *query = link->pointer;
    const int32_t *first = query->first + run->match;
    return (rule_list){query->rows + (int64_t)first[0] * query->kind_count, first[1] - first[0]};
}

static inline int rule_single(rule_run *run, const rule_word *link, void *out, size_t size) {
    const rule_query *query = link->pointer;
    int64_t count = rule_entities(run, link).count;
    if (count == 1) return rule_pick(query, query->first[run->match], out, size);
    return rule_explain(run, RULE_NOT_SINGLE, count, link - run->links);
}

static inline int rule_player(rule_run *run, const rule_word *link, int64_t seat, void *out,
                              size_t size) {
    const rule_query *query = link->pointer;
    if (seat < 0 || seat >= rule_entities(run, link).count)
        return rule_explain(run, RULE_NO_PLAYER, seat, link - run->links);
    return rule_pick(query, query->first[run->match] + seat, out, size);
}

/* Find a resource. The first link is the query for a constant, which is scenery, and the second link
 * is the query for the match's own. */
static inline int rule_resource(rule_run *run, const rule_word *link, void *out, size_t size) {
    const rule_query *constants = link->pointer;
    if (constants->first[0] == 0) return rule_single(run, link + 1, out, size);
    return rule_pick(constants, 0, out, size);
}

/* Return the place of a serial from `low` up to `end`, or -1. Serials rise by at least one from row to
 * row, which bounds the place from both ends; where none is missing, that leaves nothing to search. */
static inline int64_t rule_find_among(const int32_t *serials, int64_t low, int64_t end, int64_t serial) {
    if (low == end || serial < serials[low] || serial > serials[end - 1]) return -1;
    int64_t last = rule_min(end - 1, low + (serial - serials[low]));
    low = rule_max(low, end - 1 - (serials[end - 1] - serial));
    for (int64_t count = last - low + 1; count > 1; count -= count / 2)
        low += serials[low + count / 2] <= serial ? count / 2 : 0;
    return serials[low] == serial ? low : -1;
}

/* Return the place in a query of a member of the match, or of scenery on any level; or -1. */
static inline int64_t rule_find(const rule_run *run, const rule_query *query, int64_t serial) {
    const int32_t *first = query->first;
    int64_t own = rule_find_among(query->serials, first[run->match], first[run->match + 1], serial);
    return own >= 0 ? own : rule_find_among(query->serials, 0, first[0], serial);
}

/* As rule_find, but scenery that is not on the match's level is not found. */
static inline int64_t rule_find_present(const rule_run *run, const rule_query *query, int64_t serial) {
    int64_t place = rule_find(run, query, serial);
    return place >= 0 && place < query->first[0] && run->on_other_level(run, serial) ? -1 : place;
}

static inline bool rule_has(const rule_run *run, const rule_word *link, int64_t serial) {
    return rule_find_present(run, link->pointer, serial) >= 0;
}

static inline int rule_get(rule_run *run, const rule_word *link, int64_t serial, void *out,
                           size_t size) {
    int64_t place = rule_find_present(run, link->pointer, serial);
    if (place < 0) return rule_explain(run, RULE_MISSING, serial, link - run->links);
    return rule_pick(link->pointer, place, out, size);
}

static inline rule_list rule_events(const rule_run *run, const rule_word *link) {
    const rule_inbox *inbox = link->pointer;
    if (inbox->count == 0) return (rule_list){NULL, 0};
    const int64_t *first = inbox->first + run->match;
    return (rule_list){inbox->records + first[0] * inbox->size, first[1] - first[0]};
}

/* An event's record starts with the row of its match. */
static inline int rule_emit(rule_run *run, const rule_word *kind, const void *event, size_t size) {
    int fault = run->admit(run, (int64_t)size);
    if (fault != RULE_OK) return fault;
    char *record = run->emit(run, kind->integer, 1);
    if (!record) return RULE_NO_MEMORY;
    for (size_t i = sizeof(int32_t); i < size; i++) record[i] = ((const char *)event)[i];
    *(int32_t *)(void *)record = run->match;
    return RULE_OK;
}

/* An order is an event whose record goes on with its seat. */
static inline int rule_send(rule_run *run, const rule_word *kind, const void *order, size_t size) {
    int32_t *copy = run->allocate(run, (int64_t)size);
    if (!copy) return RULE_NO_MEMORY;
    for (size_t i = 0; i < size; i++) ((char *)copy)[i] = ((const char *)order)[i];
    copy[1] = run->seat;
    return rule_emit(run, kind, copy, size);
}

static inline int rule_spawn(rule_run *run, const rule_word *kinds, int32_t count,
                             const void *const *records, int64_t *serial) {
    int64_t match = rule_match_id(run, run->match);
    int fault = run->queue(run, serial ? RULE_SPAWN : RULE_SPAWN_UNNAMED, match, count, kinds, records);
    if (serial) *serial = run->detail[0].integer;
    return fault;
}

/* Queue a despawn, add or remove. The first link is the query for every entity's id, and the kinds
 * follow it. Like any command, this passes over an entity that is gone. */
static inline int rule_change(rule_run *run, const rule_word *link, int32_t verb, int64_t serial,
                              int32_t count, const void *const *records) {
    const rule_query *everyone = link->pointer;
    int64_t place = rule_find(run, everyone, serial);
    if (place < 0) return serial > 0 ? run->queue(run, verb, -serial, count, link + 1, records) : RULE_OK;
    if (place < everyone->first[0]) return RULE_SCENERY;
    int64_t id = *(const int64_t *)everyone->rows[place];
    return run->queue(run, verb, id, count, link + 1, records);
}

/* Move on to the next match in which the step runs. Start with run->match at -1. */
static inline bool rule_next_match(rule_run *run) {
    run->scratch_used = 0;
    while (++run->match < run->match_count)
        if (!run->mask || run->mask[run->match]) return true;
    return false;
}

#endif
