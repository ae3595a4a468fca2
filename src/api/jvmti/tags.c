#include "api/jvmti/tags.h"

#include "api/jvmti/events.h"
#include "gc/heap.h"
#include "objects/objects.h"

#include <stdlib.h>

typedef struct {
    Ref object;
    uint32_t hash;
    jlong tag;
} Tagged;

static bool has_young;               // in any table
static _Atomic uint32_t sweep_count; // of those that have freed something

static void note_freed(Environment *environment, jlong tag) {
    if (!(environment->enabled & EVENT_BIT(ObjectFree))) return;
    typeof(environment->freed_tags) *freed = &environment->freed_tags;
    if (freed->count == freed->capacity)
        freed->items = os_reallocate(freed->items, (freed->capacity = 2 * freed->count + 16) * sizeof tag);
    freed->items[freed->count++] = tag;
}

static void sweep_table(Environment *environment, WeakUpdate *update) {
    SCOPED_ARENA(arena);
    VECTOR(Tagged *) dead = {0};
    Tagged *each;
    for (uint32_t position = 0; (each = table_next(&environment->tags, &position));) {
        if (update(&each->object))
            has_young |= heap_is_young(ref_decode(each->object));
        else
            VECTOR_PUSH(&arena, &dead, each);
    }
    for (uint32_t i = 0; i < dead.count; i++) {
        note_freed(environment, dead.items[i]->tag);
        table_remove(&environment->tags, dead.items[i]->hash, dead.items[i]);
        free(dead.items[i]);
    }
    if (!environment->freed_tags.count) return;
    sweep_count++;
    futex_wake(&sweep_count, 1);
}

static void sweep(WeakUpdate *update, bool young_only) {
    if (young_only && !has_young) return;
    mutex_lock(&jvmti_lock);
    has_young = false;
    for (Environment *each = environments; each; each = each->next) sweep_table(each, update);
    mutex_unlock(&jvmti_lock);
}

static bool is_of(const void *tagged, const void *object) {
    return ref_decode(((const Tagged *)tagged)->object) == object;
}

static Tagged *find(const Environment *environment, Object *object) {
    uint32_t hash = object->mark >> MARK_HASH_SHIFT;
    return hash ? table_find(&environment->tags, hash_word(hash), is_of, object) : NULL;
}

jlong tag_get(const Environment *environment, Object *object) {
    const Tagged *tagged = find(environment, object);
    return tagged ? tagged->tag : 0;
}

void tag_set(Environment *environment, Object *object, jlong tag) {
    static bool is_swept;
    Tagged *tagged = find(environment, object);
    if (tagged && tag) {
        tagged->tag = tag;
    } else if (tagged) {
        table_remove(&environment->tags, tagged->hash, tagged);
        free(tagged);
    } else if (tag) {
        Tagged added = {ref_encode(object), hash_word((uint32_t)object_identity_hash(object)), tag};
        table_insert(&environment->tags, added.hash, result_copy(&added, sizeof added));
        has_young |= heap_is_young(object);
        if (!is_swept) heap_add_weak_table(sweep);
        is_swept = true;
    }
}

void tags_release(Environment *environment) {
    Tagged *each;
    for (uint32_t position = 0; (each = table_next(&environment->tags, &position));) free(each);
    table_release(&environment->tags);
    environment->tags = (Table){0};
}

// ---- ObjectFree

static bool take_freed(Environment *environment, jlong *tag) {
    mutex_lock(&jvmti_lock);
    bool has_one = environment->freed_tags.count > 0;
    if (has_one) *tag = environment->freed_tags.items[--environment->freed_tags.count];
    mutex_unlock(&jvmti_lock);
    return has_one;
}

// The end of the VM waits for the reports that are under way.
void tags_report_freed(Thread *thread) {
    static BlockingLock reporting;
    blocking_lock(thread, &reporting);
    FOR_AUDIENCE(thread, ObjectFree) {
        for (jlong tag; take_freed(audience.environment, &tag);) CALL_BACK(ObjectFree, tag);
    }
    blocking_unlock(&reporting);
}

static void report_forever(Thread *thread, UNUSED void *argument) {
    thread->jni_functions = &jni_function_table;
    for (;;) {
        uint32_t seen = sweep_count;
        tags_report_freed(thread);
        thread_become_safe(thread);
        futex_wait(&sweep_count, seen, NO_DEADLINE);
        thread_become_running(thread);
    }
}

void tags_start_reporting(Thread *thread) {
    static atomic_flag is_started;
    if (IS_WANTED(ObjectFree) && !atomic_flag_test_and_set(&is_started) &&
        !thread_start(thread, "Object Free", 0, report_forever, NULL))
        atomic_flag_clear(&is_started);
}

// ---- The functions

static jvmtiError GetTag(jvmtiEnv *jvmti, jobject object, jlong *result) {
    ENTER(STARTED);
    NEED(can_tag_objects);
    REQUIRE(jni_object(object), INVALID_OBJECT);
    mutex_lock(&jvmti_lock);
    jlong tag = tag_get(environment_of(jvmti), jni_object(object));
    mutex_unlock(&jvmti_lock);
    ANSWER(result, tag);
}

static jvmtiError SetTag(jvmtiEnv *jvmti, jobject object, jlong tag) {
    ENTER(STARTED);
    NEED(can_tag_objects);
    REQUIRE(jni_object(object), INVALID_OBJECT);
    mutex_lock(&jvmti_lock);
    tag_set(environment_of(jvmti), jni_object(object), tag);
    mutex_unlock(&jvmti_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetObjectsWithTags(jvmtiEnv *jvmti, jint tag_count, const jlong *tags, jint *count,
                                     jobject **objects, jlong **found_tags) {
    ENTER(LIVE);
    NEED(can_tag_objects);
    REQUIRE(tag_count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(tags && count, NULL_POINTER);
    for (jint i = 0; i < tag_count; i++) REQUIRE(tags[i], ILLEGAL_ARGUMENT);
    SCOPED_ARENA(arena);
    References found = {.thread = thread, .arena = &arena};
    VECTOR(jlong) their_tags = {0};
    mutex_lock(&jvmti_lock);
    Tagged *each;
    for (uint32_t position = 0; (each = table_next(&environment_of(jvmti)->tags, &position));) {
        jint i = 0;
        while (i < tag_count && tags[i] != each->tag) i++;
        if (i == tag_count) continue;
        if (objects) references_add(&found, heap_load_weak(&each->object));
        VECTOR_PUSH(&arena, &their_tags, each->tag);
    }
    mutex_unlock(&jvmti_lock);
    if (objects) *objects = result_copy(found.list.items, found.list.count * sizeof(jobject));
    if (found_tags) *found_tags = result_copy(their_tags.items, their_tags.count * sizeof(jlong));
    ANSWER(count, (jint)their_tags.count);
}

static jvmtiError ForceGarbageCollection(jvmtiEnv *jvmti) {
    ENTER(LIVE);
    heap_collect(thread, "JvmtiEnv ForceGarbageCollection");
    return JVMTI_ERROR_NONE;
}

void tags_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetTag);
    PROVIDE(SetTag);
    PROVIDE(GetObjectsWithTags);
    PROVIDE(ForceGarbageCollection);
}
