// The life of each class, how long each stage took, and what set it off.
#include "cache/image/boot_image.h"
#include "loader/loader.h"
#include "recorder/steps.h"

// A stage is notable if it takes this long.
#define NOTABLE_NANOS 1000000

typedef struct {
    ClassWork work;
    Text name; // its caller keeps it
    char *java_sp;
    Moment start;
    int64_t nested_nanos;
    bool has_loaded;
} Work;

// What a thread is in the middle of, the innermost last.
typedef VECTOR(Work) Works;

static Works *current_works(void) { return entry_of(ENTRY_WORKS, current_thread->id, sizeof(Works)); }

void classes_end_thread(uint64_t id) {
    Works *works = entry_retire(ENTRY_WORKS, id);
    if (works) works->count = 0;
}

// ---- Triggers

static bool only_passes_it_on(const Method *method) {
    return method->holder->is_class_loader || method->holder == known_classes[KNOWN_Class] ||
           method->access & ACC_NATIVE;
}

// Leaves the walk at the frame that is behind it all, or at no frame.
static const char *find_culprit(StackWalk *walk) {
    if (!stack_next_method(walk)) return walk->body = NULL, "the VM or native code";
    if (walk->body->method->access & ACC_NATIVE || walk->body->builtin) {
        const Method *called;
        bool has_caller;
        do called = walk->body->method;
        while ((has_caller = stack_next_method(walk)) && only_passes_it_on(walk->body->method));
        if (!has_caller) walk->body = NULL;
        return method_short_name(called);
    }
    Instruction instruction = instruction_decode(walk->body->bytecode.code, walk->bci);
    return instruction_names_constant(instruction) ? opcode_info[walk->body->bytecode.code[walk->bci]].name
                                                   : "the VM";
}

Trigger trigger_find(Text name) {
    const Works *works = current_works();
    uint32_t outer = works->count;
    StackWalk walk = stack_walk(current_thread);
    // A search is why the class is defined, so what counts is what began the search.
    while (outer && works->items[outer - 1].work == WORK_FIND &&
           text_equal(works->items[outer - 1].name, name))
        walk.next_sp = works->items[--outer].java_sp;
    const char *why = find_culprit(&walk);
    const Work *cause = outer ? &works->items[outer - 1] : NULL;
    bool has_run_code = cause && walk.body && !walk.chunk && (!cause->java_sp || walk.sp < cause->java_sp);
    if (cause && !has_run_code && cause->work != WORK_FIND && cause->name.bytes)
        why = phrase(cause->work == WORK_VERIFY ? "to verify %s" : "supertype of %s",
                     name_with_dots(&recording.scratch, cause->name));
    return (Trigger){why, place_of(walk.body, walk.bci)};
}

// ---- Stages

// Returns NULL if there is no room.
static Json *open_stage(const Class *type, const char *what, Moment moment, bool is_notable) {
    if (!list_has_room(LIST_CLASS_EVENTS, is_notable)) return NULL;
    Json *json = record_open_at(LIST_CLASS_EVENTS, moment);
    json_number(json, "class", class_id(type));
    json_string(json, "what", what);
    return json;
}

static void close_with_trigger(Json *json, const Class *type) {
    Trigger trigger = trigger_find(type->name);
    json_number(json, "thread", thread_id(current_thread));
    json_string(json, "why", trigger.why);
    write_place(json, "at", trigger.place);
    record_close(json);
}

static void record_plain_stage(const Class *type, const char *what, int64_t nanos, const char *why) {
    Json *json = open_stage(type, what, moment_at(nanos), false);
    if (!json) return;
    json_string(json, "why", why);
    record_close(json);
}

static void count_load(const Class *type, const char *source) {
    recording.totals.classes_loaded++;
    // Without room for its stages, a class is written only if something else mentions it.
    if (!recording.lists[LIST_CLASS_EVENTS].left_out) class_id_with_source(type, source);
}

void record_load(const ClassLoadedEvent *event) {
    count_load(event->type, event->source);
    const Works *works = current_works();
    if (works->count && works->items[works->count - 1].work == WORK_DEFINE)
        works->items[works->count - 1].has_loaded = true;
    else
        record_plain_stage(event->type, "load", os_uptime_nanos(), "the VM");
}

void record_link(const ClassLinkedEvent *event) {
    Json *json = open_stage(event->type, "prepare", moment_now(), false);
    // The JDK's classes are not verified, so this is only the first act of initializing them.
    if (json && class_is_own(event->type))
        close_with_trigger(json, event->type);
    else if (json)
        record_close(json);
    steps_note_link(event->type);
}

// Its loader may be dead, so a class that has no id yet gets none.
void record_unload(const ClassUnloadedEvent *event) {
    recording.totals.classes_unloaded++;
    if (has_id(event->type))
        record_plain_stage(event->type, "unload", os_uptime_nanos(),
                           event->type->is_hidden ? "nothing refers to it" : "its loader is unreachable");
    steps_note_unload(event->type);
    names_forget_class(event->type);
}

void record_work_begin(const ClassWorkBeganEvent *event) {
    if (event->work == WORK_FIND) request_begin_search(event->loader, event->name);
    VECTOR_PUSH(&recording.arena, current_works(),
                (Work){event->work, event->name, current_thread->java_sp, .start = moment_now()});
}

static void record_timed_stage(const Work *work, const ClassWorkEndedEvent *event, int64_t nanos) {
    static const char *const names[] = {
        [WORK_DEFINE] = "load", [WORK_VERIFY] = "verify", [WORK_INITIALIZE] = "initialize"};
    Json *json =
        open_stage(event->type, names[work->work], work->start, nanos - work->nested_nanos >= NOTABLE_NANOS);
    if (!json) return;
    json_time(json, "duration", nanos);
    json_time(json, "own", nanos - work->nested_nanos);
    if (recording.totals.steps > work->start.step) json_number(json, "endStep", recording.totals.steps);
    json_flag(json, "failed", event->failed);
    close_with_trigger(json, event->type);
}

void record_work_end(const ClassWorkEndedEvent *event) {
    Works *works = current_works();
    if (works->count == 0) return; // it began before the recording
    Work work = works->items[--works->count];
    int64_t nanos = os_uptime_nanos() - work.start.nanos;
    if (works->count) works->items[works->count - 1].nested_nanos += nanos;
    *(work.work == WORK_INITIALIZE ? &recording.totals.initialize_nanos
      : work.work == WORK_VERIFY   ? &recording.totals.verify_nanos
                                   : &recording.totals.load_nanos) += nanos - work.nested_nanos;
    if (work.work == WORK_FIND) return request_end_search(work.name, event->type, event->failed);
    if (work.work == WORK_DEFINE) request_note_definition(work.name, event->type);
    if (work.work == WORK_INITIALIZE) statics_record_changes(event->type, NULL);
    if (event->type && (work.work != WORK_DEFINE || work.has_loaded)) record_timed_stage(&work, event, nanos);
}

// ---- Classes that are there already

typedef VECTOR(const Class *) Classes;

static void gather(Class *type, void *classes) {
    if (type->shape) VECTOR_PUSH(&recording.scratch, (Classes *)classes, type);
}

// A loader lists its latest class first.
void classes_begin_recording(void) {
    bool are_from_image = recording.began_at == 0 && boot_image_is_used();
    Classes classes = {0};
    loader_visit_classes(gather, &classes);
    while (classes.count) {
        const Class *type = classes.items[--classes.count];
        if (recording.began_at == 0) count_load(type, are_from_image ? "shared objects file" : NULL);
        recording.totals.classes_from_image += are_from_image;
        record_plain_stage(type, "load", recording.began_at,
                           are_from_image ? "in the boot image" : "before the recording");
        if (type->state >= CLASS_LINKED) steps_note_link(type);
    }
}
