// tableswitch and lookupswitch: a binary search over ranges of keys, with jump tables where they are dense.
#include "jit/front/builder.h"

#define TABLE_MINIMUM_RANGES 5
#define TABLE_ENTRIES_PER_RANGE 6
// The full gear tests for a case first if it gets this share of the runs.
#define DOMINANT_SHARE 0.6F

// Together the ranges cover all ints, in order; neighbours have different targets.
typedef struct {
    int64_t low, high;
    int target;
} KeyRange;

typedef VECTOR(KeyRange) Ranges;

static void add_range(Builder *builder, Ranges *ranges, KeyRange range) {
    if (range.low > range.high) return;
    if (ranges->count > 0 && ranges->items[ranges->count - 1].target == range.target)
        ranges->items[ranges->count - 1].high = range.high;
    else
        VECTOR_PUSH(builder->arena, ranges, range);
}

static void take_case(Builder *builder, int target) {
    if (!builder->block) return;
    const Frame *frame = builder->frame;
    bool never_ran = builder->compilation->gear == GEAR_FULL && profile_count(frame, target) == 0 &&
                     profile_count(frame, frame->bci) > 0;
    if (never_ran && !builder->block->first && builder->block->predecessors.count == 1)
        builder->block->is_cold = true;
    if (never_ran && may_prune(builder))
        deoptimize_here(builder, REASON_UNREACHED);
    else
        jump_to(builder, target);
}

// The key is known to lie within the ranges.
static void build_table(Builder *builder, Node *key, const KeyRange *ranges, int count) {
    const Flow *flow = builder->frame->flow;
    int64_t low = ranges[0].low, length = ranges[count - 1].high - low + 1;
    uint16_t *table = ARENA_NEW(builder->graph->arena, uint16_t, length);
    uint16_t *successor_after = ARENA_NEW(builder->arena, uint16_t, flow->block_count);
    int *targets = ARENA_NEW(builder->arena, int, count), target_count = 0;
    for (const KeyRange *range = ranges; range < ranges + count; range++) {
        uint16_t *known = &successor_after[flow->block_at[range->target]];
        if (*known == 0) {
            targets[target_count++] = range->target;
            *known = (uint16_t)target_count;
        }
        for (int64_t each = range->low; each <= range->high; each++) table[each - low] = *known - 1;
    }
    Node *end = node_new(builder->graph, IR_SWITCH, KIND_VOID, 1);
    end->inputs[0] = binary(builder, IR_SUB, key, int_constant(builder, (int32_t)low));
    end->number = length;
    end->table = table;
    Edge **edges = fork_block(builder, end, target_count);
    for (int i = 0; i < target_count; i++) {
        join(builder, edges[i], NULL);
        take_case(builder, targets[i]);
    }
}

static Test lies_within(Builder *builder, Node *key, int64_t low, int64_t high) {
    if (low == high) return test_of(IS_EQUAL, key, int_constant(builder, (int32_t)low));
    return test_of(IS_BELOW_EQUAL, binary(builder, IR_SUB, key, int_constant(builder, (int32_t)low)),
                   constant(builder, KIND_INT, high - low));
}

static bool is_dense(const KeyRange *ranges, int count) {
    return count >= TABLE_MINIMUM_RANGES &&
           ranges[count - 1].high - ranges[0].low < (int64_t)count * TABLE_ENTRIES_PER_RANGE;
}

static void search(Builder *builder, Node *key, const KeyRange *ranges, int count) {
    if (!builder->block) return;
    if (count == 1) {
        take_case(builder, ranges[0].target);
    } else if (is_dense(ranges, count) && !node_is_constant(key)) {
        build_table(builder, key, ranges, count);
    } else if (ranges[0].target == ranges[count - 1].target &&
               (count == 3 || is_dense(ranges + 1, count - 2))) {
        // One test takes care of the keys on both sides.
        Edge *outside =
            branch(builder, lies_within(builder, key, ranges[1].low, ranges[count - 2].high), 0.75F);
        search(builder, key, ranges + 1, count - 2);
        if (join(builder, outside, NULL)) take_case(builder, ranges[0].target);
    } else {
        int half = count / 2;
        Edge *upper =
            branch(builder, test_of(IS_LESS, key, int_constant(builder, (int32_t)ranges[half].low)), 0.5F);
        search(builder, key, ranges, half);
        if (join(builder, upper, NULL)) search(builder, key, ranges + half, count - half);
    }
}

static void test_dominant_case(Builder *builder, Node *key, const Ranges *ranges, int default_target) {
    const Frame *frame = builder->frame;
    int64_t total = profile_count(frame, frame->bci);
    if (builder->compilation->gear != GEAR_FULL || total <= 0 || ranges->count <= 3) return;
    for (uint32_t i = 0; i < ranges->count; i++) {
        const KeyRange *range = &ranges->items[i];
        float share = (float)profile_count(frame, range->target) / (float)total;
        if (share < DOMINANT_SHARE || share > 1 || range->target == default_target) continue;
        Edge *others = branch(builder, lies_within(builder, key, range->low, range->high), DOMINANT_SHARE);
        take_case(builder, range->target);
        join(builder, others, NULL);
        return;
    }
}

void parse_switch(Builder *builder, Instruction instruction) {
    Frame *frame = builder->frame;
    Node *key = pop(frame);
    Ranges ranges = {0};
    int64_t next_key = INT32_MIN;
    for (int i = 0; i < instruction.second; i++) {
        SwitchCase each = instruction_switch_case(frame->body->bytecode.code, frame->bci, i);
        add_range(builder, &ranges, (KeyRange){next_key, (int64_t)each.key - 1, instruction.operand});
        add_range(builder, &ranges, (KeyRange){each.key, each.key, each.target});
        next_key = (int64_t)each.key + 1;
    }
    add_range(builder, &ranges, (KeyRange){next_key, INT32_MAX, instruction.operand});
    test_dominant_case(builder, key, &ranges, instruction.operand);
    search(builder, key, ranges.items, (int)ranges.count);
}
