/* Drives `simulate` without Python, for .ci/native. It prints one hash of some tumbling heaps with joints in them,
 * one of which is in the plane. It checks that each width of vector gives the hash, with and without the caches, and
 * that each allocation can fail with nothing moved. Link it with -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc. */
#include "rigid/step.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WALLS = 5, MATCHES = 3, EACH = 45, ROWS = WALLS + MATCHES * EACH, TICKS = 900, MOST_EVENTS = 2000 };
enum { JOINTS_EACH = JOINT_KINDS, JOINTS = MATCHES * JOINTS_EACH, PLANAR_MATCH = 1 };
enum {
    POSITION = ECS_CONSTANT + 1, SHAPE, COLLIDER, VELOCITY, ROTATION, SPIN, BODY, JOINT, WARM_START, IMPACT,
    ABSENT, KINDS
};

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
    joint_record joint[JOINTS];
    int64_t id[ROWS + JOINTS + MATCHES], warm_count, impact_count;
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

static warm_start sent[MOST_EVENTS];

static void *emit(rule_run *run, int64_t kind, int64_t count) {
    int64_t *held = kind == IMPACT ? &now.impact_count : &((ecs_world *)run->world)->kinds[kind].current.count;
    require((*held += count) <= MOST_EVENTS, "the events fit");
    return kind == IMPACT ? (void *)now.impacts : (void *)(sent + *held - count);
}

static int is_indexed(rule_run *run, rule_query *query) { return (void)run, (void)query, RULE_OK; }

static int refuel(rule_run *run) { return run->fuel = RULE_TANK, RULE_OK; }

static int tick(int lanes) {
    static int32_t senders[MOST_EVENTS], serials[ROWS], first[MATCHES + 1], no_rows[MATCHES + 1];
    static int32_t joint_serials[JOINTS], first_joints[MATCHES + 1];
    static void *rows[ROWS][5], *joint_rows[JOINTS][2], *match_rows[MATCHES][2];
    static ecs_slot slots[ROWS + JOINTS];
    static uint64_t epoch;
    static const int32_t query_kinds[] = {POSITION, SHAPE, COLLIDER, ECS_ENTITY, ROTATION};
    for (int32_t i = 0; i < ROWS; i++) {
        void *row[] = {now.position[i], now.shape + i, now.collider + i, now.id + i, now.rotation[i]};
        memcpy(rows[i], row, sizeof row);
        serials[i] = i < WALLS ? i : WALLS + (i - WALLS) % EACH;
        slots[i] = (ecs_slot){i, i >= WALLS, i};
    }
    for (int32_t i = 0; i < JOINTS; i++) {
        memcpy(joint_rows[i], (void *[]){now.joint + i, now.id + ROWS + i}, sizeof *joint_rows);
        joint_serials[i] = WALLS + EACH + i % JOINTS_EACH;
        slots[ROWS + i] = (ecs_slot){ROWS + i, 2, i};
    }
    for (int32_t m = 0; m <= MATCHES; m++) {
        first[m] = WALLS + m * EACH;
        first_joints[m] = m * JOINTS_EACH;
        if (m < MATCHES) match_rows[m][1] = now.id + ROWS + JOINTS + m;
    }
    static char *columns[KINDS] = {
        [POSITION] = (char *)now.position, (char *)now.shape, (char *)now.collider, (char *)now.velocity,
        (char *)now.rotation, (char *)now.spin, (char *)now.body,
    };
    static char *joint_columns[KINDS] = {[JOINT] = (char *)now.joint};
    static uint64_t mask = (1 << JOINT) - (1 << POSITION), joint_mask = 1 << JOINT;
    static ecs_table walls = {.count = WALLS, .scenery = true};
    static ecs_table bodies = {.count = ROWS, .kind_limit = KINDS, .mask = &mask, .columns = columns};
    static ecs_table joints = {.count = JOINTS, .kind_limit = KINDS, .mask = &joint_mask, .columns = joint_columns};
    ecs_table *tables[] = {&walls, &bodies, &joints};
    ecs_kind kinds[KINDS] = {
        [POSITION] = {.size = sizeof *now.position}, {.size = sizeof *now.shape}, {.size = sizeof *now.collider},
        {.size = sizeof *now.velocity}, {.size = sizeof *now.rotation}, {.size = sizeof *now.spin},
        {.size = sizeof *now.body}, {.size = sizeof *now.joint},
        {.previous = {(char *)now.warm_starts, senders, now.warm_count, 0}, .current = {(char *)sent}},
    };
    ecs_world world = {tables, tables, 3, kinds, KINDS, .version = 1, .scenery_version = 1, .slots = slots};
    rule_part part = {MATCHES * EACH, columns, serials, &bodies};
    rule_query none = {.kind_count = 4, .first = no_rows}, matches = {.rows = (void **)match_rows, .first = no_rows};
    rule_query rotated = {.kind_count = 5, .kinds = query_kinds, .part_count = 1, .parts = &part, .rows = (void **)rows,
                          .serials = serials, .first = first};
    rule_query jointed = {.kind_count = 2, .rows = (void **)joint_rows, .serials = joint_serials,
                          .first = first_joints};
    const rule_word links[] = {
        {.pointer = &none}, {.pointer = &rotated}, {.pointer = &none}, {.pointer = &none}, {.real = 1e15},
        {POSITION}, {SHAPE}, {COLLIDER}, {VELOCITY}, {ROTATION}, {SPIN}, {ABSENT}, {BODY},
        {ABSENT}, {ABSENT}, {ABSENT}, {ABSENT},
        {.real = 1.0 / 60}, {.real = 0}, {.real = -10}, {.real = 0}, {8}, {true}, {lanes}, {.pointer = &jointed},
        {ABSENT}, {ABSENT}, {JOINT}, {WARM_START}, {IMPACT}, {ABSENT},
    };
    rule_run run = {&world, links, .match_count = MATCHES, .matches = &matches, .index_parts = is_indexed,
                    .index_rows = is_indexed, .emit = emit, .emit_unfilled = emit, .poll = refuel, .cache = cache,
                    .epoch = ++epoch};
    int fault = bodies_simulate(&run);
    int64_t count = kinds[WARM_START].current.count;
    require(!fault || !count, "a tick that fails sends nothing");
    if (!fault) now.warm_count = count;
    memmove(now.warm_starts, kinds[WARM_START].current.records, (size_t)count * sizeof *sent);
    return fault;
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
    for (int32_t i = 0; i < ROWS + JOINTS + MATCHES; i++) now.id[i] = i;
    for (int32_t i = 0; i < ROWS; i++) {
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
        if ((i - WALLS) / EACH != PLANAR_MATCH) continue;
        b->locked = LOCK_PLANE;
        now.position[i][1] = 1.5f * (float)(n / 3 + 1);
        now.position[i][2] = now.shape[i].size[2] = now.rotation[i][0] = now.rotation[i][1] = 0;
    }
    for (int32_t i = 0; i < JOINTS; i++) {
        int32_t kind = i % JOINTS_EACH, n = 3 * kind;
        const float *at = now.position[WALLS + i / JOINTS_EACH * EACH + n];
        now.joint[i] = (joint_record){
            WALLS + n, WALLS + n + 1, {at[0] + 0.75f, at[1], at[2]},
            {at[0] + (kind == DISTANCE_JOINT ? 1.5f : 0.75f), at[1], at[2]},
            {kind == SLIDER_JOINT, 0, kind != SLIDER_JOINT}, -0.5f, 1, 1, 0, 0.125f, 1, 1, 0.25f, INFINITY,
            .kind = (uint8_t)kind,
        };
    }
}

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 1099511628211u;
    return hash;
}

static uint64_t tumble(int lanes, bool cached) {
    uint64_t hash = 14695981039346656037u;
    build();
    for (int i = 0; i < TICKS; i++) {
        now.impact_count = 0;
        if (!cached) drop_caches();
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

static void run_out_of_memory(int ticks) {
    build();
    for (int i = 0; i < ticks; i++) tick(8), now.impact_count = 0;
    memcpy(&before, &now, sizeof now);
    tick(8);
    memcpy(&after, &now, sizeof now);
    for (long allowed = 0;; allowed++) {
        drop_caches();
        memcpy(&now, &before, sizeof now);
        until_failure = allowed;
        int fault = tick(8);
        if (until_failure >= 0) break;
        if (fault == RULE_OK && is_now(&after)) continue; /* An index of scenery can do without. */
        require(fault == RULE_NO_MEMORY && is_now(&before), "a failed allocation is reported, and nothing moves");
        require(tick(8) == RULE_OK && is_now(&after), "the next try is as if there had been no other");
    }
    until_failure = -1;
    drop_caches();
}

int main(void) {
    uint64_t hash = tumble(8, true);
    require(tumble(4, true) == hash && tumble(1, true) == hash, "each width gives the same bits");
    require(tumble(8, false) == hash, "the caches change no bit");
    run_out_of_memory(80);
    run_out_of_memory(TICKS);
    printf("%016" PRIx64 "\n", hash);
    return 0;
}
