// Threads, with their uncaught exceptions and their samples. The list of threads is written last, since the
// main one gets its name only after it has done much.
#include "objects/strings.h"
#include "recorder/objects.h"
#include "runtime/java_thread.h"
#include "thread/safepoint.h"

#define THREAD_LIMIT 10000
#define MAIN_THREAD_ID 1 // it has created the VM

typedef struct {
    int id;
    const char *name;
    bool is_virtual, has_java_name;
    int64_t from, to;
} KnownThread;

static VECTOR(KnownThread *) threads;

static KnownThread *thread_with_key(EntryKind kind, uint64_t key) {
    KnownThread *known = entry_of(kind, key, sizeof *known);
    if (known->name) return known;
    *known = (KnownThread){(int)threads.count, "VM thread", kind == ENTRY_VIRTUAL_THREAD,
                           .from = os_uptime_nanos()};
    VECTOR_PUSH(&recording.arena, &threads, known);
    return known;
}

static KnownThread *named(KnownThread *known, const Object *object) {
    const Object *name = object && !known->has_java_name ? KNOWN_REFERENCE(object, Thread, name) : NULL;
    if (!name) return known;
    known->has_java_name = true;
    known->name = string_length(name)
                      ? string_text(&recording.arena, name).bytes
                      : arena_format(&recording.arena, "#%ld", KNOWN_FIELD(int64_t, object, Thread, tid));
    return known;
}

static KnownThread *platform_thread(const Thread *thread) {
    KnownThread *known = named(thread_with_key(ENTRY_THREAD, thread->id), java_thread_object(thread));
    char name[16];
    if (!known->has_java_name && thread == current_thread &&
        pthread_getname_np(pthread_self(), name, sizeof name) == 0 && strcmp(name, known->name) != 0)
        known->name = arena_copy_text(&recording.arena, text_of(name));
    return known;
}

static KnownThread *known_thread(const Thread *thread) {
    const Object *current = java_thread_current(thread);
    if (current == java_thread_object(thread)) return platform_thread(thread);
    return named(thread_with_key(ENTRY_VIRTUAL_THREAD, (uint64_t)KNOWN_FIELD(int64_t, current, Thread, tid)),
                 current);
}

int thread_id(const Thread *thread) { return thread ? known_thread(thread)->id : NO_ID; }
const char *thread_name(const Thread *thread) { return known_thread(thread)->name; }

void threads_begin_recording(void) {
    for (const Thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->object.bits || thread == current_thread)
            platform_thread(thread)->from = recording.began_at;
}

// Past the limit, a thread is written only if something else mentions it.
void record_thread_start(const JavaThreadStartedEvent *event) {
    if (threads.count < THREAD_LIMIT) platform_thread(event->thread);
}

void record_thread_end(const ThreadEndedEvent *event) {
    KnownThread *known = entry_find(ENTRY_THREAD, event->id);
    classes_end_thread(event->id);
    requests_end_thread(event->id);
    sites_end_thread(event->id);
    if (!known) return;
    known->to = os_uptime_nanos();
    steps_end_thread(known->id);
}

void record_uncaught(const ExceptionUncaughtEvent *event) {
    bool is_in_main = current_thread->id == MAIN_THREAD_ID;
    if (!list_has_room(LIST_UNCAUGHT, is_in_main)) return;
    Json *json = record_open_at(LIST_UNCAUGHT, moment_now());
    json_flag(json, "main", is_in_main);
    const Object *message = KNOWN_REFERENCE(event->exception, Throwable, detailMessage);
    json_number(json, "thread", thread_id(current_thread));
    json_number(json, "class", class_id(object_class(event->exception)));
    if (message) json_text(json, "message", string_excerpt(message));
    record_close(json);
}

void recorder_add_sample(const RecordedSample *sample) {
    if (!recording_enter()) return;
    if (list_has_room(LIST_SAMPLES, true)) {
        Json *json = record_open(LIST_SAMPLES);
        json_time(json, "t", sample->nanos);
        json_number(json, "thread", thread_with_key(ENTRY_THREAD, sample->thread_id)->id);
        json_optional(json, "stack", stack_id_of_frames(sample->frames, sample->count));
        json_string(json, "in", sample->in);
        record_close(json);
    }
    recording_leave();
}

void threads_finish_recording(void) {
    for (uint32_t id = 0; id < threads.count; id++) {
        const KnownThread *known = threads.items[id];
        Json *json = record_open(LIST_THREADS);
        json_string(json, "name", known->name);
        json_flag(json, "virtual", known->is_virtual);
        json_time(json, "from", known->from);
        if (known->to) json_time(json, "to", known->to);
        record_close(json);
    }
    memset(&threads, 0, sizeof threads);
}
