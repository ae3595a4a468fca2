#include "jit/compilation.h"

#include "gc/heap.h"
#include "jit/policy.h"
#include "jit/portable.h"
#include "loader/fingerprint.h"
#include "loader/quiet.h"

static void assume(Compilation *compilation, AssumptionKind kind, const void *subject, uintptr_t detail) {
    VECTOR_PUSH(&compilation->arena, &compilation->assumptions, (Assumption){kind, subject, detail});
}

// ---- What portable code may know of. It is to be installed as early in the next run as its method got hot
// in this one, and by then only the JDK's classes can be loaded for it.

// `user` is the class that names it, or NULL.
static bool can_count_on_class(const Compilation *compilation, const Class *user, const Class *type) {
    if (!compilation->portable) return true;
    const Class *root = compilation->body->method->holder, *element = class_element(type);
    if (class_is_primitive(element)) return true;
    // Tests for secondary types hold the hash of the name, which for a hidden class differs from run to run.
    if (!element->fingerprint || (element->is_hidden && (type != element || !class_is_primary(type))))
        return false;
    // The library's code serves all programs.
    if (root->loader == boot_loader && element->loader != boot_loader) return false;
    const Loader *loader = user ? user->loader : element->loader;
    return (element->is_in_image && root->is_in_image && loader->is_builtin) ||
           loader_knew_class(loader, element, compilation->portable->moment);
}

// The class that the reference names, if the member's resolution can be repeated ahead of need.
static Class *query_owner(Compilation *compilation, const Class *user, int index, const Class *holder) {
    MemberReference reference = shape_member_reference(user->shape, index);
    return reference_is_unconstrained(user, holder, reference.descriptor)
               ? query_pool(compilation, class_pool(user), reference.owner)
               : NULL;
}

// Interning a string or running a bootstrap method ahead of need would show.
static bool can_count_on_constant(Compilation *compilation, const Class *user, int index, const void *entry) {
    if (!compilation->portable) return true;
    ConstantTag tag = shape_tag(user->shape, index);
    if (tag == CONSTANT_Class) return can_count_on_class(compilation, user, entry);
    return tag == CONSTANT_Fieldref && query_owner(compilation, user, index, ((const Field *)entry)->holder);
}

static bool can_count_on_call(Compilation *compilation, const Class *user, int index, const CallLink *link) {
    if (!compilation->portable) return true;
    if (shape_tag(user->shape, index) == CONSTANT_InvokeDynamic) return false;
    MemberReference reference = shape_member_reference(user->shape, index);
    Class *owner = query_owner(compilation, user, index, link->method->holder);
    return owner && lookup_method(owner, reference.name, reference.descriptor) == link->method;
}

// ---- Classes and methods

void *query_pool(Compilation *compilation, Pool pool, int index) {
    const Class *holder = pool.holder;
    void *entry = pool_entry(pool, index);
    if (!entry || !can_count_on_constant(compilation, holder, index, entry)) return NULL;
    assume(compilation, ASSUME_RESOLVED, holder, (uintptr_t)index);
    return entry;
}

const CallLink *query_call(Compilation *compilation, const MethodBody *body, int bci, int index) {
    const Class *holder = body->method->holder;
    const CallLink *link = pool_call_link(body_pool(body), index, call_link_key(body->bytecode.code + bci));
    if (!link || !can_count_on_call(compilation, holder, index, link)) return NULL;
    assume(compilation, ASSUME_LINKED, holder, (uintptr_t)body->bytecode.code[bci] << 16 | (uintptr_t)index);
    return link;
}

Class *query_array_class(Compilation *compilation, const Class *component) {
    Class *array = component->array_class;
    if (!array || !can_count_on_class(compilation, NULL, array)) return NULL;
    assume(compilation, ASSUME_LOADED, array, 0);
    return array;
}

Class *query_declared_class(Compilation *compilation, const Class *holder, Text descriptor) {
    if (descriptor.bytes[0] == '[') {
        Text element = text_slice(descriptor, 1, descriptor.length);
        Kind kind = descriptor_kind(element);
        if (kind != KIND_REFERENCE) return array_classes[kind];
        const Class *component = query_declared_class(compilation, holder, element);
        return component ? query_array_class(compilation, component) : NULL;
    }
    Class *type = loader_find_loaded(holder->loader, descriptor_class_name(descriptor));
    // The verifier lets any object pass for an interface (JVMS 4.10.1.2).
    if (!type || class_is_interface(type) || !can_count_on_class(compilation, holder, type)) return NULL;
    assume(compilation, ASSUME_LOADED, type, (uintptr_t)holder);
    return type;
}

bool query_is_initialized(Compilation *compilation, const Class *type) {
    if (!class_is_initialized(type) ||
        (compilation->portable && type->initialized_at > compilation->portable->moment))
        return false;
    assume(compilation, ASSUME_INITIALIZED, type, 0);
    return true;
}

bool query_is_leaf_class(Compilation *compilation, const Class *type) {
    while (class_is_array(type)) type = type->component;
    if (class_is_primitive(type) || type->access & ACC_FINAL) return true;
    if (type->access & (ACC_INTERFACE | ACC_ABSTRACT) || type->has_subclass) return false;
    assume(compilation, ASSUME_NO_SUBCLASS, type, 0);
    return true;
}

bool query_is_leaf_method(Compilation *compilation, const Method *method) {
    if (method->access & ACC_ABSTRACT || class_is_interface(method->holder)) return false;
    if (method->access & ACC_FINAL) return true;
    if (method->is_overridden) return false;
    assume(compilation, ASSUME_NOT_OVERRIDDEN, method, 0);
    return true;
}

MethodBody *query_body_to_inline(Compilation *compilation, Method *method) {
    MethodBody *body = method_body(method);
    assume(compilation, ASSUME_INLINED, body, 0);
    if (compilation->is_speculating && !compilation->portable &&
        policy_wants_profile(compilation->body, body))
        compilation->awaits_profiles = true;
    return body;
}

bool query_is_as_shipped(Compilation *compilation, Method *method) {
    if (method->access & ACC_NATIVE) return true;
    const MethodBody *body = method_body(method);
    if (!body_is_original(body) || (body->stepping_count && !compilation->portable)) return false;
    assume(compilation, ASSUME_INLINED, body, 0);
    return true;
}

bool query_has_profile(const Compilation *compilation, const MethodBody *body) {
    const MethodHistory *history = body->history;
    return history &&
           (history->blocks || (!compilation->portable && policy_can_get_profile(compilation->body, body)));
}

bool query_guess(Compilation *compilation, const Class *type) {
    if (!can_count_on_class(compilation, NULL, type)) return false;
    lease_guessed_class(compilation, type);
    return true;
}

bool query_allocates_in_eden(Compilation *compilation, size_t size) {
    enum { SMALL_IN_ANY_HEAP = 16 * KIB };
    if (!heap_allocates_in_eden(size) || (compilation->portable && size > SMALL_IN_ANY_HEAP)) return false;
    assume(compilation, ASSUME_IN_EDEN, NULL, size);
    return true;
}

// ---- Constants

const Field *box_cache_field(const Class *box) {
    const char *name = box == known_classes[KNOWN_Long]        ? "java/lang/Long$LongCache"
                       : box == known_classes[KNOWN_Short]     ? "java/lang/Short$ShortCache"
                       : box == known_classes[KNOWN_Character] ? "java/lang/Character$CharacterCache"
                                                               : "java/lang/Integer$IntegerCache";
    const Class *cache = loader_find_loaded(boot_loader, text_of(name));
    return cache && class_is_initialized(cache) ? class_find_field(cache, TEXT("cache"), (Text){0}) : NULL;
}

const Field *box_value_field(const Class *box) { return class_find_field(box, TEXT("value"), (Text){0}); }

static bool assigns_static_final(const Class *type, const Method *method) {
    if (!method->shape->code || method->is_initializer) return false;
    Bytecode bytecode = bytecode_of(type->shape, method->shape);
    Instruction instruction;
    for (int bci = 0; bci < bytecode.length; bci += instruction.length) {
        instruction = instruction_decode(bytecode.code, bci);
        if (instruction.opcode != OP_putstatic) continue;
        MemberReference member = shape_member_reference(type->shape, instruction.operand);
        const Field *field = class_find_field(type, member.name, member.descriptor);
        if (field && field->access & ACC_FINAL) return true;
    }
    return false;
}

// Before Java 9, any method of a class could assign its final fields (JVMS 6.5, putstatic).
static bool has_constant_static_finals(Class *type) {
    enum { UNKNOWN, CONSTANT, REASSIGNED, FIRST_STRICT_VERSION = 53 };
    if (type->shape->major_version >= FIRST_STRICT_VERSION) return true;
    if (type->static_finals_memo == UNKNOWN) {
        bool is_reassigned = false;
        for (int i = 0; i < type->method_count && !is_reassigned; i++)
            is_reassigned = assigns_static_final(type, &type->methods[i]);
        type->static_finals_memo = is_reassigned ? REASSIGNED : CONSTANT;
    }
    return type->static_finals_memo == CONSTANT;
}

// Reflection can write any other final instance field.
static bool class_has_trusted_finals(const Class *type) {
    if (type->is_hidden || type->is_record) return true;
    if (type->loader != boot_loader) return false;
    static const char *const prefixes[] = {"java/lang/invoke/",
                                           "sun/invoke/",
                                           "jdk/internal/foreign/",
                                           "java/lang/foreign/",
                                           "jdk/internal/reflect/",
                                           "java/util/concurrent/atomic/AtomicIntegerFieldUpdater",
                                           "java/util/concurrent/atomic/AtomicLongFieldUpdater",
                                           "java/util/concurrent/atomic/AtomicReferenceFieldUpdater"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(type->name, text_of(prefixes[i]))) return true;
    Text package = TEXT("java/lang/");
    return text_starts_with(type->name, package) && !strchr(type->name.bytes + package.length, '/');
}

static bool field_is_trusted(const Field *field) {
    const Class *holder = field->holder;
    if (!(field->access & ACC_FINAL) || holder == known_classes[KNOWN_CallSite]) return false;
    // System.setOut and its kin assign final fields.
    if (field->access & ACC_STATIC)
        return holder != known_classes[KNOWN_System] && !holder->has_exposed_flags &&
               has_constant_static_finals(field->holder);
    return holder != known_classes[KNOWN_Class] && class_has_trusted_finals(holder);
}

// Others of the library's trusted finals are replaced by equivalent values through Unsafe.
bool field_is_immutable(const Field *field) {
    const Class *holder = field->holder;
    if ((field->access & (ACC_FINAL | ACC_STATIC)) != ACC_FINAL) return false;
    return holder->is_record || (holder->is_hidden && !holder->must_be_verified) ||
           holder == known_classes[KNOWN_String] || holder == known_classes[KNOWN_Integer] ||
           holder == known_classes[KNOWN_Long] || holder == known_classes[KNOWN_Double];
}

static Value read_value(const void *address, Kind kind) {
    return kind == KIND_REFERENCE ? value_object(ref_decode(*(const Ref *)address))
                                  : value_load(address, kind);
}

static bool query_call_site(Compilation *compilation, Ref *site, Value *target) {
    Object *handle = KNOWN_REFERENCE(ref_decode(*site), CallSite, target);
    if (!handle || compilation->gear != GEAR_FULL || !compilation->is_speculating) return false;
    assume(compilation, ASSUME_CALL_SITE, site, (uintptr_t)handle_new(compilation->thread, handle).slot);
    *target = value_object(handle);
    return true;
}

bool query_constant_field(Compilation *compilation, const Field *field, Ref *object, Value *value) {
    bool is_static = field->access & ACC_STATIC;
    // A flag tells no more about the program than its profile does.
    if (compilation->portable && !(is_static && field->kind == KIND_BOOLEAN && field_is_trusted(field)))
        return false;
    if (!is_static && !class_is_subtype(object_class(ref_decode(*object)), field->holder)) return false;
    if (field->holder == known_classes[KNOWN_CallSite] && !is_static)
        return query_call_site(compilation, object, value);
    bool is_final =
        field_is_trusted(field) && (!is_static || query_is_initialized(compilation, field->holder));
    if (!is_final && !field_has_hint(field, HINT_STABLE)) return false;
    *value = read_value((char *)ref_decode(*object) + field->offset, field->kind);
    if (!is_final && value->bits == 0) return false;
    assume(compilation, field_is_program_flag(field) ? ASSUME_FLAG : ASSUME_CONSTANT, field, 0);
    return true;
}

bool query_stable_element(Compilation *compilation, const Object *array, int64_t index, Value *value) {
    const Class *type = object_class(array);
    if (!class_is_array(type) || index < 0 || index >= array_length(array)) return false;
    *value = read_value((const char *)array + type->instance_size + (index << type->element_shift),
                        type->element_kind);
    if (value->bits == 0) return false;
    assume(compilation, ASSUME_CONSTANT, NULL, 0);
    return true;
}
