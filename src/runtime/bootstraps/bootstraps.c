#include "base/options.h"
#include "runtime/bootstraps/site.h"
#include "runtime/linking.h"
#include "thread/throw.h"

// ---- Sites

uint16_t site_take(Site *site, ConstantTag tag) {
    if (!site_has_arguments(site)) return 0;
    uint16_t index = read_u2(site->bootstrap.arguments);
    if (shape_tag(site->pool.shape, index) != tag) return 0;
    site->bootstrap.arguments += 2;
    site->bootstrap.argument_count--;
    return index;
}

Class *site_take_class(Site *site) {
    uint16_t index = site_take(site, CONSTANT_Class);
    return index ? resolve_class(site->thread, site->pool, index) : NULL;
}

bool site_take_int(Site *site, int32_t *value) {
    uint16_t index = site_take(site, CONSTANT_Integer);
    if (index) *value = (int32_t)shape_number(site->pool.shape, index);
    return index != 0;
}

Text site_take_string(Site *site) {
    uint16_t index = site_take(site, CONSTANT_String);
    return index ? shape_text(site->pool.shape, index) : (Text){0};
}

bool site_signature(Site *site, Text descriptor, Signature *signature) {
    *signature =
        (Signature){.descriptor = descriptor,
                    .parameters = ARENA_NEW(site->arena, Class *, descriptor_parameter_count(descriptor))};
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);)
        if (!(signature->parameters[signature->count++] = link_type(site->thread, site->caller, type)))
            return false;
    signature->result = link_type(site->thread, site->caller, descriptor_result(descriptor));
    return signature->result != NULL;
}

ClassWriter site_begin_class(Site *site, const char *suffix) {
    Buffer name = {.arena = site->arena};
    buffer_append_text(&name, site->caller->name);
    buffer_append_text(&name, text_of(suffix));
    return writer_begin(site->arena, buffer_text(&name));
}

Adapter site_link_to_method(Site *site, ClassWriter *writer, MethodHeader header) {
    enum { INLINED_CODE_LIMIT = 200 };
    uint16_t hints = writer->code.length <= INLINED_CODE_LIMIT ? HINT_FORCE_INLINE : 0;
    header.access = ACC_PUBLIC | ACC_STATIC | ACC_FINAL;
    writer_add_method(writer, header);
    Class *type = writer_define(site->thread, writer, site->caller, true, hints);
    return (Adapter){.method = type ? type->methods : NULL};
}

// ---- Recognizing

#define LEADING(type) "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/" type ";"
#define CALL_SITE(rest) LEADING("MethodType") rest ")Ljava/lang/invoke/CallSite;"
#define OBJECTS "[Ljava/lang/Object;"

static const struct {
    const char *owner, *name, *descriptor;
    Adapter (*link)(Site *site);
} standard_bootstraps[] = {
    {"java/lang/invoke/LambdaMetafactory", "metafactory",
     CALL_SITE("Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;"),
     link_lambda},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
     CALL_SITE("Ljava/lang/String;" OBJECTS), link_concatenation},
    {"java/lang/invoke/LambdaMetafactory", "altMetafactory", CALL_SITE(OBJECTS), link_alternate_lambda},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     LEADING("TypeDescriptor") "Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/"
                               "lang/Object;",
     link_record_method},
    {"java/lang/runtime/SwitchBootstraps", "typeSwitch", CALL_SITE(OBJECTS), link_type_switch},
    {"java/lang/runtime/SwitchBootstraps", "enumSwitch", CALL_SITE(OBJECTS), link_enum_switch},
};

// Only the JDK's own loaders may define classes in java.*, so the name identifies the method.
static Adapter link_standard(Site *site, Text descriptor) {
    const Shape *shape = site->pool.shape;
    MethodHandleConstant handle = shape_method_handle(shape, site->bootstrap.method_handle);
    if (handle.kind != REF_invokeStatic || shape_tag(shape, handle.member) != CONSTANT_Methodref)
        return DECLINED;
    MemberReference method = shape_member_reference(shape, handle.member);
    for (size_t i = 0; i < COUNT_OF(standard_bootstraps); i++)
        if (text_equal(method.name, text_of(standard_bootstraps[i].name)) &&
            text_equal(shape_text(shape, method.owner), text_of(standard_bootstraps[i].owner)) &&
            text_equal(method.descriptor, text_of(standard_bootstraps[i].descriptor)))
            return site_signature(site, descriptor, &site->type) ? standard_bootstraps[i].link(site)
                                                                 : DECLINED;
    return DECLINED;
}

Adapter bootstraps_link(Thread *thread, Pool pool, int index) {
    Class *caller = pool.holder;
    enum { NAME_LIMIT = UINT16_MAX / 2 }; // leaves room for a generated class's suffix
    if (!options.link_standard_bootstraps || caller->is_hidden || caller->name.length > NAME_LIMIT)
        return DECLINED;
    SCOPED_ARENA(arena);
    MemberReference member = shape_member_reference(pool.shape, index);
    Site site = {.thread = thread,
                 .arena = &arena,
                 .caller = caller,
                 .pool = pool,
                 .name = member.name,
                 .bootstrap = shape_bootstrap_method(pool.shape, member.owner)};
    Adapter adapter = link_standard(&site, member.descriptor);
    if (!exception_pending(thread)) return adapter;
    if (exception_is(thread, KNOWN_LinkageError)) exception_take(thread);
    return DECLINED;
}
