#include "jit/install.h"

#include "base/events.h"
#include "interp/interpreter.h"
#include "jit/deoptimize.h"
#include "jit/policy.h"
#include "model/assumptions.h"
#include "model/known.h"
#include "objects/objects.h"
#include "thread/safepoint.h"
#include "thread/stack.h"

#include <unistd.h>

#define RETRY_MICROSECONDS 20

// Compiled code that assumes something of one subject. A call site is known by its identity hash: sites that
// share one only invalidate a little more than they need to.
typedef struct Dependent {
    uintptr_t subject;
    CompiledMethod *compiled;
    struct Dependent *next;
} Dependent;

// Whoever changes a fact does so first and takes the lock after; the compiler checks facts under the lock.
// So either the compiler sees the change, or the change sees the compiled code.
static Mutex lock;
static Table dependents; // the first of each subject

static bool has_subject(const void *dependent, const void *subject) {
    return ((const Dependent *)dependent)->subject == (uintptr_t)subject;
}

static uintptr_t call_site_subject(Object *site) { return (uintptr_t)object_identity_hash(site) << 1 | 1; }

static bool holds(const Assumption *assumption) {
    switch (assumption->kind) {
    case ASSUME_NOT_OVERRIDDEN: return !((const Method *)assumption->subject)->is_overridden;
    case ASSUME_NO_SUBCLASS: return !((const Class *)assumption->subject)->has_subclass;
    case ASSUME_CALL_SITE:
        return KNOWN_REFERENCE(ref_decode(*(const Ref *)assumption->subject), CallSite, target) ==
               ref_decode(*(Ref *)assumption->detail);
    default: return true;
    }
}

static void add_dependent(const Assumption *assumption, CompiledMethod *compiled) {
    uintptr_t subject = assumption->kind == ASSUME_CALL_SITE
                            ? call_site_subject(ref_decode(*(const Ref *)assumption->subject))
                            : (uintptr_t)assumption->subject;
    Dependent *first = table_find(&dependents, hash_word(subject), has_subject, (void *)subject);
    if (first && (first->compiled == compiled || (first->next && first->next->compiled == compiled))) return;
    Dependent *dependent = history_allocate(compiled->body, sizeof *dependent);
    *dependent = (Dependent){subject, compiled, first ? first->next : NULL};
    if (first)
        first->next = dependent;
    else
        table_insert(&dependents, hash_word(subject), dependent);
}

static void choose_entry(MethodBody *body) {
    const MethodHistory *history = body->history;
    const CompiledMethod *best =
        history->code[GEAR_FULL] ? history->code[GEAR_FULL] : history->code[GEAR_QUICK];
    body->method->entry = best ? best->code.start : interpreter_entry(body);
}

bool install_code(Compilation *compilation, CompiledMethod *compiled) {
    const Assumption *assumptions = compilation->assumptions.items;
    uint32_t count = compilation->assumptions.count;
    MethodHistory *history = history_of(compiled->body);
    bool is_valid = true;
    mutex_lock(&lock);
    for (uint32_t i = 0; i < count; i++) is_valid &= holds(&assumptions[i]);
    if (is_valid) {
        for (uint32_t i = 0; i < count; i++)
            if (assumptions[i].kind <= ASSUME_CALL_SITE) add_dependent(&assumptions[i], compiled);
        if (compiled->entry_bci == ORDINARY_ENTRY) {
            history->code[compiled->gear] = compiled;
            choose_entry(compiled->body);
        } else {
            compiled->next = history->loop_entries;
            history->loop_entries = compiled;
        }
    }
    mutex_unlock(&lock);
    return is_valid;
}

CompiledMethod *find_loop_entry(const MethodHistory *history, int bci, Gear least) {
    CompiledMethod *best = NULL;
    for (CompiledMethod *each = history->loop_entries; each; each = each->next)
        if (each->entry_bci == bci && !each->is_retired && each->gear >= least &&
            (!best || each->gear > best->gear))
            best = each;
    return best;
}

static void retire_locked(CompiledMethod *compiled, const char *reason) {
    if (compiled->is_retired) return;
    compiled->is_retired = true;
    MethodBody *body = compiled->body;
    if (body->history->code[compiled->gear] == compiled) {
        body->history->code[compiled->gear] = NULL;
        choose_entry(body);
    }
    policy_note_retirement(compiled);
    EVENT(CodeInvalidated, body->method, compiled->id, compiled->gear + 1, compiled->entry_bci, reason);
}

void retire_code(CompiledMethod *compiled, const char *reason) {
    mutex_lock(&lock);
    retire_locked(compiled, reason);
    mutex_unlock(&lock);
}

bool redirect_invalid_frames(Thread *thread) {
    bool is_complete = true;
    for (StackWalk walk = stack_walk(thread); stack_next_frame(&walk);) {
        if (walk.code->kind != CODE_COMPILED || !((const CompiledMethod *)walk.code)->is_invalid) continue;
        if (can_deoptimize(&walk))
            *frame_return_slot(walk.sp) = code_redirect(walk.pc);
        else
            is_complete = false;
    }
    return is_complete;
}

// Until this returns nobody acts on the new fact, so code that runs on meanwhile is still right.
static void stop_invalid_code(Thread *thread) {
    for (;;) {
        bool is_complete = true;
        safepoint_begin(thread);
        for (Thread *each = threads_first(); each; each = each->next)
            is_complete &= redirect_invalid_frames(each);
        safepoint_end(thread);
        if (is_complete) return;
        thread_become_safe(thread);
        usleep(RETRY_MICROSECONDS);
        thread_become_running(thread);
    }
}

static void invalidate_dependents(Thread *thread, uintptr_t subject, const char *reason) {
    mutex_lock(&lock);
    Dependent *first = table_find(&dependents, hash_word(subject), has_subject, (void *)subject);
    if (first) table_remove(&dependents, hash_word(subject), first);
    for (Dependent *each = first; each; each = each->next) {
        each->compiled->is_invalid = true;
        retire_locked(each->compiled, reason);
    }
    mutex_unlock(&lock);
    if (first) stop_invalid_code(thread);
}

void assumptions_changed(Thread *thread, const void *subject) {
    invalidate_dependents(thread, (uintptr_t)subject, "a new subclass");
}

void assumptions_call_site_changed(Thread *thread, Object *site) {
    invalidate_dependents(thread, call_site_subject(site), "a call site has a new target");
}
