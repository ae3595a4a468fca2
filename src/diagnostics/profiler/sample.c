#include "diagnostics/profiler/sample.h"

#include "cpu/x64/signal_context.h"
#include "thread/stack_check.h"

#include <sys/prctl.h>

// How far above the stack pointer the caller of a stub or of an intrinsic's C function is looked for.
#define SEARCH_LIMIT (16 * KIB)

Thread *_Atomic collecting_thread;

static bool add_frame(Sample *sample, const MethodBody *body, int bci) {
    if (frames_are_hidden(body->method)) return true;
    if (sample->count == SAMPLE_DEPTH_LIMIT) return !(sample->is_truncated = true);
    sample->frames[sample->count++] = (TraceFrame){narrow_pointer(body), bci};
    return true;
}

// Frozen frames lie in the heap, which only Java code may trust: the VM could be moving or thawing them.
static void add_frames(Sample *sample, const Thread *thread, char *sp, bool trusts_heap) {
    if (thread->continuation && !trusts_heap) {
        for (StackWalk walk = {.next_sp = sp};
             stack_next_frame(&walk) && walk.code->kind != CODE_CONTINUATION;) {
            if (!walk.body) continue;
            do
                if (!add_frame(sample, walk.body, walk.bci)) return;
            while (walk.scope != 0 && stack_next_method(&walk));
        }
        return;
    }
    for (StackWalk walk = {.next_sp = sp};
         stack_next_method(&walk) && add_frame(sample, walk.body, walk.bci);)
        continue;
}

// ---- Which inlined method an instruction belongs to

static int scope_of_span(const Code *code, uint32_t offset) {
    const CodeSpan *span = code->spans;
    for (uint32_t count = code->span_count; count > 1; count -= count / 2)
        if (span[count / 2].offset <= offset) span += count / 2;
    return span->scope;
}

// Without spans, only the sites tell. Naming the nearest would be the very bias that is to be avoided, so
// this is the method that has inlined the sites on both sides. A caller's number is below its callee's.
static int scope_between_sites(const Code *code, uint32_t offset) {
    uint32_t next = 0;
    while (next < code->site_count && code->sites[next].offset <= offset) next++;
    if (next == 0 || next == code->site_count) return 0;
    int before = code->sites[next - 1].scope, after = code->sites[next].scope;
    while (before != after)
        *(before > after ? &before : &after) = code->scopes[MAXIMUM(before, after)].caller;
    return before;
}

// The time went to the instruction before `pc`.
static void add_compiled_frame(Sample *sample, const Code *code, CodeAddress pc) {
    uint32_t offset = (uint32_t)MAXIMUM(pc - code->start, 1U) - 1;
    int scope = (code->span_count ? scope_of_span : scope_between_sites)(code, offset);
    for (int bci = 0; add_frame(sample, code->scopes[scope].body, bci) && scope != 0;
         scope = code->scopes[scope].caller)
        bci = code->scopes[scope].caller_bci;
}

// ---- Finding the youngest frame

// Takes the stack as generated code at `pc` would have it. False if that does not add up.
static bool take_from_code(Sample *sample, const Thread *thread, CodeAddress pc, char *sp, bool trusts_heap) {
    const Code *code = code_find(pc);
    if (!code || code->kind == CODE_STUB) return false;
    const InterpretedFrame *frame =
        code->kind == CODE_INTERPRETER && stack_has_interpreted_frame(sp) ? (InterpretedFrame *)sp : NULL;
    char *caller = sp + sizeof(CodeAddress);
    if (frame) caller += frame->body->frame_size;
    if (code->kind == CODE_COMPILED && !code_is_frameless_at(code, pc)) caller += code->frame_size;
    if (!stack_is_whole(thread, caller)) return false;
    if (frame) add_frame(sample, frame->body, 0);
    if (code->kind == CODE_COMPILED) add_compiled_frame(sample, code, pc);
    add_frames(sample, thread, caller, trusts_heap);
    return true;
}

// Thread.java_sp is set on the way into the VM and never cleared, so it may be of a frame that has run on
// since.
static bool take_from_java_sp(Sample *sample, const Thread *thread, const char *sp) {
    char *java_sp = thread->java_sp;
    if (java_sp <= sp || !stack_is_whole(thread, java_sp) ||
        returns_from_java(code_original(*frame_return_slot(java_sp))))
        return false;
    add_frames(sample, thread, java_sp, false);
    return true;
}

// The quick stubs and the intrinsics' functions leave nothing but their return address.
static bool take_from_return_address(Sample *sample, const Thread *thread, char *sp) {
    for (char *end = MINIMUM(sp + SEARCH_LIMIT, thread->stack_end - sizeof(InterpretedFrame)); sp < end;
         sp += sizeof(CodeAddress))
        if (take_from_code(sample, thread, code_original(*(CodeAddress *)sp), sp + sizeof(CodeAddress),
                           false))
            return true;
    return false;
}

void sample_take(Sample *sample, const ucontext_t *context) {
    const Thread *thread = current_thread;
    CodeAddress pc = code_original(context_pc(context));
    char *sp = context_sp(context);
    sample->count = 0;
    sample->is_truncated = false;
    if (!thread || !thread->object.bits || thread->upcall_depth == 0) {
        prctl(PR_GET_NAME, sample->place);
        return;
    }
    bool is_running = thread->state == THREAD_RUNNING, is_generated = code_find(pc);
    strcpy(sample->place, thread == collecting_thread ? "gc"
                          : !is_running               ? "native"
                          : is_generated              ? ""
                                                      : "vm");
    if (sp < thread->stack_start || sp >= thread->stack_end) { // it is handling a fault
        strcpy(sample->place, "vm");
    } else if (is_generated) {
        if (!take_from_code(sample, thread, pc, sp, is_running) &&
            !take_from_return_address(sample, thread, sp))
            strcpy(sample->place, "unknown");
    } else if (!take_from_java_sp(sample, thread, sp) && is_running) {
        take_from_return_address(sample, thread, sp);
    }
}
