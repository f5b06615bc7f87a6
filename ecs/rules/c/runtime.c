/* Runs steps one after another, and gives them the services that `rule_run` lists. */
#include <stdlib.h>
#include <string.h>

#include "index.h"

_Static_assert((int)RULE_SPAWN == ECS_SPAWN && (int)RULE_DESPAWN == ECS_DESPAWN &&
                   (int)RULE_ADD_TO == ECS_ADD && (int)RULE_REMOVE_FROM == ECS_REMOVE,
               "rule.h names the queue's verbs");

enum { FEW_KINDS = 32 };

struct rule_block {
    struct rule_block *next;
    const void *key;
    void (*release)(void *);
    int64_t size;
    int64_t bytes[];
};

static struct rule_block *push_block(struct rule_block **list, int64_t size) {
    struct rule_block *block = calloc(1, sizeof *block + (size_t)size);
    if (!block) return NULL;
    block->next = *list;
    block->size = size;
    return *list = block;
}

static void free_blocks(struct rule_block **list) {
    for (struct rule_block *block; (block = *list); free(block)) {
        if (block->release) block->release(block->bytes);
        *list = block->next;
    }
}

/* Hand out scratch memory. A full block stays until the next step, since its bytes are still in
 * use. */
static void *allocate(rule_run *run, int64_t size) {
    size = (size + 7) / 8 * 8;
    if (!run->scratch || run->scratch_used + size > run->scratch->size) {
        if (!push_block(&run->scratch, 2 * (run->scratch_used + size) + 1024)) return NULL;
        run->scratch_used = 0;
    }
    run->scratch_used += size;
    return (char *)run->scratch->bytes + run->scratch_used - size;
}

static void *cache(rule_run *run, const void *key, int64_t size, void (*release)(void *)) {
    struct rule_block *block = run->caches;
    while (block && block->key != key) block = block->next;
    if (!block && !(block = push_block(&run->caches, size))) return NULL;
    block->key = key;
    block->release = release;
    return block->bytes;
}

static void *emit(rule_run *run, int64_t kind, int64_t count) {
    return ecs_emit(run->world, (int32_t)kind, count);
}

static void *emit_unfilled(rule_run *run, int64_t kind, int64_t count) {
    return ecs_emit_unfilled(run->world, (int32_t)kind, count);
}

static int queue(rule_run *run, int32_t verb, int64_t id, int32_t count, const rule_word *kinds,
                 const void *const *records) {
    const ecs_kind *known = ((const ecs_world *)run->world)->kinds;
    int64_t bytes = 0;
    for (int32_t i = 0; verb != ECS_REMOVE && i < count; i++) bytes += known[kinds[i].integer].size;
    int fault = rule_admit(run, bytes);
    if (fault != RULE_OK) return fault;
    int32_t few[FEW_KINDS], *numbers = count <= FEW_KINDS ? few : allocate(run, 4 * (int64_t)count);
    if (!numbers) return RULE_NO_MEMORY;
    for (int32_t i = 0; i < count; i++) numbers[i] = (int32_t)kinds[i].integer;
    return rule_queue_command(run, verb, id, count, numbers, records);
}

/* Return the row of a table in which an address lies, or -1. */
static int64_t row_at(const ecs_table *table, const void *address) {
    for (int32_t c = 0; c < table->stored_count; c++) {
        const ecs_stored *column = table->stored + c;
        uintptr_t offset = (uintptr_t)address - (uintptr_t)column->records;
        if (offset < (uintptr_t)(table->count * column->size)) return (int64_t)offset / column->size;
    }
    return -1;
}

static bool is_scenery(const rule_run *run, const void *row) {
    const ecs_world *world = run->world;
    for (const ecs_table *table = world->of_scenery; table; table = table->next_of_scenery)
        if (row_at(table, row) >= 0) return true;
    return false;
}

static int64_t find(const rule_run *run, int64_t serial) { return ecs_find(run->world, run->match, serial); }

static bool on_other_level(const rule_run *run, int64_t serial) {
    return ecs_on_other_level(run->world, serial, ecs_level_of(run->world, rule_match_id(run, run->match)));
}

static void bound_scenery(rule_run *run, const ecs_world *world) {
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (const ecs_table *table = world->of_scenery; table; table = table->next_of_scenery) {
        for (int32_t c = 0; table->count && c < table->stored_count; c++) {
            uintptr_t first = (uintptr_t)table->stored[c].records;
            uintptr_t last = first + (uintptr_t)(table->count * table->stored[c].size);
            start = first < start ? first : start;
            end = last > end ? last : end;
        }
    }
    run->scenery_start = start;
    run->scenery_size = end ? end - start : 0;
    run->scenery_version = world->scenery_version;
}

bool rule_locate(const rule_run *run, const void *row, int32_t *match, int64_t *entity) {
    const ecs_world *world = run->world;
    for (int32_t t = 0; t < world->table_count; t++) {
        const ecs_table *table = world->tables[t];
        int64_t at = row_at(table, row);
        if (at < 0) continue;
        const ecs_member *members = (const void *)ecs_column(table, ECS_MEMBER);
        const int32_t *serials = (const void *)ecs_column(table, ECS_SCENERY);
        const int64_t *ids = (const void *)ecs_column(table, ECS_ENTITY);
        *match = members ? members[at].match : serials ? run->match : -1;
        *entity = members ? members[at].serial : serials ? serials[at] : ids[at];
        return true;
    }
    return false;
}

void rule_open(rule_run *run, void *world, rule_query *matches, int (*check_signals)(void)) {
    *run = (rule_run){
        .world = world, .matches = matches, .check_signals = check_signals,
        .index_parts = rule_index_parts, .index_rows = rule_index_rows,
        .index_inbox = rule_index_inbox, .emit = emit, .queue = queue, .is_scenery = is_scenery,
        .poll = rule_poll, .admit = rule_admit, .allocate = allocate, .cache = cache,
        .on_other_level = on_other_level, .find = find, .emit_unfilled = emit_unfilled,
    };
}

void rule_close(rule_run *run) {
    free_blocks(&run->scratch);
    free_blocks(&run->caches);
    free(run->own_mask);
    free(run->meter.accounts);
}

int rule_begin_step(rule_run *run, const rule_step *step) {
    ecs_world *world = run->world;
    if (step->place >= 0) world->place = step->place;
    if (run->scratch) free_blocks(&run->scratch->next);
    run->links = step->links;
    run->scratch_used = 0;
    run->epoch++;
    run->fuel = RULE_TANK;
    run->site = run->match = -1;
    run->subject = run->members = NULL;
    run->match_count = world->match_count;
    if (run->scenery_version != world->scenery_version) bound_scenery(run, world);
    if (step->condition && !run->mask) {
        run->own_mask = rule_reserve(run->own_mask, &run->own_mask_capacity, run->match_count + 1);
        if (!run->own_mask) return RULE_NO_MEMORY;
        run->mask = memset(run->own_mask + 1, true, (size_t)run->match_count);
    }
    if (step->condition) run->mask[-1] = false;
    return run->matches->rows_version == world->version ? RULE_OK : rule_index_rows(run, run->matches);
}

/* Writes the nanoseconds from each lap to the next. With no `times`, it reads no clock. */
typedef struct { int64_t *times, last; } stopwatch;

static stopwatch start_watch(int64_t *times) { return (stopwatch){times, times ? rule_wall_time() : 0}; }

static void lap(stopwatch *watch) {
    if (!watch->times) return;
    int64_t now = rule_wall_time();
    *watch->times++ = rule_max(now - watch->last, 0); /* The wall clock can be set back. */
    watch->last = now;
}

static int play_steps(rule_run *run, const rule_step *steps, int32_t count, stopwatch *watch) {
    int fault = RULE_OK;
    for (int32_t i = 0; i < count && fault == RULE_OK; i++) {
        const rule_step *step = steps + i;
        run->step = i;
        fault = rule_begin_step(run, step);
        if (fault == RULE_OK) fault = step->function(run);
        if (step->last || fault != RULE_OK) run->mask = NULL;
        if (step->last) lap(watch);
    }
    if (fault != RULE_OK) run->match = rule_match_at_work(run);
    return fault;
}

int rule_play(rule_run *run, const rule_step *steps, int32_t count, int64_t *times) {
    stopwatch watch = start_watch(times);
    return play_steps(run, steps, count, &watch);
}

int rule_play_tick(rule_run *run, const rule_step *steps, int32_t count, const rule_seats *seats,
                   const char *inputs, int64_t *times) {
    stopwatch watch = start_watch(times);
    int fault = seats ? rule_take_inputs(run, seats, inputs) : RULE_OK;
    if (fault != RULE_OK) return fault;
    lap(&watch);
    ecs_begin_tick(run->world);
    fault = play_steps(run, steps, count, &watch);
    ecs_end_tick(run->world);
    if (fault != RULE_OK) return fault;
    run->detail[0].integer = ecs_finish_tick(run->world);
    lap(&watch);
    return run->detail[0].integer ? RULE_STORAGE : RULE_OK;
}
