/* Change detection: a rule compares components with the copies that it sent itself a tick ago. */
#include <string.h>

#include "index.h"

/* The fields of a memory are those of the component, so they lie as in its record. */
typedef struct {
    int32_t match;
    int64_t serial;
    char last[];
} memory;

enum { QUERY, INBOX, SIZE, LANES };

static int prepare(rule_run *run, const rule_word *links) {
    int fault = rule_index_rows(run, links[QUERY].pointer);
    return fault ? fault : rule_index_inbox(run, links[INBOX].pointer);
}

static const memory *memory_at(const rule_word *links, rule_list memories, int64_t i) {
    const rule_inbox *inbox = links[INBOX].pointer;
    return (const void *)((const char *)memories.items + i * inbox->size);
}

/* A match's memories were sent in order of serial. */
static const memory *recall(const rule_run *run, const rule_word *links, int64_t serial) {
    rule_list memories = rule_events(run, links + INBOX);
    int64_t low = 0;
    for (int64_t count = memories.count; count > 1; count -= count / 2)
        low += memory_at(links, memories, low + count / 2)->serial <= serial ? count / 2 : 0;
    const memory *found = memories.count ? memory_at(links, memories, low) : NULL;
    return found && found->serial == serial ? found : NULL;
}

static double real_at(const char *bytes, int size) {
    float single;
    double whole;
    memcpy(size == 4 ? (void *)&single : (void *)&whole, bytes, size == 4 ? 4 : 8);
    return size == 4 ? single : whole;
}

/* From one zero to the other is no change, and neither is from NaN to NaN. */
static bool differs(const rule_word *links, const char *now, const char *then) {
    const uint8_t *lanes = links[LANES].pointer;
    for (int64_t i = 0; i < links[SIZE].integer; i++) {
        if (lanes[i] == 1 && now[i] != then[i]) return true;
        if (lanes[i] <= 1) continue;
        double one = real_at(now + i, lanes[i]), other = real_at(then + i, lanes[i]);
        if (one != other && !(isnan(one) && isnan(other))) return true;
    }
    return false;
}

static int is_new(rule_run *run, const rule_word *links, int64_t serial, bool by_value,
                  rule_word *out) {
    const rule_query *query = links[QUERY].pointer;
    int fault = prepare(run, links);
    if (fault) return fault;
    int64_t place = rule_find(run, query, serial);
    const memory *last = recall(run, links, serial);
    out->integer = place >= query->first[0] &&
                   (!last || (by_value && differs(links, query->rows[place], last->last)));
    return RULE_OK;
}

int rule_watch_added(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    return is_new(run, links, in->integer, false, out);
}

int rule_watch_changed(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    return is_new(run, links, in->integer, true, out);
}

/* Each item is a serial and a record, which takes at least a byte, padded to 8 bytes. */
int rule_watch_removed(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    (void)in;
    int fault = prepare(run, links);
    if (fault) return fault;
    rule_list memories = rule_events(run, links + INBOX);
    int64_t size = links[SIZE].integer, stride = 8 + (rule_max(size, 1) + 7) / 8 * 8, count = 0;
    if ((fault = rule_burn(run, memories.count))) return fault;
    char *gone = run->allocate(run, memories.count * stride);
    if (!gone) return RULE_NO_MEMORY;
    for (int64_t i = 0; i < memories.count; i++) {
        const memory *last = memory_at(links, memories, i);
        if (rule_find(run, links[QUERY].pointer, last->serial) < 0)
            memcpy(gone + stride * count++, &last->serial, 8 + (size_t)size);
    }
    out[0].pointer = gone;
    out[1].integer = count;
    return RULE_OK;
}

/* Remember the present in the matches where the rule ran, and keep the old memories elsewhere. */
int rule_watch_remember(rule_run *run) {
    const rule_word *links = run->links;
    const rule_query *query = links[QUERY].pointer;
    const rule_inbox *inbox = links[INBOX].pointer;
    int fault = prepare(run, links);
    for (run->match = 0; !fault && run->match < run->match_count; run->match++) {
        bool ran = !run->mask || run->mask[run->match];
        rule_list rows = ran ? rule_entities(run, links + QUERY) : rule_events(run, links + INBOX);
        if (!rows.count) continue;
        char *records = run->emit(run, inbox->kind, rows.count);
        if (!records) return RULE_NO_MEMORY;
        if (!ran) memcpy(records, rows.items, (size_t)(rows.count * inbox->size));
        for (int64_t i = 0; ran && i < rows.count; i++) {
            memory *made = (void *)(records + i * inbox->size);
            made->match = run->match;
            made->serial = query->serials[query->first[run->match] + i];
            memcpy(made->last, ((void **)rows.items)[i], (size_t)links[SIZE].integer);
        }
    }
    return fault;
}
