/* Each match's budget for a tick: the CPU time of its rules, and what they may queue and send.
 *
 * A tick must not pay for reading clocks, so time is sampled. Loops and natives burn fuel, and an
 * empty tank leads to a poll. Between two polls in one step and one match, only that match can have
 * run, and only such time is charged. A call that never empties the tank costs nothing. */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#endif

#include "index.h"

/* In nanoseconds. Reading the CPU clock is a system call, so it is read once a SAMPLE_INTERVAL. */
enum { SAMPLE_INTERVAL = 100000, SIGNAL_INTERVAL = 10000000, PARDON_INTERVAL = 1000000000 };

struct rule_account {
    uint64_t period;
    int64_t nanoseconds, changes, bytes;
};

int64_t rule_wall_time(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Return the thread's CPU time. It stands still while the thread waits for a core, or is paused. */
static int64_t thread_time(void) {
#ifdef _WIN32
    FILETIME created, ended, kernel, user;
    GetThreadTimes(GetCurrentThread(), &created, &ended, &kernel, &user);
    int64_t high = (int64_t)kernel.dwHighDateTime + user.dwHighDateTime;
    return 100 * ((high << 32) + kernel.dwLowDateTime + user.dwLowDateTime);
#else
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
#endif
}

int32_t rule_match_at_work(const rule_run *run) {
    return run->members ? run->members[2 * run->row] : run->match;
}

/* Return a match's account, or NULL. Entities outside matches share one. An account lasts for a
 * tick; or between ticks, where bots and observations run, for a step. */
static struct rule_account *account_of(rule_run *run, int32_t match) {
    const ecs_world *world = run->world;
    rule_meter *meter = &run->meter;
    if (match + 1 >= meter->account_count) {
        int64_t count = 2 * (int64_t)match + 4;
        struct rule_account *more = realloc(meter->accounts, (size_t)count * sizeof *more);
        if (!more) return NULL;
        memset(more + meter->account_count, 0, (size_t)(count - meter->account_count) * sizeof *more);
        meter->accounts = more;
        meter->account_count = count;
    }
    uint64_t period = world->place == ECS_BETWEEN_TICKS ? 2 * run->epoch + 1 : 2 * world->ticks_begun;
    struct rule_account *account = meter->accounts + match + 1;
    if (account->period != period) *account = (struct rule_account){.period = period};
    return account;
}

/* One long gap between polls may be no fault of the match's: the building of the scenery's index,
 * a garbage collection, or a virtual machine that stood still. Another long gap soon after counts. */
static bool is_pardoned(rule_meter *meter, int64_t spent, int64_t budget, int64_t started) {
    if (spent <= budget / 2) return false;
    bool first = llabs(started - meter->long_gap_at) > PARDON_INTERVAL;
    meter->long_gap_at = meter->sampled_at;
    return first;
}

int rule_spend(rule_run *run) {
    rule_meter *meter = &run->meter;
    int32_t match = rule_match_at_work(run);
    bool same_step = meter->epoch == run->epoch, same_match = same_step && meter->match == match;
    int64_t now = rule_wall_time(), started = meter->sampled_at;
    run->fuel = RULE_TANK;
    meter->epoch = run->epoch;
    meter->match = match;
    if (same_step && llabs(now - started) < SAMPLE_INTERVAL) return RULE_OK;
    int64_t cpu = thread_time(), spent = same_step ? cpu - meter->cpu : 0;
    meter->sampled_at = now;
    meter->cpu = cpu;
    meter->since_signals = same_step ? meter->since_signals + spent : 0;
    if (!same_match || !run->budget || is_pardoned(meter, spent, run->budget, started)) return RULE_OK;
    struct rule_account *account = account_of(run, match);
    if (!account) return RULE_NO_MEMORY;
    account->nanoseconds += spent;
    if (account->nanoseconds <= run->budget) return RULE_OK;
    return rule_explain(run, RULE_OVERTIME, (run->budget + 500000) / 1000000, 0);
}

int rule_poll(rule_run *run) {
    int fault = rule_spend(run);
    if (fault != RULE_OK || run->meter.since_signals < SIGNAL_INTERVAL) return fault;
    fault = run->check_signals();
    run->meter.since_signals = 0;
    run->meter.cpu = thread_time(); /* A handler's time is not the match's. */
    return fault;
}

int rule_admit(rule_run *run, int64_t bytes) {
    struct rule_account *account = account_of(run, run->match);
    if (!account) return RULE_NO_MEMORY;
    account->changes++;
    account->bytes += bytes;
    if (account->changes <= RULE_MOST_CHANGES && account->bytes <= RULE_MOST_BYTES) return RULE_OK;
    return RULE_FLOOD;
}
