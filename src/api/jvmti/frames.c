// The functions that list frames.
#include "api/jvmti/frames.h"

#include "runtime/thread_snapshot.h"

// A built-in that runs its method's bytecode after all would show twice.
bool frames_next(StackWalk *walk) {
    while (stack_next_method(walk))
        if (!walk->body->builtin || !walk->body->bytecode.code || !walk->body->twin) return true;
    return false;
}

int frames_count(StackWalk walk) {
    int count = 0;
    while (frames_next(&walk)) count++;
    return count;
}

StackWalk frames_of(const Object *object) {
    const Thread *runner = thread_runner(object);
    if (runner) return thread_is_virtual(object) ? stack_walk(runner) : stack_walk_carrier(runner);
    StackWalk walk = stack_walk_frozen(KNOWN_REFERENCE(object, VirtualThread, cont));
    for (StackWalk next = walk; frames_next(&next); walk = next)
        if (next.body->method->holder != known_classes[KNOWN_Continuation] &&
            !method_is_hidden(next.body->method))
            break;
    return walk;
}

static jvmtiError GetFrameCount(jvmtiEnv *jvmti, jthread subject, jint *count) {
    ENTER(LIVE);
    INSPECT(subject);
    ANSWER(count, frames_count(walk));
}

static jvmtiError GetFrameLocation(jvmtiEnv *jvmti, jthread subject, jint depth, jmethodID *method,
                                   jlocation *location) {
    ENTER(LIVE);
    INSPECT_FRAME(subject, depth);
    REQUIRE(method, NULL_POINTER);
    *method = method_id_of(walk.body);
    ANSWER(location, location_of(walk.body, walk.bci));
}

static jint list_frames(StackWalk walk, jint limit, jvmtiFrameInfo *frames) {
    jint count = 0;
    while (count < limit && frames_next(&walk))
        frames[count++] = (jvmtiFrameInfo){method_id_of(walk.body), location_of(walk.body, walk.bci)};
    return count;
}

static jvmtiError GetStackTrace(jvmtiEnv *jvmti, jthread subject, jint start, jint limit,
                                jvmtiFrameInfo *frames, jint *count) {
    ENTER(LIVE);
    INSPECT(subject);
    REQUIRE(frames, NULL_POINTER);
    jint total = start ? frames_count(walk) : 0;
    REQUIRE(limit >= 0 && (start == 0 || (start < total && start >= -total)), ILLEGAL_ARGUMENT);
    for (jint skipped = start < 0 ? total + start : start; skipped > 0; skipped--) frames_next(&walk);
    ANSWER(count, list_frames(walk, limit, frames));
}

// One block holds the descriptions and then all their frames.
static jvmtiStackInfo *describe_stacks(Thread *thread, jint count, const jthread *threads, jint limit) {
    safepoint_begin(thread);
    size_t frame_count = 0;
    for (jint i = 0; i < count; i++)
        if (thread_is_alive(jni_object(threads[i]))) {
            jint depth = frames_count(frames_of(jni_object(threads[i])));
            frame_count += (size_t)MINIMUM(depth, limit);
        }
    jvmtiStackInfo *stacks =
        os_allocate((size_t)count * sizeof *stacks + frame_count * sizeof(jvmtiFrameInfo) + 1);
    jvmtiFrameInfo *frames = (jvmtiFrameInfo *)(stacks + count);
    for (jint i = 0; i < count; frames += stacks[i++].frame_count) {
        const Object *object = jni_object(threads[i]);
        stacks[i] =
            (jvmtiStackInfo){threads[i], thread_state(object), frames,
                             thread_is_alive(object) ? list_frames(frames_of(object), limit, frames) : 0};
    }
    safepoint_end(thread);
    return stacks;
}

static jvmtiError GetThreadListStackTraces(jvmtiEnv *jvmti, jint count, const jthread *threads, jint limit,
                                           jvmtiStackInfo **stacks) {
    ENTER(LIVE);
    REQUIRE(count >= 0 && limit >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(threads, NULL_POINTER);
    for (jint i = 0; i < count; i++)
        REQUIRE(object_is_known(jni_object(threads[i]), KNOWN_Thread), INVALID_THREAD);
    ANSWER(stacks, describe_stacks(thread, count, threads, limit));
}

static jvmtiError GetAllStackTraces(jvmtiEnv *jvmti, jint limit, jvmtiStackInfo **stacks, jint *count) {
    REQUIRE(count, NULL_POINTER);
    jthread *threads;
    TRY((*jvmti)->GetAllThreads(jvmti, count, &threads));
    jvmtiError error = GetThreadListStackTraces(jvmti, *count, threads, limit, stacks);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    return error;
}

void frames_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetFrameCount);
    PROVIDE(GetFrameLocation);
    PROVIDE(GetStackTrace);
    PROVIDE(GetThreadListStackTraces);
    PROVIDE(GetAllStackTraces);
}
