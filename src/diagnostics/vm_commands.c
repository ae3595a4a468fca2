// The commands that say which VM this is and how it was started.
#include "diagnostics/commands.h"

#include "api/management.h"
#include "base/log_file.h"
#include "base/options.h"
#include "jdk/properties.h"

static const char *property(const Request *request, const char *key) {
    return initial_property(request->thread, request->arena, key);
}

void command_version(Request *request) {
    const char *version = property(request, "java.vm.version");
    fprintf(request->out, "%s version %s\nJDK %.*s\n", property(request, "java.vm.name"), version,
            (int)strcspn(version, "+-"), version);
}

void command_command_line(Request *request) {
    const char *command = options_property("sun.java.command"),
               *launcher = options_property("sun.java.launcher");
    fputs("VM Arguments:\n", request->out);
    if (options.arguments.count)
        fprintf(request->out, "jvm_args: %s \n", joined_vm_arguments(request->arena));
    fprintf(request->out, "java_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
            command ? command : "<unknown>", property(request, "java.class.path"),
            launcher ? launcher : "generic");
}

void command_uptime(Request *request) {
    int64_t now = os_uptime_nanos();
    if (request_flag(request, "-date"))
        fprintf(request->out, "%s: ", log_format_date(request->arena, now, false));
    fprintf(request->out, "%s s\n", log_format_seconds(request->arena, now, 3));
}

void command_system_properties(Request *request) {
    request_print_bytes(
        request, invoke_static(request->thread, KNOWN_VmSupport, "serializePropertiesToByteArray", "()[B"));
}

void command_flags(Request *request) {
    (request_flag(request, "-all") ? options_print_all : options_print_chosen)(request->out);
}

void print_flag(Request *request, const char *name) {
    const OptionRow *row = management_option_named(text_of(name));
    if (row)
        fprintf(request->out, "%s\n", option_as_argument(request->arena, row));
    else
        fprintf(request->out, "no such flag '%s'\n", name);
}

void command_set_flag(Request *request) {
    const char *name = request_text(request, "flag name");
    const char *fault = option_change(text_of(name), request_text(request, "string value"), ORIGIN_ATTACH);
    if (fault) request_refuse(request, "flag '%s' %s", name, fault);
}
