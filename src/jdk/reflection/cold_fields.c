// Reflective access to cold fields: see reflective_calls.h. The library has no native accessor for fields,
// so the VM defines one: a hidden class whose methods are all one built-in.
#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "jdk/reflection/reflective_calls.h"
#include "loader/invoke.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "runtime/bootstraps/class_writer.h"
#include "thread/upcall.h"

#define ACCESSOR_NAME "jdk/internal/reflect/ColdFieldAccessor"
#define GIVES_ACCESSOR "()Ljdk/internal/reflect/FieldAccessor;"

enum { ACCESSOR, TARGET, NEW_VALUE }; // the arguments of its methods

// Its one field holds the reflected Field.
static Class *define_accessor_class(Thread *thread) {
    Class *interface = known_class(thread, KNOWN_FieldAccessor);
    if (!interface) return NULL;
    SCOPED_ARENA(arena);
    ClassWriter writer = writer_begin(&arena, TEXT(ACCESSOR_NAME));
    writer_add_interface(&writer, interface);
    writer_add_field(&writer, TEXT("field"), TEXT("Ljava/lang/reflect/Field;"));
    for (const Method *method = interface->methods; method < interface->methods + interface->method_count;
         method++)
        writer_add_native_method(&writer, method_name(method), method_descriptor(method));
    return writer_define(thread, &writer, interface, false, 0);
}

static int32_t *cold_uses(const Object *reflected) {
    const Object *root = KNOWN_REFERENCE(reflected, ReflectField, root);
    return &KNOWN_FIELD(int32_t, root ? root : reflected, ReflectField, vmColdCalls);
}

static Value acquire_accessor(Thread *thread, Value *arguments) {
    static Class *_Atomic accessor_class;
    const Object *reflected = value_get_object(arguments[0]);
    if (!count_cold_use(cold_uses(reflected))) return builtin_run_bytecode(thread, arguments);
    if (!class_initialize(thread, reflection_field(reflected)->holder)) return NO_VALUE;
    Class *type = accessor_class ? accessor_class : define_accessor_class(thread);
    if (!type) return NO_VALUE;
    if (!accessor_class) accessor_class = type;
    Object *accessor = object_new(thread, type);
    if (accessor) object_set_reference(accessor, type->fields[0].offset, value_get_object(arguments[0]));
    return value_object(accessor);
}

static bool overrides_access(const Object *reflected) {
    return KNOWN_FIELD(uint8_t, reflected, AccessibleObject, override);
}

// Where the field is, or NULL if `target` does not have it.
static void *field_address(const Field *field, Object *target) {
    if (field->access & ACC_STATIC) return (char *)class_mirror(field->holder) + field->offset;
    return target && class_is_subtype(object_class(target), field->holder) ? (char *)target + field->offset
                                                                           : NULL;
}

// These two return false, having done nothing, where the library's accessor would throw.

static bool try_get(Thread *thread, const Field *field, const void *address, Kind wanted, Value *result) {
    if (field->kind == KIND_REFERENCE) {
        *result = value_object(heap_load_weak(address)); // it may be a referent
        return wanted == KIND_REFERENCE;
    }
    *result = value_load(address, field->kind);
    if (wanted != KIND_REFERENCE) return value_widen(field->kind, wanted, result);
    *result = value_object(invoke_box(thread, field->kind, *result));
    return true;
}

static bool try_set(const Object *reflected, void *address, Kind given, Value value) {
    const Field *field = reflection_field(reflected);
    if (field->access & ACC_FINAL &&
        (!overrides_access(reflected) || KNOWN_FIELD(uint8_t, reflected, ReflectField, trustedFinal)))
        return false;
    if (field->kind == KIND_REFERENCE) {
        if (given != KIND_REFERENCE) return false;
        Object *object = value_get_object(value);
        if (object && !class_is_subtype(object_class(object),
                                        mirror_class(KNOWN_REFERENCE(reflected, ReflectField, type))))
            return false;
        heap_store(address, object);
    } else {
        if (given == KIND_REFERENCE) given = object_unbox(value_get_object(value), &value);
        if (!value_widen(given, field->kind, &value)) return false;
        value_store(address, field->kind, value);
    }
    if (field->access & ACC_VOLATILE) atomic_thread_fence(memory_order_seq_cst);
    return true;
}

// Gives the field the library's accessor, and calls the same method of that.
static Value access_warm(Thread *thread, const Method *method, Handle reflected, Value *arguments) {
    *cold_uses(handle_get(reflected)) = WARM;
    const char *getter =
        overrides_access(handle_get(reflected)) ? "getOverrideFieldAccessor" : "getFieldAccessor";
    Value accessor = invoke_virtual(thread, reflected, getter, GIVES_ACCESSOR);
    if (exception_pending(thread)) return NO_VALUE;
    arguments[ACCESSOR] = accessor;
    Class *type = object_class(value_get_object(accessor));
    return upcall(thread, lookup_method(type, method_name(method), method_descriptor(method)), arguments);
}

// The kind of a setter's last parameter: its descriptor ends in "J)V" or ";)V".
static Kind kind_to_set(const Method *setter) {
    Text descriptor = method_descriptor(setter);
    char letter = descriptor.bytes[descriptor.length - sizeof ")V"];
    return letter == ';' ? KIND_REFERENCE : kind_by_letter[(uint8_t)letter];
}

static Value access_field(Thread *thread, Value *arguments) {
    const Method *method = builtin_method(thread);
    Object *reflected =
        object_get_reference(value_get_object(arguments[ACCESSOR]), method->holder->fields[0].offset);
    const Field *field = reflection_field(reflected);
    void *address = field_address(field, value_get_object(arguments[TARGET]));
    Value result = NO_VALUE;
    if (address && (method->result_kind == KIND_VOID
                        ? try_set(reflected, address, kind_to_set(method), arguments[NEW_VALUE])
                        : try_get(thread, field, address, method->result_kind, &result)))
        return result;
    return access_warm(thread, method, handle_new(thread, reflected), arguments);
}

void cold_fields_add_builtins(void) {
    static const Builtin of_fields[] = {{"acquireFieldAccessor", GIVES_ACCESSOR, acquire_accessor},
                                        {"acquireOverrideFieldAccessor", GIVES_ACCESSOR, acquire_accessor}};
    static const Builtin of_accessor[] = {{EVERY_NATIVE, NULL, access_field}};
    ADD_BUILTINS("java/lang/reflect/Field", of_fields);
    ADD_BUILTINS(ACCESSOR_NAME, of_accessor);
}
