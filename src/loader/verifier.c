// Chooses a verifier for a class, takes the type checker through its methods, and reports faults.
#include "loader/verifier.h"

#include "base/events.h"
#include "base/options.h"
#include "loader/verifier_private.h"

#include <stdarg.h>
#include <stdio.h>

#define SLOTS_SHOWN 32

// Matching every jump and handler with its frame cannot be linear for all inputs. This limit makes it so.
#define STEPS_FOR_ANY_CLASS (1 << 28)
#define STEPS_PER_BYTE 1024

static const char *describe_slots(TypeChecker *checker, const Type *slots, uint32_t count) {
    const char *list = "";
    for (uint32_t slot = 0; slot < MINIMUM(count, SLOTS_SHOWN); slot++)
        if (!type_is(slots[slot], TYPE_SECOND_HALF))
            list = arena_format(&checker->class_arena, "%s%s %s", list, slot ? "," : "",
                                type_describe(checker, slots[slot]));
    return arena_format(&checker->class_arena, "{%s%s }", list, count > SLOTS_SHOWN ? ", ..." : "");
}

// What the instruction has popped is still there: it pushes only once its operands have passed.
static const char *describe_frame(TypeChecker *checker) {
    const TypeFrame *frame = &checker->current;
    if (!checker->has_frame) return "";
    Type locals[SLOTS_SHOWN];
    for (uint32_t local = 0; local < MINIMUM(frame->local_count, SLOTS_SHOWN); local++)
        locals[local] = locals_get(checker, frame, local);
    return arena_format(&checker->class_arena, "  Current Frame:\n    locals: %s\n    stack: %s\n",
                        describe_slots(checker, locals, frame->local_count),
                        describe_slots(checker, frame->stack, checker->depth_before));
}

void checker_fail(TypeChecker *checker, KnownClass error, const char *reason, const char *format, ...) {
    char summary[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(summary, sizeof summary, format, arguments);
    va_end(arguments);
    Arena *arena = &checker->class_arena;
    int bci = checker->bci, opcode = checker->bytecode.code[bci];
    checker->error = error;
    checker->message = arena_format(
        arena, "%s\nException Details:\n  Location:\n    %s.%.*s%.*s @%d: %s\n  Reason:\n    %s\n%s", summary,
        checker->type->name.bytes, TEXT_ARGUMENTS(shape_utf8(checker->shape, checker->method->name)),
        TEXT_ARGUMENTS(shape_utf8(checker->shape, checker->method->descriptor)), bci,
        opcode < OPCODE_COUNT ? opcode_info[opcode].name : "<illegal>", reason ? reason : summary,
        describe_frame(checker));
    longjmp(checker->failure, 1);
}

void checker_mismatch(TypeChecker *checker, const char *message, Type actual, const char *expected) {
    const char *reason = arena_format(&checker->class_arena, "Type %s is not assignable to %s",
                                      type_describe(checker, actual), expected);
    checker_fail(checker, KNOWN_VerifyError, reason, "%s", message);
}

void checker_give_up(TypeChecker *checker) {
    checker->may_fail_over = false;
    checker_fail(checker, KNOWN_VerifyError,
                 "Its jumps and handlers need more comparisons of types than a class of this size may take",
                 "Method is too complex to verify");
}

// The length of a wide or a switch, which may reach past the code's end; 0 if it has none.
static int64_t variable_length(const Bytecode *bytecode, int bci) {
    const uint8_t *code = bytecode->code;
    if (code[bci] == OP_wide) {
        int opcode = bci + 1 < bytecode->length ? code[bci + 1] : OP_nop;
        bool has_local = (opcode >= OP_iload && opcode <= OP_aload) ||
                         (opcode >= OP_istore && opcode <= OP_astore) || opcode == OP_ret;
        return opcode == OP_iinc ? 6 : has_local ? 4 : 0;
    }
    bool is_table = code[bci] == OP_tableswitch;
    int operands = switch_operands(bci), cases = operands + (is_table ? 12 : 8);
    if (cases > bytecode->length) return 0;
    int64_t count = (int32_t)read_u4(code + cases - 4);
    if (is_table) count += 1 - (int64_t)(int32_t)read_u4(code + operands + 4);
    return count < is_table ? 0 : cases - bci + count * (is_table ? 4 : 8);
}

// After this, every instruction can be decoded (JVMS 4.9.1).
static void mark_instructions(TypeChecker *checker) {
    const Bytecode *bytecode = &checker->bytecode;
    uint8_t *marks = checker->marks = ARENA_NEW(&checker->method_arena, uint8_t, bytecode->length + 1);
    for (int bci = 0; bci < bytecode->length;) {
        int opcode = bytecode->code[bci];
        int64_t length = opcode < OPCODE_COUNT ? opcode_info[opcode].length : 0;
        if (UNLIKELY(length == 0) && opcode < OPCODE_COUNT) length = variable_length(bytecode, bci);
        if (UNLIKELY(length == 0 || length > bytecode->length - bci)) {
            checker->bci = bci;
            checker_fail(checker, KNOWN_VerifyError, NULL, "Bad instruction");
        }
        marks[bci] = MARK_INSTRUCTION;
        bci += (int)length;
    }
    marks[bytecode->length] = MARK_INSTRUCTION; // ranges may end here
}

// The parser has seen that the ranges lie inside the code.
static void check_variable_ranges(TypeChecker *checker) {
    AttributeList list = shape_attributes(checker->shape, checker->bytecode.attributes);
    for (Attribute table; (table = attribute_list_find(&list, TEXT("LocalVariableTable"))).bytes;) {
        for (const uint8_t *entry = table.bytes + 2; entry < table.bytes + table.length; entry += 10) {
            int start = read_u2(entry), length = read_u2(entry + 2);
            if (!checker->marks[start])
                checker_fail(checker, KNOWN_ClassFormatError, NULL,
                             "Illegal local variable table start_pc %d", start);
            if (!checker->marks[start + length])
                checker_fail(checker, KNOWN_ClassFormatError, NULL, "Illegal local variable table length %d",
                             length);
        }
    }
}

static bool check_methods(TypeChecker *checker) {
    if (setjmp(checker->failure)) return false;
    const Shape *shape = checker->shape;
    checker->signatures = ARENA_NEW(&checker->class_arena, const TypeSignature *, shape->constant_count);
    for (size_t number = 0; number < shape->method_count; number++) {
        checker->method = &shape_methods(shape)[number];
        if (!checker->method->code) continue;
        checker->bytecode = bytecode_of(shape, checker->method);
        checker->bci = 0;
        checker->has_frame = false;
        mark_instructions(checker);
        check_variable_ranges(checker);
        frames_start(checker);
        check_instructions(checker);
        arena_release(&checker->method_arena);
    }
    return true;
}

// Finding out now makes a limit of the VM an error of linking, instead of one of some later call.
static bool subroutines_fit(Thread *thread, const Class *type, const Shape *shape) {
    if (!shape || shape->major_version >= JAVA(7)) return true;
    for (int number = 0; number < shape->method_count; number++) {
        SCOPED_ARENA(arena);
        Bytecode bytecode = bytecode_of(shape, &shape_methods(shape)[number]);
        if (bytecode_inline_subroutines(&arena, shape, &bytecode)) continue;
        throw_new(thread, KNOWN_VerifyError,
                  "Method '%s' exceeds 65535 bytes once its subroutines are inlined",
                  method_external_name(&arena, &type->methods[number]));
        return false;
    }
    return true;
}

// If both verifiers object, the second chooses the error and the first the message.
static bool fail_over(Thread *thread, Class *type, const Shape *shape, const char *message) {
    if (verify_by_inference(thread, type, shape)) return true;
    KnownClass error = exception_is(thread, KNOWN_VerifyError) ? KNOWN_VerifyError : KNOWN_ClassFormatError;
    if (exception_is(thread, error)) throw_new(thread, error, "%s", message);
    return false;
}

// The hidden classes that the VM writes for itself have no stack maps.
static bool is_exempt(const Class *type) {
    if (type->must_be_verified) return !options.verify_remote && !options.verify_local;
    return !options.verify_local || type->is_hidden || !type->shape;
}

static bool check_class(Thread *thread, Class *type, const Shape *shape) {
    if (shape->major_version < JAVA(6)) return verify_by_inference(thread, type, shape);
    TypeChecker checker = {
        .thread = thread,
        .type = type,
        .shape = shape,
        .steps_left = STEPS_FOR_ANY_CLASS + (int64_t)shape->file_size * STEPS_PER_BYTE,
        .may_fail_over = shape->major_version == JAVA(6), // stack maps were optional then
    };
    bool is_sound = replay_passes(&checker) || (!exception_pending(thread) && check_methods(&checker));
    if (is_sound) replay_keep(&checker);
    if (checker.message && checker.may_fail_over)
        is_sound = fail_over(thread, type, shape, checker.message);
    else if (checker.message)
        throw_new(thread, checker.error, "%s", checker.message);
    arena_release(&checker.method_arena);
    arena_release(&checker.class_arena);
    return is_sound;
}

bool verify_class(Thread *thread, Class *type) {
    if (is_exempt(type)) return subroutines_fit(thread, type, type->shape);
    EVENT(ClassWorkBegan, WORK_VERIFY, type->loader, type->name);
    bool passes = check_class(thread, type, type->shape) && subroutines_fit(thread, type, type->shape);
    EVENT(ClassWorkEnded, WORK_VERIFY, type, .failed = !passes);
    return passes;
}

bool verify_version(Thread *thread, Class *type, const Shape *shape) {
    return (!options.verify_remote || check_class(thread, type, shape)) &&
           subroutines_fit(thread, type, shape);
}
