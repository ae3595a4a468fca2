// Breakpoints and watched fields. Both become stops at single instructions, so only the methods that hold one
// are interpreted. For a watch those are all that name a field like it, in any class, now or later.
#include "api/jvmti/debugger.h"

#include "api/jvmti/stops.h"
#include "base/events.h"
#include "loader/loader.h"
#include "runtime/linking.h"

#include <stdlib.h>

typedef struct Trap {
    const Environment *environment;
    jvmtiEvent event;
    const void *member; // a Method or a Field
    jlocation location; // zero for a field
    Class *holder;      // which it keeps loaded
    Stop *stops;
} Trap;

static Table traps;
static _Atomic uint32_t watch_count;

static uint32_t hash_of(const Trap *trap) {
    return hash_word((uintptr_t)trap->member << 16 ^ (uint64_t)trap->location);
}

static bool is_same_trap(const void *item, const void *key) {
    const Trap *trap = item, *wanted = key;
    return trap->environment == wanted->environment && trap->event == wanted->event &&
           trap->member == wanted->member && trap->location == wanted->location;
}

static bool is_watch(const Trap *trap) { return trap->event != JVMTI_EVENT_BREAKPOINT; }

// ---- Under jvmti_lock

static Trap *find_trap(const Trap *wanted) {
    return table_find(&traps, hash_of(wanted), is_same_trap, wanted);
}

static Trap *add_trap(const Trap *wanted) {
    Trap *trap = result_copy(wanted, sizeof *wanted);
    table_insert(&traps, hash_of(trap), trap);
    trap->holder->realm->holds++;
    watch_count += is_watch(trap);
    return trap;
}

static void remove_trap(Trap *trap) {
    stops_remove(&trap->stops);
    table_remove(&traps, hash_of(trap), trap);
    trap->holder->realm->holds--;
    watch_count -= is_watch(trap);
    free(trap);
}

// Those of an environment, or the breakpoints in a class.
static void remove_traps(const Environment *environment, const Class *type) {
    SCOPED_ARENA(arena);
    VECTOR(Trap *) found = {0};
    Trap *trap;
    for (uint32_t position = 0; (trap = table_next(&traps, &position));)
        if (trap->environment == environment || (trap->holder == type && !is_watch(trap)))
            VECTOR_PUSH(&arena, &found, trap);
    for (uint32_t i = 0; i < found.count; i++) remove_trap(found.items[i]);
}

static bool names_field(const Shape *shape, int index, const Field *field) {
    if (shape_tag(shape, index) != CONSTANT_Fieldref) return false;
    MemberReference reference = shape_member_reference(shape, index);
    return text_equal(reference.name, field_name(field)) &&
           text_equal(reference.descriptor, field_descriptor(field));
}

static jvmtiEvent event_of_access(Opcode opcode) {
    return opcode == OP_getfield || opcode == OP_getstatic   ? JVMTI_EVENT_FIELD_ACCESS
           : opcode == OP_putfield || opcode == OP_putstatic ? JVMTI_EVENT_FIELD_MODIFICATION
                                                             : 0;
}

static bool may_use_field(const Class *type, const Field *field) {
    if (type->version) return true; // it has several pools
    for (int index = 1; index < type->shape->constant_count; index++)
        if (names_field(type->shape, index, field)) return true;
    return false;
}

static void stop_at_uses_in(MethodBody *body, Trap *watch) {
    const uint8_t *code = body->bytecode.code;
    for (int bci = 0; bci < body->bytecode.length; bci += instruction_length(code, bci))
        if (event_of_access(code[bci]) == watch->event &&
            names_field(body->shape, read_u2(code + bci + 1), watch->member))
            stops_add(&watch->stops, body, bci);
}

static void stop_at_uses(Class *type, void *context) {
    Trap *watch = context;
    if (type->state < CLASS_LINKED || !may_use_field(type, watch->member)) return;
    SCOPED_ARENA(arena);
    for (Method *method = type->methods; method < type->methods + type->method_count; method++) {
        BodyList bodies = method_all_bodies(&arena, method);
        for (uint32_t i = 0; i < bodies.count; i++) stop_at_uses_in(bodies.items[i], watch);
    }
}

// ---- Classes that come, change and go

static void renew_watches(Class *type, bool is_alive) {
    Trap *trap;
    for (uint32_t position = 0; watch_count && (trap = table_next(&traps, &position));) {
        if (!is_watch(trap)) continue;
        stops_remove_in(&trap->stops, type);
        if (is_alive) stop_at_uses(type, trap);
    }
}

static void on_class_linked(const void *payload) {
    mutex_lock(&jvmti_lock);
    renew_watches((Class *)((const ClassLinkedEvent *)payload)->type, true);
    mutex_unlock(&jvmti_lock);
}

static void on_class_redefined(const void *payload) {
    Class *type = (Class *)((const ClassRedefinedEvent *)payload)->type;
    mutex_lock(&jvmti_lock);
    remove_traps(NULL, type);
    renew_watches(type, true);
    mutex_unlock(&jvmti_lock);
}

static void on_class_unloaded(const void *payload) {
    mutex_lock(&jvmti_lock);
    renew_watches((Class *)((const ClassUnloadedEvent *)payload)->type, false);
    mutex_unlock(&jvmti_lock);
}

void breakpoints_dispose(const Environment *environment) {
    mutex_lock(&jvmti_lock);
    remove_traps(environment, NULL);
    mutex_unlock(&jvmti_lock);
}

// ---- Events

// For any environment if that is NULL.
static bool is_set(const Environment *environment, jvmtiEvent event, const void *member, jlocation location) {
    bool is_found = false;
    mutex_lock(&jvmti_lock);
    for (const Environment *each = environments; each && !is_found; each = each->next)
        is_found = (!environment || each == environment) &&
                   find_trap(&(Trap){each, event, member, .location = location});
    mutex_unlock(&jvmti_lock);
    return is_found;
}

void breakpoints_post(const Place *place) {
    if (!is_set(NULL, JVMTI_EVENT_BREAKPOINT, place->method, place->location)) return;
    FOR_AUDIENCE(place->thread, Breakpoint) {
        if (is_set(audience.environment, audience.event, place->method, place->location))
            CALL_BACK(Breakpoint, place->jni, place->self, place->method, place->location);
    }
}

// `stored` is NULL for a read.
static void post_watch(const Place *place, const Field *field, jobject object, const jvalue *stored) {
    jvmtiEvent event = stored ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS;
    jclass holder = jni_local_class(place->thread, field->holder);
    for (Audience audience = {.thread = place->thread, .event = event}; audience_next(&audience);) {
        if (!is_set(audience.environment, event, field, 0)) continue;
        if (stored)
            CALL_BACK(FieldModification, place->jni, place->self, place->method, place->location, holder,
                      object, (jfieldID)field, kind_info[field->kind].letter, *stored);
        else
            CALL_BACK(FieldAccess, place->jni, place->self, place->method, place->location, holder, object,
                      (jfieldID)field);
    }
}

void watches_post(const Place *place, InterpretedFrame *frame) {
    Thread *thread = place->thread;
    MethodBody *body = frame->body;
    jvmtiEvent event = event_of_access(*frame->instruction);
    const Field *field =
        watch_count ? link_instruction(thread, body, (int)(frame->instruction - body->bytecode.code)) : NULL;
    if (!field || !is_set(NULL, event, field, 0)) return;
    bool is_static = field->access & ACC_STATIC, stores = event == JVMTI_EVENT_FIELD_MODIFICATION;
    if (is_static && !class_initialize(thread, field->holder)) return;
    const Value *stored = &frame->slots[body->bytecode.max_locals + frame->stack_depth] -
                          (stores ? kind_info[field->kind].slots : 0);
    jobject object = is_static ? NULL : jni_local(thread, value_get_object(stored[-1]));
    if (!is_static && !object) return;
    jvalue value = stores ? jvalue_of(thread, *stored, field->kind) : (jvalue){0};
    post_watch(place, field, object, stores ? &value : NULL);
}

// An event needs a frame to name, and a native method's has the location 0 here, as on HotSpot.
static void on_field_used_natively(const void *payload) {
    const FieldUsedNativelyEvent *event = payload;
    Thread *thread = event->thread;
    if (!watch_count || phase != JVMTI_PHASE_LIVE || !thread_has_events(thread)) return;
    StackWalk walk = stack_walk(thread);
    if (!frames_next(&walk)) return;
    HANDLE_SCOPE(thread);
    Place place = place_of(thread, walk.body, walk.bci);
    if (place.location < 0) place.location = 0;
    post_watch(&place, event->field, event->field->access & ACC_STATIC ? NULL : event->object, event->stored);
}

void breakpoints_listen(void) {
    event_listen(EVENT_ClassLinked, on_class_linked);
    event_listen(EVENT_ClassRedefined, on_class_redefined);
    event_listen(EVENT_ClassUnloaded, on_class_unloaded);
    event_listen(EVENT_FieldUsedNatively, on_field_used_natively);
}

// ---- The functions

static void stop_at_location(Trap *breakpoint) {
    SCOPED_ARENA(arena);
    BodyList bodies = method_all_bodies(&arena, (Method *)breakpoint->member);
    for (uint32_t i = 0; i < bodies.count; i++) {
        MethodBody *body = bodies.items[i];
        if (!body_has_present_code(body)) continue;
        for (int bci = 0; bci < body->bytecode.length; bci += instruction_length(body->bytecode.code, bci))
            if (location_of(body, bci) == breakpoint->location) stops_add(&breakpoint->stops, body, bci);
    }
}

static jvmtiError set_trap(Thread *thread, Trap wanted) {
    Table bodies = {0};
    safepoint_begin(thread);
    mutex_lock(&jvmti_lock);
    Trap *trap = find_trap(&wanted) ? NULL : add_trap(&wanted);
    if (trap && is_watch(trap)) classes_visit_all(stop_at_uses, trap);
    if (trap && !is_watch(trap)) stop_at_location(trap);
    jvmtiError error = !trap                           ? JVMTI_ERROR_DUPLICATE
                       : trap->stops || is_watch(trap) ? JVMTI_ERROR_NONE
                                                       : JVMTI_ERROR_INVALID_LOCATION;
    if (trap) stops_gather(trap->stops, &bodies);
    if (trap && error) remove_trap(trap);
    mutex_unlock(&jvmti_lock);
    safepoint_end(thread);
    stops_leave_compiled_code(thread, &bodies);
    return error;
}

static jvmtiError clear_trap(Trap wanted) {
    mutex_lock(&jvmti_lock);
    Trap *trap = find_trap(&wanted);
    bool is_found = trap != NULL;
    if (is_found) remove_trap(trap);
    mutex_unlock(&jvmti_lock);
    return is_found ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_FOUND;
}

static jvmtiError SetBreakpoint(jvmtiEnv *jvmti, jmethodID id, jlocation location) {
    ENTER(LIVE);
    NEED(can_generate_breakpoint_events);
    REQUIRE(id && !obsolete_body_of(id), INVALID_METHODID);
    Class *holder = method_of(id)->holder;
    REQUIRE(class_link(thread, holder), INVALID_METHODID);
    return set_trap(thread,
                    (Trap){environment_of(jvmti), JVMTI_EVENT_BREAKPOINT, id, location, .holder = holder});
}

static jvmtiError ClearBreakpoint(jvmtiEnv *jvmti, jmethodID id, jlocation location) {
    ENTER(LIVE);
    NEED(can_generate_breakpoint_events);
    REQUIRE(id, INVALID_METHODID);
    return clear_trap((Trap){environment_of(jvmti), JVMTI_EVENT_BREAKPOINT, id, .location = location});
}

static jvmtiError change_watch(jvmtiEnv *jvmti, jclass mirror, jfieldID id, jvmtiEvent event, bool sets) {
    ENTER(LIVE);
    TAKE_CLASS(mirror);
    REQUIRE(id && type->shape, INVALID_FIELDID);
    Trap watch = {environment_of(jvmti), event, id, .holder = ((const Field *)id)->holder};
    return sets ? set_trap(thread, watch) : clear_trap(watch);
}

#define WATCH_FUNCTION(Name, capability, event, sets)                      \
    static jvmtiError Name(jvmtiEnv *jvmti, jclass mirror, jfieldID id) {  \
        NEED(capability);                                                  \
        return change_watch(jvmti, mirror, id, JVMTI_EVENT_##event, sets); \
    }
WATCH_FUNCTION(SetFieldAccessWatch, can_generate_field_access_events, FIELD_ACCESS, true)
WATCH_FUNCTION(ClearFieldAccessWatch, can_generate_field_access_events, FIELD_ACCESS, false)
WATCH_FUNCTION(SetFieldModificationWatch, can_generate_field_modification_events, FIELD_MODIFICATION, true)
WATCH_FUNCTION(ClearFieldModificationWatch, can_generate_field_modification_events, FIELD_MODIFICATION, false)

void breakpoints_provide(jvmtiInterface_1 *table) {
    PROVIDE(SetFieldAccessWatch);
    PROVIDE(ClearFieldAccessWatch);
    PROVIDE(SetFieldModificationWatch);
    PROVIDE(ClearFieldModificationWatch);
    PROVIDE(SetBreakpoint);
    PROVIDE(ClearBreakpoint);
}
