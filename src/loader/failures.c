// What a class remembers of its failures, to fail in the same way again.
#include "loader/invoke.h"
#include "loader/private.h"
#include "objects/strings.h"

// Not the Throwable itself, whose backtrace would keep other loaders alive.
typedef struct {
    Class *type;         // NULL for "none"
    const char *message; // or NULL
} ErrorRecord;

typedef struct {
    const _Atomic uint32_t *entry; // in its pool
    uintptr_t key;
    ErrorRecord error, cause;
} FailedResolution;

ClassRarities *class_rarities(Class *type) {
    ClassRarities *winner = type->rarities;
    if (winner) return winner;
    ClassRarities *rarities = metaspace_allocate(&type->realm->metaspace, sizeof *rarities);
    return atomic_compare_exchange_strong(&type->rarities, &winner, rarities) ? rarities : winner;
}

// ---- Resolution ----

static uint32_t failure_hash(int index, uintptr_t key) { return hash_word(key << 16 ^ (uint64_t)index); }

static bool is_same_failure(const void *item, const void *key) {
    const FailedResolution *failure = item, *wanted = key;
    return failure->entry == wanted->entry && failure->key == wanted->key;
}

static const FailedResolution *find_failure(Pool pool, int index, uintptr_t key) {
    const ClassRarities *rarities = pool.holder->rarities;
    if (LIKELY(!rarities)) return NULL;
    return meta_table_find(&rarities->failed_resolutions, failure_hash(index, key), is_same_failure,
                           &(FailedResolution){.entry = &pool.entries[index], .key = key});
}

static const char *message_of(Arena *arena, const Object *throwable) {
    const Object *message = KNOWN_REFERENCE(throwable, Throwable, detailMessage);
    return message ? string_text(arena, message).bytes : NULL;
}

static ErrorRecord record_error(Realm *realm, const Object *throwable) {
    SCOPED_ARENA(arena);
    const char *message = message_of(&arena, throwable);
    if (message) message = metaspace_copy_text(&realm->metaspace, text_of(message)).bytes;
    realm_keep(realm, object_class(throwable)->realm);
    return (ErrorRecord){object_class(throwable), message};
}

static void remember_failure(const Thread *thread, Pool pool, int index, uintptr_t key) {
    const Object *error = ref_decode(thread->exception), *cause = KNOWN_REFERENCE(error, Throwable, cause);
    Realm *realm = pool.holder->realm;
    FailedResolution *failure = metaspace_allocate(&realm->metaspace, sizeof *failure);
    *failure =
        (FailedResolution){.entry = &pool.entries[index], .key = key, .error = record_error(realm, error)};
    if (!failure->error.message && shape_tag(pool.shape, index) == CONSTANT_Dynamic)
        failure->error.message =
            metaspace_copy_text(&realm->metaspace, shape_member_reference(pool.shape, index).name).bytes;
    if (cause && cause != error) failure->cause = record_error(realm, cause);
    meta_table_insert(&realm->metaspace, &class_rarities(pool.holder)->failed_resolutions,
                      failure_hash(index, key), failure);
}

bool resolution_repeat_failure(Thread *thread, Pool pool, int index, uintptr_t key) {
    const FailedResolution *failure = find_failure(pool, index, key);
    if (!failure) return false;
    HANDLE_SCOPE(thread);
    Handle cause = NULL_HANDLE;
    if (failure->cause.type) {
        throw_instance_of(thread, failure->cause.type, failure->cause.message, NULL_HANDLE);
        cause = handle_new(thread, exception_take(thread));
    }
    throw_instance_of(thread, failure->error.type, failure->error.message, cause);
    return true;
}

// Held from the beginning of an outcome to its end.
static Mutex outcome_lock;

static void *find_success(Pool pool, int index, uintptr_t key) {
    return key ? pool_call_link(pool, index, key) : pool_entry(pool, index);
}

bool resolution_begin_outcome(Thread *thread, Pool pool, int index, uintptr_t key) {
    mutex_lock(&outcome_lock);
    if (find_success(pool, index, key) || find_failure(pool, index, key)) return false;
    if (exception_is(thread, KNOWN_LinkageError)) remember_failure(thread, pool, index, key);
    return !exception_pending(thread);
}

void *resolution_end_outcome(Thread *thread, Pool pool, int index, uintptr_t key) {
    void *entry = find_success(pool, index, key);
    mutex_unlock(&outcome_lock);
    if (entry && exception_is(thread, KNOWN_LinkageError)) exception_take(thread);
    if (!entry && !exception_pending(thread)) resolution_repeat_failure(thread, pool, index, key);
    return exception_pending(thread) ? NULL : entry;
}

// ---- Initialization ----

// An ExceptionInInitializerError that tells of `original`, and has its stack trace.
static Object *summarize(Thread *thread, Handle original) {
    SCOPED_ARENA(arena);
    Value thread_name = invoke_virtual(thread, (Handle){&thread->current}, "getName", "()Ljava/lang/String;");
    if (exception_pending(thread)) return NULL;
    const char *message = message_of(&arena, handle_get(original));
    const char *summary =
        arena_format(&arena, "Exception %s%s%s [in thread \"%s\"]",
                     class_external_name(&arena, object_class(handle_get(original))), message ? ": " : "",
                     message ? message : "", string_text(&arena, value_get_object(thread_name)).bytes);
    throw_new(thread, KNOWN_ExceptionInInitializerError, "%s", summary);
    if (!exception_is(thread, KNOWN_ExceptionInInitializerError)) return NULL;
    Handle error = handle_new(thread, exception_take(thread));
    Value trace = invoke_virtual(thread, original, "getStackTrace", "()[Ljava/lang/StackTraceElement;");
    if (!exception_pending(thread))
        invoke_virtual(thread, error, "setStackTrace", "([Ljava/lang/StackTraceElement;)V",
                       handle_new(thread, value_get_object(trace)));
    return handle_get(error);
}

void initialization_remember_failure(Thread *thread, Class *type) {
    HANDLE_SCOPE(thread);
    bool is_exhausted =
        exception_is(thread, KNOWN_StackOverflowError) || exception_is(thread, KNOWN_OutOfMemoryError);
    Handle original = handle_new(thread, exception_take(thread));
    Object *summary = thread->object.bits ? summarize(thread, original) : NULL;
    // Where there was no stack or heap left to tell of it, the error stands for itself.
    if (!summary && is_exhausted) summary = handle_get(original);
    class_rarities(type)->initialization_error = roots_add(&type->realm->roots, summary);
    throw_object(thread, handle_get(original));
}

void initialization_repeat_failure(Thread *thread, Class *type) {
    SCOPED_ARENA(arena);
    throw_object(thread, ref_decode(*type->rarities->initialization_error));
    throw_caused(thread, KNOWN_NoClassDefFoundError,
                 arena_format(&arena, "Could not initialize class %s", class_external_name(&arena, type)));
}
