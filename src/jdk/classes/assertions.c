// Which classes run their assertions, as -ea, -da, -esa and -dsa say.
#include "base/options.h"
#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "loader/loader.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"

// How closely a rule fits the class of that name: 0 if not at all, and more for a longer match.
static size_t rule_fit(const AssertionRule *rule, const char *name) {
    if (!rule->is_package) return strcmp(rule->name, name) == 0 ? SIZE_MAX : 0;
    size_t length = strlen(rule->name);
    if (length == 0) return strchr(name, '.') == NULL;
    return strncmp(rule->name, name, length) == 0 && name[length] == '.' ? length : 0;
}

// The closest rule decides, and of equals the last.
static bool assertions_are_enabled(const Class *type) {
    if (!type->shape) return false;
    bool enabled = type->loader == boot_loader ? options.system_assertions : options.user_assertions;
    if (options.assertion_rules.count == 0) return enabled;
    SCOPED_ARENA(arena);
    const char *name = class_external_name(&arena, type);
    size_t best_fit = 1;
    for (uint32_t index = 0; index < options.assertion_rules.count; index++) {
        const AssertionRule *rule = &options.assertion_rules.items[index];
        size_t fit = rule_fit(rule, name);
        if (fit < best_fit) continue;
        best_fit = fit;
        enabled = rule->enabled;
    }
    return enabled;
}

JNIEXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *environment, UNUSED jclass self, jclass type) {
    JNI_ENTER(environment);
    return assertions_are_enabled(jni_class(type));
}

// Lists the rules for packages, or those for classes, in two fields of the directives.
static bool list_rules(Thread *thread, Handle directives, bool of_packages, KnownField names_field,
                       KnownField flags_field) {
    const AssertionRule *rules = options.assertion_rules.items, *end = rules + options.assertion_rules.count;
    int32_t count = 0, index = 0;
    for (const AssertionRule *rule = rules; rule != end; rule++) count += rule->is_package == of_packages;
    Handle names = reflection_allocate_array(thread, KNOWN_String, count);
    if (!fill_field(thread, directives, names_field, handle_get(names))) return false;
    Handle flags = handle_new(thread, array_new(thread, array_classes[KIND_BOOLEAN], count));
    if (!fill_field(thread, directives, flags_field, handle_get(flags))) return false;
    for (const AssertionRule *rule = rules; rule != end; rule++) {
        if (rule->is_package != of_packages) continue;
        ARRAY_ELEMENTS(uint8_t, handle_get(flags))[index] = rule->enabled;
        if (!fill_element(thread, names, index++, string_new(thread, text_of(rule->name)))) return false;
    }
    return true;
}

JNIEXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *environment, UNUSED jclass self) {
    JNI_ENTER(environment);
    Handle directives = reflection_allocate(thread, KNOWN_AssertionStatusDirectives);
    if (!directives.slot ||
        !list_rules(thread, directives, false, FIELD_AssertionStatusDirectives_classes,
                    FIELD_AssertionStatusDirectives_classEnabled) ||
        !list_rules(thread, directives, true, FIELD_AssertionStatusDirectives_packages,
                    FIELD_AssertionStatusDirectives_packageEnabled))
        return NULL;
    KNOWN_FIELD(uint8_t, handle_get(directives), AssertionStatusDirectives, deflt) = options.user_assertions;
    return (jobject)directives.slot;
}

static Value desired_status(UNUSED Thread *thread, Value *arguments) {
    return value_int(assertions_are_enabled(argument_class(arguments, 0)));
}

void assertions_add_builtins(void) {
    static const Builtin builtins[] = {{"desiredAssertionStatus0", NULL, desired_status}};
    ADD_BUILTINS("java/lang/Class", builtins);
}
