/* A tick's inputs: their check, their way to the seats' entities, and their stamps. */
#include <string.h>

#include "index.h"

#define READ_AS(type) \
    do { \
        bool sound = true; \
        for (int64_t i = 0; i < count; i++) { \
            type value; \
            memcpy(&value, records + i * size + control->offset, sizeof value); \
            sound &= ((double)value >= control->low) & ((double)value <= control->high); \
        } \
        return sound; \
    } while (0)

/* Tell whether one control is within its range in each of some input records. */
static bool all_in_range(const rule_control *control, const char *records, int64_t count, int64_t size) {
    bool is_signed = control->type == 'i', real = control->type == 'f';
    switch (control->size) {
    case 1: if (is_signed) READ_AS(int8_t); READ_AS(uint8_t);
    case 2: if (is_signed) READ_AS(int16_t); READ_AS(uint16_t);
    case 4: if (real) READ_AS(float); if (is_signed) READ_AS(int32_t); READ_AS(uint32_t);
    default: if (real) READ_AS(double); if (is_signed) READ_AS(int64_t); READ_AS(uint64_t);
    }
}

int rule_take_inputs(rule_run *run, const rule_seats *seats, const char *inputs) {
    const ecs_world *world = run->world;
    const rule_query *query = seats->query;
    int64_t count = (int64_t)world->match_count * seats->seats;
    int64_t size = world->kinds[query->kinds[0]].size;
    int fault = rule_index_parts(run, seats->query);
    if (fault != RULE_OK) return fault;
    if (query->part_count != 1 || query->parts->count != count || !query->parts->members)
        return RULE_INPUTS;
    bool sound = true;
    for (int64_t match = 0; match < world->match_count; match++) {
        const int32_t *members = query->parts->members + 2 * match * seats->seats;
        sound &= (members[0] == match) & (members[2 * (seats->seats - 1)] == match);
    }
    for (int32_t c = 0; c < seats->control_count; c++)
        sound &= all_in_range(seats->controls + c, inputs, count, size);
    if (!sound) return RULE_INPUTS;
    memmove(query->parts->columns[0], inputs, (size_t)(count * size));
    return RULE_OK;
}

int rule_stamps(rule_run *run, int64_t purpose, uint32_t *stamps) {
    const ecs_world *world = run->world;
    int fault = rule_index_rows(run, run->matches);
    if (fault != RULE_OK) return fault;
    void *const *rows = run->matches->rows + 2 * (int64_t)run->matches->first[0];
    for (int64_t row = 0, count = world->match_count; row < count; row++) {
        const ecs_match *match = rows[2 * row];
        stamps[row] = (uint32_t)(rule_random(match->seed, purpose, 0, 0, match->tick) >> 32) | 1;
    }
    return RULE_OK;
}
