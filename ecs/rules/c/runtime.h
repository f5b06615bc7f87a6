/* What Python calls to run rules. The build hands this file to cffi, less its preprocessor lines. */
#ifndef RULE_RUNTIME_H
#define RULE_RUNTIME_H
#include "run.h"

/* A condition clears the mask of the matches where it is false. The mask holds for the steps that
 * follow, up to one that is the `last` of its system. */
typedef struct {
    int (*function)(rule_run *);
    const rule_word *links;
    int32_t place; /* in the schedule; -1 leaves the world's `place` as it is */
    bool condition, last;
} rule_step;

/* Set up a zeroed run for a world. `matches` is the query for Match and Entity. */
void rule_open(rule_run *run, void *world, rule_query *matches, int (*check_signals)(void));
/* Free the memory that a run, a query or an inbox has come to hold. */
void rule_close(rule_run *run);
void rule_free_query(rule_query *query);
void rule_free_inbox(rule_inbox *inbox);

/* Make ready for a step that the interpreter runs. */
int rule_begin_step(rule_run *run, const rule_step *step);
/* Refill the fuel and charge the match for its time. Unlike `rule_run.poll`, it looks for no signal,
 * since the interpreter sees signals by itself. */
int rule_spend(rule_run *run);
/* Run steps inside a tick. `times`, unless NULL, gets the nanoseconds of each system. */
int rule_play(rule_run *run, const rule_step *steps, int32_t count, int64_t *times);

/* A control of a game's input. `type` is numpy's letter for its kind of number. */
typedef struct { int32_t offset, size; char type; double low, high; } rule_control;
/* A game's input in one world. The query is for the input component alone. */
typedef struct {
    rule_query *query;
    int32_t seats, control_count;
    const rule_control *controls;
} rule_seats;
/* Check an input record for each match and seat, and copy them to the seats' entities. */
int rule_take_inputs(rule_run *run, const rule_seats *seats, const char *inputs);
/* Write a word for each match that stands for the randomness of its present tick. */
int rule_stamps(rule_run *run, int64_t purpose, uint32_t *stamps);

/* Run a whole tick: the inputs unless `seats` is NULL, the steps, and the end of the tick.
 * `times`, unless NULL, gets the nanoseconds of the inputs, of each system, and of the end. */
int rule_play_tick(rule_run *run, const rule_step *steps, int32_t count, const rule_seats *seats,
                   const char *inputs, int64_t *times);
/* Find the entity that a pointer into a column belongs to. Outside matches, `match` is -1, and
 * `entity` an id in place of a serial. */
bool rule_locate(const rule_run *run, const void *row, int32_t *match, int64_t *entity);

/* Samples of a thread's stack. Each is a header of three words: the number of its addresses, the
 * section, and the world's place. Its addresses follow, the innermost first. */
enum { RULE_SAMPLE_HEADER = 3 };
typedef struct {
    const void *world; /* the ecs_world at work; while it is NULL, no sample is taken */
    int32_t section;
    int64_t used, capacity;
    uintptr_t *words;
} rule_sampler;
/* Start to sample the calling thread. Return false if a sampler is running, or if this is no
 * glibc. */
bool rule_start_sampling(rule_sampler *sampler, int32_t microseconds);
void rule_stop_sampling(void);
/* Return the path of the library that an address lies in, or "", and write the offset there. */
const char *rule_library_at(uintptr_t address, uintptr_t *offset);

/* Change detection. Each function takes two links: the query for the component and Entity, and the
 * kind of the component's memories. */
int rule_watch_added(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
int rule_watch_changed(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
int rule_watch_removed(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
int rule_watch_remember(rule_run *);

#endif
