/* Plays a shard's episodes. Each part of the game runs as C if it is compiled, and else in the host. */
#include "episodes.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define TRY(...) \
    do { \
        int tried = (__VA_ARGS__); \
        if (tried != RULE_OK) return tried; \
    } while (0)

enum { EMPTY = 0, BOT = 1 }; /* Occupants, as in ecs/schema/inputs.py. */
enum { TICKS_BETWEEN_SIGNALS = 256 };

/* Knuth's linear congruential generator, cut to 63 bits, takes a slot from one seed to the next. */
static int64_t seed_after(int64_t seed) {
    uint64_t next = (uint64_t)seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)(next & (uint64_t)INT64_MAX);
}

static bool is_present(const ecs_shard *s, int32_t part) { return s->parts[part].steps || s->parts[part].in_host; }

static int has_matches(const ecs_shard *s, int32_t count) {
    return ((const ecs_world *)s->run->world)->match_count == count ? RULE_OK : SHARD_MATCHES_CHANGED;
}

static int play_in_host(ecs_shard *s, int32_t part, int32_t number) {
    TRY(s->call_host(s->host, part, number));
    return part == SHARD_SETUP ? RULE_OK : has_matches(s, s->count);
}

/* Run a part in the matches of a mask, or in all if it is NULL. Compiled, it works on `records`. */
static int play(ecs_shard *s, int32_t part, int32_t number, bool *mask, void *records) {
    const shard_part *found = s->parts + (s->part = part);
    if (!found->steps) return found->in_host ? play_in_host(s, part, number) : RULE_OK;
    s->run->inputs = records;
    s->run->mask = mask;
    return rule_play(s->run, found->steps, found->count, NULL);
}

/* Run a part for each learner, on records of some size that lie by slot and learner. */
static int play_for_learners(ecs_shard *s, int32_t part, bool *mask, void *records, size_t size) {
    for (int32_t learner = 0; learner < s->learner_count; learner++) {
        s->run->seat = s->learners[learner];
        s->run->seats = s->learner_count;
        TRY(play(s, part, learner, mask, (char *)records + (size_t)learner * size));
    }
    return RULE_OK;
}

static int stored(ecs_shard *s, int status) {
    s->run->detail[0].integer = status;
    return status ? RULE_STORAGE : RULE_OK;
}

/* Actions and inputs. */

static int64_t input_size(const ecs_shard *s) {
    return ((const ecs_world *)s->run->world)->kinds[s->resting_input.kind].size;
}

bool shard_takes_actions(const ecs_shard *s, int64_t slots) {
    rule_control index = {.high = (double)(s->menu_length - 1)};
    int64_t count = slots * s->learner_count, width = s->menu ? 1 : s->seats->control_count;
    for (int64_t c = 0; c < width; c++) {
        const rule_control control = s->menu ? index : s->seats->controls[c];
        bool whole = s->menu || s->whole_actions;
        for (int64_t i = 0; i < count; i++) {
            double value = s->arrays->actions[i * width + c];
            if (!(value >= control.low && value <= control.high)) return false;
            if (whole && fabs(value) < 0x1p53 && value != (double)(int64_t)value) return false;
        }
    }
    return true;
}

#define WRITE_AS(type, value) memcpy(bytes, &(type){(type)(value)}, sizeof(type))

/* The value is in the control's range, and whole unless the control holds floats. */
static inline void write_control(char *bytes, rule_control control, double value) {
    if (control.type == 'f' && control.size == 4) WRITE_AS(float, value);
    else if (control.type == 'f') WRITE_AS(double, value);
    else if (control.size == 1) WRITE_AS(uint8_t, (int64_t)value);
    else if (control.size == 2) WRITE_AS(uint16_t, (int64_t)value);
    else if (control.size == 4) WRITE_AS(uint32_t, (int64_t)value);
    else if (control.type == 'i') WRITE_AS(int64_t, value);
    else WRITE_AS(uint64_t, value);
}

static int press(ecs_shard *s) {
    int64_t size = input_size(s), stride = size * s->seats->seats, controls = s->seats->control_count;
    int64_t count = s->count, learners = s->learner_count, width = s->menu ? 1 : controls;
    const double *menu = s->menu;
    for (int32_t learner = 0; learner < learners; learner++) {
        const double *actions = s->arrays->actions + (s->first * learners + learner) * width;
        char *inputs = s->inputs + s->learners[learner] * size;
        for (int64_t c = 0; c < controls; c++) {
            const rule_control control = s->seats->controls[c];
            bool rounds = !s->whole_actions && control.type != 'f';
            for (int64_t slot = 0; slot < count; slot++) {
                const double *action = actions + slot * learners * width;
                double value = menu ? menu[(int64_t)*action * controls + c] : action[c];
                write_control(inputs + slot * stride + control.offset, control, rounds ? rint(value) : value);
            }
        }
        s->run->seat = s->learners[learner];
        s->run->seats = s->seats->seats;
        TRY(play(s, SHARD_UNMIRROR, learner, NULL, inputs));
    }
    return RULE_OK;
}

/* A one-shot control acts only on the first tick of an action. */
static void release(ecs_shard *s) {
    int64_t size = input_size(s), count = (int64_t)s->count * s->seats->seats;
    for (int32_t c = 0; c < s->seats->control_count; c++) {
        const rule_control control = s->seats->controls[c];
        for (int64_t i = 0; s->one_shots[c] && i < count; i++)
            write_control(s->inputs + i * size + control.offset, control, 0);
    }
}

static void occupy(ecs_shard *s, const int32_t *seats, int32_t count, uint32_t occupant) {
    int64_t size = input_size(s), stride = size * s->seats->seats, slots = s->count;
    for (int32_t i = 0; i < count; i++) {
        char *words = s->inputs + seats[i] * size + s->occupant_offset;
        for (int64_t slot = 0; slot < slots; slot++) memcpy(words + slot * stride, &occupant, sizeof occupant);
    }
}

/* Learners sit as BOT, as a seated policy does. Compiled bots decide for the EMPTY seats alone. */
static int tick(ecs_shard *s) {
    rule_run *run = s->run;
    occupy(s, s->bots, s->bot_count, EMPTY);
    run->seats = s->seats->seats;
    run->memory = s->memories;
    TRY(play(s, SHARD_BOTS, 0, NULL, s->inputs));
    occupy(s, s->bots, s->bot_count, BOT);

    TRY(rule_stamps(run, s->stamp_purpose, s->stamps));
    int64_t size = input_size(s), seats = s->seats->seats, slots = s->count;
    const uint32_t *stamps = s->stamps;
    for (int64_t seat = 0; seat < seats; seat++) {
        char *words = s->inputs + seat * size + s->stamp_offset;
        for (int64_t slot = 0; slot < slots; slot++) memcpy(words + slot * seats * size, stamps + slot, sizeof *stamps);
    }

    const shard_part *part = s->parts + (s->part = SHARD_TICK);
    int fault = part->steps ? rule_play_tick(run, part->steps, part->count, s->seats, s->inputs, NULL) : RULE_INPUTS;
    if (fault == RULE_INPUTS) return play_in_host(s, SHARD_TICK, 0); /* It also words a refusal of inputs. */
    return fault == RULE_OK ? has_matches(s, s->count) : fault;
}

/* Results, rewards and observations. */

static double real_of(rule_word word, bool real) { return real ? word.real : (double)word.integer; }

/* Fill `totals`. Without a reward, a seat has earned its side's score less that of the other sides. */
static int add_up(ecs_shard *s, bool *mask) {
    if (is_present(s, SHARD_REWARD)) return play_for_learners(s, SHARD_REWARD, mask, s->totals, sizeof *s->totals);
    int64_t count = s->count, learners = s->learner_count, sides = s->sides, width = s->result_words;
    for (int64_t learner = 0; learner < learners; learner++) {
        int64_t own = s->learners[learner] * sides / s->seats->seats;
        for (int64_t slot = 0; slot < count; slot++) {
            const rule_word *scores = s->results + slot * width + SHARD_SCORES;
            double sum = 0;
            for (int64_t side = 0; side < sides; side++) sum += real_of(scores[side], s->real_scores);
            s->totals[slot * learners + learner] = 2 * real_of(scores[own], s->real_scores) - sum;
        }
    }
    return RULE_OK;
}

static int observe(ecs_shard *s, bool *mask) {
    size_t width = (size_t)s->observation_width;
    float *observations = s->arrays->observations + (size_t)(s->first * s->learner_count) * width;
    return play_for_learners(s, SHARD_OBSERVE, mask, observations, width * sizeof *observations);
}

/* Give the step's arrays the chosen slots, as `results` has them. `mask` is `chosen`, or NULL for all. */
static int report(ecs_shard *s, bool *mask) {
    TRY(add_up(s, mask));
    const shard_arrays arrays = *s->arrays;
    int64_t count = s->count, learners = s->learner_count, sides = s->sides, width = s->result_words;
    int64_t first = s->first;
    const rule_word *results = s->results;
    for (int64_t slot = 0; slot < count; slot++) {
        if (mask && !mask[slot]) continue;
        arrays.terminated[first + slot] = results[slot * width + SHARD_OVER].integer;
        arrays.winners[first + slot] = results[slot * width + SHARD_WINNER].integer;
    }
    for (int64_t side = 0; side < sides; side++)
        for (int64_t slot = 0; slot < count; slot++)
            if (!mask || mask[slot]) arrays.scores[(first + slot) * sides + side] = results[slot * width + SHARD_SCORES + side];
    double *rewards = arrays.rewards + first * learners, *earned = s->earned;
    const double *totals = s->totals;
    for (int64_t i = 0; i < count * learners; i++) {
        if (mask && !mask[i / learners]) continue;
        rewards[i] = totals[i] - earned[i];
        earned[i] = totals[i];
    }
    return observe(s, mask);
}

/* Restarts. */

/* Do what Game.open does, for the first `count` of `new_seeds`. */
static int open_matches(ecs_shard *s, int32_t count) {
    if (!s->parts[SHARD_SETUP].steps) return play(s, SHARD_SETUP, count, NULL, NULL);
    ecs_world *world = s->run->world;
    int64_t seats = s->seats->seats, *homes = s->ids + count, *spawned = homes + count * seats;
    bool *mask = s->new_matches + world->match_count;
    TRY(stored(s, ecs_open_matches(world, &(ecs_command){ECS_SPAWN, 1, count, NULL, &s->settings, 0}, s->new_seeds, s->ids)));
    for (int64_t match = 0; match < count; match++)
        for (int64_t seat = 0; seat < seats; seat++) homes[match * seats + seat] = s->ids[match];
    TRY(stored(s, ecs_apply(world, &(ecs_command){ECS_SPAWN, 1, count * seats, homes, &s->resting_input, 0}, spawned)));
    memset(mask, true, (size_t)count);
    int fault = play(s, SHARD_SETUP, count, s->new_matches, NULL);
    memset(mask, false, (size_t)count);
    return fault == RULE_OK ? stored(s, ecs_flush(world)) : fault;
}

/* Begin a new episode in each chosen slot, with the seed given for it or else the slot's next. Leave
 * those slots in `rows`, and their number in `restarted`. */
static int restart(ecs_shard *s, const int64_t *seeds, int32_t *restarted) {
    ecs_world *world = s->run->world;
    bool replaces = world->match_count > 0;
    int32_t count = 0;
    for (bool *at = s->chosen, *end = at + s->count; (at = memchr(at, true, (size_t)(end - at))); at++)
        s->rows[count++] = (int32_t)(at - s->chosen);
    assert(replaces || count == s->count);
    *restarted = count;
    if (replaces) TRY(play(s, SHARD_ENDED, 0, NULL, NULL));
    for (int32_t i = 0; i < count; i++) {
        int64_t slot = s->rows[i], seats = s->seats->seats;
        s->seeds[slot] = seeds && seeds[slot] >= 0 ? seeds[slot] : seed_after(s->seeds[slot]);
        s->new_seeds[i] = (uint64_t)s->seeds[slot];
        s->steps[slot] = 0;
        s->ended_count -= s->ended[slot];
        s->ended[slot] = false;
        for (int64_t seat = 0; s->memory_size && seat < seats; seat++)
            memcpy(s->memories + (slot * seats + seat) * s->memory_size, s->blank_memory, (size_t)s->memory_size);
    }
    TRY(open_matches(s, count));
    TRY(has_matches(s, replaces ? s->count + count : count));
    if (replaces) TRY(stored(s, ecs_replace_matches(world, s->rows, count)));
    /* Played in no match, the set-up still brings its queries up to date, while little has changed.
     * After another tick, they would have to index every match again. */
    if (s->parts[SHARD_SETUP].steps) TRY(play(s, SHARD_SETUP, 0, s->new_matches, NULL));
    return play(s, SHARD_BEGUN, 0, NULL, NULL);
}

/* Restart the chosen slots, and note what their learners have earned before any action. */
static int begin(ecs_shard *s, const int64_t *seeds) {
    int32_t count;
    TRY(restart(s, seeds, &count));
    TRY(play(s, SHARD_RESULTS, 0, s->chosen, s->results));
    TRY(add_up(s, s->chosen));
    for (int64_t i = 0, learners = s->learner_count; i < count; i++)
        memcpy(s->earned + s->rows[i] * learners, s->totals + s->rows[i] * learners, (size_t)learners * sizeof *s->earned);
    return RULE_OK;
}

static int reset(ecs_shard *s, const int64_t *seeds) {
    bool any = false;
    for (int32_t slot = 0; slot < s->count; slot++) any |= s->chosen[slot] = seeds[slot] != SHARD_PLAY_ON;
    occupy(s, s->learners, s->learner_count, BOT);
    if (any) TRY(begin(s, seeds));
    memset(s->chosen, true, (size_t)s->count);
    return observe(s, NULL);
}

/* The step. */

/* An episode that ends before the step's last tick is reported as it stands now. */
static int report_early(ecs_shard *s, bool *any) {
    TRY(play(s, SHARD_RESULTS, 0, NULL, s->results));
    bool ending = false;
    for (int64_t slot = 0; slot < s->count; slot++) {
        bool over = s->results[slot * s->result_words + SHARD_OVER].integer;
        ending |= s->chosen[slot] = over && !s->ended[slot] && !s->reported[slot];
        s->reported[slot] |= s->chosen[slot];
    }
    if (!ending) return RULE_OK;
    *any = true;
    TRY(report(s, s->chosen));
    return play(s, SHARD_ENDED, 0, NULL, NULL);
}

static void count_step(ecs_shard *s) {
    const bool *terminated = s->arrays->terminated + s->first;
    bool *truncated = s->arrays->truncated + s->first, *ended = s->ended;
    int64_t *steps = s->steps, most = s->most_steps;
    int32_t count = s->count, ended_count = 0;
    for (int32_t slot = 0; slot < count; slot++) {
        bool cut = (++steps[slot] >= most) & !terminated[slot];
        truncated[slot] = cut;
        ended_count += ended[slot] = terminated[slot] | cut;
    }
    s->endings = s->ended_count = ended_count;
}

static int step(ecs_shard *s) {
    const shard_arrays *arrays = s->arrays;
    size_t count = (size_t)s->count;
    int64_t learners = s->learner_count;
    bool some_reported = false;
    memset(s->reported, false, count);
    TRY(press(s));
    for (int64_t ticks = 1;; ticks++) {
        TRY(tick(s));
        if (ticks == s->repeat) break;
        if (ticks == 1) release(s);
        if (ticks % TICKS_BETWEEN_SIGNALS == 0) TRY(s->run->check_signals());
        TRY(report_early(s, &some_reported));
    }

    int32_t restarted = 0;
    memcpy(s->chosen, s->ended, count);
    if (s->ended_count) TRY(restart(s, NULL, &restarted));
    memset(s->chosen, true, count);
    for (size_t slot = 0; some_reported && slot < count; slot++) s->chosen[slot] = !s->reported[slot];
    TRY(play(s, SHARD_RESULTS, 0, NULL, s->results));
    TRY(report(s, some_reported ? s->chosen : NULL));
    for (int32_t i = 0; i < restarted; i++) { /* These slots have not played in this step. */
        memset(arrays->rewards + (s->first + s->rows[i]) * learners, 0, (size_t)learners * sizeof(double));
        s->steps[s->rows[i]]--;
    }
    count_step(s);
    memcpy(arrays->seeds + s->first, s->seeds, count * sizeof *s->seeds);
    if (!s->ended_count) return RULE_OK;

    memcpy(s->chosen, s->ended, count);
    if (!arrays->last_observations) return play(s, SHARD_ENDED, 0, NULL, NULL);
    size_t width = (size_t)(learners * s->observation_width), start = (size_t)s->first * width;
    memcpy(arrays->last_observations + start, arrays->observations + start, count * width * sizeof(float));
    TRY(begin(s, NULL));
    return observe(s, s->chosen);
}

void shard_reset(ecs_shard *s, const int64_t *seeds) { s->fault = reset(s, seeds); }

void shard_step(ecs_shard *s) { s->fault = step(s); }
