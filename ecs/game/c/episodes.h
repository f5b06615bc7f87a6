/* A learning environment's step: actions, bots, ticks, results, rewards, restarts and observations.
 *
 * A shard is one world's share of an environment. Each of its slots is a match row, which a new
 * episode takes over from the last. The build hands this file to cffi, less its preprocessor lines. */
#ifndef EPISODES_H
#define EPISODES_H
#include "host.h"
#include "runtime.h"

/* The parts of a game. The last two only tell the host of the slots that `chosen` marks. */
enum {
    SHARD_SETUP, SHARD_UNMIRROR, SHARD_BOTS, SHARD_TICK, SHARD_RESULTS, SHARD_REWARD, SHARD_OBSERVE,
    SHARD_BEGUN, SHARD_ENDED, SHARD_PARTS
};
/* What a reset may be given in place of a slot's seed. */
enum { SHARD_NEXT_SEED = -1, SHARD_PLAY_ON = -2 };
/* A fault: the game has closed or opened a match by itself, so rows are no longer slots. */
enum { SHARD_MATCHES_CHANGED = -1 };
/* A match's results are words, in this order. Each side has a score, and stats may follow. */
enum { SHARD_OVER, SHARD_WINNER, SHARD_SCORES };

/* A part is compiled steps, or is left to the host, or with neither is absent from the game. */
typedef struct {
    const rule_step *steps;
    int32_t count;
    bool in_host;
} shard_part;

/* A step's arrays, which all shards share. Each is by the environment's slot, and then by learner or
 * by side. A reset writes `observations` alone. */
typedef struct {
    const double *actions;
    float *observations;
    double *rewards;
    bool *terminated, *truncated;
    int64_t *seeds, *winners;
    rule_word *scores;
    /* If this is not NULL, an episode that ends leaves its last observations here, and the next one
     * begins at once. Otherwise the next one begins in the next step, in place of playing. */
    float *last_observations;
} shard_arrays;

typedef struct {
    rule_run *run;
    const shard_arrays *arrays;
    int64_t first; /* The environment's slot that is this shard's first. */
    int32_t count;

    shard_part parts[SHARD_PARTS];
    /* Runs a part in the host. `number` counts the new matches for a set-up, and is a learner's
     * place in `learners` for a part that works for one seat. */
    int (*call_host)(void *host, int32_t part, int32_t number);
    void *host;

    const rule_seats *seats;
    const bool *one_shots; /* By control. */
    int32_t occupant_offset, stamp_offset;
    int64_t stamp_purpose;
    ecs_value settings, resting_input;
    const int32_t *learners, *bots; /* The seats of each. */
    int32_t learner_count, bot_count;
    bool whole_actions;  /* Whether an action with a fraction is refused, or else is rounded. */
    const double *menu;  /* NULL; or rows of actions, among which an action is an index. */
    int64_t menu_length;
    int64_t repeat, most_steps;
    int32_t sides, result_words, observation_width;
    bool real_scores;
    int32_t memory_size; /* Of one bot's memory. */
    const char *blank_memory;

    /* What lasts from step to step, by slot. `earned` is also by learner, and `memories` by seat. */
    int64_t *seeds, *steps;
    double *earned;
    bool *ended;
    char *memories;
    int32_t ended_count; /* How many of `ended` are true. */
    int32_t endings;     /* How many episodes ended in the last step. */

    /* Room to work in, by slot unless it says otherwise. */
    char *inputs;       /* A tick's records, by slot and seat. */
    rule_word *results; /* `result_words` for each slot. */
    double *totals;     /* What each learner has earned so far. */
    bool *chosen;       /* The slots that a part is to run in. Like any mask, it has a place at -1. */
    bool *reported;     /* The slots whose episodes ended before the step's last tick. */
    bool *new_matches;  /* A mask with room for twice the slots. */
    int32_t *rows;      /* The slots that are restarting, and then their seeds and new matches. */
    uint64_t *new_seeds;
    int64_t *ids;       /* Room for one id a slot, and two a seat. */
    uint32_t *stamps;

    int fault;
    int32_t part; /* The part that was begun last, which is the one at fault. */
} ecs_shard;

/* Tell whether every action of a step is in range, in an environment of so many slots. */
bool shard_takes_actions(const ecs_shard *any, int64_t slots);
/* These two leave RULE_OK or a fault in `fault`. After a fault, every episode must be dropped. The
 * first reset of an empty world must give every slot a seed. */
void shard_reset(ecs_shard *shard, const int64_t *seeds);
void shard_step(ecs_shard *shard);

#endif
