/* A sampling profiler: a timer's signal interrupts the thread, and the handler notes its C stack.
 *
 * The code that is measured is left as it is. ecs/diagnostics/sampler.py reads the samples. */
#define _GNU_SOURCE
#include <stdlib.h>

#include "index.h"

#ifdef __GLIBC__
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

/* A backtrace in the handler starts with the handler itself, and the kernel's way back from it. */
enum { OWN_FRAMES = 2, MOST_FRAMES = 128 };

static rule_sampler *volatile active;
static pthread_t sampled_thread;
static struct sigaction earlier_action;
static struct itimerval earlier_timer;

static void take_sample(int signal_number) {
    (void)signal_number;
    rule_sampler *sampler = active;
    if (!sampler || !sampler->world || !pthread_equal(pthread_self(), sampled_thread)) return;
    if (sampler->used + RULE_SAMPLE_HEADER + MOST_FRAMES > sampler->capacity) return;
    int earlier_errno = errno;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    uintptr_t *word = sampler->words + sampler->used;
    *word++ = count > OWN_FRAMES ? (uintptr_t)(count - OWN_FRAMES) : 0;
    *word++ = (uintptr_t)sampler->section;
    *word++ = (uintptr_t)((const ecs_world *)sampler->world)->place;
    /* A caller's frame holds a return address, which may belong to the line after the call. */
    for (int i = OWN_FRAMES; i < count; i++) *word++ = (uintptr_t)frames[i] - (i > OWN_FRAMES);
    sampler->used = word - sampler->words;
    errno = earlier_errno;
}

bool rule_start_sampling(rule_sampler *sampler, int32_t microseconds) {
    if (active) return false;
    void *frame;
    backtrace(&frame, 1); /* The first call loads the unwinder, which a handler must not do. */
    active = sampler;
    sampled_thread = pthread_self();
    struct sigaction action = {.sa_handler = take_sample, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, &earlier_action);
    /* The timers of CPU time fire only at the kernel's tick, which is far too seldom. */
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    setitimer(ITIMER_REAL, &timer, &earlier_timer);
    return true;
}

void rule_stop_sampling(void) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    signal(SIGALRM, SIG_IGN); /* This drops a pending signal, which would end the process. */
    sigaction(SIGALRM, &earlier_action, NULL);
    setitimer(ITIMER_REAL, &earlier_timer, NULL);
    active = NULL;
}

const char *rule_library_at(uintptr_t address, uintptr_t *offset) {
    Dl_info found;
    if (!dladdr((void *)address, &found) || !found.dli_fname) return "";
    *offset = address - (uintptr_t)found.dli_fbase;
    return found.dli_fname;
}

#else

bool rule_start_sampling(rule_sampler *sampler, int32_t microseconds) {
    (void)sampler, (void)microseconds;
    return false;
}

void rule_stop_sampling(void) {}

const char *rule_library_at(uintptr_t address, uintptr_t *offset) {
    (void)address, (void)offset;
    return "";
}

#endif
