/* The `move` system. */
#include "systems.h"
#include "world.h"

enum { MOVING, FALLING, STEP };

/* Eight rows are 24 floats, which fill six vector registers with no shuffling. gcc would unroll a
 * loop of 16 or fewer, and leave it to the SLP vectoriser, which prelude.h turns off. */
enum { BLOCK = 24 };

static void advance(float *restrict at, const float *restrict velocity, int64_t floats,
                    const float *restrict step) {
    int64_t done = 0;
    for (; done + BLOCK <= floats; done += BLOCK)
        for (int i = 0; i < BLOCK; i++) at[done + i] += velocity[done + i] * step[i];
    for (int i = 0; done + i < floats; i++) at[done + i] += velocity[done + i] * step[i];
}

static float *floats_of(const rule_part *part, int column) { return (void *)part->columns[column]; }

/* Whether a table has a component, such as Body, whose own system moves its entities. The query does
 * not name such components, since that would reserve their names in every world. */
static bool is_moved_elsewhere(const ecs_world *world, const ecs_table *table) {
    for (int32_t i = 0; i < table->stored_count; i++)
        if (world->kinds[table->stored[i].kind].moves_its_entity) return true;
    return false;
}

int systems_move(rule_run *run) {
    rule_query *moving = run->links[MOVING].pointer, *falling = run->links[FALLING].pointer;
    if (run->index_parts(run, moving) || run->index_parts(run, falling)) return RULE_NO_MEMORY;
    float step[BLOCK];
    for (int i = 0; i < BLOCK; i++) step[i] = (float)run->links[STEP + i % 3].real;

    const ecs_world *world = run->world;
    for (int32_t p = 0; p < moving->part_count; p++) {
        const rule_part *part = moving->parts + p;
        if (is_moved_elsewhere(world, part->table)) continue;
        float *at = floats_of(part, 0), *velocity = floats_of(part, 1);
        for (int64_t first, end = 0; rule_next_stretch(run->mask, part, &first, &end);)
            advance(at + 3 * first, velocity + 3 * first, 3 * (end - first), step);
    }
    for (int32_t p = 0; p < falling->part_count; p++) {
        const rule_part *part = falling->parts + p;
        float *velocity = floats_of(part, 0), *pull = floats_of(part, 1);
        for (int64_t first, end = 0; rule_next_stretch(run->mask, part, &first, &end);)
            for (int64_t row = first; row < end; row++) velocity[3 * row + 2] -= pull[row];
    }
    return RULE_OK;
}
