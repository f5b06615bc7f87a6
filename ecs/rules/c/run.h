/* What a step of a schedule is given: by compiled rules, and by natives written in C.
 *
 * The build hands this file to cffi, less its preprocessor lines. Every function that returns an
 * int returns RULE_OK or a fault. */
#ifndef RULE_RUN_H
#define RULE_RUN_H
#include <stdbool.h>
#include <stdint.h>

/* ecs/rules/faults.py gives each fault its exception and its words. */
enum {
    RULE_OK,
    RULE_ZERO_DIVISOR, RULE_OVERFLOW, RULE_NEGATIVE_ROOT, RULE_NOT_A_NUMBER, RULE_DOMAIN,
    RULE_NEGATIVE_SHIFT, RULE_ZERO_STEP, RULE_INDEX, RULE_LENGTHS, RULE_NONE, RULE_ASSERTION,
    RULE_FIELD, RULE_FIELD_REAL, RULE_MISSING, RULE_NOT_SINGLE, RULE_NO_PLAYER, RULE_SCENERY,
    RULE_NO_MEMORY, RULE_FLOAT_OVERFLOW, RULE_NOT_WHOLE, RULE_NEGATIVE_POWER, RULE_DIGITS,
    RULE_NEGATIVE_SIZE, RULE_UNORDERED, RULE_CONSTANT, RULE_NO_RESULT, RULE_TOO_DEEP, RULE_TOO_MANY,
    RULE_WRONG_TYPE,
    RULE_RAISED,      /* by a `raise`: detail[1] says which, and `message` has its numbers */
    RULE_REFUSED,     /* by a native, which has set `message` */
    RULE_OVERTIME,    /* the match has spent its budget, which is detail[0] milliseconds */
    RULE_FLOOD,       /* the match has queued or sent more than a tick allows */
    RULE_INTERRUPTED, /* by a signal whose handler raised */
    RULE_INPUTS,      /* a tick's inputs were refused, and nothing has changed */
    RULE_STORAGE      /* the end of the tick failed, with the status in detail[0] */
};

/* The fuel that a rule may burn between two polls, in turns of a loop: some microseconds of work. */
enum { RULE_TANK = 4096 };
/* What one match's rules may queue and send in a tick: commands and events, and their records. */
enum { RULE_MOST_CHANGES = 100000, RULE_MOST_BYTES = 16777216 };
/* What one call of a rule may take: bytes for its collections, each of which is charged a header,
 * and levels of recursion. */
enum { RULE_ARENA_BYTES = 134217728, RULE_HEADER_BYTES = 48, RULE_MOST_DEPTH = 1000 };

typedef struct rule_run rule_run;
typedef union rule_word rule_word;

/* A native function. Its own links come first; its arguments and its result are laid out as
 * ecs/rules/native.py says. */
typedef int (*rule_native)(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);

union rule_word {
    int64_t integer;
    double real;
    void *pointer;
    rule_native native;
};

/* Items side by side, which last until the rule has finished with the present match. */
typedef struct { void *items; int64_t count; } rule_list;

/* One table's share of a query: a column for each kind, and NULL members outside matches. */
typedef struct {
    int64_t count;
    char **columns;
    const int32_t *members;
    const struct ecs_table *table;
} rule_part;

/* The entities that have `kinds` and lack `without`, in two forms. Each form holds for one version
 * of the world, and is then brought up to date from the tables that have changed since. */
typedef struct {
    int32_t kind_count, without_count;
    const int32_t *kinds, *without;
    /* By table, without scenery. */
    uint64_t parts_version;
    int32_t part_count;
    rule_part *parts;
    /* By match and serial: `kind_count` pointers for each entity. Match m has the entities from
     * first[m] up to first[m + 1], and the entities before first[0] are scenery. */
    uint64_t rows_version;
    void **rows;
    int32_t *serials, *first;
    /* The fields from here on are index.c's own. */
    struct rule_origin *origins;
    int32_t match_count, first_capacity;
    int64_t row_count, row_capacity, parts_capacity;
} rule_query;

/* A copy of the events of one kind that the running step has not seen, sorted by match as a
 * query's rows are. */
typedef struct {
    int32_t kind;
    uint64_t epoch;
    int64_t count, size, capacity;
    int64_t *first;
    char *records;
} rule_inbox;

/* Where a rule has written to the kinds that its natives read, so that a native can keep an index
 * of them through a step. Each write adds an address within its record; beyond `capacity`, writes
 * are only counted. The native supplies the memory and resets the count, so one index at most can
 * use this. */
typedef struct { const void **addresses; int64_t count, capacity; } rule_journal;

/* What budget.c keeps. Times are in nanoseconds. */
typedef struct {
    uint64_t epoch; /* With `match`, the step and the match of the last poll. */
    int32_t match;
    int64_t sampled_at, cpu; /* The wall clock and the CPU clock, at the last reading of both. */
    int64_t since_signals, long_gap_at, account_count;
    struct rule_account *accounts;
} rule_meter;

struct rule_run {
    void *world;            /* an ecs_world */
    const rule_word *links; /* the step's queries, inboxes, kind numbers, natives and settings */
    int32_t match, match_count;
    /* NULL, or by match row whether the step is to run there. mask[-1] is for outside matches. */
    bool *mask;
    rule_query *matches;       /* (Match, Entity): one row for each match */
    int64_t arena_used;        /* bytes that the collections of the running call have taken */
    int64_t depth;             /* levels of recursion */
    uintptr_t stack;           /* where the stack stood at the first level of recursion */
    int64_t fuel;              /* turns of loops until the next poll */
    /* In a step that goes down a table, its Member column or NULL, and the row at work. */
    const int32_t *members;
    int64_t row;
    uint64_t epoch; /* The number of steps that have begun, from 1. */
    rule_journal journal;

    /* Bots: their inputs and their memory, a record for each match and each of the seats.
       An observation is for one seat, and goes in `inputs`, a record for each match. */
    int32_t seats, seat;
    char *inputs, *memory;

    /* Where the first fault arose, and the numbers that its message needs. */
    int32_t site;
    const void *subject;
    rule_word detail[2];
    char message[200];

    int (*index_parts)(rule_run *, rule_query *);
    int (*index_rows)(rule_run *, rule_query *);
    int (*index_inbox)(rule_run *, rule_inbox *);
    /* Zeroed room for `count` events of a kind, or NULL. The caller sets each one's match. */
    void *(*emit)(rule_run *, int64_t kind, int64_t count);
    void *(*emit_unfilled)(rule_run *, int64_t kind, int64_t count); /* See ecs_emit_unfilled. */
    int (*queue)(rule_run *, int32_t verb, int64_t id, int32_t count, const rule_word *kinds,
                 const void *const *records);
    uintptr_t scenery_start, scenery_size; /* No scenery lies outside these addresses. */
    bool (*is_scenery)(const rule_run *, const void *row);
    /* Whether a serial is that of scenery on a level that the present match is not on. */
    bool (*on_other_level)(const rule_run *, int64_t serial);
    /* The id of the present match's entity, or the scenery of any level, that has a serial; or 0. */
    int64_t (*find)(const rule_run *, int64_t serial);
    /* Refill `fuel`, charge the match at work for its time, and let Python see signals. */
    int (*poll)(rule_run *);
    /* Count an event that the present match is about to send, against RULE_MOST_CHANGES. */
    int (*admit)(rule_run *, int64_t bytes);
    /* Memory that lasts until the step has finished with the present match, or NULL. */
    void *(*allocate)(rule_run *, int64_t size);
    /* A block that lasts as long as the world: zeroed at first, and the same for the same key.
     * `release` frees what the block points to. No snapshot holds it, so it is only a cache. */
    void *(*cache)(rule_run *, const void *key, int64_t size, void (*release)(void *));

    /* The fields from here on are the runtime's own. */
    int64_t scratch_used;
    int64_t budget; /* CPU nanoseconds for each match in a tick, or 0 for no limit */
    rule_meter meter;
    uint64_t scenery_version;
    struct rule_block *scratch, *caches;
    int32_t step; /* the index of the step that is running */
    int (*check_signals)(void);
    bool *own_mask;
    int64_t own_mask_capacity;
};

/* Pay for work that has no bound, in turns of a loop. A native function calls this once. A native
 * system sets `run->match`, and calls this before and after its work on each match. */
static inline int rule_burn(rule_run *run, int64_t turns) {
    return (run->fuel -= turns) < 0 ? run->poll(run) : RULE_OK;
}

/* Return the id of the own entity of the match at a row. */
static inline int64_t rule_match_id(const rule_run *run, int32_t match) {
    return *(const int64_t *)run->matches->rows[2 * ((int64_t)run->matches->first[0] + match) + 1];
}

/* Find the next stretch of a table's rows, after `end`, that the mask lets through. */
static inline bool rule_next_stretch(const bool *mask, const rule_part *part, int64_t *first,
                                     int64_t *end) {
    int64_t row = *first = *end;
    if (!mask || !part->members) {
        *end = part->count;
        return row < part->count && (!mask || mask[-1]);
    }
    while (row < part->count && !mask[part->members[2 * row]]) row++;
    *first = row;
    while (row < part->count && mask[part->members[2 * row]]) row++;
    *end = row;
    return *first < *end;
}

#endif
