// LambdaMetafactory.metafactory and altMetafactory. The class has the name, flags, fields and methods that
// the library would give it, and for a lambda that captures, a static factory that reflection does not show.
#include "base/options.h"
#include "objects/objects.h"
#include "runtime/bootstraps/conversions.h"
#include "runtime/linking.h"

enum { FLAG_SERIALIZABLE = 1, FLAG_MARKERS = 2, FLAG_BRIDGES = 4 };

// Keeps the class file within its limits.
#define EXTRAS_LIMIT 16

// The method that the lambda calls.
typedef struct {
    ReferenceKind kind;
    Opcode opcode;
    Class *owner;
    MemberReference member;
    Method *method;
    Signature type; // with the receiver first; a constructor returns its class
} Implementation;

typedef struct {
    Site *site;
    Implementation implementation;
    Signature dynamic_type;    // what the arguments are checked against
    VECTOR(Signature) methods; // the interface's method, then its bridges
    VECTOR(Class *) interfaces;
    bool is_serializable;
    ClassWriter writer;
    uint16_t *fields; // a Fieldref for each captured value
} Lambda;

// ---- Reading the site

static bool take_signature(Site *site, Signature *signature) {
    uint16_t index = site_take(site, CONSTANT_MethodType);
    return index && site_signature(site, shape_text(site->pool.shape, index), signature);
}

static bool take_method(Lambda *lambda) {
    Signature signature;
    if (!take_signature(lambda->site, &signature)) return false;
    for (uint32_t i = 0; i < lambda->methods.count; i++)
        if (text_equal(lambda->methods.items[i].descriptor, signature.descriptor)) return false;
    VECTOR_PUSH(lambda->site->arena, &lambda->methods, signature);
    return true;
}

static bool add_interface(Lambda *lambda, Class *type) {
    if (!type || !class_is_interface(type)) return false;
    for (uint32_t i = 0; i < lambda->interfaces.count; i++)
        if (lambda->interfaces.items[i] == type) return true;
    VECTOR_PUSH(lambda->site->arena, &lambda->interfaces, type);
    return true;
}

static bool has_receiver(const Implementation *implementation) {
    return implementation->kind != REF_invokeStatic && implementation->kind != REF_newInvokeSpecial;
}

// Whether a nestmate of the caller can call it as the caller's method handle would.
static bool is_plainly_callable(const Site *site, const Implementation *implementation) {
    const Method *method = implementation->method;
    if (method->access & ACC_PROTECTED && !classes_share_package(site->caller, method->holder)) return false;
    const Signature *type = &implementation->type;
    bool ends_in_array = type->count > 0 && class_is_array(type->parameters[type->count - 1]);
    if (method->access & ACC_VARARGS && !ends_in_array) return false; // no handle can be made of it
    return implementation->kind != REF_invokeSpecial ||
           (method->holder == site->caller && method->access & ACC_PRIVATE);
}

static Opcode opcode_for(ReferenceKind kind, const Class *owner) {
    switch (kind) {
    case REF_invokeStatic: return OP_invokestatic;
    case REF_newInvokeSpecial: return OP_invokespecial;
    case REF_invokeVirtual: return OP_invokevirtual;
    case REF_invokeInterface: return OP_invokeinterface;
    default: return class_is_interface(owner) ? OP_invokeinterface : OP_invokevirtual; // of a private method
    }
}

static bool take_implementation(Site *site, Implementation *implementation) {
    const Shape *shape = site->pool.shape;
    uint16_t index = site_take(site, CONSTANT_MethodHandle);
    MethodHandleConstant handle = index ? shape_method_handle(shape, index) : (MethodHandleConstant){0};
    if (handle.kind < REF_invokeVirtual) return false;
    MemberReference member = shape_member_reference(shape, handle.member);
    Class *owner = resolve_class(site->thread, site->pool, member.owner);
    Signature type;
    if (!owner || class_is_array(owner) || !site_signature(site, member.descriptor, &type) ||
        lookup_polymorphic_method(owner, member.name))
        return false;
    Opcode opcode = opcode_for(handle.kind, owner);
    CallLink *link = resolve_call(site->thread, site->pool, handle.member, opcode);
    if (!link) return false;
    *implementation = (Implementation){handle.kind, opcode, owner, member, link->method, type};
    if (handle.kind == REF_newInvokeSpecial) implementation->type.result = owner;
    if (has_receiver(implementation)) {
        Class **parameters = implementation->type.parameters =
            ARENA_NEW(site->arena, Class *, type.count + 1);
        parameters[0] = owner;
        memcpy(parameters + 1, type.parameters, (size_t)type.count * sizeof *parameters);
        implementation->type.count++;
    }
    return is_plainly_callable(site, implementation);
}

static bool take_common_arguments(Lambda *lambda) {
    return add_interface(lambda, lambda->site->type.result) && take_method(lambda) &&
           take_implementation(lambda->site, &lambda->implementation) &&
           take_signature(lambda->site, &lambda->dynamic_type);
}

static bool inherits_serializable(const Lambda *lambda) {
    for (uint32_t i = 0; i < lambda->interfaces.count; i++)
        if (class_is_subtype(lambda->interfaces.items[i], known_classes[KNOWN_Serializable])) return true;
    return false;
}

static bool take_count(Site *site, int32_t *count) {
    return site_take_int(site, count) && *count >= 0 && *count <= EXTRAS_LIMIT;
}

static bool take_alternate_arguments(Lambda *lambda) {
    Site *site = lambda->site;
    int32_t flags, markers = 0, bridges = 0;
    if (!site_take_int(site, &flags) || (flags & FLAG_MARKERS && !take_count(site, &markers))) return false;
    while (markers-- > 0)
        if (!add_interface(lambda, site_take_class(site))) return false;
    if (flags & FLAG_BRIDGES && !take_count(site, &bridges)) return false;
    while (bridges-- > 0)
        if (!take_method(lambda)) return false;
    lambda->is_serializable = flags & FLAG_SERIALIZABLE;
    if (lambda->is_serializable && !inherits_serializable(lambda))
        add_interface(lambda, known_classes[KNOWN_Serializable]);
    return true;
}

// ---- The linkage invariants of LambdaMetafactory

static bool is_void(const Class *type) { return class_kind(type) == KIND_VOID; }
static bool is_assignable(const Class *from, const Class *to) {
    return from == to || (!class_is_primitive(from) && !class_is_primitive(to) && class_is_subtype(from, to));
}

static bool method_fits(const Lambda *lambda, const Signature *method) {
    const Signature *dynamic = &lambda->dynamic_type;
    if (method->count != dynamic->count) return false;
    for (int i = 0; i < dynamic->count; i++)
        if (!is_assignable(dynamic->parameters[i], method->parameters[i])) return false;
    if (is_void(dynamic->result) || is_void(method->result)) return dynamic->result == method->result;
    return conversion_exists(lambda->site->thread, dynamic->result, method->result, true);
}

static bool implementation_fits(const Lambda *lambda) {
    Thread *thread = lambda->site->thread;
    const Signature *captured = &lambda->site->type, *dynamic = &lambda->dynamic_type;
    const Signature *wanted = &lambda->implementation.type;
    if (wanted->count != captured->count + dynamic->count) return false;
    for (int i = 0; i < wanted->count; i++) {
        Class *given =
            i < captured->count ? captured->parameters[i] : dynamic->parameters[i - captured->count];
        bool fits = i == 0 && has_receiver(&lambda->implementation)
                        ? is_assignable(given, wanted->parameters[i])
                    : i < captured->count ? given == wanted->parameters[i]
                                          : conversion_exists(thread, given, wanted->parameters[i], true);
        if (!fits) return false;
    }
    return is_void(dynamic->result) ||
           (!is_void(wanted->result) && conversion_exists(thread, wanted->result, dynamic->result, false));
}

static bool is_valid(const Lambda *lambda) {
    if (site_has_arguments(lambda->site) || !implementation_fits(lambda)) return false;
    for (uint32_t i = 0; i < lambda->methods.count; i++)
        if (!method_fits(lambda, &lambda->methods.items[i])) return false;
    return true;
}

// ---- Writing the class

static Text constructor_descriptor(const Site *site) {
    Text descriptor = site->type.descriptor;
    Buffer buffer = {.arena = site->arena};
    buffer_append(&buffer, descriptor.bytes, descriptor.length - descriptor_result(descriptor).length);
    buffer_append_byte(&buffer, 'V');
    return buffer_text(&buffer);
}

static void write_captured(Lambda *lambda, int number) {
    write_plain(&lambda->writer, OP_aload_0);
    write_indexed(&lambda->writer, OP_getfield, lambda->fields[number]);
}

// It leaves out the call of Object's constructor, which only registers finalizers.
static void add_fields_and_constructor(Lambda *lambda) {
    Site *site = lambda->site;
    ClassWriter *writer = &lambda->writer;
    lambda->fields = ARENA_NEW(site->arena, uint16_t, site->type.count);
    int number = 0, local = 1;
    for (Text type = {0}; descriptor_next_parameter(site->type.descriptor, &type); number++) {
        lambda->fields[number] =
            writer_add_field(writer, text_of(arena_format(site->arena, "arg$%d", number + 1)), type);
        write_plain(writer, OP_aload_0);
        write_load(writer, descriptor_kind(type), local);
        write_indexed(writer, OP_putfield, lambda->fields[number]);
        local += kind_info[descriptor_kind(type)].slots;
    }
    write_plain(writer, OP_return);
    writer_add_method(
        writer, (MethodHeader){ACC_PRIVATE, TEXT("<init>"), constructor_descriptor(site), .max_stack = 3});
}

static void add_forwarder(Lambda *lambda, const Signature *method, uint16_t access) {
    ClassWriter *writer = &lambda->writer;
    const Implementation *implementation = &lambda->implementation;
    int captured_count = lambda->site->type.count;
    if (implementation->kind == REF_newInvokeSpecial) {
        write_indexed(writer, OP_new, writer_class(writer, implementation->owner));
        write_plain(writer, OP_dup);
    }
    for (int i = 0; i < captured_count; i++) write_captured(lambda, i);
    for (int i = 0, local = 1; i < method->count;
         local += kind_info[class_kind(method->parameters[i++])].slots) {
        write_load(writer, class_kind(method->parameters[i]), local);
        write_conversion(writer, method->parameters[i], implementation->type.parameters[captured_count + i],
                         lambda->dynamic_type.parameters[i]);
    }
    write_call(writer, implementation->opcode, implementation->owner, implementation->member.name,
               implementation->member.descriptor);
    write_conversion(writer, implementation->type.result, method->result, method->result);
    write_return(writer, class_kind(method->result));
    writer_add_method(writer, (MethodHeader){access, lambda->site->name, method->descriptor,
                                             .max_stack = implementation->method->argument_slots + 2});
}

// The implementation as MethodHandleInfo would describe it, which $deserializeLambda$ compares with.
static void write_implementation_info(ClassWriter *writer, const Implementation *implementation) {
    Class *holder = implementation->method->holder;
    ReferenceKind kind = implementation->kind;
    if (kind == REF_invokeVirtual && class_is_interface(holder)) holder = implementation->owner;
    if (kind == REF_invokeInterface && !class_is_interface(holder)) kind = REF_invokeVirtual;
    write_int(writer, kind);
    write_string(writer, holder->name);
    write_string(writer, implementation->member.name);
    write_string(writer, implementation->member.descriptor);
}

static void add_write_replace(Lambda *lambda) {
    static const char serialized[] = "java/lang/invoke/SerializedLambda";
    Site *site = lambda->site;
    ClassWriter *writer = &lambda->writer;
    write_indexed(writer, OP_new, writer_class_named(writer, text_of(serialized)));
    write_plain(writer, OP_dup);
    write_indexed(writer, OP_ldc_w, writer_class(writer, site->caller));
    write_string(writer, site->type.result->name);
    write_string(writer, site->name);
    write_string(writer, lambda->methods.items[0].descriptor);
    write_implementation_info(writer, &lambda->implementation);
    write_string(writer, lambda->dynamic_type.descriptor);
    write_int(writer, site->type.count);
    write_indexed(writer, OP_anewarray, writer->super_class);
    for (int i = 0; i < site->type.count; i++) {
        write_plain(writer, OP_dup);
        write_int(writer, i);
        write_captured(lambda, i);
        write_boxing(writer, class_kind(site->type.parameters[i]));
        write_plain(writer, OP_aastore);
    }
#define STRING "Ljava/lang/String;"
    write_library_call(writer, OP_invokespecial, serialized, "<init>",
                       "(Ljava/lang/Class;" STRING STRING STRING "I" STRING STRING STRING STRING
                       "[Ljava/lang/Object;)V");
    write_plain(writer, OP_areturn);
    writer_add_method(writer, (MethodHeader){ACC_PRIVATE | ACC_FINAL, TEXT("writeReplace"),
                                             TEXT("()Ljava/lang/Object;"), .max_stack = 16});
}

// For a lambda that is Serializable only because its interface is.
static void add_refusal(ClassWriter *writer, Text name, Text descriptor) {
    static const char exception[] = "java/io/NotSerializableException";
    write_indexed(writer, OP_new, writer_class_named(writer, text_of(exception)));
    write_plain(writer, OP_dup);
    write_string(writer, TEXT("Non-serializable lambda"));
    write_library_call(writer, OP_invokespecial, exception, "<init>", "(" STRING ")V");
    write_plain(writer, OP_athrow);
    writer_add_method(writer, (MethodHeader){ACC_PRIVATE | ACC_FINAL, name, descriptor, .max_stack = 3,
                                             .declared_exception = exception});
}

static void add_factory(Lambda *lambda) {
    Site *site = lambda->site;
    ClassWriter *writer = &lambda->writer;
    write_indexed(writer, OP_new, writer->this_class);
    write_plain(writer, OP_dup);
    int local = 0;
    for (int i = 0; i < site->type.count; local += kind_info[class_kind(site->type.parameters[i++])].slots)
        write_load(writer, class_kind(site->type.parameters[i]), local);
    write_indexed(writer, OP_invokespecial,
                  writer_member(writer, CONSTANT_Methodref, writer->this_class, TEXT("<init>"),
                                constructor_descriptor(site)));
    write_plain(writer, OP_areturn);
    writer_add_method(writer, (MethodHeader){ACC_PRIVATE | ACC_STATIC, TEXT("new$lambda"),
                                             site->type.descriptor, .max_stack = local + 2});
}

static Class *define_class(Lambda *lambda) {
    Site *site = lambda->site;
    ClassWriter *writer = &lambda->writer;
    *writer = site_begin_class(site, "$$Lambda");
    for (uint32_t i = 0; i < lambda->interfaces.count; i++)
        writer_add_interface(writer, lambda->interfaces.items[i]);
    add_fields_and_constructor(lambda);
    // Tools find a lambda's target as the last method in its constant pool, so the factory comes early.
    if (site->type.count > 0) add_factory(lambda);
    for (uint32_t i = 0; i < lambda->methods.count; i++)
        add_forwarder(lambda, &lambda->methods.items[i], i == 0 ? ACC_PUBLIC : ACC_PUBLIC | ACC_BRIDGE);
    if (lambda->is_serializable) {
        add_write_replace(lambda);
    } else if (inherits_serializable(lambda)) {
        add_refusal(writer, TEXT("writeObject"), TEXT("(Ljava/io/ObjectOutputStream;)V"));
        add_refusal(writer, TEXT("readObject"), TEXT("(Ljava/io/ObjectInputStream;)V"));
    }
    return writer_define(site->thread, writer, site->caller, true, HINT_FORCE_INLINE);
}

// A site that always gives the same object passes it, as its appendix, through a method that returns it.
static Adapter constant_adapter(Thread *thread, Class *type) {
    Class *objects = known_class(thread, KNOWN_Objects);
    if (!objects || !class_initialize(thread, objects)) return DECLINED;
    Method *identity =
        class_find_method(objects, TEXT("requireNonNull"), TEXT("(Ljava/lang/Object;)Ljava/lang/Object;"));
    return (Adapter){identity, handle_new(thread, object_new(thread, type))};
}

static Adapter link_to_class(Lambda *lambda) {
    // These properties change what the library does.
    if (options_property("jdk.invoke.LambdaMetafactory.dumpProxyClassFiles") ||
        options_property("jdk.internal.lambda.disableEagerInitialization"))
        return DECLINED;
    Class *type = is_valid(lambda) ? define_class(lambda) : NULL;
    if (!type) return DECLINED;
    if (lambda->site->type.count == 0) return constant_adapter(lambda->site->thread, type);
    Method *factory = &type->methods[1];
    factory->hints |= HINT_UNLISTED;
    return (Adapter){.method = factory};
}

Adapter link_lambda(Site *site) {
    Lambda lambda = {.site = site};
    return take_common_arguments(&lambda) ? link_to_class(&lambda) : DECLINED;
}

Adapter link_alternate_lambda(Site *site) {
    Lambda lambda = {.site = site};
    return take_common_arguments(&lambda) && take_alternate_arguments(&lambda) ? link_to_class(&lambda)
                                                                               : DECLINED;
}
