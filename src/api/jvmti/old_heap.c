// The heap functions of JVMTI 1.0, in terms of those that have replaced them.
#include "api/jvmti/tags.h"

typedef struct {
    jvmtiHeapObjectCallback on_object;
    jvmtiHeapRootCallback on_root;
    jvmtiStackReferenceCallback on_stack;
    jvmtiObjectReferenceCallback on_reference;
    void *user_data;
} OldCallbacks;

static jint translate(jvmtiIterationControl answer) {
    return answer == JVMTI_ITERATION_ABORT    ? JVMTI_VISIT_ABORT
           : answer == JVMTI_ITERATION_IGNORE ? 0
                                              : JVMTI_VISIT_OBJECTS;
}

static jint on_object(jlong class_tag, jlong size, jlong *tag, UNUSED jint length, void *context) {
    OldCallbacks *old = context;
    return translate(old->on_object(class_tag, size, tag, old->user_data));
}

static jint on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                         UNUSED jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag,
                         UNUSED jint length, void *context) { // NOLINT(readability-non-const-parameter)
    OldCallbacks *old = context;
    jvmtiHeapRootKind root =
        (jvmtiHeapRootKind)(kind - JVMTI_HEAP_REFERENCE_JNI_GLOBAL + JVMTI_HEAP_ROOT_JNI_GLOBAL);
    jvmtiIterationControl answer = JVMTI_ITERATION_CONTINUE;
    if (referrer_tag && old->on_reference && kind != JVMTI_HEAP_REFERENCE_SUPERCLASS)
        answer = old->on_reference((jvmtiObjectReferenceKind)kind, class_tag, size, tag, *referrer_tag,
                                   info ? info->field.index : -1, old->user_data);
    else if (!referrer_tag && info && old->on_stack)
        answer =
            old->on_stack(root, class_tag, size, tag, info->stack_local.thread_tag, info->stack_local.depth,
                          info->stack_local.method, info->stack_local.slot, old->user_data);
    else if (!referrer_tag && !info && old->on_root)
        answer = old->on_root(root, class_tag, size, tag, old->user_data);
    return translate(answer);
}

static const jvmtiHeapCallbacks translators = {.heap_iteration_callback = on_object,
                                               .heap_reference_callback = on_reference};

static jvmtiError iterate(jvmtiEnv *jvmti, jclass type, jvmtiHeapObjectFilter filter, OldCallbacks *old) {
    REQUIRE(old->on_object, NULL_POINTER);
    REQUIRE(filter >= JVMTI_HEAP_OBJECT_TAGGED && filter <= JVMTI_HEAP_OBJECT_EITHER, ILLEGAL_ARGUMENT);
    jint left_out = filter == JVMTI_HEAP_OBJECT_TAGGED     ? JVMTI_HEAP_FILTER_UNTAGGED
                    : filter == JVMTI_HEAP_OBJECT_UNTAGGED ? JVMTI_HEAP_FILTER_TAGGED
                                                           : 0;
    return (*jvmti)->IterateThroughHeap(jvmti, left_out | (type ? HEAP_FILTER_SUBTYPES_TOO : 0), type,
                                        &translators, old);
}

static jvmtiError IterateOverHeap(jvmtiEnv *jvmti, jvmtiHeapObjectFilter filter,
                                  jvmtiHeapObjectCallback callback, const void *user_data) {
    return iterate(jvmti, NULL, filter,
                   &(OldCallbacks){.on_object = callback, .user_data = (void *)user_data});
}

static jvmtiError IterateOverInstancesOfClass(jvmtiEnv *jvmti, jclass type, jvmtiHeapObjectFilter filter,
                                              jvmtiHeapObjectCallback callback, const void *user_data) {
    REQUIRE(type, INVALID_CLASS);
    return iterate(jvmti, type, filter,
                   &(OldCallbacks){.on_object = callback, .user_data = (void *)user_data});
}

static jvmtiError IterateOverReachableObjects(jvmtiEnv *jvmti, jvmtiHeapRootCallback root,
                                              jvmtiStackReferenceCallback stack,
                                              jvmtiObjectReferenceCallback reference, const void *user_data) {
    OldCallbacks old = {
        .on_root = root, .on_stack = stack, .on_reference = reference, .user_data = (void *)user_data};
    return (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &translators, &old);
}

static jvmtiError IterateOverObjectsReachableFromObject(jvmtiEnv *jvmti, jobject start,
                                                        jvmtiObjectReferenceCallback reference,
                                                        const void *user_data) {
    REQUIRE(start, INVALID_OBJECT);
    REQUIRE(reference, NULL_POINTER);
    OldCallbacks old = {.on_reference = reference, .user_data = (void *)user_data};
    return (*jvmti)->FollowReferences(jvmti, 0, NULL, start, &translators, &old);
}

void old_heap_provide(jvmtiInterface_1 *table) {
    PROVIDE(IterateOverHeap);
    PROVIDE(IterateOverInstancesOfClass);
    PROVIDE(IterateOverReachableObjects);
    PROVIDE(IterateOverObjectsReachableFromObject);
}
