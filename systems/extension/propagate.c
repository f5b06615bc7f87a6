/* The `propagate` system.
 *
 * Any system may write ChildOf, so no order of the children is kept from tick to tick, and no spawn
 * has one to undo. A tick goes down each table of children. Mostly a child's parent has been placed
 * already; where it has not, the walk climbs to the nearest ancestor that has, and comes down again.
 */
#include "frames.h"
#include "rule.h"
#include "world.h"

enum { FOLLOWERS, EVERYONE, POSITION_KIND, ROTATION_KIND };

static const systems_local IDENTITY = {{0, 0, 0}, {0, 0, 0, 1}};

/* How far a tick has come with a child. One that is left CLIMBED is in a cycle, or hangs from one. */
enum { WAITING, CLIMBED, PLACED };

/* With a stride of 0, one record stands for a column that a table lacks. */
typedef struct {
    char *records;
    int64_t stride;
} column;

static inline void *at(column each, int64_t row) { return each.records + row * each.stride; }

/* A table, as the walk needs it. A table of children that lacks Position or Rotation gets such a
 * column for the length of the tick, so that a transform can pass through. */
typedef struct {
    column position, rotation, progress;
    column local, new_rotation; /* A child without Local keeps the Rotation that it has. */
    const int64_t *parents;
    const ecs_member *members;
    bool follows; /* A child that has Position and no Local stays where it is. */
} table_view;

typedef struct {
    const table_view *table; /* NULL for nobody */
    int64_t row;
} node;

typedef struct {
    rule_run *run;
    const ecs_world *world;
    const table_view *tables;   /* by number */
    const rule_query *everyone; /* indexed only if some child is in a match */
    node *path;                 /* room for every child */
    uint8_t placed;             /* the progress of every entity that is no child */
    float unwanted[4];
} walk;

/* Return the id of the member or scenery that has a serial, or 0. Families are mostly spawned whole,
 * so it first tries `shift`: how far the last parent's place in the index was from its serial. */
static inline int64_t id_with(const walk *w, int32_t match, int64_t serial, int64_t *shift) {
    const rule_query *everyone = w->everyone;
    if (serial < 0 || serial > INT32_MAX) return 0;
    int64_t place = serial + *shift;
    if (place < everyone->first[match] || place >= everyone->first[match + 1] || everyone->serials[place] != serial) {
        w->run->match = match;
        if ((place = rule_find(w->run, everyone, serial)) < 0) return 0;
        *shift = place - serial;
    }
    return *(const int64_t *)everyone->rows[place];
}

/* A parent is in its child's match, or is scenery, or is outside matches as its child is. */
static inline node parent_of(const walk *w, node child, int64_t *shift) {
    const ecs_member *members = child.table->members;
    int64_t id = child.table->parents[child.row];
    if (members) id = id_with(w, members[child.row].match, id, shift);
    const ecs_slot *slot = ecs_living(w->world, id);
    if (!slot || (!members && w->tables[slot->table].members)) return (node){NULL, 0};
    return (node){w->tables + slot->table, slot->row};
}

static inline uint8_t *progress_of(node each) { return at(each.table->progress, each.row); }

static inline placement placement_of(node child, node parent) {
    return (placement){
        at(parent.table->position, parent.row), at(parent.table->rotation, parent.row),
        at(child.table->local, child.row),
        at(child.table->position, child.row), at(child.table->new_rotation, child.row),
    };
}

/* Place a waiting child's ancestors that wait too, from the highest down, and then the child. One whose
 * parent is nobody is a root, and stays as it is. */
static void climb(const walk *w, node child) {
    int64_t depth = 0, shift = 0;
    node above;
    do {
        *progress_of(child) = CLIMBED;
        w->path[depth++] = child;
        child = above = parent_of(w, child, &shift);
    } while (above.table && *progress_of(above) == WAITING);
    if (above.table && *progress_of(above) == CLIMBED) return;
    for (; depth--; above = child) {
        child = w->path[depth];
        *progress_of(child) = PLACED;
        if (!above.table || !child.table->follows) continue;
        placement each = placement_of(child, above);
        if (!follow_units(each)) follow(each);
    }
}

/* Place a table's rows from `row` on, and return `end` or the first row that needs `climb`. The table is
 * copied so that the compiler can keep it in registers. */
static inline int64_t place_plain_rows(const walk *w, const table_view *table, int64_t row, int64_t end) {
    const table_view own = *table;
    uint8_t *progress = at(own.progress, 0);
    for (int64_t shift = 0; row < end; row++) {
        if (progress[row] != WAITING) continue;
        node child = {&own, row}, parent = parent_of(w, child, &shift);
        if (!parent.table || *progress_of(parent) != PLACED || !follow_units(placement_of(child, parent))) break;
        progress[row] = PLACED;
    }
    return row;
}

static void place_rows(const walk *w, const table_view *table, int64_t row, int64_t end) {
    while ((row = place_plain_rows(w, table, row, end)) < end) climb(w, (node){table, row++});
}

static column column_or(const ecs_table *table, int64_t kind, int64_t size, const void *stand_in) {
    char *records = ecs_column(table, (int32_t)kind);
    return records ? (column){records, size} : (column){(char *)stand_in, 0};
}

/* Turn a column that is one record into a column with a copy of that record for each row. */
static bool spread(rule_run *run, column *each, int64_t size, int64_t rows) {
    if (each->stride) return true;
    column whole = {run->allocate(run, rows * size), size};
    for (int64_t row = 0; whole.records && row < rows; row++) memcpy(at(whole, row), each->records, (size_t)size);
    *each = whole;
    return whole.records != NULL;
}

static bool open_table(walk *w, const ecs_table *table, table_view *view) {
    rule_run *run = w->run;
    *view = (table_view){
        .position = column_or(table, run->links[POSITION_KIND].integer, sizeof IDENTITY.xyz, IDENTITY.xyz),
        .rotation = column_or(table, run->links[ROTATION_KIND].integer, sizeof IDENTITY.xyzw, IDENTITY.xyzw),
        .progress = {(char *)&w->placed, 0},
        .members = (const void *)ecs_column(table, ECS_MEMBER),
    };
    if (!table->count || !ecs_has(table, ECS_CHILD_OF) || table->scenery || ecs_has(table, ECS_MATCH)) return true;
    const rule_query *followers = run->links[FOLLOWERS].pointer;
    view->parents = (const void *)ecs_column(table, ECS_CHILD_OF);
    view->local = column_or(table, followers->kinds[1], sizeof IDENTITY, &IDENTITY);
    view->follows = view->local.stride || !view->position.stride;
    view->progress = (column){run->allocate(run, table->count), 1};
    if (!view->progress.records) return false;
    memset(view->progress.records, WAITING, (size_t)table->count);
    if (!view->follows) return true;
    bool turns = view->local.stride || !view->rotation.stride;
    bool room = spread(run, &view->position, sizeof IDENTITY.xyz, table->count) &&
                spread(run, &view->rotation, sizeof IDENTITY.xyzw, table->count);
    view->new_rotation = turns ? view->rotation : (column){(char *)w->unwanted, 0};
    return room;
}

int systems_propagate(rule_run *run) {
    const ecs_world *world = run->world;
    rule_query *everyone = run->links[EVERYONE].pointer;
    table_view *tables = run->allocate(run, world->table_count * (int64_t)sizeof *tables);
    if (!tables) return RULE_NO_MEMORY;
    walk w = {.run = run, .world = world, .tables = tables, .everyone = everyone, .placed = PLACED};
    int64_t children = 0;
    for (int32_t t = 0; t < world->table_count; t++) {
        if (!open_table(&w, world->numbered[t], tables + t)) return RULE_NO_MEMORY;
        if (!tables[t].parents) continue;
        if (tables[t].members && run->index_rows(run, everyone)) return RULE_NO_MEMORY;
        children += world->numbered[t]->count;
    }
    if (!(w.path = run->allocate(run, children * (int64_t)sizeof(node)))) return RULE_NO_MEMORY;

    for (int32_t t = 0; t < world->table_count; t++) {
        if (!tables[t].follows) continue;
        rule_part part = {.count = world->numbered[t]->count, .members = (const void *)tables[t].members};
        for (int64_t first, end = 0; rule_next_stretch(run->mask, &part, &first, &end);)
            place_rows(&w, tables + t, first, end);
    }
    run->match = -1;
    return RULE_OK;
}
