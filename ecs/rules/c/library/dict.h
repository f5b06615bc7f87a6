/* The functions of one type of dict: open addressing, with linear probing.
 *
 * A program includes this once for each type, having defined KEY, VALUE, the EQUAL and HASH
 * functions of the keys, and NAME(word), which gives each name here its prefix. */
typedef struct { KEY key; VALUE value; } NAME(entry);

static inline NAME(entry) *NAME(at)(const rule_dict *dict, int64_t place) {
    return (NAME(entry) *)dict->entries + place;
}

/* Return the slot that has a key, or else the empty one where it would go. */
static inline uint64_t NAME(slot)(const rule_dict *dict, KEY key) {
    uint64_t slot = HASH(0, key) >> dict->shift;
    while (dict->slots[slot] && !EQUAL(NAME(at)(dict, dict->slots[slot] - 1)->key, key))
        slot = (slot + 1) & UINT64_MAX >> dict->shift;
    return slot;
}

static inline int NAME(find)(const rule_dict *dict, KEY key, int64_t *place) {
    if (!EQUAL(key, key)) return RULE_UNORDERED;
    *place = dict->slots[NAME(slot)(dict, key)] - 1;
    return RULE_OK;
}

/* Fill slots that are all empty. */
RULE_RARE void NAME(index)(rule_dict *dict) {
    for (int32_t place = 0; place < dict->used; place++) {
        uint64_t slot = HASH(0, NAME(at)(dict, place)->key) >> dict->shift;
        while (dict->slots[slot]) slot = (slot + 1) & UINT64_MAX >> dict->shift;
        dict->slots[slot] = place + 1;
    }
}

/* Close the holes among the entries, in a larger table if this one is full. */
RULE_RARE int NAME(rebuild)(rule_run *run, rule_dict *dict, int64_t weight) {
    rule_dict old = *dict;
    if (old.count == old.capacity) {
        int64_t capacity = rule_grown(old.capacity);
        int64_t each = sizeof(NAME(entry)) + 2 * sizeof(int32_t) + 1;
        void *memory;
        int fault = rule_take(run, capacity * weight, 2 * capacity * each, &memory);
        if (fault) return fault;
        dict->capacity = (int32_t)capacity;
        dict->slots = memory;
        dict->entries = dict->slots + 4 * capacity;
        dict->gone = (bool *)NAME(at)(dict, 2 * capacity);
        while (UINT64_MAX >> dict->shift < 4 * (uint64_t)capacity - 1) dict->shift--;
    }
    dict->used = 0;
    for (int32_t place = 0; place < old.used; place++)
        if (!old.gone[place]) *NAME(at)(dict, dict->used++) = *NAME(at)(&old, place);
    memset(dict->gone, 0, (size_t)dict->used);
    memset(dict->slots, 0, 4 * sizeof(int32_t) * (size_t)dict->capacity);
    NAME(index)(dict);
    return RULE_OK;
}

static inline int NAME(store)(rule_run *run, rule_dict *dict, KEY key, VALUE value, int64_t weight) {
    if (!EQUAL(key, key)) return RULE_UNORDERED;
    uint64_t slot = NAME(slot)(dict, key);
    if (dict->slots[slot]) {
        NAME(at)(dict, dict->slots[slot] - 1)->value = value;
        return RULE_OK;
    }
    if (dict->count == dict->capacity || dict->used == 2 * dict->capacity) {
        int fault = NAME(rebuild)(run, dict, weight);
        if (fault) return fault;
        slot = NAME(slot)(dict, key);
    }
    *NAME(at)(dict, dict->used) = (NAME(entry)){key, value};
    dict->gone[dict->used] = false;
    dict->slots[slot] = ++dict->used;
    dict->count++;
    dict->version++;
    return RULE_OK;
}

/* A later key of the same run of slots moves back into the hole, if the hole lies between its own
 * slot and where it is. So no slot needs a mark for having been used. */
static inline void NAME(delete)(rule_dict *dict, int64_t place) {
    uint64_t mask = UINT64_MAX >> dict->shift, hole = NAME(slot)(dict, NAME(at)(dict, place)->key);
    for (uint64_t slot = hole; dict->slots[slot = (slot + 1) & mask];) {
        uint64_t own = HASH(0, NAME(at)(dict, dict->slots[slot] - 1)->key) >> dict->shift;
        if (((slot - own) & mask) < ((slot - hole) & mask)) continue;
        dict->slots[hole] = dict->slots[slot];
        hole = slot;
    }
    dict->slots[hole] = 0;
    dict->gone[place] = true;
    while (dict->used && dict->gone[dict->used - 1]) dict->used--;
    dict->count--;
    dict->version++;
}

#undef KEY
#undef VALUE
#undef EQUAL
#undef HASH
#undef NAME
