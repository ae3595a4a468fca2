// The classes that have stepped methods: choosing them, and their statics, constants and interned strings.
#include "interp/stepping.h"
#include "loader/loader.h"
#include "model/method_pattern.h"
#include "model/pool.h"
#include "recorder/steps.h"

// What a static held when it was last written.
typedef struct {
    uint64_t bits;
    const Followed *object;
} LastValue;

typedef struct {
    VECTOR(MethodBody *) bodies;
    LastValue *statics; // one for each field
    bool has_written_pool;
} SteppedClass;

static struct {
    bool is_on, has_begun;
    int64_t missing_sources, redefined_count;
    VECTOR(const char *) pattern_texts;
    const MethodPattern *patterns;
    VECTOR(SteppedClass *) classes;
} stepping;

// ---- Choosing

const char *steps_begin_recording(void) {
    memset(&stepping, 0, sizeof stepping);
    stepping.is_on = recording.settings.step_limit > 0;
    char *rest = arena_copy_text(&recording.arena,
                                 text_of(recording.settings.methods ? recording.settings.methods : ""));
    for (const char *text; (text = strtok_r(rest, ", \n", &rest));) {
        VECTOR_PUSH(&recording.arena, &stepping.pattern_texts, text);
        char *whole = arena_format(&recording.arena, strstr(text, "::") ? "%s" : "%s::*", text);
        if (!method_pattern_add(&recording.arena, &stepping.patterns, whole))
            return phrase(
                "'%s' names no methods: expected a class, or a class and a method as in p.Main::run", text);
    }
    return NULL;
}

void steps_write_patterns(Json *json, const char *key) {
    json_open(json, key, '[');
    for (uint32_t i = 0; i < stepping.pattern_texts.count; i++)
        json_string(json, NULL, stepping.pattern_texts.items[i]);
    json_close(json, ']');
}

static bool is_chosen(const Method *method) {
    if (!method->shape->code) return false;
    return stepping.patterns ? method_pattern_matches(stepping.patterns, method)
                             : !method->holder->is_hidden && class_is_own(method->holder);
}

// The JDK's methods are stepped only for the program, not while the VM and the launcher start.
bool steps_have_begun(const MethodBody *reached) {
    stepping.has_begun |= text_equal(method_name(reached->method), TEXT("main"));
    return stepping.has_begun;
}

static SteppedClass *find_class(const Class *type) {
    return entry_find(ENTRY_STEPPED_CLASS, narrow_pointer(type));
}

static void record_static(const Field *field, Slot value, const char *why) {
    Json *json = record_now(LIST_STATICS);
    if (!json) return;
    json_number(json, "class", class_id(field->holder));
    json_text(json, "name", field_name(field));
    json_string(json, "type", descriptor_external_name(&recording.scratch, field_descriptor(field)));
    json_string(json, "value", slot_text(value));
    json_string(json, "why", why);
    record_close(json);
}

static Slot static_value(const Field *field) {
    return slot_at((const char *)class_mirror(field->holder) + field->offset, field->kind);
}

#define FOR_EACH_STATIC(field, type)                                                                 \
    for (const Field *field = (type)->fields; field < (type)->fields + (type)->field_count; field++) \
        if (field->access & ACC_STATIC)

void steps_note_link(const Class *type) {
    stepping.has_begun |= type->loader != boot_loader;
    SteppedClass *stepped = NULL;
    for (Method *method = type->methods; stepping.is_on && method < type->methods + type->method_count;
         method++) {
        if (!is_chosen(method)) continue;
        stepped = entry_of(ENTRY_STEPPED_CLASS, narrow_pointer(type), sizeof *stepped);
        MethodBody *body = method_body(method);
        VECTOR_PUSH(&recording.arena, &stepped->bodies, body);
        entry_of(ENTRY_STEPPED_BODY, narrow_pointer(body), sizeof(SteppedBody));
        stepping_add(body);
    }
    if (!stepped) return;
    stepped->statics = ARENA_NEW(&recording.arena, LastValue, type->field_count + 1);
    VECTOR_PUSH(&recording.arena, &stepping.classes, stepped);
    if (type->state != CLASS_LINKED || type->has_archived_statics) return;
    FOR_EACH_STATIC(field, type) record_static(field, static_value(field), "prepared");
}

static void release_class(SteppedClass *stepped) {
    for (uint32_t i = 0; i < stepped->bodies.count; i++) {
        stepping_remove(stepped->bodies.items[i]);
        entry_forget(ENTRY_STEPPED_BODY, narrow_pointer(stepped->bodies.items[i]));
    }
    stepped->bodies.count = 0;
}

void steps_note_unload(const Class *type) {
    SteppedClass *stepped = find_class(type);
    if (stepped) release_class(stepped);
    entry_forget(ENTRY_STEPPED_CLASS, narrow_pointer(type));
}

// A method has one listing, which its new code would not fit.
void record_redefinition(const ClassRedefinedEvent *event) {
    stepping.redefined_count += stepping.is_on && find_class(event->type);
}

Table steps_bodies(void) {
    Table bodies = {0};
    for (uint32_t i = 0; i < stepping.classes.count; i++) {
        const SteppedClass *stepped = stepping.classes.items[i];
        for (uint32_t j = 0; j < stepped->bodies.count; j++)
            table_insert(&bodies, hash_word((uintptr_t)stepped->bodies.items[j]), stepped->bodies.items[j]);
    }
    return bodies;
}

void steps_stop(void) {
    stepping.is_on = false;
    for (uint32_t i = 0; i < stepping.classes.count; i++) release_class(stepping.classes.items[i]);
}

void steps_finish_recording(void) {
    if (stepping.is_on && recording.totals.steps == 0)
        recording_omit("steps", -1,
                       stepping.patterns
                           ? "No method that the patterns name has run."
                           : "The program ran no classes but the JDK's. Name methods to step those.");
    if (stepping.redefined_count)
        recording_omit(
            "steps", -1,
            "An agent or a debugger has redefined stepped classes. Their new code was not stepped.");
    if (stepping.missing_sources)
        recording_omit("sources", stepping.missing_sources,
                       "The source of some stepped classes was not found, or was too large. --source-path "
                       "says where to look.");
    steps_stop();
    steps_finish_parts();
}

// ---- What a first step needs

const SteppedBody *stepped_body(const MethodBody *body) {
    SteppedBody *stepped = entry_find(ENTRY_STEPPED_BODY, narrow_pointer(body));
    if (!stepped || stepped->kinds) return stepped;
    const Method *method = body->method;
    SteppedClass *holder = find_class(method->holder);
    if (!holder->has_written_pool) record_pool(method->holder);
    stepped->source = source_of(method->holder);
    if (!holder->has_written_pool && !stepped->source.bytes) stepping.missing_sources++;
    holder->has_written_pool = true;
    stepped->kinds = slot_kinds_find(&recording.arena, body->shape, &body->bytecode,
                                     method_descriptor(method), method_is_static(method));
    record_listing(body);
    return stepped;
}

// ---- Statics

void statics_record_changes(const Class *type, const Field *assigned) {
    SteppedClass *stepped = stepping.is_on && stepping.has_begun ? find_class(type) : NULL;
    if (!stepped) return;
    FOR_EACH_STATIC(field, type) {
        Slot slot = static_value(field);
        LastValue now = {slot.value.bits, NULL}, *last = &stepped->statics[field - type->fields];
        if (slot_object(slot)) now = (LastValue){1, follow(slot_object(slot))}; // the same wherever it moves
        if (field != assigned && now.bits == last->bits && now.object == last->object) continue;
        *last = now;
        record_static(field, slot, field->shape->constant_value ? "constant" : "assigned");
    }
}

void statics_add_objects(const Class *type, FollowedList *objects) {
    FOR_EACH_STATIC(field, type) {
        const Object *object = slot_object(static_value(field));
        if (object) VECTOR_PUSH(&recording.scratch, objects, follow(object));
    }
}

// ---- Constants and strings

static const char *describe_call(Json *json, const CallLink *link) {
    json_number(json, "targetMethod", method_id(link->method));
    const char *name = method_short_name(link->method);
    switch (link->dispatch) {
    case DISPATCH_VIRTUAL:
        return phrase("slot %d of the receiver's method table, for %s", link->method->vtable_index, name);
    case DISPATCH_INTERFACE:
        return phrase("the receiver's method for %s, found through its interface table", name);
    default: return phrase("the method %s, called directly", name);
    }
}

static const char *describe_target(Json *json, ConstantTag tag, const void *target) {
    if (tag == CONSTANT_Class) {
        json_number(json, "targetClass", class_id(target));
        return phrase("the class %s", class_java_name(target));
    }
    if (tag == CONSTANT_Fieldref) {
        const Field *field = target;
        json_number(json, "targetClass", class_id(field->holder));
        return phrase("offset %u in %s %s", field->offset,
                      field->access & ACC_STATIC ? "the Class object of" : "an instance of",
                      class_java_name(field->holder));
    }
    if (tag == CONSTANT_Methodref || tag == CONSTANT_InterfaceMethodref || tag == CONSTANT_InvokeDynamic)
        return describe_call(json, target);
    Slot slot = slot_at(target, KIND_REFERENCE);
    const Followed *followed = slot_object(slot) ? follow(slot_object(slot)) : NULL;
    if (followed) json_number(json, "object", followed->id);
    return slot_phrase(slot);
}

void record_resolution(const ConstantResolvedEvent *event) {
    Json *json =
        stepping.is_on && stepping.has_begun && find_class(event->type) ? record_now(LIST_RESOLUTIONS) : NULL;
    if (!json) return;
    json_number(json, "class", class_id(event->type));
    json_number(json, "index", event->index);
    json_number(json, "address", narrow_pointer(event->target));
    json_string(json, "to",
                describe_target(json, shape_tag(event->type->shape, event->index), event->target));
    record_close(json);
}

void record_interning(const StringInternedEvent *event) {
    StackWalk walk = stack_walk(current_thread);
    if (!stack_next_method(&walk) || (!event->is_literal && !stack_next_method(&walk)) ||
        !class_is_own(walk.body->method->holder))
        return;
    Json *json = record_now(LIST_INTERNED);
    if (!json) return;
    const Followed *followed = stepping.is_on ? follow(event->string) : NULL;
    json_text(json, "text", string_excerpt(event->string));
    if (followed) json_number(json, "object", followed->id);
    json_boolean(json, "added", event->is_new);
    json_string(json, "by", event->is_literal ? "literal" : "intern");
    write_place(json, "at", place_of(walk.body, walk.bci));
    record_close(json);
}
