// The functions about threads and their groups.
#include "api/jvmti/records.h"

static jvmtiError SetThreadLocalStorage(jvmtiEnv *jvmti, jthread subject, const void *data) {
    ENTER(STARTED);
    const Object *object = subject ? jni_object(subject) : ref_decode(thread->current);
    REQUIRE(object_is_known(object, KNOWN_Thread), INVALID_THREAD);
    mutex_lock(&jvmti_lock);
    outlook_of(object, environment_of(jvmti))->storage = data;
    record_tidy(object, false);
    mutex_unlock(&jvmti_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetThreadLocalStorage(jvmtiEnv *jvmti, jthread subject, void **data) {
    ENTER(STARTED);
    const Object *object = subject ? jni_object(subject) : ref_decode(thread->current);
    REQUIRE(object_is_known(object, KNOWN_Thread), INVALID_THREAD);
    mutex_lock(&jvmti_lock);
    const Outlook *outlook = outlook_find(object, environment_of(jvmti));
    const void *storage = outlook ? outlook->storage : NULL;
    mutex_unlock(&jvmti_lock);
    ANSWER(data, (void *)storage);
}

void threads_provide(jvmtiInterface_1 *table) {
    PROVIDE(SetThreadLocalStorage);
    PROVIDE(GetThreadLocalStorage);
}
