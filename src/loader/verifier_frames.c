// The stack map (JVMS 4.7.4), and matching the current frame with it at jumps and handlers
// (4.10.1.4, 4.10.1.6).
#include "loader/verifier_private.h"

enum {
    SAME_LOCALS_ONE_ITEM = 64,
    FIRST_RESERVED = 128,
    SAME_LOCALS_ONE_ITEM_EXTENDED = 247,
    SAME_FRAME_EXTENDED = 251, // the three below it chop, the three above it append
    FULL_FRAME = 255,
};

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED = 8 };

// ---- Reading ----

typedef struct {
    TypeChecker *checker;
    const uint8_t *cursor, *end;
    uint32_t uninitialized_this_count; // among the locals of the last frame
} MapReader;

static _Noreturn void reject_map(TypeChecker *checker, const char *fault) {
    checker_fail(checker, KNOWN_ClassFormatError, NULL, "StackMapTable format error: %s", fault);
}

// For a map that cannot even be read, inference is not tried.
static void require_readable(MapReader *reader, bool condition, const char *fault) {
    if (LIKELY(condition)) return;
    reader->checker->may_fail_over = false;
    reject_map(reader->checker, fault);
}

static inline unsigned read_number(MapReader *reader, int size) {
    require_readable(reader, reader->end - reader->cursor >= size, "access beyond the end of attribute");
    reader->cursor += size;
    return size == 1 ? reader->cursor[-1] : read_u2(reader->cursor - 2);
}

static Type read_type(MapReader *reader) {
    static const uint8_t tags[] = {
        TYPE_TOP, KIND_INT, KIND_FLOAT, KIND_DOUBLE, KIND_LONG, TYPE_NULL, TYPE_UNINITIALIZED_THIS};
    TypeChecker *checker = reader->checker;
    unsigned item = read_number(reader, 1);
    if (item < COUNT_OF(tags)) return plain_type(tags[item]);
    require_readable(reader, item <= ITEM_UNINITIALIZED, "bad verification type");
    unsigned operand = read_number(reader, 2);
    if (item == ITEM_OBJECT) {
        const Shape *shape = checker->shape;
        require_readable(reader,
                         operand < shape->constant_count && shape_tag(shape, (int)operand) == CONSTANT_Class,
                         "bad class index");
        return type_of_class(checker, (int)operand);
    }
    if (operand >= checker->bytecode.length || !checker->marks[operand] ||
        checker->bytecode.code[operand] != OP_new)
        reject_map(checker, "bad offset for Uninitialized");
    return (Type){.tag = TYPE_UNINITIALIZED, .position = operand};
}

// Reads one item of a list into one slot or two, and returns their number.
static uint32_t read_item(MapReader *reader, TypeFrame *frame, Type slots[2]) {
    slots[0] = read_type(reader);
    slots[1] = plain_type(TYPE_SECOND_HALF);
    frame->is_this_uninitialized |= type_is(slots[0], TYPE_UNINITIALIZED_THIS);
    return 1 + type_is_wide(slots[0]);
}

static void append_locals(MapReader *reader, TypeFrame *frame, unsigned items) {
    TypeChecker *checker = reader->checker;
    for (Type slots[2]; items > 0; items--) {
        uint32_t count = read_item(reader, frame, slots);
        reader->uninitialized_this_count += type_is(slots[0], TYPE_UNINITIALIZED_THIS);
        for (uint32_t i = 0; i < count; i++, frame->local_count++)
            if (frame->local_count < checker->bytecode.max_locals)
                locals_set(checker, frame, frame->local_count, slots[i]);
    }
    if (frame->local_count > checker->bytecode.max_locals) reject_map(checker, "bad type array size");
}

static void read_stack(MapReader *reader, TypeFrame *frame, size_t items) {
    frame->stack = arena_allocate_raw(&reader->checker->method_arena, 2 * items * sizeof(Type));
    for (; items > 0; items--) frame->depth += read_item(reader, frame, frame->stack + frame->depth);
    if (frame->depth > reader->checker->bytecode.max_stack)
        reject_map(reader->checker, "bad type array size");
}

static void chop_locals(MapReader *reader, TypeFrame *frame, unsigned items) {
    while (items > 0) {
        require_readable(reader, frame->local_count > 0, "bad chop");
        Type type = locals_get(reader->checker, frame, --frame->local_count);
        locals_set(reader->checker, frame, frame->local_count, plain_type(TYPE_TOP));
        reader->uninitialized_this_count -= type_is(type, TYPE_UNINITIALIZED_THIS);
        items -= !type_is(type, TYPE_SECOND_HALF);
    }
    frame->is_this_uninitialized = reader->uninitialized_this_count > 0;
}

// Turns the previous frame into the next, and returns its offset_delta.
static unsigned read_frame(MapReader *reader, TypeFrame *frame) {
    unsigned kind = read_number(reader, 1);
    unsigned delta = kind < FIRST_RESERVED ? kind % SAME_LOCALS_ONE_ITEM : read_number(reader, 2);
    require_readable(reader, kind < FIRST_RESERVED || kind >= SAME_LOCALS_ONE_ITEM_EXTENDED,
                     "reserved frame type");
    frame->depth = 0;
    if (kind == FULL_FRAME) {
        *frame = (TypeFrame){0};
        reader->uninitialized_this_count = 0;
        append_locals(reader, frame, read_number(reader, 2));
        read_stack(reader, frame, read_number(reader, 2));
    } else if (kind >= SAME_FRAME_EXTENDED) {
        append_locals(reader, frame, kind - SAME_FRAME_EXTENDED);
    } else if (kind > SAME_LOCALS_ONE_ITEM_EXTENDED) {
        chop_locals(reader, frame, SAME_FRAME_EXTENDED - kind);
    } else if (kind >= SAME_LOCALS_ONE_ITEM) {
        read_stack(reader, frame, 1);
    }
    return delta;
}

static void read_stack_map(TypeChecker *checker) {
    Attribute table = shape_attribute(checker->shape, checker->bytecode.attributes, TEXT("StackMapTable"));
    if (table.length == 0) return;
    Arena *arena = &checker->method_arena;
    MapReader reader = {checker, table.bytes, table.bytes + table.length,
                        checker->current.is_this_uninitialized};
    size_t count = read_number(&reader, 2);
    TypeFrame frame = checker->current, *frames = arena_allocate_raw(arena, count * sizeof *frames);
    locals_freeze(checker);
    checker->frames = arena_allocate_raw(arena, checker->bytecode.length * sizeof(TypeFrame *));
    for (size_t number = 0, bci = 0; number < count; number++, bci++) {
        bci += read_frame(&reader, &frame);
        CHECK(checker, bci < checker->bytecode.length && checker->marks[bci],
              "StackMapTable error: bad offset");
        frames[number] = frame;
        locals_freeze(checker);
        checker->frames[bci] = &frames[number];
        checker->marks[bci] |= MARK_HAS_FRAME;
    }
    require_readable(&reader, count == 0 || reader.cursor == reader.end, "wrong attribute size");
}

static const TypeFrame *frame_at(const TypeChecker *checker, int bci) {
    return checker->marks[bci] & MARK_HAS_FRAME ? checker->frames[bci] : NULL;
}

static void require_boundary(TypeChecker *checker, int bci, const char *what) {
    if (!checker->marks[bci])
        checker_fail(checker, KNOWN_ClassFormatError, NULL, "Illegal exception table %s %d", what, bci);
}

static Protection *read_handlers(TypeChecker *checker) {
    Protection *protections =
        arena_allocate_raw(&checker->method_arena, checker->bytecode.handler_count * sizeof *protections);
    for (size_t number = 0; number < checker->bytecode.handler_count; number++) {
        ExceptionHandler handler = bytecode_handler(&checker->bytecode, number);
        require_boundary(checker, handler.start, "start_pc");
        require_boundary(checker, handler.end, "end_pc");
        require_boundary(checker, handler.target, "handler_pc");
        Type throwable = known_type(KNOWN_Throwable);
        Type caught = handler.catch_type ? type_of_class(checker, handler.catch_type) : throwable;
        CHECK(checker, type_is_assignable(checker, caught, throwable),
              "Catch type is not a subclass of Throwable in exception handler %d", handler.target);
        protections[number] =
            (Protection){.caught = caught, .end = handler.end, .target_bci = handler.target};
    }
    return protections;
}

static void file_handlers(TypeChecker *checker, Protection *protections) {
    checker->active = NULL;
    if (checker->bytecode.handler_count == 0) return;
    checker->starting =
        arena_allocate_raw(&checker->method_arena, checker->bytecode.length * sizeof(Protection *));
    for (size_t number = checker->bytecode.handler_count; number-- > 0;) {
        int start = bytecode_handler(&checker->bytecode, number).start;
        protections[number].target = frame_at(checker, protections[number].target_bci);
        protections[number].next =
            checker->marks[start] & MARK_RANGE_STARTS ? checker->starting[start] : NULL;
        checker->starting[start] = &protections[number];
        checker->marks[start] |= MARK_RANGE_STARTS;
    }
}

static void enter_method(TypeChecker *checker) {
    const MemberShape *method = checker->method;
    const TypeSignature *signature = type_signature(checker, method->descriptor);
    TypeFrame *frame = &checker->current;
    *frame = (TypeFrame){
        .stack = arena_allocate_raw(&checker->method_arena, checker->bytecode.max_stack * sizeof(Type)),
        .is_this_uninitialized =
            checker->type->super && text_equal(shape_utf8(checker->shape, method->name), TEXT("<init>")),
    };
    checker->root_shift = 0;
    while (LOCALS_WIDTH << checker->root_shift < checker->bytecode.max_locals)
        checker->root_shift += LOCALS_BITS;
    if (!(method->access & ACC_STATIC))
        locals_set(checker, frame, frame->local_count++,
                   frame->is_this_uninitialized ? plain_type(TYPE_UNINITIALIZED_THIS)
                                                : type_of_class(checker, checker->shape->this_class));
    for (uint32_t i = 0; i < signature->count; i++) {
        locals_set(checker, frame, frame->local_count++, signature->parameters[i]);
        if (type_is_wide(signature->parameters[i]))
            locals_set(checker, frame, frame->local_count++, plain_type(TYPE_SECOND_HALF));
    }
    checker->result = signature->result;
}

void frames_start(TypeChecker *checker) {
    enter_method(checker);
    Protection *protections = read_handlers(checker);
    read_stack_map(checker);
    file_handlers(checker, protections);
}

// ---- Matching ----

const char *match_slots(TypeChecker *checker, const Type *actual, const Type *wanted, uint32_t count,
                        const char *place, uint32_t first) {
    checker_spend(checker, count);
    for (uint32_t i = 0; i < count; i++)
        if (!type_is_assignable(checker, actual[i], wanted[i]))
            return arena_format(&checker->class_arena,
                                "Type %s (current frame, %s[%u]) is not assignable to %s (stack map, %s[%u])",
                                type_describe(checker, actual[i]), place, first + i,
                                type_describe(checker, wanted[i]), place, first + i);
    return NULL;
}

static const char *match_frame(TypeChecker *checker, const TypeFrame *target, const Type *stack,
                               uint32_t depth) {
    if (depth != target->depth) return "Current frame's stack size doesn't match stackmap.";
    const char *fault = locals_match(checker, target);
    return fault ? fault : match_slots(checker, stack, target->stack, depth, "stack", 0);
}

void frames_arrive(TypeChecker *checker, bool flows_here) {
    const TypeFrame *target = checker->frames[checker->bci];
    TypeFrame *current = &checker->current;
    const char *fault = flows_here ? match_frame(checker, target, current->stack, current->depth) : NULL;
    if (fault) checker_fail(checker, KNOWN_VerifyError, fault, "Instruction type does not match stack map");
    checker->has_news_for_handlers |= current->locals != target->locals || target->is_this_uninitialized;
    current->locals = target->locals;
    for (uint32_t slot = 0; slot < target->depth; slot++) current->stack[slot] = target->stack[slot];
    current->local_count = target->local_count;
    current->depth = checker->depth_before = target->depth;
    current->is_this_uninitialized = target->is_this_uninitialized;
}

void frames_check_jump(TypeChecker *checker, int target) {
    const TypeFrame *frame = (unsigned)target < checker->bytecode.length ? frame_at(checker, target) : NULL;
    CHECK(checker, frame, "Expecting a stackmap frame at branch target %d", target);
    const char *fault = match_frame(checker, frame, checker->current.stack, checker->current.depth);
    if (fault)
        checker_fail(checker, KNOWN_VerifyError, fault, "Inconsistent stackmap frames at branch target %d",
                     target);
}

static void require_handler_match(TypeChecker *checker, const Protection *protection, const char *fault) {
    if (fault)
        checker_fail(checker, KNOWN_VerifyError, fault,
                     "Stack map does not match the one at exception handler %d", protection->target_bci);
}

// A handler is matched in full where its range starts, and from then on only when the locals change.
void frames_check_handlers(TypeChecker *checker) {
    for (Protection **link = &checker->active, *each; checker->has_news_for_handlers && (each = *link);) {
        if (each->end <= checker->bci) {
            *link = each->next;
            continue;
        }
        checker_spend(checker, LOCALS_WIDTH);
        require_handler_match(checker, each, locals_match(checker, each->target));
        link = &each->next;
    }
    checker->has_news_for_handlers = false;
    if (!(checker->marks[checker->bci] & MARK_RANGE_STARTS)) return;
    checker->marks[checker->bci] &= ~MARK_RANGE_STARTS;
    for (Protection *each = checker->starting[checker->bci], *next; each; each = next) {
        CHECK(checker, each->target, "Expecting a stackmap frame at branch target %d", each->target_bci);
        require_handler_match(checker, each, match_frame(checker, each->target, &each->caught, 1));
        next = each->next;
        each->next = checker->active;
        checker->active = each;
    }
}
