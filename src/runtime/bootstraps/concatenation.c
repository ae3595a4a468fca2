// StringConcatFactory.makeConcatWithConstants. Like the library's code, ours measures the result, allocates
// it once and fills it from the end, with java.lang.StringConcatHelper.
//
// Sites that differ only in their texts share a class, and so get hot and are compiled once. Its key is its
// pattern: a letter for each value, with TEXT_MARK wherever there is a text. An instance holds one site's
// texts with their total length and coder, and is the call's appendix.
#include "base/table.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/bootstraps/site.h"

#define HELPER "java/lang/StringConcatHelper"
#define STRING_CLASS "java/lang/String"
#define STRING "L" STRING_CLASS ";"
#define OBJECT "Ljava/lang/Object;"

// In a pattern. The other letters are those of descriptors.
enum { TEXT_MARK = 't', STRING_MARK = 's' };
// In a recipe.
enum { RECIPE_VALUE = 1, RECIPE_CONSTANT = 2 };
// The fields of an instance; the texts follow.
enum { LENGTH_FIELD, CODER_FIELD, FIRST_TEXT_FIELD };

#define INLINED_PATTERN_LIMIT 16

// ---- Writing the class

// A text, or a value once it is a string or one of the primitives that the helper can write directly.
typedef struct {
    Kind kind;
    int local;
    uint16_t field; // texts only
} Part;

typedef struct {
    ClassWriter writer;
    Arena *arena;
    Part *parts;
    int count;
    uint16_t length_field, coder_field;
    int site_local, coder_local, index_local, bytes_local;
} Generator;

static const char *type_descriptor(Arena *arena, char letter) {
    return letter == STRING_MARK ? STRING : letter == 'L' ? OBJECT : arena_format(arena, "%c", letter);
}

static Kind letter_kind(char letter) {
    return letter == STRING_MARK ? KIND_REFERENCE : kind_by_letter[(uint8_t)letter];
}

static const char *part_descriptor(const Generator *generator, Part part) {
    return type_descriptor(generator->arena,
                           part.kind == KIND_REFERENCE ? STRING_MARK : kind_info[part.kind].letter);
}

static void write_site_field(Generator *generator, uint16_t field) {
    write_load(&generator->writer, KIND_REFERENCE, generator->site_local);
    write_indexed(&generator->writer, OP_getfield, field);
}

static void write_part(Generator *generator, Part part) {
    if (part.field)
        write_site_field(generator, part.field);
    else
        write_load(&generator->writer, part.kind, part.local);
}

static Part write_value_part(Generator *generator, char letter, int local) {
    ClassWriter *writer = &generator->writer;
    if (strchr("ZCIJ", letter)) return (Part){.kind = letter_kind(letter), .local = local};
    write_load(writer, letter_kind(letter), local);
    if (letter == STRING_MARK) {
        Jump is_present = write_jump(writer, OP_ifnonnull);
        write_string(writer, TEXT("null"));
        write_store(writer, KIND_REFERENCE, local);
        write_landing(writer, is_present);
    } else {
        write_library_call(
            writer, OP_invokestatic, HELPER, "stringOf",
            arena_format(generator->arena, "(%s)" STRING, type_descriptor(generator->arena, letter)));
        write_store(writer, KIND_REFERENCE, local);
    }
    return (Part){.kind = KIND_REFERENCE, .local = local};
}

static void write_coder(Generator *generator) {
    ClassWriter *writer = &generator->writer;
    write_site_field(generator, generator->coder_field);
    for (Part *part = generator->parts; part < generator->parts + generator->count; part++) {
        if (part->field || (part->kind != KIND_CHAR && part->kind != KIND_REFERENCE)) continue;
        write_part(generator, *part);
        if (part->kind == KIND_CHAR)
            write_library_call(writer, OP_invokestatic, HELPER, "stringCoder", "(C)B");
        else
            write_library_call(writer, OP_invokevirtual, STRING_CLASS, "coder", "()B");
        write_plain(writer, OP_ior);
    }
    write_store(writer, KIND_INT, generator->coder_local);
}

// Leaves the index at the end of the new array. The helper throws if the length overflows.
static void write_allocation(Generator *generator) {
    ClassWriter *writer = &generator->writer;
    write_site_field(generator, generator->length_field);
    for (Part *part = generator->parts; part < generator->parts + generator->count; part++) {
        if (part->field) continue;
        write_part(generator, *part);
        write_library_call(writer, OP_invokestatic, HELPER, "stringSize",
                           arena_format(generator->arena, "(I%s)I", part_descriptor(generator, *part)));
    }
    write_plain(writer, OP_dup);
    write_store(writer, KIND_INT, generator->index_local);
    write_load(writer, KIND_INT, generator->coder_local);
    write_plain(writer, OP_ishl);
    write_library_call(writer, OP_invokestatic, HELPER, "checkOverflow", "(I)I");
    buffer_append(&writer->code, (uint8_t[]){OP_newarray, KIND_BYTE}, 2);
    write_store(writer, KIND_REFERENCE, generator->bytes_local);
}

// index -= string.length(); string.getBytes(bytes, index, coder);
static void write_string_copy(Generator *generator, Part part) {
    ClassWriter *writer = &generator->writer;
    write_part(generator, part);
    write_load(writer, KIND_REFERENCE, generator->bytes_local);
    write_load(writer, KIND_INT, generator->index_local);
    write_part(generator, part);
    write_library_call(writer, OP_invokevirtual, STRING_CLASS, "length", "()I");
    write_plain(writer, OP_isub);
    write_plain(writer, OP_dup);
    write_store(writer, KIND_INT, generator->index_local);
    write_load(writer, KIND_INT, generator->coder_local);
    write_library_call(writer, OP_invokevirtual, STRING_CLASS, "getBytes", "([BIB)V");
}

// The helper writes a primitive together with the string before it, if `prefix` is not NULL.
static void write_primitive_copy(Generator *generator, Part part, const Part *prefix) {
    ClassWriter *writer = &generator->writer;
    write_load(writer, KIND_INT, generator->index_local);
    write_load(writer, KIND_INT, generator->coder_local);
    write_load(writer, KIND_REFERENCE, generator->bytes_local);
    write_part(generator, part);
    if (prefix)
        write_part(generator, *prefix);
    else
        write_string(writer, TEXT(""));
    write_library_call(
        writer, OP_invokestatic, HELPER, "prepend",
        arena_format(generator->arena, "(IB[B%s" STRING ")I", part_descriptor(generator, part)));
    write_store(writer, KIND_INT, generator->index_local);
}

static void write_result(Generator *generator) {
    ClassWriter *writer = &generator->writer;
    for (int i = generator->count - 1; i >= 0; i--) {
        Part part = generator->parts[i];
        bool follows_string = i > 0 && generator->parts[i - 1].kind == KIND_REFERENCE;
        if (part.kind == KIND_REFERENCE)
            write_string_copy(generator, part);
        else
            write_primitive_copy(generator, part, follows_string ? &generator->parts[--i] : NULL);
    }
    write_indexed(writer, OP_new, writer_class(writer, known_classes[KNOWN_String]));
    write_plain(writer, OP_dup);
    write_load(writer, KIND_REFERENCE, generator->bytes_local);
    write_load(writer, KIND_INT, generator->coder_local);
    write_library_call(writer, OP_invokespecial, STRING_CLASS, "<init>", "([BB)V");
    write_plain(writer, OP_areturn);
}

static Class *define_class(Site *site, Text pattern) {
    Arena *arena = site->arena;
    Generator generator = {.writer = writer_begin(arena, TEXT(STRING_CLASS "$$StringConcat")),
                           .arena = arena,
                           .parts = ARENA_NEW(arena, Part, pattern.length),
                           .count = (int)pattern.length};
    ClassWriter *writer = &generator.writer;
    generator.length_field = writer_add_field(writer, TEXT("length"), TEXT("I"));
    generator.coder_field = writer_add_field(writer, TEXT("coder"), TEXT("B"));
    Buffer descriptor = {.arena = arena};
    buffer_append_byte(&descriptor, '(');
    int local = 0;
    for (int i = 0; i < generator.count; i++) {
        char letter = pattern.bytes[i];
        if (letter == TEXT_MARK) {
            Text name = text_of(arena_format(arena, "text%d", i));
            generator.parts[i] =
                (Part){KIND_REFERENCE, .field = writer_add_field(writer, name, TEXT(STRING))};
            continue;
        }
        buffer_append_text(&descriptor, text_of(type_descriptor(arena, letter)));
        generator.parts[i] = write_value_part(&generator, letter, local);
        local += kind_info[letter_kind(letter)].slots;
    }
    buffer_append_text(&descriptor, TEXT(OBJECT ")" STRING));
    generator.site_local = local++;
    generator.coder_local = local++;
    generator.index_local = local++;
    generator.bytes_local = local++;
    write_coder(&generator);
    write_allocation(&generator);
    write_result(&generator);
    writer_add_method(writer, (MethodHeader){ACC_PUBLIC | ACC_STATIC, TEXT("concat"),
                                             buffer_text(&descriptor), .max_stack = 6, .extra_locals = 3});
    return writer_define(site->thread, writer, known_classes[KNOWN_String], false,
                         pattern.length <= INLINED_PATTERN_LIMIT ? HINT_FORCE_INLINE : 0);
}

// ---- Sharing the classes

typedef struct {
    Text pattern;
    Class *type;
} SharedClass;

static MetaTable shared_classes;
static Mutex shared_classes_lock;

static bool has_pattern(const void *shared, const void *pattern) {
    return text_equal(((const SharedClass *)shared)->pattern, *(const Text *)pattern);
}

// Threads that race each add a class, and either will do.
static Class *class_for(Site *site, Text pattern) {
    SharedClass *shared = meta_table_find(&shared_classes, text_hash(pattern), has_pattern, &pattern);
    if (shared) return shared->type;
    Class *type = define_class(site, pattern);
    if (!type) return NULL;
    MetaArena *metaspace = &boot_loader->realm.metaspace;
    shared = metaspace_allocate(metaspace, sizeof *shared);
    *shared = (SharedClass){metaspace_copy_text(metaspace, pattern), type};
    mutex_lock(&shared_classes_lock);
    meta_table_insert(metaspace, &shared_classes, text_hash(pattern), shared);
    mutex_unlock(&shared_classes_lock);
    return type;
}

static char value_letter(const Class *type) {
    if (type == known_classes[KNOWN_String]) return STRING_MARK;
    Kind kind = class_kind(type);
    return kind_info[kind == KIND_BYTE || kind == KIND_SHORT ? KIND_INT : kind].letter;
}

Adapter concatenation_for(Site *site, Class *const *types, const Text *texts, int count) {
    Thread *thread = site->thread;
    Buffer pattern = {.arena = site->arena};
    for (int i = 0; i <= count; i++) {
        if (texts[i].length) buffer_append_byte(&pattern, TEXT_MARK);
        if (i < count) buffer_append_byte(&pattern, (uint8_t)value_letter(types[i]));
    }
    Class *type = class_for(site, buffer_text(&pattern));
    Handle instance = handle_new(thread, type ? object_new(thread, type) : NULL);
    if (!handle_get(instance)) return DECLINED;
    const Field *field = &type->fields[FIRST_TEXT_FIELD];
    for (int i = 0; i <= count; i++) {
        if (!texts[i].length) continue;
        Object *text = string_new(thread, texts[i]);
        if (!text) return DECLINED;
        Object *object = handle_get(instance);
        object_set_reference(object, field++->offset, text);
        OBJECT_FIELD(int32_t, object, type->fields[LENGTH_FIELD].offset) += string_length(text);
        OBJECT_FIELD(uint8_t, object, type->fields[CODER_FIELD].offset) |=
            KNOWN_FIELD(uint8_t, text, String, coder);
    }
    return (Adapter){type->methods, instance};
}

// ---- Reading the site

// The texts around the site's values; NULL if the recipe does not match them.
static Text *take_texts(Site *site) {
    Text recipe = site_take_string(site), *texts = ARENA_NEW(site->arena, Text, site->type.count + 1);
    Buffer text = {.arena = site->arena};
    int count = 0;
    for (size_t i = 0; i < recipe.length; i++) {
        if (recipe.bytes[i] == RECIPE_VALUE) {
            if (count == site->type.count) return NULL;
            texts[count++] = buffer_text(&text);
            text = (Buffer){.arena = site->arena};
        } else {
            Text piece =
                recipe.bytes[i] == RECIPE_CONSTANT ? site_take_string(site) : text_slice(recipe, i, i + 1);
            if (!piece.bytes) return NULL;
            buffer_append_text(&text, piece);
        }
    }
    texts[count] = buffer_text(&text);
    return recipe.bytes && count == site->type.count && !site_has_arguments(site) ? texts : NULL;
}

Adapter link_concatenation(Site *site) {
    const Signature *type = &site->type;
    Class *string = known_classes[KNOWN_String];
    Text *texts = take_texts(site);
    if (!texts || type->result != string ||
        descriptor_parameter_slots(type->descriptor) > CONCATENATION_SLOT_LIMIT)
        return DECLINED;
    if (type->count != 1 || texts[0].length || texts[1].length || !class_is_primitive(type->parameters[0]))
        return concatenation_for(site, type->parameters, texts, type->count);
    Text descriptor = text_of(arena_format(site->arena, "(%c)" STRING, value_letter(type->parameters[0])));
    return (Adapter){.method = class_find_method(string, TEXT("valueOf"), descriptor)};
}
