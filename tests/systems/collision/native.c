/* Drives all of the library's C without Python, for .ci/native. It prints one hash of every byte
 * of the results, and checks that each allocation can fail cleanly. Link it with
 * -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "broadphase.h"
#include "world/gather.h"

enum { MOST = 3000, RAYS = 200, ROUNDS = 96 };

static uint64_t state = 1, hash = 14695981039346656037u;
static long results, until_failure = -1;

void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void *__wrap_malloc(size_t), *__wrap_calloc(size_t, size_t), *__wrap_realloc(void *, size_t);
void *__wrap_malloc(size_t size) { return until_failure-- ? __real_malloc(size) : NULL; }
void *__wrap_calloc(size_t n, size_t size) {
    return until_failure-- ? __real_calloc(n, size) : NULL;
}
void *__wrap_realloc(void *p, size_t size) {
    return until_failure-- ? __real_realloc(p, size) : NULL;
}

static void require(int holds, const char *claim) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", claim);
    exit(1);
}

static int32_t below(int32_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int32_t)((state >> 33) % (uint64_t)bound);
}

/* From 0 to `top`, in steps of one over `grain`. */
static float up_to(int32_t top, int32_t grain) {
    return (float)below(top * grain + 1) / (float)grain;
}

static void mix(const void *rows, int64_t count, size_t size) {
    for (size_t i = 0; i < (size_t)count * size; i++)
        hash = (hash ^ ((const unsigned char *)rows)[i]) * 1099511628211u;
    results += count;
}

static int32_t kind[MOST], group[MOST], by_group[MOST];
static float size[3 * MOST], position[3 * MOST], rotation[4 * MOST];
static bc_filter filter[MOST];
static bc_polygon polygons[MOST];
static int32_t polygon_of[MOST];
static bc_shapes shapes = {0, kind, size, position, rotation, group, by_group, filter, NULL, polygons, polygon_of};
static float origin[3 * RAYS], direction[3 * RAYS], reach[RAYS], radius[RAYS];
static int32_t ray_group[RAYS];
static const bc_rays rays = {RAYS, origin, direction, reach, radius, ray_group, filter};
static int64_t names[MOST];

/* Rounds differ in size, in how coarse their grid is, in scale, and in their groups. */
static void make_scene(int round) {
    static const int32_t counts[] = {9, 100, 700, MOST}, grains[] = {1, 4, 65521};
    static const float scales[] = {1, 1, 1e-20f, 1e12f};
    static bc_shape_record records[MOST];
    static bc_collider_record colliders[MOST];
    static float places[3 * MOST], turns[4 * MOST];
    int32_t count = counts[round % 4], grain = grains[round % 3], side = 2 + count / 200;
    int32_t shared = round / 48 * (count / 8), each = round / 4 % 2 ? 7 : count;
    float scale = scales[round / 12 % 4];
    for (int32_t i = 0; i < count; i++) {
        records[i].kind = below(3);
        colliders[i].disabled = below(20) == 0;
        colliders[i].filter.channel = 1u << below(3);
        colliders[i].filter.overlap = (uint32_t)below(8);
        colliders[i].filter.block = 1u << below(3);
        for (int k = 0; k < 3; k++) {
            records[i].size[k] = up_to(1, grain) * scale;
            colliders[i].offset[k] = up_to(i % 2, grain) * scale;
            places[3 * i + k] = up_to(side, grain) * scale;
            turns[4 * i + k] = up_to(2, grain) - 1;
        }
        turns[4 * i + 3] = 1;
        group[i] = i < shared ? BC_SHARED : i / each;
        names[i] = by_group[i] = i;
    }
    shapes.count = count;
    for (size_t i = 0; i < (size_t)count; i++)
        require(gather_shape(records + i, NULL, colliders + i, places + 3 * i, turns + 4 * i, 1e15f, &shapes, i),
                "the scene is valid");

    double given[3 * RAYS];
    for (int i = 0; i < RAYS; i++) {
        for (int k = 0; k < 3; k++) {
            given[3 * i + k] = (double)up_to(side, grain) * scale;
            direction[3 * i + k] = k == i % 3 ? -1 : up_to(2, grain) - 1;
        }
        reach[i] = up_to(side, grain) * scale;
        radius[i] = up_to(i % 2, grain) * scale;
        ray_group[i] = below(3) - 1;
    }
    bc_column_spec rule = {-1e15, 1e15, .width = 3, .stride = 3};
    require(bc_copy_column(&rule, NULL, given, RAYS, RAYS, origin), "the origins are sound");
}

/* Make half of the scene's shapes polygons, with some of an octagon's points. In every other round, lay the shapes
 * and the rays in one plane. */
static void add_polygons(int round) {
    static const float octagon[8][2] = {{3, -1}, {3, 1}, {1, 3}, {-1, 3}, {-3, 1}, {-3, -1}, {-1, -3}, {1, -3}};
    for (int32_t i = 0; i < shapes.count; i += 2) {
        bc_polygon_record record = {.count = 0};
        for (int corner = 0; corner < 8; corner++) {
            if (corner % 3 && below(2)) continue;
            for (int k = 0; k < 2; k++) record.points[record.count][k] = octagon[corner][i % 4 ? k : 1 - k] / 4;
            record.count++;
        }
        kind[i] = BC_POLYGON;
        polygon_of[i] = i;
        require(!bc_prepare_polygon(&record, 1e15f, polygons + i), "the polygons are valid");
    }
    if (round % 2) return;
    for (int32_t i = 0; i < shapes.count; i++) position[3 * i + 2] = rotation[4 * i] = rotation[4 * i + 1] = 0;
    for (int i = 0; i < RAYS; i++) {
        origin[3 * i + 2] = direction[3 * i + 2] = 0;
        direction[3 * i + i % 2] = -1;
    }
}

/* Ask one question of the scene, and hash the answer if there is one. */
static int ask(int question, int64_t limit) {
    static const int64_t skipped[] = {1, 4, 6};
    const bc_ignore ignore = {3, 0, skipped, names};
    bc_list found = {.limit = limit};
    bc_hit hits[RAYS];
    bc_shapes probes = shapes;
    probes.count = shapes.count / 10;
    for (int32_t i = 0; i < probes.count; i++) kind[i] = kind[i] < 0 ? BC_BOX : kind[i];
    int status = question == 0   ? bc_contacts(&shapes, &found)
                 : question == 1 ? bc_overlaps(&shapes, &probes, &ignore, &found)
                 : question == 2 ? bc_cast_all(&shapes, &rays, &ignore, &found)
                                 : bc_cast(&shapes, &rays, &ignore, hits);
    if (status == BC_OK && question == 3) mix(hits, RAYS, sizeof *hits);
    if (status == BC_OK)
        mix(found.items, found.count, question == 2 ? sizeof(bc_ray_hit) : sizeof(bc_contact));
    bc_free(found.items);
    return status;
}

int main(void) {
    for (int round = 0; round < ROUNDS; round++) {
        make_scene(round);
        for (int question = 0; question < 4; question++) {
            require(ask(question, INT32_MAX) == BC_OK, "every question has an answer");
            require(ask(question, 5) != BC_NO_MEMORY, "a low limit is no lack of memory");
        }
    }
    for (int round = 0; round < 11; round++) {
        if (round % 4 == 3) continue; /* The largest scenes would take long under qemu. */
        make_scene(round);
        add_polygons(round);
        for (int question = 0; question < 4; question++)
            require(ask(question, INT32_MAX) == BC_OK, "every question about polygons has an answer");
    }
    uint64_t answers = hash;
    require(results > 300000, "the scenes have results");

    make_scene(50);
    for (int question = 0; question < 4; question++) {
        until_failure = -1;
        hash = 0;
        ask(question, INT32_MAX);
        uint64_t whole_answer = hash;
        for (long allowed = 0;; allowed++) {
            hash = 0;
            until_failure = allowed;
            int status = ask(question, INT32_MAX);
            if (until_failure >= 0) break;
            require(status == BC_NO_MEMORY || hash == whole_answer, "a failed allocation is reported, or harmless");
        }
    }
    printf("%016" PRIx64 "\n", answers);
    return 0;
}
