#include "thread/stack_check.h"

bool may_be_metadata(const void *pointer) {
    return (uintptr_t)pointer >= METASPACE_START && (uintptr_t)pointer < METASPACE_END - sizeof(Class) &&
           (uintptr_t)pointer % 8 == 0;
}

bool stack_has_interpreted_frame(const char *sp) {
    const MethodBody *body = ((const InterpretedFrame *)sp)->body;
    return may_be_metadata(body) && may_be_metadata(body->method) &&
           (body->method->body == body ||
            (may_be_metadata(body->method->holder) && body->method->holder->version));
}

static bool is_frame(const Thread *thread, char *sp) {
    if (sp <= thread->stack_start || sp >= thread->stack_end - sizeof(InterpretedFrame) ||
        (uintptr_t)sp % 8 != 0)
        return false;
    CodeAddress pc = code_original(*frame_return_slot(sp));
    const Code *code = code_find(pc);
    if (!code) return false;
    if (code->kind == CODE_COMPILED) return code_site_at(code, pc) != NULL;
    return code->kind == CODE_INTERPRETER ? stack_has_interpreted_frame(sp) : code->kind != CODE_STUB;
}

bool stack_is_whole(const Thread *thread, char *sp) {
    for (StackWalk walk = {.next_sp = sp}; walk.next_sp; stack_next_frame(&walk))
        if (walk.next_sp <= walk.sp || !is_frame(thread, walk.next_sp)) return false;
    return true;
}
