// Finding a method's intrinsic, and what the builders share.
#include "jit/front/intrinsics/intrinsics.h"

#include "loader/loader.h"

Node *class_byte(Builder *builder, Node *type, size_t offset) {
    const int8_t *known = node_pointer(type);
    return known ? int_constant(builder, known[offset]) : load_immutable(builder, KIND_BYTE, type, offset);
}

bool usually(Builder *builder, Test test, Edge **unusual) {
    if (!builder->block) return false;
    if (!history_has_failed(builder->frame->body, builder->frame->bci))
        return check(builder, test, REASON_INTRINSIC);
    Edge *fails = branch(builder, test, 0.9F);
    if (fails) {
        fails->next = *unusual;
        *unusual = fails;
    }
    return builder->block != NULL;
}

Node *try_leaf(Builder *builder, Leaf leaf, Node *const *arguments, Edge **unusual) {
    if (!builder->block) return NULL;
    Node *result = call_leaf(builder, leaf, arguments),
         *declined = constant(builder, KIND_LONG, LEAF_DECLINED);
    return usually(builder, test_of(IS_NOT_EQUAL, result, declined), unusual) ? result : NULL;
}

void build_leaf(Builder *builder, Call *call, int leaf) {
    if (!leaf_is_available(leaf)) return;
    Node *result = call_leaf(builder, leaf, call->arguments);
    if (result->kind != kind_on_stack(call->result)) result = unary(builder, IR_CONVERT, KIND_INT, result);
    if (call->result == KIND_BOOLEAN) result->access = KIND_BOOLEAN;
    finish(builder, call, result);
}

// A method that returns an object returns the last one that it was given.
static Node *result_of_leaf(Builder *builder, const Call *call, Node *result) {
    if (call->result != KIND_REFERENCE)
        return call->result == KIND_VOID ? NULL : unary(builder, IR_CONVERT, KIND_INT, result);
    int slot = call->slot_count - 1;
    while (!call->arguments[slot] || call->arguments[slot]->kind != KIND_REFERENCE) slot--;
    return call->arguments[slot];
}

void finish_with_leaf(Builder *builder, Call *call, Leaf leaf, Node *const *arguments) {
    if (!leaf_is_available(leaf)) return;
    Edge *unusual = NULL;
    Node *result = try_leaf(builder, leaf, arguments, &unusual);
    if (result) finish(builder, call, result_of_leaf(builder, call, result));
    join(builder, unusual, NULL);
}

void build_declining_leaf(Builder *builder, Call *call, int leaf) {
    finish_with_leaf(builder, call, leaf, call->arguments);
}

void build_leaf_without_receiver(Builder *builder, Call *call, int leaf) {
    finish_with_leaf(builder, call, leaf, call->arguments + 1);
}

static const Intrinsic *const tables[] = {number_intrinsics, object_intrinsics, array_intrinsics,
                                          cipher_intrinsics};

// Method.intrinsic is 0 before the first search. From ROW_FIRST_NAMED on it counts the rows of all tables.
enum { ROW_NONE = 1, ROW_UNSAFE_ACCESS, ROW_FIRST_NAMED };

#define FOR_EACH_ROW(row)                                     \
    for (size_t table = 0; table < COUNT_OF(tables); table++) \
        for (const Intrinsic *row = tables[table]; row->holder; row++)

static uint8_t find_row(const Method *method) {
    if (method->holder->loader != boot_loader || method->linker) return ROW_NONE;
    Text name = method_name(method);
    int number = ROW_FIRST_NAMED;
    FOR_EACH_ROW(row) {
        assert(number <= UINT8_MAX);
        if (row->name[0] == name.bytes[0] && text_equal(text_of(row->name), name) &&
            strcmp(row->holder, method->holder->name.bytes) == 0 &&
            text_starts_with(method_descriptor(method), text_of(row->descriptor)))
            return (uint8_t)number;
        number++;
    }
    return is_unsafe_access(method) ? ROW_UNSAFE_ACCESS : ROW_NONE;
}

bool is_intrinsic(Method *method) {
    if (method->intrinsic == 0) method->intrinsic = find_row(method);
    return method->intrinsic != ROW_NONE;
}

void build_intrinsic(Builder *builder, Call *call) {
    int number = call->method->intrinsic;
    if (number == ROW_UNSAFE_ACCESS) build_unsafe_access(builder, call);
    FOR_EACH_ROW(row) {
        if (number-- == ROW_FIRST_NAMED) row->build(builder, call, row->parameter);
    }
}
