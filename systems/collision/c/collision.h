/* Collision on plain arrays, as Python calls it. The build hands this file to cffi, less its
 * preprocessor lines.
 *
 * Inputs must be finite and in range: they come through bc_copy_column or gather_shape. Results depend on
 * nothing but + - * / and sqrt on doubles, so they have the same bits on every machine. */
#ifndef BC_COLLISION_H
#define BC_COLLISION_H
#include <stdint.h>

enum { BC_DISABLED = -1, BC_SPHERE = 0, BC_BOX = 1, BC_CAPSULE = 2, BC_POLYGON = 3, BC_KINDS };
enum { BC_MOST_POINTS = 8 };
enum { BC_OK = 0, BC_TOO_MANY = 1, BC_NO_MEMORY = 2 };
/* The group of shapes that meet every other group, but not each other. */
enum { BC_SHARED = -1 };

typedef struct { uint32_t channel, overlap, block; } bc_filter;

/* The record of the Polygon component. */
typedef struct { float points[BC_MOST_POINTS][2]; uint8_t count; } bc_polygon_record;
/* A convex polygon that has been checked. Its points go anticlockwise, and are measured from its centroid.
 * normals[i] is the outward unit normal of the edge from point i to the next. */
typedef struct {
    int32_t count;
    double points[BC_MOST_POINTS][2], normals[BC_MOST_POINTS][2];
    double centroid[2]; /* measured from the shape's position, along the shape's axes */
    double half[2];     /* how far the points reach from the centroid along x and along y */
    double area, thickness; /* The thickness is the distance from the centroid to the nearest edge. */
} bc_polygon;
/* Fill in a polygon and return NULL, or return what is wrong with the record. */
const char *bc_prepare_polygon(const bc_polygon_record *given, float largest, bc_polygon *polygon);

typedef struct {
    int32_t count;
    int32_t *kind;
    float *size;       /* 3 each */
    float *position;   /* 3 each */
    float *rotation;   /* 4 each, x y z w, of any length but zero */
    int32_t *group;
    int32_t *by_group; /* the indices, sorted by group */
    bc_filter *filter; /* NULL: everything meets everything */
    struct forest *forest; /* an index that lasts from query to query; NULL: each query makes its own */
    bc_polygon *polygons;
    int32_t *polygon_of; /* for each shape of the kind BC_POLYGON, its place in `polygons` */
} bc_shapes;

/* Rays, or with a radius, moving spheres. */
typedef struct {
    int32_t count;
    float *origin;    /* 3 each */
    float *direction; /* 3 each, of any length but zero */
    float *reach;
    float *radius;
    int32_t *group;
    bc_filter *filter; /* NULL: finds everything */
} bc_rays;

/* For each query, a sorted row of `each` names of shapes that it passes over. */
typedef struct {
    int32_t each, stride; /* a stride of 0 gives every query the same row */
    const int64_t *rows;
    const int64_t *name; /* of each shape; NULL: its index */
} bc_ignore;

typedef struct { int32_t a, b; float normal[3], depth, point[3]; } bc_contact;
typedef struct { int32_t shape; float distance, point[3], normal[3]; } bc_hit;
typedef struct { int32_t ray; bc_hit hit; } bc_ray_hit;

/* A growing array. The caller zeroes it, sets `limit`, and afterwards frees `items`. */
typedef struct { void *items; int64_t count, capacity, limit; int status; } bc_list;
void bc_free(void *items);

/* Every contact, with a < b, sorted by (a, b). */
int bc_contacts(const bc_shapes *shapes, bc_list *found);
/* Every contact of a probe (a) with a shape (b), sorted by (a, b). */
int bc_overlaps(const bc_shapes *shapes, const bc_shapes *probes, const bc_ignore *ignore,
                bc_list *found);
/* The nearest hit of each ray; of two equally near, the shape with the lower index. */
int bc_cast(const bc_shapes *shapes, const bc_rays *rays, const bc_ignore *ignore, bc_hit *hits);
/* Every bc_ray_hit, sorted by (ray, distance, shape). */
int bc_cast_all(const bc_shapes *shapes, const bc_rays *rays, const bc_ignore *ignore,
                bc_list *found);

/* What a column may hold: rows of `width` numbers from `low` to `high`. They are stored as floats,
 * or if `whole` as integers plus `shift`, `offset` values into every `stride`. */
typedef struct {
    double low, high;
    int32_t width, offset, stride, shift, whole, nonzero;
} bc_column_spec;
/* Fill `count` rows of `out` from `rows` given rows, which are as many or else one to repeat. They come
 * as either singles or doubles, and whole numbers as doubles. Returns 0 if any row breaks the spec. */
int bc_copy_column(const bc_column_spec *spec, const float *singles, const double *doubles, int32_t rows,
            int32_t count, void *out);

/* The records of the Shape and Collider components. */
typedef struct { int32_t kind; float size[3]; } bc_shape_record;
typedef struct { bc_filter filter; float offset[3]; uint8_t disabled; } bc_collider_record;

#endif
