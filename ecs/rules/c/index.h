/* What the C files of the rules' runtime share. */
#ifndef RULE_INDEX_H
#define RULE_INDEX_H
#include "rule.h"
#include "runtime.h"
#include "world.h"

/* commands.c: queues a rule's command, for `rule_run.queue`. `kinds` holds the kinds' numbers. */
int rule_queue_command(rule_run *run, int32_t verb, int64_t id, int32_t count, const int32_t *kinds,
                       const void *const *records);

int rule_index_parts(rule_run *run, rule_query *query);
int rule_index_rows(rule_run *run, rule_query *query);
int rule_index_inbox(rule_run *run, rule_inbox *inbox);
/* Return a block of at least `size` bytes in place of `block`, whose contents are lost; or NULL. */
void *rule_reserve(void *block, int64_t *capacity, int64_t size);

/* budget.c */
int64_t rule_wall_time(void); /* In nanoseconds. This clock can be set back. */
int32_t rule_match_at_work(const rule_run *run);
int rule_poll(rule_run *run);
int rule_admit(rule_run *run, int64_t bytes);

#endif
