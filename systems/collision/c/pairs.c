/* All overlapping pairs among some boxes.
 *
 * Space is cut in two again and again, where the boxes are, until a cell holds few enough for a
 * bin index. A box that a cut passes through goes to both sides. Two such boxes would be found twice,
 * so a pair counts only in the cell where the overlap of the two begins: it is passed over if, on
 * any axis, both boxes start before the cell does.
 *
 * There is no cell size to choose, so flat, thin and clumped scenes and huge shapes are no special
 * case. */
#include "broadphase.h"

enum { SAMPLES = 16, DEEPEST = 128 };

/* A box's index times eight, plus a bit for each axis on which it starts before its cell does. */
typedef uint32_t cell_item;
enum { CUTS = 7 };

static void note(pair_search *s, uint32_t a, uint32_t b) {
    assert(a != b && s->count < BATCH);
    s->pairs[s->count++] = (pair){a, b};
    if (s->count == BATCH) s->flush(s);
}

/* Pair the first `held` boxes with each other, and with all the rest. */
static void pair_within_cell(pair_search *s, const cell_item *cell, uint32_t held, uint32_t count) {
    assert(held > 0 && held <= BIN_INDEX_SIZE && held <= count);
    float from[3] = {INFINITY, INFINITY, INFINITY}, to[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (uint32_t i = 0; i < held; i++) {
        const bounds *box = s->boxes + cell[i] / 8;
        for (int k = 0; k < 3; k++) {
            from[k] = lesser_f(from[k], box->high[k]);
            to[k] = greater_f(to[k], box->low[k]);
        }
    }
    bin_index index;
    bin_span spans[BIN_INDEX_SIZE];
    box_set with_cuts[CUTS + 1] = {{{0}}}, allowed[CUTS + 1] = {{{0}}};
    bin_index_open(&index, from, to);
    for (uint32_t i = 0; i < held; i++) spans[i] = bin_span_of(&index, s->boxes + cell[i] / 8);
    for (uint32_t i = 0; i < held; i++) {
        if (s->hulls) prefetch(s->hulls + cell[i] / 8);
        bin_index_add(&index, i, spans + i);
        with_cuts[cell[i] & CUTS].word[i / 64] |= (uint64_t)1 << i % 64;
    }
    bin_index_finish(&index);
    for (int own = 0; own <= CUTS; own++)
        for (int other = 0; other <= CUTS; other++)
            for (int w = 0; w < WORDS; w++)
                allowed[own].word[w] |= own & other ? 0 : with_cuts[other].word[w];

    /* Listing the sets that have members first spares a mispredicted branch for each empty one. */
    for (uint32_t w = 0; w * 64 < held; w++) {
        for (uint32_t first = w * 64; first < count && s->status == BC_OK; first += BIN_INDEX_SIZE) {
            uint64_t sets[BIN_INDEX_SIZE];
            uint32_t owners[BIN_INDEX_SIZE], listed = 0;
            for (uint32_t i = first; i < count && i < first + BIN_INDEX_SIZE; i++) {
                bin_span span = i < held ? spans[i] : bin_span_of(&index, s->boxes + cell[i] / 8);
                uint64_t before = i / 64 > w ? UINT64_MAX : ((uint64_t)1 << i % 64) - 1;
                uint64_t eligible = allowed[cell[i] & CUTS].word[w] & before;
                sets[listed] = bin_index_find(&index, &span, w) & eligible;
                owners[listed] = cell[i] / 8;
                listed += sets[listed] != 0;
            }
            while (listed) {
                uint32_t left = 0;
                for (uint32_t i = 0; i < listed; i++) {
                    uint64_t set = sets[i];
                    note(s, cell[w * 64 + (uint32_t)lowest_bit(set)] / 8, owners[i]);
                    owners[left] = owners[i];
                    sets[left] = set &= set - 1;
                    left += set != 0;
                }
                listed = left;
            }
        }
    }
}

static double middle(const bounds *box, int axis) {
    return ((double)box->low[axis] + box->high[axis]) / 2;
}

static float mean_middle(const bounds *boxes, const cell_item *cell, uint32_t count, uint32_t stride,
                         int axis) {
    double sum = 0, samples = 0;
    for (uint32_t i = 0; i < count; i += stride, samples++)
        sum += middle(boxes + cell[i] / 8, axis);
    return (float)(sum / samples);
}

/* The axis on which a sample of the boxes is spread widest for its size. */
static int roomiest_axis(const bounds *boxes, const cell_item *cell, uint32_t count, uint32_t stride) {
    int best = 0;
    double most = -1;
    for (int axis = 0; axis < 3; axis++) {
        double mean = mean_middle(boxes, cell, count, stride, axis), spread = 0, size = 0;
        for (uint32_t i = 0; i < count; i += stride)
            spread += fabs(middle(boxes + cell[i] / 8, axis) - mean);
        /* A box's size counts only up to the cell's, since every cut passes through it from there on. */
        for (uint32_t i = 0; i < count; i += stride) {
            const bounds *box = boxes + cell[i] / 8;
            size += lesser((double)box->high[axis] - box->low[axis], spread * 4 / SAMPLES);
        }
        double room = size > 0 ? spread / size : 0;
        if (room > most) {
            most = room;
            best = axis;
        }
    }
    return best;
}

/* Write the boxes above a cut at cell + count, and the boxes below it at cell + 2 * count. Return
 * whether the cut leaves fewer pairs to try. */
static bool cut(const bounds *boxes, cell_item *cell, uint32_t count, int axis, float at,
                uint32_t sides[2]) {
    cell_item *upper = cell + count, *lower = upper + count;
    uint64_t below = 0, above = 0;
    for (uint32_t i = 0; i < count; i++) {
        cell_item each = cell[i];
        uint32_t starts_below = boxes[each / 8].low[axis] < at;
        lower[below] = each;
        upper[above] = each | starts_below << axis;
        below += starts_below;
        above += boxes[each / 8].high[axis] >= at;
    }
    assert(below + above >= count); /* No box is lost. */
    sides[0] = (uint32_t)below;
    sides[1] = (uint32_t)above;
    return below * below + above * above < (uint64_t)count * (count - 1);
}

/* The cell's boxes are `count` items of the stack, which may move as it grows. All of the stack
 * after them is free. */
static void search_cell(pair_search *s, int64_t start, uint32_t count, int depth) {
    for (; count > BIN_INDEX_SIZE && depth < DEEPEST; depth++) {
        s->stack.count = start + count;
        if (!list_room(&s->stack, sizeof(cell_item), 2 * (int64_t)count)) s->status = BC_NO_MEMORY;
        if (s->status != BC_OK) return;
        cell_item *cell = (cell_item *)s->stack.items + start;
        uint32_t sides[2], stride = count / SAMPLES;
        int axis = roomiest_axis(s->boxes, cell, count, stride);
        float at = mean_middle(s->boxes, cell, count, stride, axis);
        bool worthwhile = cut(s->boxes, cell, count, axis, at, sides);
        for (axis = 0; axis < 3 && !worthwhile; axis++) {
            at = mean_middle(s->boxes, cell, count, 1, axis);
            worthwhile = cut(s->boxes, cell, count, axis, at, sides);
        }
        if (!worthwhile) break;
        memcpy(cell, cell + count, sides[1] * sizeof *cell);
        search_cell(s, start + 2 * (int64_t)count, sides[0], depth + 1);
        count = sides[1];
    }
    const cell_item *cell = (cell_item *)s->stack.items + start;
    for (uint32_t first = 0; first < count && s->status == BC_OK; first += BIN_INDEX_SIZE)
        pair_within_cell(s, cell + first, count - first < BIN_INDEX_SIZE ? count - first : BIN_INDEX_SIZE, count - first);
}

void find_pairs(pair_search *s, uint32_t first, uint32_t end) {
    assert(first <= end && end <= UINT32_MAX / 8);
    if (end - first <= FEW_BOXES) {
        for (uint32_t a = first; a < end; a++)
            for (uint32_t b = a + 1; b < end; b++)
                if (bounds_meet(s->boxes + a, s->boxes + b)) note(s, a, b);
        return;
    }
    s->stack.count = 0;
    cell_item *cell = list_room(&s->stack, sizeof *cell, end - first);
    if (!cell) {
        s->status = BC_NO_MEMORY;
        return;
    }
    for (uint32_t i = first; i < end; i++) cell[i - first] = i * 8;
    search_cell(s, 0, end - first, 0);
}
