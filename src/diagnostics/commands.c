// Finding a command, matching its words to its parameters, and explaining it.
#include "diagnostics/commands.h"

#include "base/buffer.h"
#include "base/log_file.h"
#include "jdk/diagnostics.h"
#include "loader/invoke.h"
#include "runtime/java_thread.h"
#include "thread/safepoint.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum { LOW, MEDIUM, HIGH };
enum { JAVA = 1, LOCAL = 2 };
#define REQUIRED "\n"
#define POSITIONAL true
#define NO_PARAMETERS \
    { .name = "" }

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define AS_ROW(name, function, impact, traits, description, ...)                                 \
    {name,   description,   command_##function, (const Parameter[]){__VA_ARGS__, NO_PARAMETERS}, \
     impact, (traits)&JAVA, (traits)&LOCAL},
const Command commands[] = {COMMANDS(AS_ROW)};
const size_t command_count = COUNT_OF(commands);

#define FOR_EACH_PARAMETER(each, command) \
    for (const Parameter *each = (command)->parameters; each->name[0]; each++)

const Command *command_named(const char *name) {
    for (size_t i = 0; i < command_count; i++)
        if (strcmp(commands[i].name, name) == 0) return &commands[i];
    return NULL;
}

const char *command_impact(const Command *command) {
    static const char names[][8] = {"Low", "Medium", "High"};
    return names[command->impact];
}

const char *parameter_type_name(const Parameter *parameter) {
    static const char names[][12] = {"BOOLEAN", "INT", "STRING", "FILE", "STRING SET"};
    return names[parameter->type];
}

bool parameter_is_required(const Parameter *parameter) { return strcmp(parameter->initial, REQUIRED) == 0; }

static const Parameter *parameter_named(const Command *command, Text name) {
    FOR_EACH_PARAMETER (each, command)
        if (text_equal(text_of(each->name), name)) return each;
    return NULL;
}

// ---- What commands call

const char *request_text(const Request *request, const char *name) {
    const Parameter *parameter = parameter_named(request->command, text_of(name));
    const char *value = request->values[parameter - request->command->parameters];
    if (!value) value = parameter->initial;
    return parameter->type == TAKES_FILE ? log_expand_pattern(request->arena, value) : value;
}

bool request_flag(const Request *request, const char *name) {
    return strcasecmp(request_text(request, name), "true") == 0;
}

int64_t request_number(const Request *request, const char *name) {
    return strtoll(request_text(request, name), NULL, 10);
}

void request_refuse(Request *request, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!request->refusal) request->refusal = arena_format_list(request->arena, format, arguments);
    va_end(arguments);
}

void request_print_bytes(Request *request, Value bytes) {
    if (exception_pending(request->thread)) return;
    const Object *array = value_get_object(bytes);
    fwrite(ARRAY_ELEMENTS(char, array), 1, (size_t)array_length(array), request->out);
}

enum { JAVA_AWAITED = 1, JAVA_ADMITTED };
static _Atomic uint32_t admits_java;

void diagnostics_admit_java(void) {
    if (atomic_exchange(&admits_java, JAVA_ADMITTED) == JAVA_AWAITED) futex_wake(&admits_java, INT_MAX);
}

static void await_boot(Thread *thread) {
    thread_become_safe(thread);
    atomic_compare_exchange_strong(&admits_java, &(uint32_t){0}, JAVA_AWAITED);
    while (admits_java != JAVA_ADMITTED) futex_wait(&admits_java, JAVA_AWAITED, NO_DEADLINE);
    thread_become_running(thread);
}

// Agents expect the context loader that the main thread started with.
bool request_enter_java(Request *request) {
    Thread *thread = request->thread;
    if (thread->object.bits) return true;
    await_boot(thread);
    if (!java_thread_attach(thread, handle_new(thread, java_thread_system_group()), "Attach Listener", true))
        return false;
    Object *loader = system_class_loader(thread);
    if (!exception_pending(thread))
        invoke_virtual(thread, (Handle){&thread->object}, "setContextClassLoader",
                       "(Ljava/lang/ClassLoader;)V", handle_new(thread, loader));
    return !exception_pending(thread);
}

// ---- Words

static bool is_number(const char *text) {
    char *end;
    errno = 0;
    return strtoll(text, &end, 10) >= 0 && end != text && !*end && errno == 0;
}

static void assign(Request *request, const Parameter *parameter, const char *value) {
    const char **place = &request->values[parameter - request->command->parameters];
    if (*place && parameter->type == TAKES_WORDS)
        value = arena_format(request->arena, "%s,%s", *place, value);
    else if (*place)
        request_refuse(request, "The argument '%s' is given twice.", parameter->name);
    if (parameter->type == TAKES_BOOLEAN && strcasecmp(value, "true") != 0 && strcasecmp(value, "false") != 0)
        request_refuse(request, "The argument '%s' takes true or false, not '%s'.", parameter->name, value);
    if (parameter->type == TAKES_INT && !is_number(value))
        request_refuse(request, "The argument '%s' takes a number from 0 up, not '%s'.", parameter->name,
                       value);
    *place = value;
}

static void match_word(Request *request, const char *word) {
    const Command *command = request->command;
    const char *equals = strchrnul(word, '=');
    const Parameter *named = parameter_named(command, (Text){word, (size_t)(equals - word)});
    if (named && *equals) return assign(request, named, equals + 1);
    if (named && !named->is_positional)
        return assign(request, named, named->type == TAKES_BOOLEAN ? "true" : "");
    FOR_EACH_PARAMETER (each, command) {
        bool is_open = !request->values[each - command->parameters] || each->type == TAKES_WORDS;
        // A mistyped option must not become the name of a file.
        if (each->is_positional && is_open && (*word != '-' || each->type != TAKES_FILE))
            return assign(request, each, word);
    }
    request_refuse(request, "Unknown argument '%s' in diagnostic command.", word);
}

static bool is_offered(const Request *request, const Command *command) {
    return command && !(command->is_local && request->is_from_jmx);
}

void command_run(Request *request, const char *name, const char *const *words, size_t count) {
    const Command *command = request->command = command_named(name);
    if (!is_offered(request, command))
        return request_refuse(request, "Unknown diagnostic command '%s'", name);
    if (count == 1 && (!strcmp(*words, "-h") || !strcmp(*words, "-help") || !strcmp(*words, "--help")) &&
        command->run != command_help)
        return command_run(request, "help", &name, 1);
    for (size_t i = 0; i < count && !request->refusal; i++) match_word(request, words[i]);
    FOR_EACH_PARAMETER (each, command)
        if (parameter_is_required(each) && !request->values[each - command->parameters])
            request_refuse(request, "The argument '%s' is mandatory.", each->name);
    HANDLE_SCOPE(request->thread);
    if (!request->refusal && (!command->runs_java || request_enter_java(request))) command->run(request);
}

// Quotes keep spaces in a word. They count at its start and after an equals sign.
static const char *next_word(Request *request, const char **cursor) {
    Buffer word = {.arena = request->arena};
    const char *start = *cursor, *at = start;
    for (char quote = 0; quote || (*at && !isspace((unsigned char)*at)); at++) {
        if (!*at) {
            request_refuse(request, "A quotation mark is not closed in the diagnostic command.");
            break;
        }
        if (quote ? *at == quote : (*at == '"' || *at == '\'') && (at == start || at[-1] == '='))
            quote = quote ? 0 : *at;
        else
            buffer_append_byte(&word, (uint8_t)*at);
    }
    *cursor = at;
    return arena_copy_text(request->arena, buffer_text(&word));
}

void command_run_line(Request *request, const char *line) {
    enum { WORD_LIMIT = 64 };
    const char *words[WORD_LIMIT];
    size_t count = 0;
    while (*(line += strspn(line, " \t\n\v\f\r"))) {
        if (count == WORD_LIMIT)
            return request_refuse(request, "A command takes at most %d words.", WORD_LIMIT);
        words[count++] = next_word(request, &line);
    }
    if (count > 0 && words[0][0] != '#') command_run(request, words[0], words + 1, count - 1);
}

// ---- help

static void explain_parameters(FILE *out, const Command *command, bool positional, const char *heading) {
    FOR_EACH_PARAMETER (each, command) {
        if (each->is_positional != positional) continue;
        bool is_required = parameter_is_required(each);
        fprintf(out, "%s\t%s : %s %s (%s, %s)\n", heading, each->name, is_required ? "" : "[optional]",
                each->description, parameter_type_name(each),
                is_required || !each->initial[0] ? "no default value" : each->initial);
        heading = "";
    }
}

static void explain(FILE *out, const Command *command) {
    fprintf(out, "%s\n%s\n\nImpact: %s\n\nSyntax : %s", command->name, command->description,
            command_impact(command), command->name);
    bool has_options = false;
    FOR_EACH_PARAMETER (each, command) has_options |= !each->is_positional;
    if (has_options) fputs(" [options]", out);
    FOR_EACH_PARAMETER (each, command)
        if (each->is_positional) fprintf(out, parameter_is_required(each) ? " <%s>" : " [<%s>]", each->name);
    fputc('\n', out);
    explain_parameters(out, command, true, "\nArguments:\n");
    explain_parameters(out, command, false, "\nOptions: (each as <key> or <key>=<value>)\n");
}

void command_help(Request *request) {
    const char *name = request_text(request, "command name");
    bool explains_all = request_flag(request, "-all") || strcmp(name, "all") == 0;
    if (*name && !explains_all) {
        if (is_offered(request, command_named(name))) return explain(request->out, command_named(name));
        fprintf(request->out, "Help unavailable : '%s' : No such command\n", name);
        return;
    }
    if (!explains_all) fputs("The following commands are available:\n", request->out);
    for (const Command *each = commands; each < commands + command_count; each++) {
        if (!is_offered(request, each)) continue;
        if (explains_all) explain(request->out, each);
        fprintf(request->out, "%s\n", explains_all ? "" : each->name);
    }
    if (!explains_all) fputs("\n'help <command>' explains one of them.\n", request->out);
}
