/* The memory of a rule's lists, deques, dicts, sets and arrays.
 *
 * All of it comes from an arena that is emptied for each call of a rule. The arena is charged by a
 * `weight` for each item, which the interpreter charges too, so both run out at the same point. */
#ifndef RULE_COLLECTIONS_H
#define RULE_COLLECTIONS_H
#include "compare.h"

static inline void rule_begin(rule_run *run) { run->scratch_used = run->arena_used = run->depth = 0; }

/* Work on many bytes at once burns fuel, as a loop over them would. */
static inline void rule_burn_bytes(rule_run *run, int64_t bytes) { run->fuel -= bytes >> 4; }

static inline int rule_arena_fault(const rule_run *run) {
    return run->arena_used > RULE_ARENA_BYTES ? RULE_TOO_MANY : RULE_NO_MEMORY;
}

RULE_RARE int rule_take(rule_run *run, int64_t charge, int64_t size, void **out) {
    if ((run->arena_used += charge) > RULE_ARENA_BYTES) return RULE_TOO_MANY;
    rule_burn_bytes(run, charge);
    return (*out = run->allocate(run, size)) ? RULE_OK : RULE_NO_MEMORY;
}

/* Copy a value to the arena, so that it outlives its function. */
static inline int rule_keep(rule_run *run, const void *value, int64_t size, int64_t charge,
                            void **out) {
    int fault = rule_take(run, charge, size, out);
    if (!fault) memcpy(*out, value, (size_t)size);
    return fault;
}

static inline int rule_span(rule_run *run, const void *items, int64_t size, int64_t count,
                            int64_t weight, rule_list *out) {
    out->count = count;
    return rule_keep(run, items, size, weight, &out->items);
}

static inline int32_t rule_grown(int32_t capacity) { return capacity ? 2 * capacity : 8; }

/* Go one call deeper into a recursion. The stack is measured too, since frames differ in size. */
static inline int rule_descend(rule_run *run) {
    enum { MOST_STACK = 3 << 19 }; /* Python's threads have at least 2 MB. */
    char mark;
    uintptr_t here = (uintptr_t)&mark;
    if (run->depth++ == 0) run->stack = here;
    bool stack_full = here < run->stack && run->stack - here > MOST_STACK;
    if (run->depth > RULE_MOST_DEPTH || stack_full) return RULE_TOO_DEEP;
    return rule_burn(run, 1);
}

/* A list or a deque. Its buffer has room for twice `capacity` items, and `before` of them are free
 * at the front, so both ends grow and shrink in constant time. A constant has a capacity of -1. */
typedef struct {
    void *items;
    int32_t count, capacity, before;
    int32_t most;     /* a deque's maxlen */
    uint32_t version; /* counts what is added at a deque's ends, which a loop must not meet */
} rule_sequence;

RULE_RARE int rule_new_sequence(rule_run *run, int64_t most, rule_sequence **out) {
    void *made = NULL;
    int fault = rule_take(run, RULE_HEADER_BYTES, sizeof **out, &made);
    *out = made;
    if (!fault) **out = (rule_sequence){.most = (int32_t)rule_min(most, INT32_MAX)};
    return fault;
}

RULE_RARE int rule_grow(rule_run *run, rule_sequence *list, int64_t size, int64_t weight) {
    int32_t capacity = rule_grown(list->capacity);
    void *items;
    int fault = rule_take(run, capacity * weight, 2 * size * capacity, &items);
    if (fault) return fault;
    if (list->count) memcpy(items, list->items, (size_t)(list->count * size));
    *list = (rule_sequence){items, list->count, capacity, 0, list->most, list->version};
    return RULE_OK;
}

RULE_RARE void rule_centre(rule_run *run, rule_sequence *list, int64_t size) {
    char *middle = (char *)list->items + (list->capacity / 2 - list->before) * size;
    list->items = memmove(middle, list->items, (size_t)(list->count * size));
    list->before = list->capacity / 2;
    rule_burn_bytes(run, list->count * size);
}

/* Make room for one more item at a place from 0 to the count. The caller then sets it. */
static inline int rule_open_gap(rule_run *run, rule_sequence *list, int64_t place, int64_t size,
                                int64_t weight) {
    int fault = list->count == list->capacity ? rule_grow(run, list, size, weight) : RULE_OK;
    if (fault) return fault;
    int64_t after = list->count - place;
    if (after && place == 0) {
        if (list->before == 0) rule_centre(run, list, size);
        list->items = (char *)list->items - size;
        list->before--;
    } else if (after) {
        char *gap = (char *)list->items + place * size;
        memmove(gap + size, gap, (size_t)(after * size));
        rule_burn_bytes(run, after * size);
    }
    list->count++;
    return RULE_OK;
}

#define RULE_INSERT(list, place, type, value, weight) \
    (rule_open_gap(run, list, place, sizeof(type), weight) \
         ? rule_arena_fault(run) \
         : (((type *)list->items)[place] = value, RULE_OK))
#define RULE_APPEND(list, type, value, weight) \
    (rule_open_gap(run, list, list->count, sizeof(type), weight) \
         ? rule_arena_fault(run) \
         : (((type *)list->items)[list->count - 1] = value, RULE_OK))

static inline void rule_close_gap(rule_run *run, rule_sequence *list, int64_t place, int64_t count,
                                  int64_t size) {
    list->count -= (int32_t)count;
    int64_t after = list->count - place;
    if (after && place == 0) {
        list->items = (char *)list->items + count * size;
        if ((list->before += (int32_t)count) > list->capacity) rule_centre(run, list, size);
    } else if (after) {
        char *gap = (char *)list->items + place * size;
        memmove(gap, gap + count * size, (size_t)(after * size));
        rule_burn_bytes(run, after * size);
    }
}

/* A dict, or a set, whose values are None. dict.h has its functions. Entries lie in the order of
 * insertion, with `gone` marking the holes. Each slot has the place of an entry plus 1, or 0.
 * There are two entries and four slots for each of `capacity`, which is -1 for a constant. */
typedef struct {
    void *entries;
    int32_t *slots;
    bool *gone;
    int32_t count, capacity, used;
    int32_t shift;   /* what brings a hash down to a slot */
    uint32_t version; /* counts insertions and deletions, which a loop must not meet */
} rule_dict;

RULE_RARE int rule_new_dict(rule_run *run, rule_dict **out) {
    static const int32_t NO_SLOTS[2] = {0};
    void *made = NULL;
    int fault = rule_take(run, RULE_HEADER_BYTES, sizeof **out, &made);
    *out = made;
    if (!fault) **out = (rule_dict){.slots = (int32_t *)(uintptr_t)NO_SLOTS, .shift = 63};
    return fault;
}

/* Return the place of the entry that follows one, or -1. */
static inline int64_t rule_entry_after(rule_run *run, const rule_dict *dict, int64_t place) {
    while (++place < dict->used) {
        if (!dict->gone[place]) return place;
        run->fuel--;
    }
    return -1;
}

/* Declares a view of numbers with `n` axes. Its strides count numbers, not bytes. */
#define RULE_ARRAY(name, number, n) \
    typedef struct { number *data; int64_t shape[n], stride[n]; } name; \
    static inline int name##_new(rule_run *run, const int64_t *shape, name *out) { \
        int64_t count = 1; \
        for (int axis = n - 1; axis >= 0; axis--) { \
            if (shape[axis] < 0) return RULE_NEGATIVE_SIZE; \
            out->shape[axis] = shape[axis], out->stride[axis] = count; \
            count = rule_min(count * rule_min(shape[axis], 1 << 30), 1 << 30); \
        } \
        int64_t size = count * (int64_t)sizeof(number); \
        void *data; \
        int fault = rule_take(run, size, size, &data); \
        if (!fault) out->data = memset(data, 0, (size_t)size); \
        return fault; \
    } \
    static inline name name##_slice(name a, int64_t axis, int64_t start, int64_t count, \
                                    int64_t step) { \
        if (count) a.data += start * a.stride[axis]; \
        a.shape[axis] = count; \
        a.stride[axis] *= count > 1 ? step : 1; \
        return a; \
    } \
    static inline name name##_axis_first(name a, int64_t axis) { \
        name b = a; \
        for (int i = 0; i <= axis && i < n; i++) { \
            int64_t from = i ? i - 1 : axis; \
            b.shape[i] = a.shape[from], b.stride[i] = a.stride[from]; \
        } \
        return b; \
    }

#endif
