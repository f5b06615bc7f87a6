/* The `collide` system: from each match's contacts to its events. */
#include "scene.h"

enum { LIMIT = SCENE_LINKS, HIT, OVERLAP_BEGIN, OVERLAP_END, OVERLAPPING };

/* Sort the loaded match's contacts into hits, which block, and overlaps. */
static void list_events(scene *s, int32_t match) {
    const bc_contact *contacts = s->contacts.items;
    for (int64_t i = 0; i < s->contacts.count; i++) {
        const bc_contact *contact = contacts + i;
        const collider_ref *first = collider_of(s, match, contact->a), *second = collider_of(s, match, contact->b);
        const bc_filter *a = s->shapes.filter + contact->a, *b = s->shapes.filter + contact->b;
        assert(contact->a < contact->b && contact->b >= s->scenery && contact->depth > 0);
        int64_t name = match == OUTSIDE_MATCHES ? *first->id : first->serial;
        contact_event event = {{match, 0, name, second->serial, a->channel, b->channel},
                               .depth = contact->depth};
        memcpy(event.normal, contact->normal, sizeof event.normal);
        memcpy(event.point, contact->point, sizeof event.point);
        bool blocks = (a->block & b->channel) || (b->block & a->channel);
        list_append(blocks ? &s->hits : &s->overlaps, sizeof event, &event);
    }
}

/* Whether the step's mask lets a match run. A closed match goes by the mask for outside matches. */
static bool runs_in(const rule_run *run, int32_t match) {
    return !run->mask || run->mask[match < 0 ? -1 : match];
}

/* As with a column system, the matches that the mask leaves out are checked and counted too. */
static int find_events(rule_run *run, scene *s) {
    int64_t allowed = run->links[LIMIT].integer, most = 0;
    int32_t busiest = OUTSIDE_MATCHES;
    list_reset(&s->hits);
    list_reset(&s->overlaps);
    if (!s->valid_scenery) return RULE_REFUSED;
    for (int32_t match = OUTSIDE_MATCHES; match < run->match_count; match++) {
        if (s->first[match] == s->first[match + 1]) continue;
        int fault = scene_meter(run, s, match);
        if (fault) return fault;
        if (!scene_load(s, run, match)) return RULE_REFUSED;
        int status = dynamic_contacts(&s->search, &s->forest, list_limited(&s->contacts, allowed));
        allowed -= s->contacts.count;
        if (status == BC_NO_MEMORY) return RULE_NO_MEMORY;
        if (s->contacts.count >= most) {
            most = s->contacts.count;
            busiest = match;
        }
        if (status == BC_TOO_MANY || allowed < 0) {
            run->match = busiest; /* All matches share the limit, so the last need not be at fault. */
            return RULE_REFUSED;
        }
        if (runs_in(run, match)) list_events(s, match);
        if ((fault = scene_meter(run, s, match))) return fault;
    }
    return s->hits.status || s->overlaps.status ? RULE_NO_MEMORY : RULE_OK;
}

/* Send the first `size` bytes of each event in a list. */
static inline bool send(rule_run *run, int link, const bc_list *list, size_t size) {
    if (!list->count) return true;
    const contact_event *events = list->items;
    char *records = run->emit(run, run->links[link].integer, list->count);
    for (size_t i = 0; records && i < (size_t)list->count; i++)
        memcpy(records + i * size, events + i, size);
    return records;
}

static bool same_pair(const pair_event *one, const pair_event *other) {
    return one->match == other->match && one->a == other->a && one->b == other->b;
}

/* A pair that overlapped in the last tick, or does in this one. */
typedef struct { const pair_event *pair; bool lasts; } overlap;

/* Mark the overlaps that are in both the last tick and this one, through a hash table with open addressing. */
static bool mark_lasting(rule_run *run, overlap *all, int64_t count) {
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    int bits = 1;
    while (INT64_C(1) << bits < 2 * count) bits++;
    size_t slots = (size_t)1 << bits;
    overlap **table = run->allocate(run, (int64_t)(slots * sizeof *table));
    if (!table) return false;
    for (size_t i = 0; i < slots; i++) table[i] = NULL;
    for (overlap *each = all; each < all + count; each++) {
        const pair_event *p = each->pair;
        /* All closed matches have one number, so their pairs can look alike and yet differ. */
        if (p->match == ECS_CLOSED) continue;
        uint64_t hash = (((uint64_t)p->match * golden + (uint64_t)p->a) * golden + (uint64_t)p->b);
        size_t slot = (size_t)(hash * golden >> (64 - bits));
        while (table[slot] && !same_pair(table[slot]->pair, p)) slot = (slot + 1) & (slots - 1);
        if (table[slot]) table[slot]->lasts = each->lasts = true;
        table[slot] = each;
    }
    return true;
}

static bool send_changes(rule_run *run, int link, const overlap *all, int64_t count, size_t size) {
    for (const overlap *each = all; each < all + count; each++) {
        if (each->lasts) continue;
        void *record = run->emit(run, run->links[link].integer, 1);
        if (!record) return false;
        memcpy(record, each->pair, size);
    }
    return true;
}

/* Begin the overlaps that are new, and end the last tick's overlaps that are gone. */
static bool compare_overlaps(rule_run *run, const bc_list *overlaps) {
    const ecs_world *world = run->world;
    const ecs_kind *kind = world->kinds + run->links[OVERLAPPING].integer;
    int64_t most = kind->previous.count + kind->current.count + overlaps->count, before = 0;
    if (!most) return true;
    overlap *all = run->allocate(run, most * (int64_t)sizeof *all);
    if (!all) return false;
    for (int age = 1; age >= 0; age--) {
        const ecs_events *sent = age ? &kind->previous : &kind->current;
        const pair_event *pairs = (const void *)sent->records;
        for (int64_t i = 0; i < sent->count; i++) {
            bool earlier = sent->senders[i] < world->place || world->place == ECS_BETWEEN_TICKS;
            if (earlier != age && runs_in(run, pairs[i].match))
                all[before++] = (overlap){pairs + i, false};
        }
    }
    const contact_event *now = overlaps->items;
    bool unchanged = before == overlaps->count;
    for (int64_t i = 0; i < overlaps->count; i++) {
        all[before + i] = (overlap){&now[i].pair, false};
        unchanged = unchanged && same_pair(all[i].pair, &now[i].pair);
    }
    return unchanged ||
           (mark_lasting(run, all, before + overlaps->count) &&
            send_changes(run, OVERLAP_BEGIN, all + before, overlaps->count, sizeof *now) &&
            send_changes(run, OVERLAP_END, all, before, sizeof now->pair));
}

static bool keep_open(rule_run *run, const pair_event *open_pair) {
    void *record = run->emit(run, run->links[OVERLAPPING].integer, 1);
    return record && memcpy(record, open_pair, sizeof *open_pair);
}

/* Hand the open overlaps to the next tick, in order of match. A match that the mask leaves out
 * keeps the open overlaps that it had. */
static bool carry_over_overlaps(rule_run *run, const bc_list *overlaps) {
    if (!run->mask) return send(run, OVERLAPPING, overlaps, sizeof(pair_event));
    const ecs_world *world = run->world;
    const ecs_events *last = &world->kinds[run->links[OVERLAPPING].integer].previous;
    const contact_event *found = overlaps->items;
    int64_t next = 0;
    bool room = true;
    for (int64_t i = 0; room && i < last->count; i++) {
        const pair_event *open_pair = (const pair_event *)(const void *)last->records + i;
        if (open_pair->match == ECS_CLOSED || runs_in(run, open_pair->match)) continue;
        while (room && next < overlaps->count && found[next].pair.match < open_pair->match)
            room = keep_open(run, &found[next++].pair);
        room = room && keep_open(run, open_pair);
    }
    while (room && next < overlaps->count) room = keep_open(run, &found[next++].pair);
    return room;
}

int bc_collide(rule_run *run) {
    if (run->mask && !memchr(run->mask - 1, true, (size_t)run->match_count + 1))
        return carry_over_overlaps(run, &(bc_list){0}) ? RULE_OK : RULE_NO_MEMORY;
    scene *s = scene_of(run, run->links);
    int fault = s ? find_events(run, s) : RULE_NO_MEMORY;
    if (fault) return fault;
    bool sent = send(run, HIT, &s->hits, sizeof(contact_event)) &&
                compare_overlaps(run, &s->overlaps) &&
                carry_over_overlaps(run, &s->overlaps);
    return sent ? RULE_OK : RULE_NO_MEMORY;
}

int bc_between(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    const char *events = in[0].pointer;
    int64_t count = in[1].integer, size = in[2].integer, kept = 0;
    int64_t first = in[3].integer, second = in[4].integer;
    assert(!count || size >= (int64_t)(links->integer ? sizeof(contact_event) : sizeof(pair_event)));
    char *records = NULL;
    for (int64_t i = 0; i < count; i++) {
        const pair_event *given = (const void *)(events + i * size);
        bool straight = (given->channel_a & first) && (given->channel_b & second);
        if (!straight && !((given->channel_b & first) && (given->channel_a & second))) continue;
        if (!records && !(records = run->allocate(run, (count - i) * size))) return RULE_NO_MEMORY;
        void *made = memcpy(records + kept++ * size, given, (size_t)size);
        if (straight) continue;
        *(pair_event *)made =
            (pair_event){given->match, 0, given->b, given->a, given->channel_b, given->channel_a};
        for (int k = 0; links->integer && k < 3; k++) {
            float *normal = ((contact_event *)made)->normal;
            normal[k] = 0 - normal[k]; /* Unlike a minus sign, this makes no -0. */
        }
    }
    out[0].pointer = records;
    out[1].integer = kept;
    return RULE_OK;
}
