// The operations of the attach protocol. All but a few are older names for diagnostic commands.
#include "diagnostics/attach.h"

#include "base/memory_stream.h"
#include "diagnostics/thread_dump.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char *all_option(const char *scope) {
    return strcmp(scope, "-all") == 0 ? "-all" : "-all=false";
}

// jmap -histo:file=FILE
static void write_histogram(Request *request, const char *scope, const char *path) {
    MemoryStream stream;
    FILE *out = request->out;
    if (*path) request->out = memory_stream_open(&stream);
    command_run(request, "GC.class_histogram", &(const char *){all_option(scope)}, 1);
    if (!*path) return;
    request->out = out;
    Text text = memory_stream_close(&stream, request->arena);
    thread_become_safe(request->thread);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file >= 0 && os_write_all(file, text.bytes, text.length))
        fprintf(out, "Heap inspection file created: %s\n", path);
    else
        request_refuse(request, "Cannot write %s: %s", path, strerror(errno));
    close(file);
    thread_become_running(request->thread);
}

static void run_operation(Request *request, const char *operation, const char *const *arguments) {
    Thread *thread = request->thread;
    if (strcmp(operation, "getversion") == 0) {
        fputs("1", request->out);
    } else if (strcmp(operation, "jcmd") == 0) {
        command_run_line(request, arguments[0]);
    } else if (strcmp(operation, "threaddump") == 0) {
        command_run_line(request, arena_format(request->arena, "Thread.print %s", arguments[0]));
    } else if (strcmp(operation, "datadump") == 0) {
        thread_dump_to_output(thread);
    } else if (strcmp(operation, "inspectheap") == 0) {
        write_histogram(request, arguments[0], arguments[1]);
    } else if (strcmp(operation, "dumpheap") == 0) {
        const char *words[] = {arena_format(request->arena, "filename=%s", arguments[0]),
                               all_option(arguments[1]),
                               arena_format(request->arena, "-gz=%s", arguments[2])};
        command_run(request, "GC.heap_dump", words, *arguments[2] ? 3 : 2);
    } else if (strcmp(operation, "printflag") == 0) {
        print_flag(request, arguments[0]);
    } else if (strcmp(operation, "setflag") == 0) {
        command_run(request, "VM.set_flag", arguments, 2);
    } else if (strcmp(operation, "properties") == 0) {
        command_run(request, "VM.system_properties", NULL, 0);
    } else if (strcmp(operation, "agentProperties") == 0) {
        if (request_enter_java(request))
            request_print_bytes(request, invoke_static(thread, KNOWN_VmSupport,
                                                       "serializeAgentPropertiesToByteArray", "()[B"));
    } else if (strcmp(operation, "load") == 0) {
        if (request_enter_java(request))
            load_agent(request, arguments[0], strcmp(arguments[1], "true") == 0, arguments[2]);
    } else {
        request_refuse(request, "Operation %s not recognized!", operation);
    }
}

// Runs no Java code, which the thread may be unable to.
static void print_exception(Request *request, const Object *exception) {
    const Object *message = KNOWN_REFERENCE(exception, Throwable, detailMessage);
    fprintf(request->out, "%s%s%s\n", class_external_name(request->arena, object_class(exception)),
            message ? ": " : "", message ? string_text(request->arena, message).bytes : "");
}

int attach_run(Request *request, const char *operation, const char *const arguments[ATTACH_ARGUMENT_COUNT]) {
    HANDLE_SCOPE(request->thread);
    run_operation(request, operation, arguments);
    const Object *exception = exception_take(request->thread);
    if (exception) print_exception(request, exception);
    if (request->refusal) fprintf(request->out, "java.lang.IllegalArgumentException: %s\n", request->refusal);
    return exception || request->refusal ? -1 : 0;
}
