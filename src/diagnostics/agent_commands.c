// The commands that start agents: the user's, and the JDK's own for JMX.
#include "diagnostics/commands.h"

#include "api/jvmti/agents.h"
#include "base/buffer.h"
#include "base/events.h"
#include "loader/invoke.h"
#include "objects/strings.h"

void load_agent(Request *request, const char *library, bool is_path, const char *agent_options) {
    fputs(agent_attach(request->thread, request->arena, library, is_path, agent_options), request->out);
}

void command_load_agent(Request *request) {
    const char *path = request_text(request, "library path"), *option = request_text(request, "agent option");
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, ".jar") != 0) return load_agent(request, path, true, option);
    load_agent(request, "instrument", false,
               *option ? arena_format(request->arena, "%s=%s", path, option) : path);
}

void command_ask_agents_to_dump(Request *request) { EVENT(DumpRequested, request->thread); }

static bool load_jmx_module(Thread *thread) { return agent_load_module(thread, "jdk.management.agent"); }

void command_start_remote_jmx(Request *request) {
    Thread *thread = request->thread;
    Buffer properties = {.arena = request->arena};
    const char *settings = request_text(request, "settings");
    for (const char *at = settings; *at; at++) {
        if (at == settings || at[-1] == ',') buffer_append_text(&properties, TEXT("com.sun.management."));
        buffer_append_byte(&properties, (uint8_t)*at);
    }
    if (!load_jmx_module(thread)) return;
    Handle text = handle_new(thread, string_new(thread, buffer_text(&properties)));
    if (handle_get(text))
        invoke_static(thread, KNOWN_ManagementAgent, "startRemoteManagementAgent", "(Ljava/lang/String;)V",
                      text);
}

void command_start_local_jmx(Request *request) {
    if (load_jmx_module(request->thread))
        invoke_static(request->thread, KNOWN_ManagementAgent, "startLocalManagementAgent", "()V");
}

void command_stop_remote_jmx(Request *request) {
    if (load_jmx_module(request->thread))
        invoke_static(request->thread, KNOWN_ManagementAgent, "stopRemoteManagementAgent", "()V");
}

void command_jmx_status(Request *request) {
    Thread *thread = request->thread;
    if (!load_jmx_module(thread)) return;
    Value status =
        invoke_static(thread, KNOWN_ManagementAgent, "getManagementAgentStatus", "()Ljava/lang/String;");
    if (!exception_pending(thread))
        fprintf(request->out, "%s\n", string_text(request->arena, value_get_object(status)).bytes);
}
