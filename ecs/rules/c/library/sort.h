/* A stable merge sort for one type of list.
 *
 * A program includes this once for each type, having defined ITEM, its ORDER function, and
 * NAME(word), which gives each name here its prefix. If two items have no order, any sort must
 * meet such a pair, so `worst` makes the outcome independent of the algorithm. */

static inline bool NAME(less)(ITEM const *a, ITEM const *b, int *worst) {
    int order = ORDER(*a, *b);
    *worst |= order >= RULE_DIFFERENT;
    return order < 0;
}

/* Merge two sorted runs that lie side by side. No branch depends on which item is the less. */
static inline void NAME(merge)(ITEM const *left, ITEM const *middle, ITEM const *end, ITEM *to,
                               int *worst) {
    ITEM const *right = middle;
    if (right < end && NAME(less)(right, right - 1, worst))
        while (left < middle && right < end) {
            bool from_right = NAME(less)(right, left, worst);
            *to++ = left[from_right * (right - left)];
            right += from_right;
            left += !from_right;
        }
    while (left < middle) *to++ = *left++;
    while (right < end) *to++ = *right++;
}

/* The spare half of the list's own buffer takes the merged runs. */
static inline int NAME(sort)(rule_run *run, rule_sequence *list) {
    int64_t count = list->count;
    if (count < 2) return RULE_OK;
    ITEM *buffer = (ITEM *)list->items - list->before;
    ITEM *from = memmove(buffer, list->items, (size_t)count * sizeof(ITEM));
    ITEM *to = buffer + list->capacity;
    int worst = 0;
    for (int64_t width = 1; width < count; width *= 2) {
        for (int64_t first = 0; first < count; first += 2 * width)
            NAME(merge)(from + first, from + rule_min(first + width, count),
                        from + rule_min(first + 2 * width, count), to + first, &worst);
        list->items = to;
        list->before = (int32_t)(to - buffer);
        to = from;
        from = list->items;
        int fault = worst ? RULE_UNORDERED : rule_burn(run, count);
        if (fault) return fault;
    }
    return RULE_OK;
}

#undef ITEM
#undef ORDER
#undef NAME
