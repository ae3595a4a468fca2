#include "thread/stack.h"

#include "classfile/locks.h"

// How far below stack_limit a method with @ReservedStackAccess may go, and how deep it is looked for.
#define RESERVED_STACK_SIZE (16 * KIB)
#define RESERVED_STACK_DEPTH 64

static void enter_scope(StackWalk *walk, int scope, int bci) {
    walk->scope = scope;
    walk->body = walk->code->scopes[scope].body;
    walk->bci = bci;
}

static inline bool next_frame(StackWalk *walk) {
    char *sp = walk->next_sp;
    if (!sp) return false;
    CodeAddress pc = code_original(*frame_return_slot(sp));
    // Neighbouring frames are often in the same code, above all the interpreter's.
    const Code *code = walk->code;
    if (!code || pc - code->start > code->size) code = code_find(pc);
    if (!code || code->kind == CODE_STUB) fatal("the frame at %p has the pc %p", (void *)sp, (void *)pc);
    walk->code = code;
    walk->sp = sp;
    walk->pc = pc;
    walk->site = NULL;
    walk->body = NULL;
    walk->bci = walk->scope = 0;

    if (code->kind == CODE_UPCALL) {
        walk->next_sp = ((UpcallFrame *)sp)->previous_java_sp;
        return true;
    }
    if (code->kind == CODE_CONTINUATION) {
        walk->next_sp = sp + CONTINUATION_ENTRY_SIZE + sizeof(CodeAddress);
        return true;
    }
    if (code->kind == CODE_COMPILED) {
        walk->site = code_site_at(code, pc);
        if (!walk->site) fatal("the compiled frame at %p has no site at %p", (void *)sp, (void *)pc);
        enter_scope(walk, walk->site->scope, walk->site->bci);
    } else {
        const InterpretedFrame *frame = (InterpretedFrame *)sp;
        walk->body = frame->body;
        if (walk->body->bytecode.code) walk->bci = (int)(frame->instruction - walk->body->bytecode.code);
    }
    walk->next_sp = sp + stack_frame_size(walk) + sizeof(CodeAddress);
    return true;
}

bool stack_next_frame(StackWalk *walk) { return next_frame(walk); }

static void enter_chunk(StackWalk *walk, const Object *chunk) {
    walk->chunk = chunk;
    walk->chunk_end = chunk ? chunk_frames(chunk) + CHUNK_BYTES(chunk) : NULL;
    walk->next_sp = chunk ? chunk_frames(chunk) + KNOWN_FIELD(uint16_t, chunk, StackChunk, vmBelow)
                          : walk->sp_after_chunks;
}

// The frames that have not been thawed come between a continuation's entry and those that have.
static void pass_entry(StackWalk *walk) {
    const ContinuationEntry *entry = (ContinuationEntry *)walk->sp;
    walk->sp_after_chunks = entry->is_virtual_thread || entry == walk->last_entry ? NULL : walk->next_sp;
    enter_chunk(walk, continuation_first_chunk(ref_decode(entry->continuation)));
}

StackWalk stack_walk_frozen(const Object *continuation) {
    StackWalk walk = {0};
    enter_chunk(&walk, continuation_first_chunk(continuation));
    return walk;
}

StackWalk stack_walk_carrier(const Thread *thread) {
    char *entry = (char *)virtual_thread_entry(thread);
    return (StackWalk){.next_sp =
                           entry ? entry + CONTINUATION_ENTRY_SIZE + sizeof(CodeAddress) : thread->java_sp};
}

void stack_relocate_chunk(StackWalk *walk, const Object *chunk) {
    ptrdiff_t distance = chunk_frames(chunk) + CHUNK_BYTES(chunk) - walk->chunk_end;
    walk->chunk = chunk;
    walk->chunk_end += distance;
    walk->sp += distance;
    walk->next_sp += distance;
}

bool stack_next_method(StackWalk *walk) {
    if (walk->scope != 0) {
        const CodeScope *inner = &walk->code->scopes[walk->scope];
        enter_scope(walk, inner->caller, inner->caller_bci);
        return true;
    }
    for (;;) {
        if (UNLIKELY(walk->chunk) && walk->next_sp == walk->chunk_end)
            enter_chunk(walk, KNOWN_REFERENCE(walk->chunk, StackChunk, parent));
        if (!next_frame(walk)) return false;
        if (walk->body) return true;
        if (walk->code->kind == CODE_CONTINUATION) pass_entry(walk);
    }
}

bool (*stack_read_compiled)(const StackWalk *walk, InterpretedFrame *frame);

const InterpretedFrame *stack_activation(Arena *arena, const StackWalk *walk) {
    if (!walk->site) return (InterpretedFrame *)walk->sp;
    InterpretedFrame *frame = arena_allocate_raw(arena, walk->body->frame_size);
    return stack_read_compiled(walk, frame) ? frame : NULL;
}

static int bci_of(const InterpretedFrame *frame) {
    return frame->body->bytecode.code ? (int)(frame->instruction - frame->body->bytecode.code) : 0;
}

void frame_visit_locks(const InterpretedFrame *frame, void (*visit)(Ref object, void *context),
                       void *context) {
    const Bytecode *bytecode = &frame->body->bytecode;
    for (size_t i = 0; i < bytecode->handler_count; i++) {
        int local = local_locked_under(bytecode, i, bci_of(frame));
        if (local >= 0 && frame->slots[local].as_ref.bits) visit(frame->slots[local].as_ref, context);
    }
    if (frame->lock.bits) visit(frame->lock, context);
}

bool stack_has_state(const StackWalk *walk) {
    SCOPED_ARENA(arena);
    return stack_activation(&arena, walk) != NULL;
}

Value stack_local(const StackWalk *walk, int local) {
    SCOPED_ARENA(arena);
    const InterpretedFrame *frame = stack_activation(&arena, walk);
    return !frame ? NO_VALUE : local == METHOD_LOCK ? (Value){.bits = frame->lock.bits} : frame->slots[local];
}

bool stack_overflows(const Thread *thread, const void *sp) {
    if ((uintptr_t)sp >= thread->stack_limit) return false;
    if ((uintptr_t)sp < thread->stack_limit - RESERVED_STACK_SIZE) return true;
    StackWalk walk = stack_walk(thread);
    for (int depth = 0; depth < RESERVED_STACK_DEPTH && stack_next_method(&walk); depth++)
        if (walk.body->method->hints & HINT_RESERVED_STACK) return false;
    return true;
}

// Which slots of an interpreted frame hold references at one bci. Computed when a collection first meets it.
typedef struct ReferenceMap {
    struct ReferenceMap *next;
    int bci;
    uint64_t bits[];
} ReferenceMap;

static void map_arguments(const Method *method, uint64_t *bits) {
    int slot = 0;
    if (!method_is_static(method)) bit_set(bits, slot++);
    for (Text type = {0}; descriptor_next_parameter(method_descriptor(method), &type);) {
        Kind kind = descriptor_kind(type);
        if (kind == KIND_REFERENCE) bit_set(bits, slot);
        slot += kind_info[kind].slots;
    }
}

static const uint64_t *reference_map(MethodBody *body, int bci) {
    for (const ReferenceMap *map = body->reference_maps; map; map = map->next)
        if (map->bci == bci) return map->bits;

    const Method *method = body->method;
    size_t words = bit_words((size_t)body->bytecode.max_locals + body->bytecode.max_stack + 1);
    ReferenceMap *map =
        metaspace_allocate(&method->holder->realm->metaspace, sizeof *map + words * sizeof(uint64_t));
    map_arguments(method, map->bits);
    if (body->bytecode.code && !body->builtin)
        bytecode_reference_map(body->shape, &body->bytecode, bci, map->bits);
    map->bci = bci;
    map->next = body->reference_maps;
    while (!atomic_compare_exchange_weak(&body->reference_maps, &map->next, map)) {
    }
    return map->bits;
}

bool frame_slot_is_reference(const InterpretedFrame *frame, uint32_t slot) {
    return bit_test(reference_map(frame->body, bci_of(frame)), slot);
}

static void visit_interpreted_frame(InterpretedFrame *frame, int bci, RefVisitor *visit, void *context) {
    MethodBody *body = frame->body;
    const uint64_t *bits = reference_map(body, bci);
    size_t count = body->bytecode.max_locals + (body->bytecode.code ? frame->stack_depth : 0);
    for (size_t word = 0; word < bit_words(count); word++) {
        for (uint64_t rest = bits[word]; rest; rest &= rest - 1) {
            size_t slot = word * 64 + (size_t)__builtin_ctzll(rest);
            if (slot < count && frame->slots[slot].as_ref.bits) visit(&frame->slots[slot].as_ref, context);
        }
    }
    if (frame->lock.bits) {
        visit(&frame->lock, context);
    } else if ((body->method->access & (ACC_SYNCHRONIZED | ACC_STATIC)) == ACC_SYNCHRONIZED && bci == 0 &&
               !bit_test(bits, 0)) {
        visit(&frame->slots[0].as_ref, context); // a receiver that only the coming lock needs
    }
}

void stack_visit_frame(const StackWalk *walk, RefVisitor *visit, void *context) {
    if (walk->site)
        code_visit_references(walk->code, walk->site, walk->sp, visit, context);
    else if (walk->body)
        visit_interpreted_frame((InterpretedFrame *)walk->sp, walk->bci, visit, context);
    else if (walk->code->kind == CODE_CONTINUATION)
        visit(&((ContinuationEntry *)walk->sp)->continuation, context);
}

void stack_visit_references(const Thread *thread, RefVisitor *visit, void *context) {
    for (StackWalk walk = stack_walk(thread); next_frame(&walk);) stack_visit_frame(&walk, visit, context);
}
