/* A stable merge sort for one type of list.
 *
 * A program includes this once for each type, having defined ITEM, its ORDER and LESS functions,
 * and NAME(word), which gives each name here its prefix. If two items have no order, any sort must
 * meet such a pair, so `worst` makes the outcome independent of the algorithm. */

static inline bool NAME(less)(ITEM const *a, ITEM const *b, int *worst) {
    *worst |= ORDER(*a, *b) >= RULE_DIFFERENT;
    return LESS(*a, *b);
}

/* Merge the two sorted halves of some items, from both ends at once. Each end takes half of the
 * items, so neither can run out; the ends do not wait for each other; and no branch depends on
 * which item is the less. */
static inline void NAME(merge)(ITEM const *from, int64_t count, ITEM *to, int *worst) {
    int64_t half = count / 2, left = 0, right = half, last_left = half - 1, last_right = count - 1;
    for (int64_t i = 0; i < half; i++) {
        int64_t front = NAME(less)(from + right, from + left, worst);
        int64_t back = NAME(less)(from + last_right, from + last_left, worst);
        to[i] = from[left + ((right - left) & -front)];
        to[count - 1 - i] = from[last_right + ((last_left - last_right) & -back)];
        right += front, left += 1 - front;
        last_left -= back, last_right -= 1 - back;
    }
    if (count % 2) to[half] = from[left > last_left ? right : left];
}

/* Sort into `to`. Both arrays start with the same items. */
static int NAME(sort_into)(rule_run *run, ITEM *from, int64_t count, ITEM *to) {
    int64_t half = count / 2;
    int worst = 0, fault = half > 1 ? NAME(sort_into)(run, to, half, from) : RULE_OK;
    if (!fault && count > 2) fault = NAME(sort_into)(run, to + half, count - half, from + half);
    if (fault) return fault;
    NAME(merge)(from, count, to, &worst);
    return worst ? RULE_UNORDERED : rule_burn(run, count);
}

/* The spare half of the list's own buffer is the second array. */
static inline int NAME(sort)(rule_run *run, rule_sequence *list) {
    if (list->count < 2) return RULE_OK;
    size_t size = (size_t)list->count * sizeof(ITEM);
    ITEM *items = memmove((ITEM *)list->items - list->before, list->items, size);
    list->items = items;
    list->before = 0;
    return NAME(sort_into)(run, memcpy(items + list->capacity, items, size), list->count, items);
}

#undef ITEM
#undef ORDER
#undef LESS
#undef NAME
