/* Drives `simulate` without Python, for .ci/native. It prints one hash of some tumbling heaps, and
 * checks that each width of vector gives it, and that each allocation can fail with nothing moved.
 * Link it with -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc. */
#include "rigid/step.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WALLS = 5, MATCHES = 3, EACH = 45, ROWS = WALLS + MATCHES * EACH, TICKS = 700, MOST_EVENTS = 2000 };
enum { POSITION = ECS_CONSTANT + 1, SHAPE, COLLIDER, VELOCITY, ROTATION, SPIN, MOVER, BODY, WARM_START, IMPACT, KINDS };

static long until_failure = -1;
void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void *__wrap_malloc(size_t), *__wrap_calloc(size_t, size_t), *__wrap_realloc(void *, size_t);
void *__wrap_malloc(size_t size) { return until_failure-- ? __real_malloc(size) : NULL; }
void *__wrap_calloc(size_t n, size_t size) { return until_failure-- ? __real_calloc(n, size) : NULL; }
void *__wrap_realloc(void *p, size_t size) { return until_failure-- ? __real_realloc(p, size) : NULL; }

static void require(bool holds, const char *claim) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", claim);
    exit(1);
}

/* All that a tick reads or writes. The first rows are scenery, in a table that has no Body. */
static struct {
    float position[ROWS][3], rotation[ROWS][4], velocity[ROWS][3], spin[ROWS][3];
    bc_shape_record shape[ROWS];
    bc_collider_record collider[ROWS];
    body_record body[ROWS];
    int64_t id[ROWS], warm_count, impact_count;
    warm_start warm_starts[MOST_EVENTS];
    impact impacts[MOST_EVENTS];
} now, before, after;

static struct { const void *key; void *block; void (*release)(void *); } caches[2];

static void *cache(rule_run *run, const void *key, int64_t size, void (*release)(void *)) {
    (void)run;
    int i = caches[0].block && caches[0].key != key;
    if (!caches[i].block) caches[i].block = calloc(1, (size_t)size);
    caches[i].key = key;
    caches[i].release = release;
    return caches[i].block;
}

static void drop_caches(void) {
    for (int i = 0; i < 2; i++) {
        if (caches[i].block) caches[i].release(caches[i].block);
        free(caches[i].block);
        caches[i].block = NULL;
    }
}

static void *emit(rule_run *run, int64_t kind, int64_t count) {
    (void)run;
    require(count <= MOST_EVENTS, "the events fit");
    *(kind == IMPACT ? &now.impact_count : &now.warm_count) = count;
    return kind == IMPACT ? (void *)now.impacts : (void *)now.warm_starts;
}

static int is_indexed(rule_run *run, rule_query *query) { return (void)run, (void)query, RULE_OK; }

static int refuel(rule_run *run) { return run->fuel = RULE_TANK, RULE_OK; }

static int tick(int lanes) {
    static int32_t senders[MOST_EVENTS], serials[ROWS], first[MATCHES + 1], no_rows[MATCHES + 1];
    static void *rows[ROWS][5];
    static ecs_slot slots[ROWS];
    static uint64_t epoch;
    static const int32_t query_kinds[] = {POSITION, SHAPE, COLLIDER, ECS_ENTITY, ROTATION};
    for (int32_t i = 0; i < ROWS; i++) {
        void *row[] = {now.position[i], now.shape + i, now.collider + i, now.id + i, now.rotation[i]};
        memcpy(rows[i], row, sizeof row);
        serials[i] = i < WALLS ? i : WALLS + (i - WALLS) % EACH;
        slots[i] = (ecs_slot){i, i >= WALLS, i};
    }
    for (int32_t m = 0; m <= MATCHES; m++) first[m] = WALLS + m * EACH;
    char *columns[KINDS] = {[VELOCITY] = (char *)now.velocity, [SPIN] = (char *)now.spin, [BODY] = (char *)now.body};
    uint64_t mask = 1 << POSITION | 1 << SHAPE | 1 << COLLIDER | 1 << VELOCITY | 1 << ROTATION | 1 << SPIN | 1 << BODY;
    ecs_table walls = {.count = WALLS, .scenery = true};
    ecs_table bodies = {.count = ROWS, .kind_limit = KINDS, .mask = &mask, .columns = columns};
    ecs_table *tables[] = {&walls, &bodies};
    ecs_kind kinds[KINDS] = {[WARM_START] = {.previous = {(char *)now.warm_starts, senders, now.warm_count, 0}}};
    ecs_world world = {tables, tables, 2, kinds, KINDS, .version = 1, .scenery_version = 1, .slots = slots};
    rule_part part = {MATCHES * EACH, columns, serials, &bodies};
    rule_query unrotated = {.kind_count = 4, .first = no_rows};
    rule_query rotated = {.kind_count = 5, .kinds = query_kinds, .part_count = 1, .parts = &part, .rows = (void **)rows,
                          .serials = serials, .first = first};
    const rule_word links[] = {
        {.pointer = &unrotated}, {.pointer = &rotated}, {.pointer = &unrotated}, {.pointer = &unrotated}, {.real = 1e15},
        {POSITION}, {SHAPE}, {COLLIDER}, {VELOCITY}, {ROTATION}, {SPIN}, {MOVER}, {BODY}, {KINDS}, {KINDS}, {KINDS},
        {.real = 1.0 / 60}, {.real = 0}, {.real = -10}, {.real = 0}, {8}, {true}, {lanes}, {WARM_START}, {IMPACT},
    };
    rule_run run = {&world, links, .match_count = MATCHES, .index_parts = is_indexed, .index_rows = is_indexed,
                    .emit = emit, .poll = refuel, .cache = cache, .epoch = ++epoch};
    return bodies_simulate(&run);
}

/* From 0 to 1, in steps of 1/64. */
static float share(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (float)(*state >> 58) / 64;
}

static void build(void) {
    static const float WALL[WALLS][3] = {{0, -9, 0}, {11.5, 0, 0}, {-11.5, 0, 0}, {0, 0, 11.5}, {0, 0, -11.5}};
    uint64_t state = 1;
    memset(&now, 0, sizeof now);
    for (int32_t i = 0; i < ROWS; i++) {
        now.id[i] = i;
        now.collider[i].filter = (bc_filter){1, 0, 1};
        now.rotation[i][3] = 1;
        if (i < WALLS) {
            now.shape[i] = (bc_shape_record){BC_BOX, {9, i ? 99 : 9, 9}};
            memcpy(now.position[i], WALL[i], sizeof WALL[i]);
            continue;
        }
        int32_t n = (i - WALLS) % EACH, cell[3] = {n % 3 - 1, n / 9 + 1, n / 3 % 3 - 1};
        now.shape[i].kind = (int32_t)(share(&state) * 3);
        for (int k = 0; k < 3; k++) {
            now.position[i][k] = 1.625f * (float)cell[k];
            now.shape[i].size[k] = 0.25f + share(&state) / 8;
            now.rotation[i][k] = 4 * share(&state) - 2;
        }
        body_record *b = now.body + i;
        b->density = b->gravity_scale = 1;
        b->friction = 0.5f;
        b->rolling_resistance = 0.0625f;
        b->bounce = n % 4 ? 0 : 0.5f;
        b->locked = n % 11 ? 0 : LOCK_SPIN_X;
    }
}

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 1099511628211u;
    return hash;
}

static uint64_t tumble(int lanes) {
    uint64_t hash = 14695981039346656037u;
    build();
    for (int i = 0; i < TICKS; i++) {
        now.impact_count = 0;
        require(tick(lanes) == RULE_OK, "every tick is taken");
        hash = mix(hash, &now, (size_t)((char *)now.shape - (char *)&now));
        hash = mix(hash, now.warm_starts, (size_t)now.warm_count * sizeof(warm_start));
        hash = mix(hash, now.impacts, (size_t)now.impact_count * sizeof(impact));
    }
    for (int i = WALLS; i < ROWS; i++)
        require(now.body[i].asleep && now.position[i][1] > 0.2f, "the heaps sleep above the floor");
    return hash;
}

static bool is_now(const void *other) { return !memcmp(&now, other, sizeof now); }

static void run_out_of_memory(void) {
    build();
    for (int i = 0; i < 80; i++) tick(8);
    memcpy(&before, &now, sizeof now);
    tick(8);
    memcpy(&after, &now, sizeof now);
    for (long allowed = 0;; allowed++) {
        drop_caches();
        memcpy(&now, &before, sizeof now);
        until_failure = allowed;
        int fault = tick(8);
        if (until_failure >= 0) break;
        require(fault == RULE_NO_MEMORY && is_now(&before), "a failed allocation is reported, and nothing moves");
        require(tick(8) == RULE_OK && is_now(&after), "the next try is as if there had been no other");
    }
    until_failure = -1;
    drop_caches();
}

int main(void) {
    uint64_t hash = tumble(8);
    require(tumble(4) == hash && tumble(1) == hash, "each width gives the same bits");
    run_out_of_memory();
    printf("%016" PRIx64 "\n", hash);
    return 0;
}
