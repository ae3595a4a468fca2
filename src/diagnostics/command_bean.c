// The DiagnosticCommandMBean. The two structures are libmanagement_ext's binary interface.
#include "diagnostics/commands.h"

#include "api/management.h"
#include "base/memory_stream.h"
#include "jdk/reflection.h"
#include "objects/strings.h"
#include "thread/throw.h"

struct CommandReport {
    const char *name, *description, *impact, *permission[3];
    int parameter_count;
    jboolean is_enabled;
};

struct ParameterReport {
    const char *name, *description, *type, *initial;
    jboolean is_required, is_option, is_repeated;
    int position;
};

static jobjectArray command_names(JNIEnv *environment) {
    JNI_ENTER(environment);
    int32_t count = 0;
    for (size_t i = 0; i < command_count; i++) count += !commands[i].is_local;
    Handle names = reflection_allocate_array(thread, KNOWN_String, count);
    for (size_t i = command_count; names.slot && i-- > 0;)
        if (!commands[i].is_local &&
            !fill_element(thread, names, --count, string_new(thread, text_of(commands[i].name))))
            return NULL;
    return (jobjectArray)names.slot;
}

// The library asks only about those that it was told of.
static const Command *command_of(const Object *name) {
    SCOPED_ARENA(arena);
    return command_named(string_text(&arena, name).bytes);
}

static void describe_commands(JNIEnv *environment, jobjectArray names, CommandReport *reports) {
    JNI_ENTER(environment);
    for (int32_t i = 0; i < array_length(jni_object(names)); i++) {
        const Command *command = command_of(array_get_reference(jni_object(names), i));
        reports[i] =
            (CommandReport){command->name, command->description, command_impact(command), .is_enabled = true};
        while (command->parameters[reports[i].parameter_count].name[0]) reports[i].parameter_count++;
    }
}

static void describe_parameters(JNIEnv *environment, jstring name, ParameterReport *reports, jint count) {
    JNI_ENTER(environment);
    const Parameter *each = command_of(jni_object(name))->parameters;
    for (int i = 0, position = 0; i < count; i++, each++) {
        bool is_required = parameter_is_required(each);
        reports[i] = (ParameterReport){each->name,
                                       each->description,
                                       parameter_type_name(each),
                                       is_required || !each->initial[0] ? NULL : each->initial,
                                       is_required,
                                       !each->is_positional,
                                       each->type == TAKES_WORDS,
                                       each->is_positional ? position++ : -1};
    }
}

static jstring run_command(JNIEnv *environment, jstring line) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    MemoryStream stream;
    Request request = {
        .thread = thread, .arena = &arena, .out = memory_stream_open(&stream), .is_from_jmx = true};
    command_run_line(&request, string_text(&arena, jni_object(line)).bytes);
    Text text = memory_stream_close(&stream, &arena);
    if (request.refusal) throw_new(thread, KNOWN_IllegalArgumentException, "%s", request.refusal);
    return exception_pending(thread) ? NULL : jni_local(thread, string_new(thread, text));
}

// The table never changes, so there is nothing to tell a listener.
static void notify_of_commands(UNUSED JNIEnv *environment, UNUSED jboolean enabled) {}

void management_add_diagnostics(ManagementTable *table) {
    table->command_names = command_names;
    table->describe_commands = describe_commands;
    table->describe_parameters = describe_parameters;
    table->run_command = run_command;
    table->notify_of_commands = notify_of_commands;
}
