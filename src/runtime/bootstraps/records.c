// ObjectMethods.bootstrap: a record's equals, hashCode and toString. They visit the components in the
// library's order and call the same methods on them.
#include "loader/invoke.h"
#include "loader/resolve.h"
#include "objects/strings.h"
#include "runtime/bootstraps/site.h"
#include "runtime/linking.h"

#define OBJECTS "java/util/Objects"
#define OBJECT "Ljava/lang/Object;"
#define COMPONENT_LIMIT 255

typedef struct {
    Site *site;
    ClassWriter writer;
    uint16_t record_class;
    Text names; // with semicolons between them
    int count;
    Class **types;
    uint16_t *fields; // Fieldrefs
} Record;

static bool take_component(Record *record) {
    Site *site = record->site;
    const Shape *shape = site->pool.shape;
    uint16_t index = site_take(site, CONSTANT_MethodHandle);
    if (!index || shape_method_handle(shape, index).kind != REF_getField) return false;
    MemberReference member = shape_member_reference(shape, shape_method_handle(shape, index).member);
    Field *field = class_find_field(site->caller, member.name, member.descriptor);
    if (!field || field->access & ACC_STATIC ||
        !text_equal(shape_text(shape, member.owner), site->caller->name))
        return false;
    record->fields[record->count] = writer_member(&record->writer, CONSTANT_Fieldref, record->record_class,
                                                  member.name, member.descriptor);
    return (record->types[record->count++] = link_type(site->thread, site->caller, member.descriptor)) !=
           NULL;
}

static void write_component(Record *record, int local, int number) {
    write_load(&record->writer, KIND_REFERENCE, local);
    write_indexed(&record->writer, OP_getfield, record->fields[number]);
}

// Such as Float.compare(FF)I, with `arity` parameters.
static void write_box_call(Record *record, Kind kind, const char *name, int arity) {
    const char letters[] = {kind_info[kind].letter, kind_info[kind].letter};
    write_library_call(&record->writer, OP_invokestatic, known_class_names[box_class_of(kind)].bytes, name,
                       arena_format(record->site->arena, "(%.*s)I", arity, letters));
}

static Jump write_jump_if_different(Record *record, Kind kind) {
    ClassWriter *writer = &record->writer;
    if (kind_on_stack(kind) == KIND_INT) return write_jump(writer, OP_if_icmpne);
    if (kind == KIND_REFERENCE)
        write_library_call(writer, OP_invokestatic, OBJECTS, "equals", "(" OBJECT OBJECT ")Z");
    else if (kind == KIND_LONG)
        write_plain(writer, OP_lcmp);
    else
        write_box_call(record, kind, "compare", 2);
    return write_jump(writer, kind == KIND_REFERENCE ? OP_ifeq : OP_ifne);
}

static Adapter link_equals(Record *record) {
    ClassWriter *writer = &record->writer;
    Jump *different = ARENA_NEW(record->site->arena, Jump, record->count + 1);
    write_plain(writer, OP_aload_0);
    write_plain(writer, OP_aload_1);
    Jump same = write_jump(writer, OP_if_acmpeq);
    write_plain(writer, OP_aload_1);
    write_indexed(writer, OP_instanceof, record->record_class);
    different[record->count] = write_jump(writer, OP_ifeq);
    write_plain(writer, OP_aload_1);
    write_indexed(writer, OP_checkcast, record->record_class);
    write_plain(writer, OP_astore_1);
    for (int i = record->count - 1; i >= 0; i--) {
        write_component(record, 0, i);
        write_component(record, 1, i);
        different[i] = write_jump_if_different(record, class_kind(record->types[i]));
    }
    write_landing(writer, same);
    write_int(writer, true);
    write_return(writer, KIND_BOOLEAN);
    for (int i = 0; i <= record->count; i++) write_landing(writer, different[i]);
    write_int(writer, false);
    write_return(writer, KIND_BOOLEAN);
    return site_link_to_method(
        record->site, writer,
        (MethodHeader){.name = TEXT("equals"), record->site->type.descriptor, .max_stack = 4});
}

static Adapter link_hash_code(Record *record) {
    ClassWriter *writer = &record->writer;
    write_int(writer, 0);
    for (int i = 0; i < record->count; i++) {
        Kind kind = class_kind(record->types[i]);
        write_int(writer, 31);
        write_plain(writer, OP_imul);
        write_component(record, 0, i);
        if (kind == KIND_REFERENCE)
            write_library_call(writer, OP_invokestatic, OBJECTS, "hashCode", "(" OBJECT ")I");
        else if (kind == KIND_BOOLEAN || kind_on_stack(kind) != KIND_INT)
            write_box_call(record, kind, "hashCode", 1);
        write_plain(writer, OP_iadd);
    }
    write_return(writer, KIND_INT);
    return site_link_to_method(
        record->site, writer,
        (MethodHeader){.name = TEXT("hashCode"), record->site->type.descriptor, .max_stack = 3});
}

// "Point[x=", ", y=" and "]"; NULL unless there is one name for each component.
static Text *texts_around_components(const Record *record, const char *simple_name) {
    Arena *arena = record->site->arena;
    Text *texts = ARENA_NEW(arena, Text, record->count + 1);
    char *names = record->names.length ? arena_copy_text(arena, record->names) : NULL;
    const char *before = arena_format(arena, "%s[", simple_name);
    for (int i = 0; i < record->count; i++, before = ", ") {
        const char *name = strsep(&names, ";");
        if (!name || !*name) return NULL;
        texts[i] = text_of(arena_format(arena, "%s%s=", before, name));
    }
    texts[record->count] = text_of(arena_format(arena, "%s]", record->count ? "" : before));
    return names ? NULL : texts;
}

static Adapter link_to_string(Record *record) {
    Site *site = record->site;
    ClassWriter *writer = &record->writer;
    Value simple_name = invoke_virtual(site->thread, class_mirror_handle(site->caller), "getSimpleName",
                                       "()Ljava/lang/String;");
    if (exception_pending(site->thread) || 2 * record->count > CONCATENATION_SLOT_LIMIT) return DECLINED;
    Text *texts =
        texts_around_components(record, string_text(site->arena, value_get_object(simple_name)).bytes);
    Adapter concatenation = texts ? concatenation_for(site, record->types, texts, record->count) : DECLINED;
    Method *join = concatenation.method;
    if (!join) return DECLINED;
    for (int i = 0; i < record->count; i++) write_component(record, 0, i);
    write_plain(writer, OP_aload_1);
    write_call(writer, OP_invokestatic, join->holder, method_name(join), method_descriptor(join));
    write_return(writer, KIND_REFERENCE);
    Text descriptor =
        text_of(arena_format(site->arena, "(L%s;" OBJECT ")Ljava/lang/String;", site->caller->name.bytes));
    Adapter adapter = site_link_to_method(
        site, writer,
        (MethodHeader){.name = TEXT("toString"), descriptor, .max_stack = join->argument_slots});
    return (Adapter){adapter.method, concatenation.appendix};
}

// Whether the site has that name, and a descriptor that starts with the record and ends so.
static bool site_is(const Site *site, const char *name, const char *ending) {
    return text_equal(site->name, text_of(name)) &&
           text_equal(site->type.descriptor,
                      text_of(arena_format(site->arena, "(L%s;%s", site->caller->name.bytes, ending)));
}

Adapter link_record_method(Site *site) {
    Record record = {.site = site, .writer = site_begin_class(site, "$$ObjectMethods")};
    if (site_take_class(site) != site->caller || !(record.names = site_take_string(site)).bytes ||
        site->bootstrap.argument_count > COMPONENT_LIMIT)
        return DECLINED;
    record.record_class = writer_class(&record.writer, site->caller);
    record.types = ARENA_NEW(site->arena, Class *, site->bootstrap.argument_count);
    record.fields = ARENA_NEW(site->arena, uint16_t, site->bootstrap.argument_count);
    while (site_has_arguments(site))
        if (!take_component(&record)) return DECLINED;
    if (site_is(site, "equals", OBJECT ")Z")) return link_equals(&record);
    if (site_is(site, "hashCode", ")I")) return link_hash_code(&record);
    return site_is(site, "toString", ")Ljava/lang/String;") ? link_to_string(&record) : DECLINED;
}
