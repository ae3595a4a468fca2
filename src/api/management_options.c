// HotSpotDiagnosticMXBean.getVMOption: the table of options, and the facts about Carafe that libraries ask
// for under the names of HotSpot's.
#include "api/management.h"

#include "base/options.h"
#include "jdk/reflection.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "thread/throw.h"

enum { REPORTED_BOOLEAN = 1, REPORTED_STRING, REPORTED_LONG, REPORTED_DOUBLE };

struct OptionReport {
    jstring name; // NULL if there is no such option
    jvalue value;
    int type, origin;
    unsigned is_writable : 1, is_external : 1;
    void *unused[2];
};

static const OptionRow facts[] = {
    {"UseCompressedOops", &(bool){true}, OPTION_FLAG, ORIGIN_DEFAULT},
    {"UseCompressedClassPointers", &(bool){true}, OPTION_FLAG, ORIGIN_DEFAULT},
    {"UseCompactObjectHeaders", &(bool){true}, OPTION_FLAG, ORIGIN_DEFAULT}, // of eight bytes
    {"ObjectAlignmentInBytes", &(int64_t){OBJECT_ALIGNMENT}, OPTION_NUMBER, ORIGIN_DEFAULT},
    {"CompactStrings", &(bool){true}, OPTION_FLAG, ORIGIN_DEFAULT},
    {"LockingMode", &(int64_t){2}, OPTION_NUMBER, ORIGIN_DEFAULT}, // with a lock stack
    {"UseZGC", &(bool){false}, OPTION_FLAG, ORIGIN_DEFAULT},
    {"UseShenandoahGC", &(bool){false}, OPTION_FLAG, ORIGIN_DEFAULT},
};

int32_t management_option_count(void) { return (int32_t)(option_row_count + COUNT_OF(facts)); }

static const OptionRow *row_at(int32_t index) {
    return (size_t)index < option_row_count ? &option_rows[index] : &facts[index - option_row_count];
}

const OptionRow *management_option_named(Text name) {
    for (int32_t i = 0; i < management_option_count(); i++)
        if (text_equal(name, text_of(row_at(i)->name))) return row_at(i);
    return NULL;
}

static const OptionRow *row_named(const Object *name) {
    SCOPED_ARENA(arena);
    return management_option_named(string_text(&arena, name));
}

static jobject new_string(Thread *thread, const char *text) {
    return text && !exception_pending(thread) ? jni_local(thread, string_new(thread, text_of(text))) : NULL;
}

static OptionReport report(Thread *thread, const OptionRow *row) {
    static const int origins[] = {[ORIGIN_DEFAULT] = 1, [ORIGIN_COMMAND_LINE] = 2, [ORIGIN_ENVIRONMENT] = 4,
                                  [ORIGIN_FILE] = 5,    [ORIGIN_MANAGEMENT] = 3,   [ORIGIN_ATTACH] = 7};
    OptionReport result = {.name = new_string(thread, row->name), .origin = origins[row->origin]};
    result.is_writable = result.is_external = option_is_writable(row);
    switch (row->type) {
    case OPTION_FLAG: result.type = REPORTED_BOOLEAN, result.value.z = *(bool *)row->value; break;
    case OPTION_NUMBER:
    case OPTION_SIZE: result.type = REPORTED_LONG, result.value.j = *(int64_t *)row->value; break;
    case OPTION_REAL: result.type = REPORTED_DOUBLE, result.value.d = *(double *)row->value; break;
    case OPTION_STRING:
        result.type = REPORTED_STRING, result.value.l = new_string(thread, *(const char **)row->value);
        break;
    }
    return result;
}

static jobjectArray option_names(JNIEnv *environment) {
    JNI_ENTER(environment);
    Handle names = reflection_allocate_array(thread, KNOWN_String, management_option_count());
    for (int32_t i = 0; i < management_option_count() && !exception_pending(thread); i++) {
        Object *name = string_new(thread, text_of(row_at(i)->name));
        array_set_reference(handle_get(names), i, name);
    }
    return (jobjectArray)names.slot;
}

// Without names it reports all. Returns how many it found.
static jint report_options(JNIEnv *environment, jobjectArray names, OptionReport *results, jint count) {
    JNI_ENTER(environment);
    count = MINIMUM(count, names ? array_length(jni_object(names)) : management_option_count());
    jint found = 0;
    for (jint i = 0; i < count; i++) {
        const OptionRow *row = names ? row_named(array_get_reference(jni_object(names), i)) : row_at(i);
        results[i] = row ? report(thread, row) : (OptionReport){0};
        found += row != NULL;
    }
    return exception_pending(thread) ? 0 : found;
}

// The library has checked that the option is writable, and has converted the value to its type.
static void set_option(JNIEnv *environment, jstring name, jvalue value) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    const OptionRow *row = row_named(jni_object(name));
    const char *text = row->type == OPTION_STRING
                           ? string_text(&arena, jni_object(value.l)).bytes
                           : arena_format(&arena, "%ld", row->type == OPTION_FLAG ? value.z : value.j);
    const char *fault = option_change(text_of(row->name), text, ORIGIN_MANAGEMENT);
    if (fault) throw_new(thread, KNOWN_IllegalArgumentException, "%s %s", row->name, fault);
}

void management_add_options(ManagementTable *table) {
    table->set_option = set_option;
    table->option_names = option_names;
    table->options = report_options;
}
