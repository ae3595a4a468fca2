#include "api/jvmti/records.h"

#include "api/jvmti/stops.h"
#include "runtime/virtual_thread.h"
#include "thread/chunks.h"

#include <stdlib.h>

bool virtual_threads_are_suspended;

static Table records;

static bool has_id(const void *record, const void *id) {
    return ((const ThreadRecord *)record)->id == *(const int64_t *)id;
}

ThreadRecord *record_with_id(int64_t id) { return table_find(&records, hash_word(id), has_id, &id); }
ThreadRecord *record_find(const Object *object) { return record_with_id(thread_id_of(object)); }

ThreadRecord *record_of(const Object *object) {
    ThreadRecord *record = record_find(object);
    if (record) return record;
    record = os_allocate(sizeof *record);
    record->id = thread_id_of(object);
    record->is_virtual = thread_is_virtual(object);
    table_insert(&records, hash_word(record->id), record);
    return record;
}

AgentView *view_find(const Object *object, const Environment *environment) {
    const ThreadRecord *record = record_find(object);
    AgentView *view = record ? record->views : NULL;
    while (view && view->environment != environment) view = view->next;
    return view;
}

AgentView *view_of(const Object *object, Environment *environment) {
    AgentView *view = view_find(object, environment);
    if (view) return view;
    ThreadRecord *record = record_of(object);
    view = os_allocate(sizeof *view);
    *view = (AgentView){.environment = environment, .next = record->views};
    return record->views = view;
}

KeptValue value_keep(Value value, Kind kind) {
    if (kind != KIND_REFERENCE) return (KeptValue){.primitive = value};
    return (KeptValue){.reference = roots_add(&vm_roots, value_get_object(value))};
}

Value value_kept(KeptValue kept) {
    return kept.reference ? value_object(ref_decode(*kept.reference)) : kept.primitive;
}

Value value_take(KeptValue *kept) {
    Value value = value_kept(*kept);
    if (kept->reference) roots_remove(&vm_roots, kept->reference);
    *kept = (KeptValue){0};
    return value;
}

static void tidy(ThreadRecord *record, bool is_ending) {
    if (is_ending) {
        value_take(&record->order.value);
        record->order.kind = ORDER_NONE;
        record->is_contrary = false;
        for (FramePop *pop; (pop = record->frame_pops); free(pop)) {
            record->frame_pops = pop->next;
            stops_remove(&pop->stops);
        }
    }
    for (AgentView **link = &record->views, *view; (view = *link);) {
        if (!is_ending && (view->storage || view->enabled)) {
            link = &view->next;
            continue;
        }
        *link = view->next;
        free(view);
    }
    if (record->views || record->is_contrary || record->frame_pops || record->local_changes ||
        record->order.kind)
        return;
    table_remove(&records, hash_word(record->id), record);
    free(record);
}

void record_tidy(const Object *object, bool is_ending) {
    ThreadRecord *record = record_find(object);
    if (record) tidy(record, is_ending);
}

void records_suspend_virtual(bool are_suspended) {
    SCOPED_ARENA(arena);
    VECTOR(ThreadRecord *) exceptions = {0};
    ThreadRecord *record;
    for (uint32_t position = 0; (record = table_next(&records, &position));)
        if (record->is_virtual && record->is_contrary) VECTOR_PUSH(&arena, &exceptions, record);
    for (uint32_t i = 0; i < exceptions.count; i++) {
        exceptions.items[i]->is_contrary = false;
        tidy(exceptions.items[i], false);
    }
    virtual_threads_are_suspended = are_suspended;
}

bool thread_is_alive(const Object *object) {
    const Thread *runner = thread_runner(object);
    if (!thread_is_virtual(object))
        return runner && runner->mounted_id != ENDED_PLATFORM_THREAD && java_thread_is_listed(object);
    if (runner) return runner->mounted_id != ENDED_VIRTUAL_THREAD;
    ThreadStatus status = virtual_thread_status(object);
    return status != STATUS_NEW && status != STATUS_TERMINATED;
}

Thread *thread_runner(const Object *object) {
    if (!thread_is_virtual(object)) return java_thread_of(object);
    const Object *carrier = KNOWN_REFERENCE(object, VirtualThread, carrierThread);
    Thread *runner = carrier ? java_thread_of(carrier) : NULL;
    return runner && virtual_thread_entry(runner) ? runner : NULL;
}
