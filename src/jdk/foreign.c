// The natives of java.lang.foreign's linker. The library knows the platform's convention and says where each
// argument goes; the VM makes the code that puts it there.
#include "base/events.h"
#include "jdk/builtins.h"
#include "loader/invoke.h"
#include "runtime/java_thread.h"
#include "runtime/jni_bridge.h"
#include "runtime/linking.h"
#include "runtime/native_caller.h"
#include "runtime/stubs.h"
#include "thread/upcall.h"

JNIEXPORT jboolean JVM_IsForeignLinkerSupported(void) { return JNI_TRUE; }

// ---- Reading the library's description of a call

// As in X86_64Architecture.StorageType. The index of a placeholder is the ordinal of a StubLocations.
enum { STORAGE_INTEGER, STORAGE_VECTOR, STORAGE_STACK = 3, STORAGE_PLACEHOLDER };

static NativePlace place_of(const Object *storage) {
    int32_t number = KNOWN_FIELD(int32_t, storage, VmStorage, indexOrOffset);
    switch (KNOWN_FIELD(int8_t, storage, VmStorage, type)) {
    case STORAGE_VECTOR: return (NativePlace){PLACE_REGISTER, XMM0 + number};
    case STORAGE_STACK: return (NativePlace){PLACE_STACK, number};
    case STORAGE_PLACEHOLDER: return (NativePlace){PLACE_FUNCTION + number, 0};
    default: return (NativePlace){PLACE_REGISTER, number};
    }
}

static Kind kind_of(const Object *mirror) { return kind_on_stack(class_kind(mirror_class(mirror))); }

// The parameters of the MethodType start at `first_slot`.
static NativeCall describe_call(Arena *arena, const Object *type, const Object *argument_storages,
                                const Object *result_storages, int first_slot) {
    NativeCall call = {.slot_count = first_slot, .result = kind_of(KNOWN_REFERENCE(type, MethodType, rtype))};
    const Object *parameters = KNOWN_REFERENCE(type, MethodType, ptypes);
    for (int32_t i = 0; i < array_length(parameters); i++) {
        Kind kind = kind_of(array_get_reference(parameters, i));
        // The offset that follows a heap segment's base has no place of its own.
        const Object *storage = array_get_reference(argument_storages, i);
        if (storage)
            VECTOR_PUSH(arena, &call.arguments,
                        (NativeArgument){place_of(storage),
                                         kind == KIND_REFERENCE ? PASS_HEAP_ADDRESS : PASS_VALUE, kind,
                                         call.slot_count});
        call.slot_count += kind_info[kind].slots;
    }
    for (int32_t i = 0; i < array_length(result_storages) && array_length(result_storages) > 1; i++)
        VECTOR_PUSH(arena, &call.buffered_results, place_of(array_get_reference(result_storages, i)).number);
    return call;
}

// ---- Stubs, which the library frees when their method handle or their arena has gone

typedef struct {
    DowncallEntries entries; // first, since the library holds this address of a downcall's stub
    Code code;
    MetaArena metaspace;
    Ref *target; // an upcall's method handle
} ForeignStub;

static void release(ForeignStub *stub) {
    if (stub->target) roots_remove(&vm_roots, stub->target);
    metaspace_release(&stub->metaspace);
}

// NULL if there is no room, for which the library throws OutOfMemoryError.
static ForeignStub *create_stub(Arena *arena, const NativeCall *call, Object *target) {
    if (!metaspace_has_room(sizeof(ForeignStub)) || !roots_have_room()) return NULL;
    MetaArena metaspace = {0};
    ForeignStub *stub = metaspace_allocate(&metaspace, sizeof *stub);
    stub->metaspace = metaspace;
    Assembler code = {.arena = arena};
    uint32_t exact_entry = 0;
    if (target) {
        stub->code = (Code){.kind = CODE_STUB, .name = "foreign upcall"};
        stub->target = roots_add(&vm_roots, target);
        emit_upcall(&code, call, stub->target);
    } else {
        stub->code = (Code){.kind = CODE_INTERPRETER, .name = "foreign downcall"};
        if (emit_downcall_as_jump(&code, call)) exact_entry = code.size;
        emit_downcall(&code, call);
    }
    if (!code_install_optional(&stub->code, code.bytes, code.size)) {
        release(stub);
        return NULL;
    }
    stub->entries.rough.entry = stub->code.start;
    stub->entries.exact.entry = stub->code.start + exact_entry;
    EVENT(CodeGenerated, .name = stub->code.name, .start = stub->code.start, .size = code.size);
    return stub;
}

static Value free_stub(ForeignStub *stub) {
    code_free(&stub->code);
    release(stub);
    return value_int(true);
}

// ---- Downcalls

// Its last argument is the NativeEntryPoint, so a frame keeps the stub from being freed.
static Method *linker_for(Arena *arena, const Object *type) {
    const Object *parameters = KNOWN_REFERENCE(type, MethodType, ptypes);
    const char *descriptor = "(";
    for (int32_t i = 0; i < array_length(parameters); i++) {
        Kind kind = kind_of(array_get_reference(parameters, i));
        descriptor = arena_format(arena, kind == KIND_REFERENCE ? "%s%cjava/lang/Object;" : "%s%c",
                                  descriptor, kind_info[kind].letter);
    }
    descriptor = arena_format(arena, "%sLjava/lang/Object;)%c", descriptor,
                              kind_info[kind_of(KNOWN_REFERENCE(type, MethodType, rtype))].letter);
    return method_linker(
        class_find_method(known_classes[KNOWN_MethodHandle], TEXT("linkToNative"), (Text){0}),
        text_of(descriptor));
}

static Value make_downcall_stub(UNUSED Thread *thread, Value *arguments) {
    enum { TYPE, ABI, ARGUMENT_STORAGES, RESULT_STORAGES, NEEDS_BUFFER, CAPTURED_STATE, NEEDS_TRANSITION };
    SCOPED_ARENA(arena);
    const Object *type = value_get_object(arguments[TYPE]);
    Method *linker = linker_for(&arena, type);
    NativeCall call = describe_call(&arena, type, value_get_object(arguments[ARGUMENT_STORAGES]),
                                    value_get_object(arguments[RESULT_STORAGES]), 0);
    call.slot_count = linker->argument_slots;
    call.is_critical = !arguments[NEEDS_TRANSITION].as_int;
    ForeignStub *stub = create_stub(&arena, &call, NULL);
    if (stub) stub->entries.exact.body = stub->entries.rough.body = method_body(linker);
    return value_long(narrow_pointer(stub));
}

static Value free_downcall_stub(UNUSED Thread *thread, Value *arguments) {
    return free_stub(widen_pointer((uint32_t)arguments[0].bits));
}

// ---- Upcalls

static pthread_key_t attachment;

static void detach_at_exit(UNUSED void *value) {
    Thread *thread = current_thread;
    if (!thread) return;
    thread_become_running(thread);
    java_thread_exit(thread);
    thread_detach(thread);
}

static _Noreturn void fail_in_upcall(Thread *thread) {
    invoke_virtual(thread, handle_new(thread, exception_take(thread)), "printStackTrace", "()V");
    fatal("an upcall from native code threw an exception");
}

// A thread of the native code's own stays attached, as a daemon, until it ends.
static __attribute__((cold)) Thread *attach(void) {
    Thread *thread = thread_attach();
    HANDLE_SCOPE(thread);
    if (!java_thread_attach(thread, handle_new(thread, java_thread_main_group()), NULL, true))
        fatal("an upcall from native code could not attach its thread");
    pthread_setspecific(attachment, thread);
    thread_become_safe(thread);
    return thread;
}

// Slot 0 is left for the method handle. The library's wrapper catches what the target throws.
static uint64_t run_upcall(const Ref *target, Value *slots) {
    Thread *thread = LIKELY(current_thread) ? current_thread : attach();
    if (UNLIKELY(thread->state == THREAD_RUNNING))
        fatal("wrong thread state for upcall: the downcall is critical");
    thread_become_running(thread);
    exception_take(thread); // of a careless JNI function
    slots[0] = value_object(ref_decode(*target));
    Value result = upcall(thread, method_handle_method(ref_decode(*target)), slots);
    if (UNLIKELY(exception_pending(thread))) fail_in_upcall(thread);
    thread_become_safe(thread);
    return result.bits;
}

static Value make_upcall_stub(UNUSED Thread *thread, Value *arguments) {
    enum { HANDLE, ABI, STORAGES };
    SCOPED_ARENA(arena);
    Object *handle = value_get_object(arguments[HANDLE]), *storages = value_get_object(arguments[STORAGES]);
    NativeCall call = describe_call(&arena, KNOWN_REFERENCE(handle, MethodHandle, type),
                                    KNOWN_REFERENCE(storages, CallRegisters, argRegs),
                                    KNOWN_REFERENCE(storages, CallRegisters, retRegs), 1);
    const ForeignStub *stub = create_stub(&arena, &call, handle);
    return value_long(stub ? (int64_t)stub->code.start : 0);
}

static Value free_upcall_stub(UNUSED Thread *thread, Value *arguments) {
    const Code *code = code_find(arguments[0].bits);
    return code ? free_stub((ForeignStub *)((char *)code - offsetof(ForeignStub, code))) : value_int(false);
}

static Value prepare_upcalls(UNUSED Thread *thread, UNUSED Value *arguments) {
    pthread_key_create(&attachment, detach_at_exit);
    *stub_slot(STUB_FOREIGN_UPCALL) = (CodeAddress)run_upcall;
    return NO_VALUE;
}

void foreign_add_builtins(void) {
    static const Builtin entry_point[] = {{"registerNatives", NULL, builtin_nothing},
                                          {"makeDowncallStub", NULL, make_downcall_stub},
                                          {"freeDowncallStub0", NULL, free_downcall_stub}};
    static const Builtin linker[] = {{"registerNatives", NULL, prepare_upcalls},
                                     {"makeUpcallStub", NULL, make_upcall_stub}};
    static const Builtin stubs[] = {{"registerNatives", NULL, builtin_nothing},
                                    {"freeUpcallStub0", NULL, free_upcall_stub}};
    ADD_BUILTINS("jdk/internal/foreign/abi/NativeEntryPoint", entry_point);
    ADD_BUILTINS("jdk/internal/foreign/abi/UpcallLinker", linker);
    ADD_BUILTINS("jdk/internal/foreign/abi/UpcallStubs", stubs);
}
