// Agents' libraries: finding them, and calling them when they are loaded and when the VM starts and ends.
#include "api/jvmti/agents.h"

#include "api/invocation.h"
#include "api/jvmti/debugger.h"
#include "api/jvmti/tags.h"
#include "base/options.h"
#include "jdk/boot.h"
#include "jdk/libraries.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "runtime/natives.h"
#include "thread/throw.h"

#include <dlfcn.h>
#include <unistd.h>

typedef jint AgentEntry(JavaVM *vm, char *options, void *reserved);

typedef struct Library {
    void *handle;
    const AgentOption *late_option; // of one that has only the JVM_OnLoad of old
    struct Library *_Atomic next;
} Library;

static Library *_Atomic libraries; // in the order of loading

static bool is_instrument(const AgentOption *agent) { return strcmp(agent->library, "instrument") == 0; }

static void *open_library(Arena *arena, const AgentOption *agent) {
    if (agent->is_path) return dlopen(agent->library, RTLD_LAZY);
    void *handle = library_open_from_jdk(agent->library);
    return handle ? handle : dlopen(arena_format(arena, "lib%s.so", agent->library), RTLD_LAZY);
}

static void *find_function(const char *name) {
    void *function = NULL;
    for (const Library *each = libraries; each && !function; each = each->next)
        function = dlsym(each->handle, name);
    return function;
}

static void keep_library(void *handle, const AgentOption *late_option) {
    Library *added = os_allocate(sizeof *added);
    *added = (Library){handle, late_option, NULL};
    Library *_Atomic *link = &libraries;
    for (Library *found = NULL; !atomic_compare_exchange_strong(link, &found, added); found = NULL)
        link = &found->next;
    native_find_in_agents = find_function;
}

static bool is_loaded(const void *handle) {
    const Library *library = libraries;
    while (library && library->handle != handle) library = library->next;
    return library != NULL;
}

// ---- At start

static void load_at_start(const AgentOption *agent) {
    SCOPED_ARENA(arena);
    void *handle = open_library(&arena, agent);
    if (!handle)
        vm_fail_to_start(arena_format(&arena, "Could not find agent library %s %s, with error",
                                      agent->library,
                                      agent->is_path ? "in absolute path" : "on the library path"),
                         dlerror());
    AgentEntry *on_load = (AgentEntry *)dlsym(handle, "Agent_OnLoad");
    bool is_old = agent->is_xrun && dlsym(handle, "JVM_OnLoad");
    if (!on_load && !is_old)
        vm_fail_to_start("Could not find Agent_OnLoad function in the agent library", agent->library);
    keep_library(handle, is_old ? agent : NULL);
    if (!is_old && on_load(&java_vm, (char *)agent->options, NULL) != JNI_OK)
        vm_fail_to_start("agent library failed Agent_OnLoad", agent->library);
}

bool agents_load(void) {
    bool has_transformers = false;
    phase = JVMTI_PHASE_ONLOAD;
    for (uint32_t number = 0; number < options.agents.count; number++) {
        load_at_start(&options.agents.items[number]);
        has_transformers |= is_instrument(&options.agents.items[number]);
    }
    phase = JVMTI_PHASE_PRIMORDIAL;
    for (const Environment *each = environments; each; each = each->next)
        has_transformers |= each->callbacks.ClassFileLoadHook != NULL;
    return has_transformers;
}

void agents_start(Thread *thread) {
    phase = JVMTI_PHASE_START;
    POST(thread, VMStart, jni_environment(thread));
}

static void call_old_libraries(Thread *thread) {
    for (const Library *each = libraries; each; each = each->next) {
        if (!each->late_option) continue;
        AgentEntry *on_load = (AgentEntry *)dlsym(each->handle, "JVM_OnLoad");
        thread_become_safe(thread);
        if (on_load(&java_vm, (char *)each->late_option->options, NULL) != JNI_OK)
            vm_fail_to_start("-Xrun library failed to init", each->late_option->library);
        thread_become_running(thread);
    }
}

void agents_initialize(Thread *thread) {
    phase = JVMTI_PHASE_LIVE;
    if (!libraries) return;
    if (options.is_debuggable) debugger_start(thread);
    tags_start_reporting(thread);
    call_old_libraries(thread);
    HANDLE_SCOPE(thread);
    jthread main = event_thread(thread);
    POST(thread, VMInit, jni_environment(thread), main);
    POST(thread, ThreadStart, jni_environment(thread), main);
}

// ---- At run time

bool agent_load_module(Thread *thread, const char *name) {
    HANDLE_SCOPE(thread);
    Handle string = handle_new(thread, string_new(thread, text_of(name)));
    if (handle_get(string))
        invoke_static(thread, KNOWN_Modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", string);
    return !exception_pending(thread);
}

const char *agent_attach(Thread *thread, Arena *arena, const char *library, bool is_path,
                         const char *agent_options) {
    AgentOption agent = {.library = library, .is_path = is_path};
    if (phase != JVMTI_PHASE_LIVE) return "Dynamic agent loading is only permitted in the live phase\n";
    if (!options.dynamic_agent_loading)
        return "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target "
               "VM.\n";
    if (is_instrument(&agent) && !agent_load_module(thread, "java.instrument")) {
        exception_take(thread);
        return "Module java.instrument not found\n";
    }
    thread_become_safe(thread);
    void *handle = open_library(arena, &agent);
    thread_become_running(thread);
    if (!handle) return arena_format(arena, "%s was not loaded.\n%s\n", library, dlerror());
    AgentEntry *on_attach = (AgentEntry *)dlsym(handle, "Agent_OnAttach");
    if (!on_attach) {
        dlclose(handle);
        return arena_format(arena, "Agent_OnAttach is not available in %s\n", library);
    }
    bool is_new = !is_loaded(handle);
    // libinstrument has a warning of its own.
    if (is_new && !is_instrument(&agent) && !option_was_given(&options.dynamic_agent_loading))
        fprintf(
            stderr,
            "WARNING: A JVM TI agent has been loaded dynamically (%s)\n"
            "WARNING: If a serviceability tool is in use, please run with -XX:+EnableDynamicAgentLoading to "
            "hide this warning\nWARNING: Dynamic loading of agents will be disallowed by default in a future "
            "release\n",
            library);
    char *text = agent_options ? arena_copy_text(arena, text_of(agent_options)) : NULL;
    static BlockingLock one_at_a_time; // as agents are used to
    blocking_lock(thread, &one_at_a_time);
    AgentCall call = agent_call_begin(thread);
    jint code = on_attach(&java_vm, text, NULL);
    agent_call_end(&call);
    blocking_unlock(&one_at_a_time);
    if (code == JNI_OK && is_new) keep_library(handle, NULL);
    return arena_format(arena, "return code: %d\n", code);
}

// ---- At the end

void agents_end(Thread *thread) {
    static atomic_flag is_ending;
    if (!environments && !libraries) return;
    // As in HotSpot, a second thread that ends the VM waits for the first.
    if (atomic_flag_test_and_set(&is_ending)) {
        thread_become_safe(thread);
        for (;;) pause();
    }
    tags_report_freed(thread);
    POST(thread, VMDeath, jni_environment(thread));
    phase = JVMTI_PHASE_DEAD;
    for (const Library *each = libraries; each; each = each->next) {
        void (*on_unload)(JavaVM *) = (void (*)(JavaVM *))dlsym(each->handle, "Agent_OnUnload");
        thread_become_safe(thread);
        if (on_unload) on_unload(&java_vm);
        thread_become_running(thread);
    }
}
