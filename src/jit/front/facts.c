// Deciding tests at compile time, from constants, types and the tests that held in dominating blocks.
#include "jit/front/builder.h"

// Only the latest facts about a value are searched, so that a long method stays linear.
#define FACT_SEARCH_LIMIT 24
#define PHI_SEARCH_DEPTH 2

// A test of the node that lists it, which holds from `block` on.
typedef struct Fact {
    const Block *block;
    Comparison comparison;
    const Node *right;
    bool is_exact; // an INSTANCE of that class and no subclass
    struct Fact *next;
} Fact;

#define FOR_EACH_FACT(builder, fact, node)                                                            \
    int searched = 0;                                                                                 \
    for (const Fact *fact = (node)->facts; fact && searched++ < FACT_SEARCH_LIMIT; fact = fact->next) \
        if (dominates_here(&(builder)->numbering, fact->block))

static Fact *add_fact(Builder *builder, Block *block, Node *subject, Comparison comparison,
                      const Node *right) {
    Fact *fact = arena_allocate_raw(builder->arena, sizeof *fact);
    *fact = (Fact){.block = block, .comparison = comparison, .right = right, .next = subject->facts};
    return subject->facts = fact;
}

// Quick code is not worth an assumption.
static bool tests_for_leaf_class(Builder *builder, Test test) {
    const Class *type =
        test.comparison >= IS_INSTANCE && test.comparison < IS_SUBCLASS ? node_pointer(test.right) : NULL;
    return type && (builder->compilation->gear == GEAR_FULL || (type->shape && type->access & ACC_FINAL)) &&
           query_is_leaf_class(builder->compilation, type);
}

void learn(Builder *builder, Block *block, Test test) {
    if (kind_is_floating(test.left->kind)) return;
    add_fact(builder, block, test.left, test.comparison, test.right)->is_exact =
        tests_for_leaf_class(builder, test);
    if (test.comparison == IS_EQUAL && test.left->flags & NODE_CLASS && node_is_constant(test.right))
        add_fact(builder, block, test.left->inputs[0], IS_INSTANCE, test.right)->is_exact = true;
}

static bool is_always_non_null(const Node *object, int depth) {
    if (object->flags & NODE_NON_NULL) return true;
    if (object->operation != IR_PHI || object->flags & NODE_LOOP_PHI || depth == 0) return false;
    for (int i = 0; i < object->input_count; i++)
        if (!is_always_non_null(object->inputs[i], depth - 1)) return false;
    return true;
}

bool is_non_null(Builder *builder, const Node *object) {
    if (is_always_non_null(object, PHI_SEARCH_DEPTH)) return true;
    FOR_EACH_FACT(builder, fact, object) {
        if (fact->comparison == IS_INSTANCE ||
            (fact->comparison == IS_NOT_EQUAL && fact->right == builder->null))
            return true;
    }
    return false;
}

static ObjectType type_within(Builder *builder, const Node *object, int depth);

static ObjectType type_of_phi(Builder *builder, const Node *phi, int depth) {
    ObjectType all = {0};
    if (phi->flags & NODE_LOOP_PHI || depth == 0) return all;
    for (int i = 0; i < phi->input_count; i++) {
        if (phi->inputs[i] == builder->null) continue;
        ObjectType one = type_within(builder, phi->inputs[i], depth - 1);
        if (!one.type || (all.type && one.type != all.type)) return (ObjectType){0};
        all = (ObjectType){one.type, one.is_exact && (all.is_exact || !all.type)};
    }
    return all;
}

static ObjectType type_from_definition(Builder *builder, const Node *object, int depth) {
    Compilation *compilation = builder->compilation;
    switch (object->operation) {
    case IR_OBJECT: return (ObjectType){object_class(node_object(object)), true};
    case IR_NEW ... IR_BOX:
        return (ObjectType){node_pointer(object->inputs[0]), node_is_constant(object->inputs[0])};
    case IR_PARAMETER:
    case IR_CALL_STUB:
    case IR_CATCH: return (ObjectType){object->declared, false};
    case IR_PHI: return type_of_phi(builder, object, depth);
    case IR_CALL:
        if (!object->method) break;
        return (ObjectType){query_declared_class(compilation, object->method->holder,
                                                 descriptor_result(method_descriptor(object->method))),
                            false};
    case IR_LOAD:
        if (object->flags & NODE_MIRROR) return (ObjectType){known_classes[KNOWN_Class], true};
        if (object->field)
            return (ObjectType){
                query_declared_class(compilation, object->field->holder, field_descriptor(object->field)),
                false};
        if (object->alias == element_alias(KIND_REFERENCE) && depth > 0) {
            const Class *array = type_within(builder, object->inputs[0], depth - 1).type;
            return (ObjectType){array ? array->component : NULL, false};
        }
        break;
    default: break;
    }
    return (ObjectType){0};
}

static ObjectType type_within(Builder *builder, const Node *object, int depth) {
    Class *tested = NULL;
    FOR_EACH_FACT(builder, fact, object) {
        if (fact->comparison != IS_INSTANCE && fact->comparison != IS_CASTABLE) continue;
        Class *type = node_pointer(fact->right);
        if (fact->is_exact) return (ObjectType){type, true};
        if (type && (!tested || class_is_subtype(type, tested))) tested = type;
    }
    ObjectType defined = type_from_definition(builder, object, depth);
    bool is_sharper =
        tested && !defined.is_exact && (!defined.type || !class_is_subtype(defined.type, tested));
    return is_sharper ? (ObjectType){tested, false} : defined;
}

ObjectType type_of(Builder *builder, const Node *object) {
    ObjectType known = type_within(builder, object, PHI_SEARCH_DEPTH);
    const Class *element = known.type;
    while (element && class_is_array(element)) element = element->component;
    if (element && (class_is_primitive(element) || element->access & ACC_FINAL)) known.is_exact = true;
    return known;
}

// The next two decide only the even one of each pair of comparisons.

static Outcome decide_type_test(Builder *builder, Test *test) {
    if (test->left == builder->null) return test->comparison == IS_CASTABLE ? ALWAYS_HOLDS : NEVER;
    const Class *wanted = node_pointer(test->right);
    if (!wanted) return MAYBE;
    ObjectType known = wanted == known_classes[KNOWN_Object]
                           ? (ObjectType){known_classes[KNOWN_Object], false}
                           : type_of(builder, test->left);
    if (!known.type) return MAYBE;
    if (class_is_subtype(known.type, wanted)) {
        if (test->comparison == IS_CASTABLE) return ALWAYS_HOLDS;
        *test = test_of(IS_NOT_EQUAL, test->left, builder->null);
        return simplify_test(builder, test);
    }
    bool are_unrelated = known.type->shape && wanted->shape && !class_is_interface(known.type) &&
                         !class_is_interface(wanted) && !class_is_subtype(wanted, known.type);
    bool needs_object = test->comparison == IS_INSTANCE || is_non_null(builder, test->left);
    return (known.is_exact || are_unrelated) && needs_object ? NEVER : MAYBE;
}

// A chain of such tests then loads the class once. A cast stays as it is: its exception names the object.
static Outcome decide_instance_test(Builder *builder, Test *test) {
    Outcome outcome = decide_type_test(builder, test);
    if (outcome != MAYBE || test->comparison != IS_INSTANCE || !is_non_null(builder, test->left) ||
        !tests_for_leaf_class(builder, *test))
        return outcome;
    *test = test_of(IS_EQUAL, load_class(builder, test->left), test->right);
    return simplify_test(builder, test);
}

static bool holds_for_numbers(Comparison comparison, int64_t left, int64_t right) {
    switch (comparison) {
    case IS_EQUAL: return left == right;
    case IS_LESS: return left < right;
    case IS_GREATER: return left > right;
    case IS_BELOW: return (uint64_t)left < (uint64_t)right;
    case IS_ABOVE: return (uint64_t)left > (uint64_t)right;
    case IS_DISJOINT: return (left & right) == 0;
    default: return class_is_subtype(widen_pointer((uint32_t)left), widen_pointer((uint32_t)right));
    }
}

Range narrow_by_facts(Builder *builder, const Node *value, Range range) {
    FOR_EACH_FACT(builder, fact, value) {
        if (node_is_constant(fact->right)) range = range_where(range, fact->comparison, fact->right->number);
    }
    return range;
}

// Whether `known` implies `wanted`, for the same two operands.
static bool implies(Comparison known, Comparison wanted) {
    if (known == wanted) return true;
    switch (known) {
    case IS_EQUAL: return wanted == IS_LESS_EQUAL || wanted == IS_GREATER_EQUAL;
    case IS_LESS: return wanted == IS_LESS_EQUAL || wanted == IS_NOT_EQUAL;
    case IS_GREATER: return wanted == IS_GREATER_EQUAL || wanted == IS_NOT_EQUAL;
    case IS_INSTANCE: return wanted == IS_CASTABLE;
    default: return false;
    }
}

static Outcome decide_by_facts(Builder *builder, Test test) {
    FOR_EACH_FACT(builder, fact, test.left) {
        if (fact->right != test.right) continue;
        if (implies(fact->comparison, test.comparison)) return ALWAYS_HOLDS;
        if (implies(fact->comparison, test.comparison ^ 1)) return NEVER;
        // Between numbers that are not negative, the signed and unsigned orders are the same.
        if (fact->comparison == IS_LESS && test.comparison == IS_BELOW &&
            range_of(builder, test.left).low >= 0)
            return ALWAYS_HOLDS;
        if (fact->comparison == IS_BELOW && test.comparison == IS_LESS &&
            range_of(builder, test.right).low >= 0)
            return ALWAYS_HOLDS;
    }
    return MAYBE;
}

static Outcome decide(Builder *builder, Test *test) {
    Node *left = test->left, *right = test->right;
    Comparison comparison = test->comparison;
    Outcome outcome = decide_by_facts(builder, *test);
    if (outcome == MAYBE && comparison <= IS_LESS_EQUAL && !node_is_constant(right))
        outcome = decide_by_facts(builder, test_of(comparison_swapped[comparison], right, left));
    if (outcome != MAYBE) return outcome;
    if (comparison == IS_INSTANCE || comparison == IS_CASTABLE) return decide_instance_test(builder, test);
    if (node_is_constant(left) && node_is_constant(right))
        return holds_for_numbers(comparison, left->number, right->number);
    if (left == right && comparison != IS_DISJOINT)
        return comparison == IS_EQUAL || comparison == IS_SUBCLASS;
    if (left->kind == KIND_REFERENCE) {
        if (node_object(left) && node_object(right)) return node_object(left) == node_object(right);
        return right == builder->null && is_non_null(builder, left) ? NEVER : MAYBE;
    }
    return decide_by_ranges(builder, *test);
}

static bool is_multiple_of(const Node *value, int64_t factor) {
    if (node_is_constant(value)) return value->number % factor == 0;
    if (value->operation == IR_MUL) return is_multiple_of(value->inputs[1], factor);
    return value->operation == IR_SHL && node_is_constant(value->inputs[1]) &&
           (1LL << (value->inputs[1]->number & (kind_bit_width(value->kind) - 1))) % factor == 0;
}

// An element is aligned if the start of its segment is, and that test can leave a loop.
static Node *without_aligned_terms(Node *sum, const Node *mask) {
    int64_t alignment =
        node_is_constant(mask) && mask->number > 0 && mask->number < INT32_MAX ? mask->number + 1 : 0;
    while (sum->operation == IR_ADD && alignment && (alignment & (alignment - 1)) == 0) {
        bool is_first = is_multiple_of(sum->inputs[0], alignment);
        if (!is_first && !is_multiple_of(sum->inputs[1], alignment)) break;
        sum = sum->inputs[is_first];
    }
    return sum;
}

// A remainder by a power of two is ((x + bias) & mask) - bias. It is zero if x has none of the mask's bits.
static void unwrap_remainder(Builder *builder, Test *test) {
    const Node *left = test->left;
    if (left->operation != IR_SUB || test->comparison > IS_NOT_EQUAL || !node_is_number(test->right, 0) ||
        left->inputs[0]->operation != IR_AND)
        return;
    Node *sum = left->inputs[0]->inputs[0], *mask = left->inputs[0]->inputs[1], *bias = left->inputs[1];
    if (sum->operation != IR_ADD || sum->inputs[1] != bias || !node_is_constant(mask) ||
        (uint64_t)mask->number & ((uint64_t)mask->number + 1))
        return;
    Range range = range_of(builder, bias);
    if (range.low >= 0 && range.high <= mask->number)
        *test = test_of(IS_DISJOINT + test->comparison, sum->inputs[0], mask);
}

// Looks through a comparison with zero of what another comparison made.
static void unwrap(Test *test) {
    const Node *left = test->left;
    if (!node_is_number(test->right, 0) || test->comparison > IS_LESS_EQUAL) return;
    bool is_equality = test->comparison <= IS_NOT_EQUAL;
    if (left->operation == IR_COMPARE) {
        bool if_unordered =
            holds_for_numbers(test->comparison & ~1U, left->number, 0) != (test->comparison & 1);
        *test = (Test){test->comparison, left->inputs[0], left->inputs[1], if_unordered};
    } else if (left->operation == IR_TEST && is_equality) {
        *test = test->comparison == IS_EQUAL ? negated(test_in(left)) : test_in(left);
    } else if (left->operation == IR_AND && is_equality) {
        *test = test_of(IS_DISJOINT + test->comparison,
                        without_aligned_terms(left->inputs[0], left->inputs[1]), left->inputs[1]);
    }
}

// `a.getClass() == b.getClass()` and `== A.class` need no mirrors.
static void unwrap_mirrors(Builder *builder, Test *test) {
    if (test->left->kind != KIND_REFERENCE || test->comparison > IS_NOT_EQUAL) return;
    Node *first = test->left, *second = test->right;
    if (second->flags & NODE_MIRROR) {
        first = test->right;
        second = test->left;
    }
    bool is_mirror = second->flags & NODE_MIRROR ||
                     (node_object(second) && object_class(node_object(second)) == known_classes[KNOWN_Class]);
    if (first->flags & NODE_MIRROR && is_mirror)
        *test = test_of(test->comparison, mirrored_class(first), load_mirrored_class(builder, second));
}

// Where only one of a select's two values passes the test, the select's own test says the same.
static void unwrap_select(Builder *builder, Test *test) {
    const Node *select = test->left;
    if (select->operation != IR_SELECT || (select->kind != KIND_INT && select->kind != KIND_LONG) ||
        !node_is_constant(test->right) || test->comparison > IS_LESS_EQUAL)
        return;
    Outcome outcomes[2];
    for (int i = 0; i < 2; i++)
        outcomes[i] =
            decide_by_ranges(builder, test_of(test->comparison & ~1U, select->inputs[2 + i], test->right));
    if (outcomes[0] == MAYBE || outcomes[1] == MAYBE || outcomes[0] == outcomes[1]) return;
    *test =
        (outcomes[0] == ALWAYS_HOLDS) != (test->comparison & 1) ? test_in(select) : negated(test_in(select));
}

Outcome simplify_test(Builder *builder, Test *test) {
    // A bounds check keeps its order, since the exception names both operands.
    if (node_is_constant(test->left) && test->comparison <= IS_LESS_EQUAL)
        *test = (Test){comparison_swapped[test->comparison], test->right, test->left, test->if_unordered};
    unwrap_select(builder, test);
    unwrap_remainder(builder, test);
    unwrap(test);
    unwrap_mirrors(builder, test);
    if (kind_is_floating(test->left->kind)) return MAYBE;
    bool is_negated = test->comparison & 1;
    if (is_negated) *test = negated(*test);
    Outcome outcome = decide(builder, test);
    if (is_negated) *test = negated(*test);
    test->if_unordered = false;
    return outcome == MAYBE ? MAYBE : (Outcome)(outcome != is_negated);
}

void set_test(Builder *builder, Node *node, Test test) {
    node->comparison = test.comparison;
    node->inputs[0] = test.left;
    node->inputs[1] = test.right;
    node->flags &= ~(NODE_IF_UNORDERED | NODE_EXACT);
    if (test.if_unordered) node->flags |= NODE_IF_UNORDERED;
    if (test.comparison >= IS_INSTANCE && test.comparison < IS_SUBCLASS && is_non_null(builder, test.left))
        node->flags |= NODE_NON_NULL;
    if (tests_for_leaf_class(builder, test)) node->flags |= NODE_EXACT;
}

Node *test_node(Builder *builder, Operation operation, Kind kind, Test test, int input_count) {
    Node *node = node_new(builder->graph, operation, kind, input_count);
    set_test(builder, node, test);
    return node;
}

Node *test_value(Builder *builder, Test test) {
    Outcome outcome = simplify_test(builder, &test);
    if (outcome != MAYBE) return int_constant(builder, outcome);
    Node *pattern = test_node(builder, IR_TEST, KIND_INT, test, 2);
    pattern->access = KIND_BOOLEAN;
    return number_value(builder, pattern);
}

Node *select_value(Builder *builder, Test test, Node *if_true, Node *if_false) {
    Outcome outcome = simplify_test(builder, &test);
    if (outcome != MAYBE) return outcome == NEVER ? if_false : if_true;
    Node *pattern = test_node(builder, IR_SELECT, if_true->kind, test, 4);
    pattern->inputs[2] = if_true;
    pattern->inputs[3] = if_false;
    return number_value(builder, pattern);
}
