/* Queues a rule's commands, which may name entities that are spawned in the same tick. */
#include <string.h>

#include "index.h"

int rule_queue_command(rule_run *run, int32_t verb, int64_t id, int32_t count, const int32_t *kinds,
                       const void *const *records) {
    int64_t serial = 0;
    if (verb == RULE_SPAWN_UNNAMED) {
        verb = ECS_SPAWN;
    } else if (verb == RULE_SPAWN) {
        serial = run->detail[0].integer = ecs_coming_serial(run->world, id);
        if (serial == ECS_NO_MEMORY) return RULE_NO_MEMORY;
        if (serial < 0) {
            strcpy(run->message, "the match has used all of its serials; open a new one");
            return RULE_REFUSED;
        }
    } else if (id < 0) {
        serial = -id;
        id = rule_match_id(run, run->match);
        /* A serial below the match's next belonged to an entity that is gone. The flush passes over a
         * higher serial if no spawn takes it. */
        const ecs_match *match = rule_own(run);
        if (serial < match->next_serial || serial > INT32_MAX) return RULE_OK;
    }
    bool queued = ecs_queue_one(run->world, verb, id, (int32_t)serial, count, kinds, records);
    return queued ? RULE_OK : RULE_NO_MEMORY;
}
