/* All overlapping pairs among some boxes.
 *
 * Space is cut in two again and again, where the boxes are, until a cell holds few enough to try
 * all against all. A box that a cut passes through goes to both sides. Two such boxes would be
 * found twice, so a pair counts only in the cell where the overlap of the two begins: it is passed
 * over if, on any axis, both boxes start before the cell does.
 *
 * There is no cell size to choose, so flat, thin and clumped scenes and huge shapes are no special
 * case. */
#include "broadphase.h"

enum { CELL = 96, LANES = 32, SAMPLES = 16, DEEPEST = 128 };

typedef struct { bc_list *stack; pair_visitor *visit; void *context; } search;

static int lowest_bit(uint32_t bits) {
#if defined(__GNUC__)
    return __builtin_ctz(bits);
#else
    int index = 0;
    while (!(bits >> index & 1)) index++;
    return index;
#endif
}

/* Each box is compared with a block of others at a time, in a loop that compilers vectorise. */
static bool all_against_all(const search *s, const bounds *boxes, int32_t count) {
    float low[3][LANES], high[3][LANES];
    uint32_t cut[LANES], bit[LANES];
    for (int32_t first = 0; first < count - 1; first += LANES) {
        int lanes = count - first < LANES ? count - first : LANES, padded = (lanes + 3) & ~3;
        for (int j = 0; j < padded; j++) {
            const bounds *box = boxes + first + (j < lanes ? j : 0);
            for (int k = 0; k < 3; k++) {
                low[k][j] = box->low[k];
                high[k][j] = box->high[k];
            }
            cut[j] = box->cut;
            bit[j] = (uint32_t)(j < lanes) << j;
        }
        for (int32_t i = first + 1; i < count; i++) {
            const bounds box = boxes[i];
            int before = i - first < LANES ? i - first : LANES, width = (before + 3) & ~3;
            uint32_t met = 0;
            for (int j = 0; j < width; j++) {
                uint32_t meets = (uint32_t)((low[0][j] <= box.high[0]) & (high[0][j] >= box.low[0]) &
                                            (low[1][j] <= box.high[1]) & (high[1][j] >= box.low[1]) &
                                            (low[2][j] <= box.high[2]) & (high[2][j] >= box.low[2]) &
                                            ((cut[j] & box.cut) == 0));
                met |= bit[j] & (0 - meets);
            }
            for (met &= UINT32_MAX >> (LANES - before); met; met &= met - 1)
                if (!s->visit(s->context, boxes[first + lowest_bit(met)].shape, box.shape))
                    return false;
        }
    }
    return true;
}

static double middle(const bounds *box, int axis) {
    return ((double)box->low[axis] + box->high[axis]) / 2;
}

static float mean_middle(const bounds *boxes, int32_t count, int32_t stride, int axis) {
    double sum = 0, samples = 0;
    for (int32_t i = 0; i < count; i += stride, samples++) sum += middle(boxes + i, axis);
    return (float)(sum / samples);
}

/* The axis on which a sample of the boxes is spread widest for its size. */
static int roomiest_axis(const bounds *boxes, int32_t count, int32_t stride) {
    int best = 0;
    double most = -1;
    for (int axis = 0; axis < 3; axis++) {
        double mean = mean_middle(boxes, count, stride, axis), spread = 0, size = 0;
        for (int32_t i = 0; i < count; i += stride) spread += fabs(middle(boxes + i, axis) - mean);
        /* A box that spans the whole cell is in the way no more for being larger still. */
        for (int32_t i = 0; i < count; i += stride)
            size += lesser((double)boxes[i].high[axis] - boxes[i].low[axis], spread * 4 / SAMPLES);
        double room = size > 0 ? spread / size : 0;
        if (room > most) {
            most = room;
            best = axis;
        }
    }
    return best;
}

/* A cut is worth making if it leaves fewer pairs to try. */
static bool worth_cutting(const bounds *boxes, int32_t count, int axis, float at) {
    int64_t below = 0, above = 0;
    for (int32_t i = 0; i < count; i++) {
        below += boxes[i].low[axis] < at;
        above += boxes[i].high[axis] >= at;
    }
    return below * below + above * above < (int64_t)count * (count - 1);
}

/* A cell's boxes are the top `count` of the stack, which may move as it grows. */
static bool search_cell(const search *s, int32_t count, int depth) {
    int64_t start = s->stack->count - count;
    for (; count > CELL && depth < DEEPEST; depth++) {
        if (!list_room(s->stack, sizeof(bounds), count)) return false;
        bounds *boxes = (bounds *)s->stack->items + start, *lower = boxes + count;
        int axis = roomiest_axis(boxes, count, count / SAMPLES), tries = 0;
        float at = mean_middle(boxes, count, count / SAMPLES, axis);
        while (!worth_cutting(boxes, count, axis, at)) {
            if (tries == 3) return all_against_all(s, boxes, count);
            axis = tries++;
            at = mean_middle(boxes, count, 1, axis);
        }
        int32_t below = 0, above = 0;
        for (int32_t i = 0; i < count; i++) {
            uint32_t starts_below = boxes[i].low[axis] < at, ends_above = boxes[i].high[axis] >= at;
            boxes[above] = lower[below] = boxes[i];
            boxes[above].cut |= starts_below << axis;
            below += (int32_t)starts_below;
            above += (int32_t)ends_above;
        }
        s->stack->count = start + count + below;
        if (!search_cell(s, below, depth + 1)) return false;
        count = above;
        s->stack->count = start + count;
    }
    return all_against_all(s, (bounds *)s->stack->items + start, count);
}

bool each_pair(const bounds *boxes, int32_t count, bc_list *stack, pair_visitor *visit,
               void *context) {
    search s = {stack, visit, context};
    if (count <= CELL) return all_against_all(&s, boxes, count);
    stack->count = 0;
    bounds *copy = list_room(stack, sizeof *boxes, count);
    if (!copy) return false;
    for (int32_t i = 0; i < count; i++) copy[i] = boxes[i];
    stack->count = count;
    return search_cell(&s, count, 0);
}
