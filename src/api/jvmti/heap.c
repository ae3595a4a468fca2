// Showing an agent the heap, in one pause. Both kinds of walk go from the roots, so neither shows garbage.
#include "api/jvmti/frames.h"
#include "api/jvmti/tags.h"
#include "gc/regions.h"
#include "loader/loader.h"
#include "objects/strings.h"

#include <stdlib.h>

typedef struct {
    Environment *environment;
    jint filter;
    const Class *only_class; // or NULL
    const jvmtiHeapCallbacks *callbacks;
    void *user_data;
    bool reports_references;
    bool is_over;
    uint64_t *reached; // a bit for each Ref
    Arena arena;
    VECTOR(Ref) pending;
} Walk;

// An object as callbacks get it.
typedef struct {
    Object *object;
    jlong class_tag, size, tag, first_tag;
    jint length;
    bool is_shown;
} Sighting;

static Sighting sight(const Walk *walk, Object *object) {
    if (!object) return (Sighting){0};
    const Class *type = object_class(object);
    jlong tag = tag_get(walk->environment, object),
          class_tag = tag_get(walk->environment, class_mirror(type));
    jint traits = (tag ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                  (class_tag ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    const Class *only = walk->only_class;
    bool fits =
        !only || only == type || (walk->filter & HEAP_FILTER_SUBTYPES_TOO && class_is_subtype(type, only));
    return (Sighting){object,
                      class_tag,
                      (jlong)object_size(object),
                      tag,
                      tag,
                      class_is_array(type) ? array_length(object) : -1,
                      !(traits & walk->filter) && fits};
}

// After a callback, which may have changed the tag.
static jint conclude(Walk *walk, const Sighting *sighting, jint answer) {
    if (sighting->tag != sighting->first_tag) tag_set(walk->environment, sighting->object, sighting->tag);
    walk->is_over |= (answer & JVMTI_VISIT_ABORT) != 0;
    return answer;
}

// ---- References

static jint report(Walk *walk, jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                   Object *referrer, Object *object) {
    jvmtiHeapReferenceCallback callback =
        walk->reports_references ? walk->callbacks->heap_reference_callback : NULL;
    Sighting to = sight(walk, callback ? object : NULL);
    if (!callback || !to.is_shown) return JVMTI_VISIT_OBJECTS;
    Sighting from = sight(walk, referrer);
    jlong *referrer_tag = !referrer ? NULL : referrer == object ? &to.tag : &from.tag;
    jint answer = callback(kind, info, to.class_tag, from.class_tag, to.size, &to.tag, referrer_tag,
                           to.length, walk->user_data);
    return conclude(walk, &to, conclude(walk, &from, answer));
}

static void enqueue(Walk *walk, Object *object) {
    Ref reference = ref_encode(object);
    if (bit_test(walk->reached, reference.bits)) return;
    bit_set(walk->reached, reference.bits);
    VECTOR_PUSH(&walk->arena, &walk->pending, reference);
}

static void follow(Walk *walk, jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                   Object *referrer, Object *object) {
    if (object && !walk->is_over && report(walk, kind, info, referrer, object) & JVMTI_VISIT_OBJECTS)
        enqueue(walk, object);
}

static void follow_other_root(Ref *slot, void *walk) {
    follow(walk, JVMTI_HEAP_REFERENCE_OTHER, NULL, NULL, ref_decode(*slot));
}

// ---- Fields

static void visit_field(Walk *walk, Object *object, const Field *field, jint index) {
    jvmtiHeapReferenceKind kind =
        field->access & ACC_STATIC ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD;
    jvmtiHeapReferenceInfo info = {.field.index = index};
    if (field->kind == KIND_REFERENCE)
        return follow(walk, kind, &info, object, object_get_reference(object, field->offset));
    jvmtiPrimitiveFieldCallback callback = walk->callbacks->primitive_field_callback;
    Sighting seen = sight(walk, callback && !walk->is_over ? object : NULL);
    if (!callback || !seen.is_shown) return;
    jvalue value = {.j = value_load((char *)object + field->offset, field->kind).as_long};
    conclude(walk, &seen,
             callback(kind, &info, seen.class_tag, &seen.tag, value,
                      (jvmtiPrimitiveType)kind_info[field->kind].letter, walk->user_data));
}

// Indexes count the fields of all interfaces first, and then those of the classes from Object down.
static void visit_fields(Walk *walk, Object *object, const Class *type, bool statics) {
    jint end = 0;
    const Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(type, &position));)
        if (class_is_interface(each) && each != type) end += each->field_count;
    for (each = type; each; each = each->super) end += each->field_count;
    for (each = type; each && (!statics || each == type); each = each->super) {
        end -= each->field_count;
        for (int number = 0; number < each->field_count; number++)
            if (statics == ((each->fields[number].access & ACC_STATIC) != 0))
                visit_field(walk, object, &each->fields[number], end + number);
    }
}

// ---- Objects

static void visit_class(Walk *walk, Object *mirror, const Class *type) {
    if (!type->shape) return;
    if (type->super && type->super->super)
        follow(walk, JVMTI_HEAP_REFERENCE_SUPERCLASS, NULL, mirror, class_mirror(type->super));
    follow(walk, JVMTI_HEAP_REFERENCE_CLASS_LOADER, NULL, mirror, ref_decode(*type->loader->object));
    follow(walk, JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, NULL, mirror,
           KNOWN_REFERENCE(mirror, Class, protectionDomain));
    for (int number = 0; number < type->interface_count; number++)
        follow(walk, JVMTI_HEAP_REFERENCE_INTERFACE, NULL, mirror, class_mirror(type->interfaces[number]));
    visit_fields(walk, mirror, type, true);
    // The constants of a realm that may die are roots only while its classes live.
    if (type->realm->is_mortal && type == type->realm->classes)
        roots_visit_set(&type->realm->roots, follow_other_root, walk);
}

static void visit_contents(Walk *walk, Object *object) {
    const jvmtiHeapCallbacks *callbacks = walk->callbacks;
    const Class *type = object_class(object);
    Sighting seen = sight(walk, object);
    if (!seen.is_shown || walk->is_over) return;
    if (type->layout == LAYOUT_PRIMITIVE_ARRAY && callbacks->array_primitive_value_callback) {
        conclude(walk, &seen,
                 callbacks->array_primitive_value_callback(
                     seen.class_tag, seen.size, &seen.tag, seen.length,
                     (jvmtiPrimitiveType)kind_info[type->element_kind].letter,
                     (char *)object + type->instance_size, walk->user_data));
    } else if (type == known_classes[KNOWN_String] && callbacks->string_primitive_value_callback &&
               KNOWN_REFERENCE(object, String, value)) {
        SCOPED_ARENA(arena);
        int32_t length = string_length(object);
        jchar *chars = ARENA_NEW(&arena, jchar, length);
        string_get_chars(object, 0, length, chars);
        conclude(walk, &seen,
                 callbacks->string_primitive_value_callback(seen.class_tag, seen.size, &seen.tag, chars,
                                                            length, walk->user_data));
    }
}

static void visit(Walk *walk, Object *object) {
    const Class *type = object_class(object);
    jvmtiHeapIterationCallback callback =
        walk->reports_references ? NULL : walk->callbacks->heap_iteration_callback;
    Sighting seen = sight(walk, callback ? object : NULL);
    if (callback && seen.is_shown)
        conclude(walk, &seen, callback(seen.class_tag, seen.size, &seen.tag, seen.length, walk->user_data));
    follow(walk, JVMTI_HEAP_REFERENCE_CLASS, NULL, object, class_mirror(type));
    for (int32_t i = 0; type->layout == LAYOUT_REFERENCE_ARRAY && i < array_length(object); i++)
        follow(walk, JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, &(jvmtiHeapReferenceInfo){.array.index = i}, object,
               array_get_reference(object, i));
    // Agents take a tagged Class for the class, whose fields are its statics.
    if (type->layout == LAYOUT_MIRROR)
        visit_class(walk, object, mirror_class(object));
    else if (type->shape)
        visit_fields(walk, object, type, false);
    if (type == known_classes[KNOWN_StackChunk])
        follow_other_root(&KNOWN_FIELD(Ref, object, StackChunk, vmReferences), walk);
    visit_contents(walk, object);
}

// ---- Roots

typedef struct {
    Walk *walk;
    jvmtiHeapReferenceInfo info;
    const InterpretedFrame *frame; // or NULL
} FrameVisit;

static void follow_local(Ref *slot, void *context) {
    FrameVisit *visit = context;
    visit->info.stack_local.slot = visit->frame ? (jint)((Value *)slot - visit->frame->slots) : -1;
    follow(visit->walk, JVMTI_HEAP_REFERENCE_STACK_LOCAL, &visit->info, NULL, ref_decode(*slot));
}

static void follow_handle(Ref *slot, void *context) {
    FrameVisit *visit = context;
    follow(visit->walk, JVMTI_HEAP_REFERENCE_JNI_LOCAL, &visit->info, NULL, ref_decode(*slot));
}

static void follow_thread(Walk *walk, Thread *thread) {
    Object *object = ref_decode(thread->current);
    follow(walk, JVMTI_HEAP_REFERENCE_THREAD, NULL, NULL, ref_decode(thread->object));
    if (thread->current.bits != thread->object.bits)
        follow(walk, JVMTI_HEAP_REFERENCE_THREAD, NULL, NULL, object);
    FrameVisit visit = {walk,
                        .info.stack_local = {.thread_tag = object ? tag_get(walk->environment, object) : 0,
                                             .thread_id = thread_id_of(object)}};
    handles_visit(thread, follow_handle, &visit);
    jvmtiHeapReferenceInfoStackLocal *local = &visit.info.stack_local;
    for (StackWalk frames = stack_walk(thread); stack_next_frame(&frames);
         local->depth += frames.body != NULL) {
        if (!frames.body) continue;
        local->method = method_id_of(frames.body);
        local->location = location_of(frames.body, frames.bci);
        visit.frame = frames.site ? NULL : (InterpretedFrame *)frames.sp;
        stack_visit_frame(&frames, follow_local, &visit);
    }
}

static void follow_system_class(Class *type, void *walk) {
    if (!type->realm->is_mortal)
        follow(walk, JVMTI_HEAP_REFERENCE_SYSTEM_CLASS, NULL, NULL, class_mirror(type));
}

static void follow_roots(Walk *walk) {
    loader_visit_classes(follow_system_class, walk);
    roots_visit_unconditional(follow_other_root, walk);
    for (Thread *each = threads_first(); each; each = each->next) follow_thread(walk, each);
}

// ---- The functions

static jvmtiError run_walk(jvmtiEnv *jvmti, Walk walk, jclass only_class, jobject start) {
    ENTER(LIVE);
    NEED(can_tag_objects);
    REQUIRE(walk.callbacks, NULL_POINTER);
    REQUIRE(!only_class || object_is_known(jni_object(only_class), KNOWN_Class), INVALID_CLASS);
    walk.environment = environment_of(jvmti);
    walk.only_class = only_class ? jni_class(only_class) : NULL;
    safepoint_begin(thread);
    uintptr_t end = HEAP_START + (size_t)(heap.touched_end - heap.regions) * heap.region_size;
    walk.reached = os_allocate(bit_words(end / OBJECT_ALIGNMENT) * sizeof(uint64_t));
    if (jni_object(start))
        enqueue(&walk, jni_object(start));
    else
        follow_roots(&walk);
    while (walk.pending.count && !walk.is_over)
        visit(&walk, ref_decode(walk.pending.items[--walk.pending.count]));
    safepoint_end(thread);
    free(walk.reached);
    arena_release(&walk.arena);
    return JVMTI_ERROR_NONE;
}

static jvmtiError FollowReferences(jvmtiEnv *jvmti, jint filter, jclass only_class, jobject start,
                                   const jvmtiHeapCallbacks *callbacks, const void *user_data) {
    Walk walk = {
        .filter = filter, .callbacks = callbacks, .user_data = (void *)user_data, .reports_references = true};
    return run_walk(jvmti, walk, only_class, start);
}

static jvmtiError IterateThroughHeap(jvmtiEnv *jvmti, jint filter, jclass only_class,
                                     const jvmtiHeapCallbacks *callbacks, const void *user_data) {
    return run_walk(jvmti, (Walk){.filter = filter, .callbacks = callbacks, .user_data = (void *)user_data},
                    only_class, NULL);
}

void heap_provide(jvmtiInterface_1 *table) {
    PROVIDE(FollowReferences);
    PROVIDE(IterateThroughHeap);
}
