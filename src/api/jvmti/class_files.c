// Changing classes: the hook that sees their files, redefinition, and the prefixes of wrapped native methods.
#include "api/jvmti/events.h"
#include "loader/invoke.h"
#include "loader/modules.h"
#include "loader/redefine.h"
#include "runtime/natives.h"

#include <stdlib.h>

// ---- The hook

typedef struct {
    Loader *loader;
    Text name; // may be absent
    Handle protection_domain;
    const Class *redefined; // or NULL
    bool is_retransformed;
} Subject;

// What a transformer adds to a class calls the agent's own classes, which are in unnamed modules.
static void let_read_agents(Thread *thread, const Subject *subject) {
    if (!subject->name.bytes || phase != JVMTI_PHASE_LIVE) return;
    Module *module = loader_package_for(subject->loader, subject->name)->module;
    if (!module_is_named(module) || atomic_exchange(&module->is_transformed, true)) return;
    WaitingException waiting = exception_set_aside(thread);
    invoke_static(thread, KNOWN_Modules, "transformedByAgent", "(Ljava/lang/Module;)V",
                  (Handle){module->object});
    drop_exception(&waiting);
}

static void show_to_agents(Thread *thread, Arena *arena, const Subject *subject, bool retransformers,
                           ClassFile *file) {
    HANDLE_SCOPE(thread);
    jobject redefined = jni_local_class(thread, subject->redefined),
            loader = jni_local(thread, ref_decode(*subject->loader->object)),
            domain = jni_local(thread, handle_get(subject->protection_domain));
    const char *name = subject->name.bytes ? arena_copy_text(arena, subject->name) : NULL;
    FOR_AUDIENCE(thread, ClassFileLoadHook) {
        if (audience.environment->retransforms != retransformers) continue;
        jint size = 0;
        unsigned char *bytes = NULL;
        CALL_BACK(ClassFileLoadHook, jni_environment(thread), redefined, loader, name, domain,
                  (jint)file->bytes.length, (const unsigned char *)file->bytes.bytes, &size, &bytes);
        if (!bytes) continue;
        if (retransformers && !file->untransformed.bytes) file->untransformed = file->bytes;
        Text changed = {(const char *)bytes, (size_t)MAXIMUM(size, 0)};
        file->bytes = (Text){arena_copy_text(arena, changed), changed.length};
        free(bytes);
    }
}

// Those that cannot retransform come first, so that retransforming can start from what they have made.
static void transform(Thread *thread, Arena *arena, const Subject *subject, ClassFile *file) {
    const char *given = file->bytes.bytes;
    if (!subject->is_retransformed) show_to_agents(thread, arena, subject, false, file);
    show_to_agents(thread, arena, subject, true, file);
    if (file->bytes.bytes != given || subject->redefined) let_read_agents(thread, subject);
}

static void on_class_file(Thread *thread, Arena *arena, const ClassDefinition *definition, ClassFile *file) {
    Subject subject = {definition->loader, definition->name,
                       .protection_domain = definition->protection_domain};
    transform(thread, arena, &subject, file);
}

void class_files_listen(bool is_wanted) { class_file_hook = is_wanted ? on_class_file : NULL; }

// ---- Redefinition

static jvmtiError error_of(RedefinitionFault fault) {
    static const uint8_t errors[] = {
#define AS_ERROR(name) [FAULT_##name] = JVMTI_ERROR_##name,
        REDEFINITION_FAULTS(AS_ERROR)
#undef AS_ERROR
    };
    return errors[fault];
}

// From reading a class's file until the switch, no other thread may redefine it, or one of the two would be
// lost.
typedef struct Claim {
    Thread *thread;
    const Redefinition *requests;
    jint count;
    struct Claim *next;
} Claim;

static BlockingLock claims_lock;
static BlockingCondition claim_ended;
static Claim *claims;

static bool is_contested(const Claim *claim) {
    for (const Claim *other = claims; other; other = other->next)
        for (jint i = 0; i < other->count && other->thread != claim->thread; i++)
            for (jint j = 0; j < claim->count; j++)
                if (other->requests[i].type == claim->requests[j].type) return true;
    return false;
}

static void begin_claim(Claim *claim) {
    blocking_lock(claim->thread, &claims_lock);
    while (is_contested(claim)) blocking_wait(claim->thread, &claim_ended, &claims_lock);
    claim->next = claims;
    claims = claim;
    blocking_unlock(&claims_lock);
}

static void end_claim(Claim *claim) {
    blocking_lock(claim->thread, &claims_lock);
    Claim **link = &claims;
    while (*link != claim) link = &(*link)->next;
    *link = claim->next;
    blocking_notify_all(&claim_ended);
    blocking_unlock(&claims_lock);
}

// A definition without bytes is retransformed.
static jvmtiError redefine(Thread *thread, jint count, const jvmtiClassDefinition *definitions) {
    HANDLE_SCOPE(thread);
    SCOPED_ARENA(arena);
    Redefinition *requests = ARENA_NEW(&arena, Redefinition, count);
    for (jint i = 0; i < count; i++) {
        TAKE_CLASS(definitions[i].klass);
        REQUIRE(class_is_modifiable(type), UNMODIFIABLE_CLASS);
        requests[i].type = type;
    }
    __attribute__((cleanup(end_claim))) Claim claim = {thread, requests, .count = count};
    begin_claim(&claim);
    for (jint i = 0; i < count; i++) {
        const Class *type = requests[i].type;
        Text given = {(const char *)definitions[i].class_bytes,
                      (size_t)MAXIMUM(definitions[i].class_byte_count, 0)};
        Subject subject = {type->loader, type->name,
                           handle_new(thread, KNOWN_REFERENCE(class_mirror(type), Class, protectionDomain)),
                           type, .is_retransformed = !given.bytes};
        requests[i].file.bytes = given.bytes ? given : class_untransformed_file(type);
        transform(thread, &arena, &subject, &requests[i].file);
    }
    return error_of(classes_redefine(thread, requests, (size_t)count));
}

static jvmtiError RedefineClasses(jvmtiEnv *jvmti, jint count, const jvmtiClassDefinition *definitions) {
    ENTER(LIVE);
    NEED(can_redefine_classes);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(definitions, NULL_POINTER);
    for (jint i = 0; i < count; i++) REQUIRE(definitions[i].class_bytes, NULL_POINTER);
    return redefine(thread, count, definitions);
}

static jvmtiError RetransformClasses(jvmtiEnv *jvmti, jint count, const jclass *classes) {
    ENTER(LIVE);
    NEED(can_retransform_classes);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(classes, NULL_POINTER);
    SCOPED_ARENA(arena);
    jvmtiClassDefinition *definitions = ARENA_NEW(&arena, jvmtiClassDefinition, count);
    for (jint i = 0; i < count; i++) definitions[i].klass = classes[i];
    return redefine(thread, count, definitions);
}

static jvmtiError IsModifiableClass(jvmtiEnv *jvmti, jclass mirror, jboolean *result) {
    ENTER(STARTED);
    TAKE_CLASS(mirror);
    ANSWER(result, class_is_modifiable(type));
}

// ---- Prefixes. Binding reads them without a lock, so none is ever freed.

static Arena prefix_arena;

void prefixes_publish(void) {
    VECTOR(const char *) all = {0};
    for (int retransforms = false; retransforms <= true; retransforms++)
        for (const Environment *each = environments; each; each = each->next)
            for (uint32_t i = 0; i < each->prefixes.count && each->retransforms == retransforms; i++)
                VECTOR_PUSH(&prefix_arena, &all, each->prefixes.items[i]);
    if (all.count) VECTOR_PUSH(&prefix_arena, &all, NULL);
    native_prefixes = all.items;
}

static jvmtiError SetNativeMethodPrefixes(jvmtiEnv *jvmti, jint count, char **prefixes) {
    ALLOW(ALWAYS_ALLOWED);
    NEED(can_set_native_method_prefix);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(prefixes, NULL_POINTER);
    for (jint i = 0; i < count; i++) REQUIRE(prefixes[i], NULL_POINTER);
    Environment *environment = environment_of(jvmti);
    mutex_lock(&jvmti_lock);
    environment->prefixes.count = 0;
    for (jint i = 0; i < count; i++)
        VECTOR_PUSH(&prefix_arena, &environment->prefixes,
                    arena_copy_text(&prefix_arena, text_of(prefixes[i])));
    prefixes_publish();
    mutex_unlock(&jvmti_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetNativeMethodPrefix(jvmtiEnv *jvmti, const char *prefix) {
    return SetNativeMethodPrefixes(jvmti, prefix != NULL, (char **)&prefix);
}

void class_files_provide(jvmtiInterface_1 *table) {
    PROVIDE(RedefineClasses);
    PROVIDE(RetransformClasses);
    PROVIDE(IsModifiableClass);
    PROVIDE(SetNativeMethodPrefixes);
    PROVIDE(SetNativeMethodPrefix);
}
