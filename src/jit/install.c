#include "jit/install.h"

#include "base/events.h"
#include "gc/barrier.h"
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
    struct Dependent *next, *previous; // NULL once it has left the ring of its subject
} Dependent;

// Whoever changes a fact does so first and takes the lock after; the compiler checks facts under the lock.
// So either the compiler sees the change, or the change sees the compiled code.
static Mutex lock;
static Table dependents; // one of each ring
// Code that may be freed: what is retired, and quick code that full code has superseded.
static CompiledMethod *spare_code;

static bool has_subject(const void *dependent, const void *subject) {
    return ((const Dependent *)dependent)->subject == (uintptr_t)subject;
}

static uintptr_t call_site_subject(Object *site) { return (uintptr_t)object_identity_hash(site) << 1 | 1; }

static bool holds(const Assumption *assumption) {
    switch (assumption->kind) {
    case ASSUME_NOT_OVERRIDDEN: return !((const Method *)assumption->subject)->is_overridden;
    case ASSUME_NO_SUBCLASS: return !((const Class *)assumption->subject)->has_subclass;
    case ASSUME_FLAG: return !((const Field *)assumption->subject)->holder->has_exposed_flags;
    case ASSUME_CALL_SITE:
        return KNOWN_REFERENCE(ref_decode(*(const Ref *)assumption->subject), CallSite, target) ==
               ref_decode(*(Ref *)assumption->detail);
    case ASSUME_INLINED:
        return !body_is_obsolete(assumption->subject) &&
               !((const MethodBody *)assumption->subject)->stepping_count;
    default: return true;
    }
}

static Dependent *find_dependent(uintptr_t subject) {
    return table_find(&dependents, hash_word(subject), has_subject, (void *)subject);
}

static void add_dependent(const Assumption *assumption, CompiledMethod *compiled) {
    uintptr_t subject = assumption->kind == ASSUME_CALL_SITE
                            ? call_site_subject(ref_decode(*(const Ref *)assumption->subject))
                            : (uintptr_t)assumption->subject;
    Dependent *first = find_dependent(subject);
    if (first && (first->compiled == compiled || first->next->compiled == compiled)) return;
    Dependent *dependent = &compiled->dependents[compiled->dependent_count++];
    *dependent = (Dependent){subject, compiled, first ? first->next : dependent, first ? first : dependent};
    dependent->next->previous = dependent->previous->next = dependent;
    if (!first) table_insert(&dependents, hash_word(subject), dependent);
}

static void remove_dependent(Dependent *dependent) {
    if (!dependent->next) return;
    uint32_t hash = hash_word(dependent->subject);
    if (find_dependent(dependent->subject) == dependent) {
        table_remove(&dependents, hash, dependent);
        if (dependent->next != dependent) table_insert(&dependents, hash, dependent->next);
    }
    dependent->previous->next = dependent->next;
    dependent->next->previous = dependent->previous;
    dependent->next = dependent->previous = NULL;
}

static void add_spare(CompiledMethod *compiled) {
    if (compiled->is_spare) return;
    compiled->is_spare = true;
    compiled->next_spare = spare_code;
    spare_code = compiled;
}

static void choose_entry(MethodBody *body) {
    const MethodHistory *history = body->history;
    const CompiledMethod *best =
        history->code[GEAR_FULL] ? history->code[GEAR_FULL] : history->code[GEAR_QUICK];
    if (!body_is_obsolete(body)) body->method->entry = best ? best->code.start : interpreter_entry(body);
}

static void take_out_of_service(CompiledMethod *compiled) {
    compiled->is_retired = true;
    add_spare(compiled);
    MethodBody *body = compiled->body;
    if (body->history->code[compiled->gear] != compiled) return;
    body->history->code[compiled->gear] = NULL;
    choose_entry(body);
}

static void list_inlined(Compilation *compilation, CompiledMethod *compiled, uint32_t count) {
    uint32_t *next = lease_allocate(compilation, count * sizeof *next);
    compiled->inlined = next;
    compiled->inlined_count = count;
    for (const Assumption *each = compilation->assumptions.items; next < compiled->inlined + count; each++)
        if (each->kind == ASSUME_INLINED) *next++ = narrow_pointer(each->subject);
}

bool install_code(Compilation *compilation, CompiledMethod *compiled) {
    const Assumption *assumptions = compilation->assumptions.items;
    uint32_t count = compilation->assumptions.count;
    MethodHistory *history = history_of(compiled->body);
    // Only its running loops have use for the code of a body that is obsolete.
    bool is_valid = compiled->entry_bci != ORDINARY_ENTRY || !body_is_obsolete(compiled->body);
    mutex_lock(&lock);
    is_valid &= !compiled->body->stepping_count;
    uint32_t fragile_count = 0, inlined_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        is_valid &= holds(&assumptions[i]);
        fragile_count += assumptions[i].kind <= ASSUME_CALL_SITE;
        inlined_count += assumptions[i].kind == ASSUME_INLINED;
    }
    if (is_valid) {
        if (inlined_count) list_inlined(compilation, compiled, inlined_count);
        if (fragile_count)
            compiled->dependents = lease_allocate(compilation, fragile_count * sizeof(Dependent));
        for (uint32_t i = 0; i < count; i++)
            if (assumptions[i].kind <= ASSUME_CALL_SITE) add_dependent(&assumptions[i], compiled);
        if (compiled->entry_bci == ORDINARY_ENTRY) {
            CompiledMethod *replaced = history->code[compiled->gear];
            history->code[compiled->gear] = compiled;
            if (replaced) take_out_of_service(replaced);
            if (history->code[GEAR_QUICK] && history->code[GEAR_FULL]) add_spare(history->code[GEAR_QUICK]);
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

void withdraw_code(CompiledMethod *compiled, const char *reason) {
    if (compiled->is_retired) return;
    take_out_of_service(compiled);
    EVENT(CodeInvalidated, compiled->body->method, compiled->id, code_tier(compiled), compiled->entry_bci,
          reason);
}

static void retire_locked(CompiledMethod *compiled, const char *reason) {
    if (compiled->is_retired) return;
    withdraw_code(compiled, reason);
    policy_note_retirement(compiled);
}

void retire_code(CompiledMethod *compiled, const char *reason) {
    mutex_lock(&lock);
    retire_locked(compiled, reason);
    mutex_unlock(&lock);
}

bool redirect_invalid_frames(Thread *thread) {
    bool is_complete = true;
    for (StackWalk walk = stack_walk(thread); stack_next_frame(&walk);) {
        if (walk.code->kind != CODE_COMPILED) continue;
        if (!((const CompiledMethod *)walk.code)->is_invalid && !thread->stepped_entry) continue;
        if (can_deoptimize(&walk))
            *frame_return_slot(walk.sp) = code_redirect(walk.pc);
        else
            is_complete = false;
    }
    return is_complete;
}

// Until this returns nobody acts on the new fact, so code that runs on meanwhile is still right.
void jit_stop_invalid_code(Thread *thread) {
    for (;;) {
        bool is_complete = true;
        safepoint_begin(thread);
        code_invalidations++;
        for (Thread *each = threads_first(); each; each = each->next)
            is_complete &= redirect_invalid_frames(each) || each == thread; // which cannot wait for itself
        safepoint_end(thread);
        if (is_complete) return;
        thread_become_safe(thread);
        usleep(RETRY_MICROSECONDS);
        thread_become_running(thread);
    }
}

static void invalidate_dependents(Thread *thread, uintptr_t subject, const char *reason) {
    mutex_lock(&lock);
    bool has_any = false;
    for (Dependent *each; (each = find_dependent(subject)); has_any = true) {
        remove_dependent(each);
        each->compiled->is_invalid = true;
        retire_locked(each->compiled, reason);
    }
    mutex_unlock(&lock);
    if (has_any) jit_stop_invalid_code(thread);
}

void assumptions_changed(Thread *thread, const void *subject) {
    invalidate_dependents(thread, (uintptr_t)subject, "a new subclass");
}

void assumptions_expose_flags(Thread *thread, Class *holder) {
    holder->has_exposed_flags = true;
    for (int i = 0; i < holder->field_count; i++)
        invalidate_dependents(thread, (uintptr_t)&holder->fields[i], "Unsafe may change a static final");
}

void assumptions_call_site_changed(Thread *thread, Object *site) {
    invalidate_dependents(thread, call_site_subject(site), "a call site has a new target");
}

static bool is_same(const void *item, const void *key) { return item == key; }

static bool is_among(const Table *bodies, const MethodBody *body) {
    return table_find(bodies, hash_word((uintptr_t)body), is_same, body);
}

// This is so rare that looking at all code costs less than keeping each body's dependents would.
bool jit_invalidate_bodies(const Table *bodies, const char *reason) {
    bool has_any = false;
    for (const Code *code = NULL; (code = code_after(code));) {
        if (code->kind != CODE_COMPILED) continue;
        CompiledMethod *compiled = (CompiledMethod *)code;
        bool is_affected = is_among(bodies, compiled->body);
        for (uint32_t i = 0; i < compiled->inlined_count && !is_affected; i++)
            is_affected = is_among(bodies, widen_pointer(compiled->inlined[i]));
        if (!is_affected) continue;
        compiled->is_invalid = has_any = true;
        withdraw_code(compiled, reason);
    }
    return has_any;
}

// ---- Freeing, in a pause: so nobody holds the lock, or has an entry word in a register.

// A concurrent marking may not have seen yet what the code has loaded or made instances of.
static void keep_for_marking(const Lease *lease) {
    for (uint32_t i = lease->condition_count; i < lease->realm_count; i++)
        heap_load_weak(lease->realms[i]->anchor);
    for (uint32_t i = 0; i < lease->slot_count; i++) heap_load_weak(widen_pointer(lease->slots[i]));
}

static void free_code(CompiledMethod *compiled) {
    MethodHistory *history = compiled->body->history;
    if (history->loop_entries == compiled) history->loop_entries = compiled->next;
    for (CompiledMethod *each = history->loop_entries; each; each = each->next)
        if (each->next == compiled) each->next = compiled->next;
    for (uint32_t i = 0; i < compiled->dependent_count; i++) remove_dependent(&compiled->dependents[i]);
    if (!realm_is_going(compiled->body->method->holder->realm)) keep_for_marking(&compiled->code.lease);
    lease_release_slots(&compiled->code.lease);
    code_free(&compiled->code);
    metaspace_release(&compiled->metaspace);
}

static void note_frame(const Code *code) {
    if (code && code->kind == CODE_COMPILED && ((CompiledMethod *)code)->is_spare)
        ((CompiledMethod *)code)->has_frame = true;
}

void jit_free_unused_code(void) {
    if (!spare_code) return;
    for (const Thread *thread = threads_first(); thread; thread = thread->next) {
        note_frame(code_find(code_original(thread->transfer.pc)));
        for (StackWalk walk = stack_walk(thread); stack_next_frame(&walk);) note_frame(walk.code);
    }
    CompiledMethod *compiled = spare_code;
    spare_code = NULL;
    for (CompiledMethod *next; compiled; compiled = next) {
        next = compiled->next_spare;
        if (!compiled->is_retired && compiled->body->history->code[GEAR_FULL]) take_out_of_service(compiled);
        bool has_frame = compiled->has_frame || code_may_be_frozen(&compiled->code);
        compiled->is_spare = compiled->has_frame = false;
        if (compiled->is_retired && has_frame)
            add_spare(compiled);
        else if (compiled->is_retired)
            free_code(compiled);
    }
}

void jit_forget_realms(void) {
    for (Code *code = leased_code; code; code = code->lease.next)
        for (uint32_t i = 0; i < code->lease.condition_count; i++)
            if (realm_is_going(code->lease.realms[i]))
                withdraw_code((CompiledMethod *)code, "a class is unloaded");
    jit_free_unused_code();
    history_forget_realms();
}
