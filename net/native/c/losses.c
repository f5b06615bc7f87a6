/* Which of the last hundred numbered packets have arrived. Numbers start at 1. */
#include "internal.h"

enum { WINDOW = 100 };
/* The newest IN_FLIGHT packets do not count as lost, as they may only be out of order. */
enum { IN_FLIGHT = 3 };

bool bn_losses_add(bn_losses *losses, int64_t sequence) {
    uint64_t *missing = losses->missing;
    int64_t ahead = sequence - losses->newest;
    if (ahead <= 0) {
        if (ahead > -WINDOW) missing[-ahead / 64] &= ~((uint64_t)1 << -ahead % 64);
        return false;
    }
    for (int64_t left = losses->newest ? bn_min(ahead, WINDOW) : 1; left--;) {
        missing[1] = missing[1] << 1 | missing[0] >> 63;
        missing[0] = missing[0] << 1 | (left > 0);
    }
    missing[1] &= ((uint64_t)1 << (WINDOW - 64)) - 1;
    losses->newest = sequence;
    return true;
}

int32_t bn_losses_percent(const bn_losses *losses) {
    int32_t count = 0;
    for (uint64_t bits = losses->missing[0] >> IN_FLIGHT; bits; bits &= bits - 1) count++;
    for (uint64_t bits = losses->missing[1]; bits; bits &= bits - 1) count++;
    return count;
}
