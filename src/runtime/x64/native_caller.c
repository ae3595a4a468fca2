// The System V convention: six integer and eight floating-point registers, then the stack in order.
//
//   | Java caller | return address | InterpretedFrame | return address | C's stack arguments |
//
// The second return address is never returned to: it tells a stack walk what kind of frame lies above it.
#include "runtime/native_caller.h"

#include "base/options.h"

#include "runtime/x64/sequences.h"

#define FLOAT_ARGUMENT_COUNT 8

// C keeps these.
#define BODY RBX
#define FUNCTION R13
#define RESULT R12
#define HANDLE_TOP (options.preserve_frame_pointer ? BODY : RBP)
#define HANDLE_END R14

#define FRAME(name) MEMBER(RSP, InterpretedFrame, name)

static bool is_floating(Kind kind) { return kind == KIND_FLOAT || kind == KIND_DOUBLE; }

// ---- JNI's arguments

typedef struct {
    Arena *arena;
    NativeCall call;
    int32_t integers, floats, stack_bytes;
} Arrangement;

static void add_argument(Arrangement *arranged, Passing passing, Kind kind) {
    static const Register integer_registers[] = {RDI, RSI, RDX, RCX, R8, R9};
    NativePlace place = {PLACE_REGISTER, 0};
    if (is_floating(kind) && arranged->floats < FLOAT_ARGUMENT_COUNT)
        place.number = XMM0 + arranged->floats++;
    else if (!is_floating(kind) && arranged->integers < (int32_t)COUNT_OF(integer_registers))
        place.number = integer_registers[arranged->integers++];
    else
        place = (NativePlace){PLACE_STACK, (arranged->stack_bytes += 8) - 8};
    NativeCall *call = &arranged->call;
    VECTOR_PUSH(arranged->arena, &call->arguments, (NativeArgument){place, passing, kind, call->slot_count});
    call->slot_count += kind_info[kind].slots;
}

NativeCall native_call_of_method(Arena *arena, const Method *method) {
    Arrangement arranged = {.arena = arena,
                            .call = {.result = method->result_kind,
                                     .is_jni = true,
                                     .is_checked = options.check_jni,
                                     .is_synchronized = method->access & ACC_SYNCHRONIZED}};
    add_argument(&arranged, PASS_ENVIRONMENT, KIND_VOID);
    if (method_is_static(method))
        add_argument(&arranged, PASS_HOLDER, KIND_VOID);
    else
        add_argument(&arranged, PASS_HANDLE, KIND_REFERENCE);
    for (Text type = {0}; descriptor_next_parameter(method_descriptor(method), &type);) {
        Kind kind = kind_on_stack(descriptor_kind(type));
        add_argument(&arranged, kind == KIND_REFERENCE ? PASS_HANDLE : PASS_VALUE, kind);
    }
    return arranged.call;
}

// ---- What both directions share

static const NativeArgument *argument_in(const NativeCall *call, PlaceKind kind) {
    for (uint32_t i = 0; i < call->arguments.count; i++)
        if (call->arguments.items[i].place.kind == kind) return &call->arguments.items[i];
    return NULL;
}

static void emit_load_word(Assembler *code, Register to, Operand from) {
    if (to >= XMM0)
        asm_float(code, FLOAT_LOAD, BITS_64, to, from);
    else
        asm_load(code, BITS_64, to, from);
}

// The library gives each register as much of the buffer as it can hold.
static int32_t move_buffered_results(Assembler *code, const NativeCall *call, Operand buffer, bool stores) {
    int32_t start = buffer.displacement;
    for (uint32_t i = 0; i < call->buffered_results.count; i++) {
        Register each = call->buffered_results.items[i];
        if (code && !stores)
            emit_load_word(code, each, buffer);
        else if (code && each >= XMM0)
            asm_float_store(code, BITS_64, buffer, each);
        else if (code)
            asm_store(code, BITS_64, buffer, each);
        buffer.displacement += each >= XMM0 ? 16 : 8;
    }
    return buffer.displacement - start;
}

// ---- From Java to C

typedef struct {
    Assembler *code;
    const NativeCall *call;
    int32_t below;     // how far the stack pointer is below the frame
    uint32_t unstored; // a bit for each slot that is of no use, or whose value goes from register to register
    Label poll, polled, bind, bound, lock, locked, stop, leave, finish, finished, unlock, unlocked, rethrow,
        free_locals, locals_freed;
} Downcall;

static Operand slot_operand(const Downcall *down, int slot) {
    return at(RSP, down->below + (int32_t)offsetof(InterpretedFrame, slots) + 8 * slot);
}

// JNI's arguments move up by two places, and a foreign call's down. In this order few are overwritten on the
// way.
static const NativeArgument *argument_in_turn(const NativeCall *call, uint32_t turn) {
    return &call->arguments.items[call->is_jni ? call->arguments.count - 1 - turn : turn];
}

// Stubs keep all registers, so only references must be in the frame.
static uint32_t find_unstored_slots(const NativeCall *call) {
    uint32_t unstored = 0, overwritten = 1U << FUNCTION;
    for (uint32_t turn = 0; turn < call->arguments.count && !call->is_synchronized && !call->is_checked;
         turn++) {
        const NativeArgument *each = argument_in_turn(call, turn);
        if (each->passing == PASS_VALUE && each->place.kind <= PLACE_FUNCTION &&
            each->slot < ARGUMENT_REGISTER_COUNT && !(overwritten >> argument_registers[each->slot] & 1))
            unstored |= (kind_info[each->kind].slots == 2 ? 3U : 1U) << each->slot;
        if (each->place.kind == PLACE_REGISTER) overwritten |= 1U << each->place.number;
    }
    return unstored;
}

static bool is_stored(const Downcall *down, int slot) {
    return slot >= ARGUMENT_REGISTER_COUNT || !(down->unstored >> slot & 1);
}

static void emit_store_arguments(const Downcall *down) {
    for (int slot = 0; slot < down->call->slot_count; slot++) {
        if (!is_stored(down, slot)) continue;
        if (slot >= ARGUMENT_REGISTER_COUNT)
            asm_load(down->code, BITS_64, RAX, THREAD_FIELD(arguments[slot]));
        asm_store(down->code, BITS_64, slot_operand(down, slot),
                  slot < ARGUMENT_REGISTER_COUNT ? argument_registers[slot] : RAX);
    }
}

static void emit_load_argument(const Downcall *down, Register to, const NativeArgument *argument) {
    Assembler *code = down->code;
    Operand slot = slot_operand(down, argument->slot);
    switch (argument->passing) {
    case PASS_VALUE:
        if (is_stored(down, argument->slot))
            emit_load_word(code, to, slot);
        else
            asm_move(code, BITS_64, to, argument_registers[argument->slot]);
        break;
    case PASS_HANDLE:
        asm_load_address(code, BITS_64, to, slot);
        asm_alu_immediate(code, ALU_CMP, BITS_32, slot, 0);
        asm_move_if(code, IF_EQUAL, BITS_64, to, slot);
        break;
    case PASS_HEAP_ADDRESS:
        asm_load(code, BITS_32, to, slot);
        asm_load_address(code, BITS_64, to, at_field(to, 0));
        asm_alu(code, ALU_ADD, BITS_64, to, slot_operand(down, argument->slot + 1));
        break;
    case PASS_ENVIRONMENT: asm_load_address(code, BITS_64, to, THREAD_FIELD(jni_functions)); break;
    case PASS_HOLDER:
        // The mirror's root slot serves as a local reference, and costs nothing to make.
        if (HANDLE_TOP == BODY)
            asm_load(code, BITS_64, to, at(RSP, down->below + (int32_t)offsetof(InterpretedFrame, body)));
        asm_load(code, BITS_64, to, MEMBER(HANDLE_TOP == BODY ? to : BODY, MethodBody, method));
        asm_load(code, BITS_64, to, MEMBER(to, Method, holder));
        asm_load(code, BITS_64, to, MEMBER(to, Class, mirror));
        break;
    }
}

static void emit_load_arguments(const Downcall *down) {
    for (uint32_t turn = 0; turn < down->call->arguments.count; turn++) {
        const NativeArgument *each = argument_in_turn(down->call, turn);
        if (each->place.kind == PLACE_REGISTER) emit_load_argument(down, each->place.number, each);
        if (each->place.kind == PLACE_FUNCTION) emit_load_argument(down, FUNCTION, each);
        if (each->place.kind != PLACE_STACK) continue;
        emit_load_argument(down, SCRATCH, each);
        asm_store(down->code, BITS_64, at(RSP, each->place.number), SCRATCH);
    }
}

static void emit_open_frame(Downcall *down) {
    Assembler *code = down->code;
    asm_load(code, BITS_64, BODY, MEMBER(METHOD_REGISTER, Method, body));
    asm_store(code, BITS_64, FRAME(body), BODY);
    asm_store_immediate(code, BITS_64, FRAME(stack_depth), 0); // and the lock
    emit_poll(code, &down->poll);
    asm_bind(code, &down->polled);
}

static void emit_begin_jni(Downcall *down) {
    Assembler *code = down->code;
    asm_load(code, BITS_64, FUNCTION, MEMBER(BODY, MethodBody, native_function));
    asm_test(code, BITS_64, in_register(FUNCTION), FUNCTION);
    asm_jump(code, IF_EQUAL, &down->bind);
    asm_bind(code, &down->bound);
    emit_report_native(code, STUB_NATIVE_BEGINS, NO_REGISTER);
    if (down->call->is_synchronized) {
        emit_load_argument(down, RDX, &down->call->arguments.items[1]);
        asm_load(code, BITS_32, RDX, at(RDX, 0));
        emit_lock(code, RDX, &down->lock);
        asm_bind(code, &down->locked);
        asm_store(code, BITS_32, FRAME(lock), RDX);
    }
    asm_load(code, BITS_64, HANDLE_TOP, THREAD_FIELD(handle_top));
    asm_load(code, BITS_64, HANDLE_END, THREAD_FIELD(handle_end));
}

// As in thread/safepoint.h: a plain store, and then a test whether a pause is asked for.
static void emit_change_state(Assembler *code, ThreadState state, Label *is_requested) {
    asm_store_immediate(code, BITS_32, THREAD_FIELD(state), state);
    asm_alu_immediate(code, ALU_CMP, BITS_64, THREAD_FIELD(poll_limit), -1);
    asm_jump(code, IF_EQUAL, is_requested);
}

static void emit_leave_java(Downcall *down) {
    Assembler *code = down->code;
    asm_bind(code, &down->leave);
    asm_store(code, BITS_64, THREAD_FIELD(java_sp), RSP);
    asm_load_label(code, RAX, &down->leave);
    asm_push(code, in_register(RAX));
    down->below = sizeof(CodeAddress);
    emit_change_state(code, THREAD_SAFE, &down->stop);
}

static void emit_call_function(Downcall *down) {
    Assembler *code = down->code;
    const NativeCall *call = down->call;
    int32_t below = down->below;
    for (uint32_t i = 0; i < call->arguments.count; i++)
        if (call->arguments.items[i].place.kind == PLACE_STACK)
            below = MAXIMUM(below, down->below + call->arguments.items[i].place.number + 8);
    below = (int32_t)align_up((size_t)below, 16);
    if (below) asm_alu_immediate(code, ALU_SUB, BITS_64, in_register(RSP), below - down->below);
    down->below = below;
    if (call->is_checked) emit_call_stub(code, STUB_CHECK_BEFORE_NATIVE);
    emit_load_arguments(down);
    asm_call_indirect(code, in_register(FUNCTION));
    if (below) asm_alu_immediate(code, ALU_ADD, BITS_64, in_register(RSP), below);
    down->below = 0;
}

// Leaves the result in RESULT, as Java has it; a reference is still a jobject.
static void emit_take_results(Downcall *down) {
    Assembler *code = down->code;
    const NativeCall *call = down->call;
    Width width = (Width)kind_info[call->result].bytes;
    if (is_floating(call->result)) {
        asm_move(code, width, RESULT, XMM0);
    } else if (call->result == KIND_BOOLEAN) {
        asm_load_immediate(code, RESULT, 0);
        asm_test(code, BITS_8, in_register(RAX), RAX);
        asm_set_if(code, IF_NOT_EQUAL, RESULT);
    } else if (call->result == KIND_BYTE || call->result == KIND_SHORT) {
        asm_load_signed(code, BITS_32, width, RESULT, in_register(RAX));
    } else if (call->result != KIND_VOID) {
        asm_load(code, call->result == KIND_REFERENCE ? BITS_64 : width, RESULT, in_register(RAX));
    }
    const NativeArgument *buffer = argument_in(call, PLACE_RESULT_BUFFER);
    if (buffer) {
        emit_load_argument(down, SCRATCH, buffer);
        move_buffered_results(code, call, at(SCRATCH, 0), true);
    }
    if ((buffer = argument_in(call, PLACE_ERRNO_BUFFER))) {
        emit_load_argument(down, SCRATCH, buffer);
        asm_load(code, BITS_64, RAX, THREAD_FIELD(errno_location));
        asm_load(code, BITS_32, RAX, at(RAX, 0));
        asm_store(code, BITS_32, at(SCRATCH, 0), RAX);
    }
}

static void emit_end_jni(Downcall *down) {
    Assembler *code = down->code;
    asm_alu(code, ALU_CMP, BITS_64, HANDLE_TOP, THREAD_FIELD(handle_top));
    asm_jump(code, IF_NOT_EQUAL, &down->free_locals);
    asm_bind(code, &down->locals_freed);
    asm_alu_immediate(code, ALU_CMP, BITS_32, THREAD_FIELD(exception), 0);
    asm_jump(code, IF_NOT_EQUAL, &down->rethrow);
    if (down->call->result == KIND_REFERENCE) {
        Label is_null = {0};
        asm_test(code, BITS_64, in_register(RESULT), RESULT);
        asm_jump_nearby(code, IF_EQUAL, &is_null);
        asm_load(code, BITS_32, RESULT, at(RESULT, 0));
        asm_bind(code, &is_null);
    }
    emit_report_native(code, STUB_NATIVE_ENDS, RESULT);
    if (!down->call->is_synchronized) return;
    // Unlocking passes no safepoint unless it throws, so the result stays good.
    asm_load(code, BITS_32, RDX, FRAME(lock));
    asm_store_immediate(code, BITS_32, FRAME(lock), 0);
    emit_unlock(code, RDX, &down->unlock);
    asm_bind(code, &down->unlocked);
}

static void emit_return_to_java(Downcall *down) {
    Assembler *code = down->code;
    const NativeCall *call = down->call;
    if (call->is_checked) {
        asm_move(code, BITS_64, RDI, RESULT);
        emit_call_stub(code, STUB_CHECK_AFTER_NATIVE);
    }
    emit_change_state(code, THREAD_RUNNING, &down->finish);
    if (call->is_jni) {
        asm_alu(code, ALU_CMP, BITS_64, RSP, THREAD_FIELD(local_frame_owner));
        asm_jump(code, IF_EQUAL, &down->finish);
    }
    if (call->result == KIND_REFERENCE) {
        asm_alu_immediate(code, ALU_CMP, BITS_8, THREAD_FIELD(is_marking), 0);
        asm_jump(code, IF_NOT_EQUAL, &down->finish);
    }
    asm_bind(code, &down->finished);
    if (call->is_jni) emit_end_jni(down);
}

// Calls the stub with `operand`, which then gets its result.
static void emit_slow_path(Assembler *code, Label *entry, Stub stub, Register operand, Label *back) {
    asm_bind(code, entry);
    asm_move(code, BITS_64, SCRATCH, operand);
    emit_call_stub(code, stub);
    asm_move(code, BITS_64, operand, SCRATCH);
    asm_jump(code, ALWAYS, back);
}

static void emit_slow_paths(Downcall *down) {
    Assembler *code = down->code;
    emit_slow_path(code, &down->poll, STUB_POLL_AT_ENTRY, SCRATCH, &down->polled);

    asm_bind(code, &down->stop);
    asm_pop(code, in_register(RAX));
    asm_store_immediate(code, BITS_32, THREAD_FIELD(state), THREAD_RUNNING);
    emit_slow_path(code, &(Label){0}, STUB_POLL, SCRATCH, &down->leave);

    asm_bind(code, &down->finish);
    asm_move(code, BITS_64, RDI, THREAD_REGISTER);
    asm_move(code, BITS_64, RSI, RESULT);
    if (down->call->result != KIND_REFERENCE) asm_load_immediate(code, RSI, 0);
    emit_call_stub(code, STUB_FINISH_NATIVE);
    asm_jump(code, ALWAYS, &down->finished);
    if (!down->call->is_jni) return;

    asm_bind(code, &down->free_locals);
    asm_store(code, BITS_64, THREAD_FIELD(handle_top), HANDLE_TOP);
    asm_store(code, BITS_64, THREAD_FIELD(handle_end), HANDLE_END);
    asm_jump(code, ALWAYS, &down->locals_freed);
    emit_slow_path(code, &down->bind, STUB_BIND_NATIVE, FUNCTION, &down->bound);
    asm_bind(code, &down->rethrow);
    emit_call_stub(code, STUB_RETHROW);
    if (!down->call->is_synchronized) return;
    emit_slow_path(code, &down->lock, STUB_LOCK, RDX, &down->locked);
    emit_slow_path(code, &down->unlock, STUB_UNLOCK, RDX, &down->unlocked);
}

static int32_t frame_size_of(const NativeCall *call) {
    return (int32_t)interpreted_frame_size(&(Bytecode){.max_locals = (uint16_t)call->slot_count});
}

static Downcall begin_downcall(Assembler *code, const NativeCall *call) {
    Downcall down = {.code = code, .call = call, .unstored = find_unstored_slots(call)};
    asm_alu_immediate(code, ALU_SUB, BITS_64, in_register(RSP), frame_size_of(call));
    emit_store_arguments(&down);
    return down;
}

bool emit_downcall_as_jump(Assembler *code, const NativeCall *call) {
    if (!call->is_critical || is_floating(call->result) || argument_in(call, PLACE_STACK) ||
        argument_in(call, PLACE_RESULT_BUFFER) || argument_in(call, PLACE_ERRNO_BUFFER))
        return false;
    Downcall down = begin_downcall(code, call);
    emit_load_arguments(&down);
    asm_alu_immediate(code, ALU_ADD, BITS_64, in_register(RSP), frame_size_of(call));
    asm_jump_indirect(code, in_register(FUNCTION));
    return true;
}

void emit_downcall(Assembler *code, const NativeCall *call) {
    emit_link_frame(code);
    Downcall down = begin_downcall(code, call);
    if (!call->is_critical) emit_open_frame(&down);
    if (call->is_jni) emit_begin_jni(&down);
    if (!call->is_critical) emit_leave_java(&down);
    emit_call_function(&down);
    emit_take_results(&down);
    if (!call->is_critical) emit_return_to_java(&down);
    asm_move(code, BITS_64, RESULT_REGISTER, RESULT);
    asm_alu_immediate(code, ALU_ADD, BITS_64, in_register(RSP), frame_size_of(call));
    emit_unlink_frame(code);
    asm_plain(code, PLAIN_RET);
    if (!call->is_critical) emit_slow_paths(&down);
}

// ---- From C to Java
//
//   | C caller | return address | the buffer for results | the slots |

void emit_upcall(Assembler *code, const NativeCall *call, const Ref *target) {
    Operand buffer = at(RSP, 8 * call->slot_count);
    int32_t frame_size = (buffer.displacement + move_buffered_results(NULL, call, buffer, false)) | 8;
    asm_alu_immediate(code, ALU_SUB, BITS_64, in_register(RSP), frame_size);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        const NativeArgument *each = &call->arguments.items[i];
        Width width = (Width)kind_info[each->kind].bytes;
        if (each->place.kind == PLACE_REGISTER)
            asm_move(code, width, SCRATCH, each->place.number);
        else if (each->place.kind == PLACE_STACK)
            asm_load(code, width, SCRATCH, at(RSP, frame_size + 8 + each->place.number));
        else
            asm_load_address(code, BITS_64, SCRATCH, buffer);
        asm_store(code, BITS_64, at(RSP, 8 * each->slot), SCRATCH);
    }
    asm_load_immediate(code, RDI, narrow_pointer(target));
    asm_move(code, BITS_64, RSI, RSP);
    emit_call_stub(code, STUB_FOREIGN_UPCALL);
    if (is_floating(call->result)) asm_move(code, BITS_64, XMM0, RAX);
    move_buffered_results(code, call, buffer, false);
    asm_alu_immediate(code, ALU_ADD, BITS_64, in_register(RSP), frame_size);
    asm_plain(code, PLAIN_RET);
}
