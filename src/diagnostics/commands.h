// The diagnostic commands. jcmd, jstack, jmap, jinfo and the DiagnosticCommandMBean all run the rows of one
// table, whose output is laid out as the readers of HotSpot's expect.
//
// Threads: any RUNNING thread, and several at once. A command prints into memory, so no pause waits for a
// tool.
#pragma once

#include "base/arena.h"
#include "thread/handles.h"

#include <stdio.h>

// clang-format off
// The second column names the function command_NAME. JAVA runs Java code; LOCAL is not offered through JMX.
#define COMMANDS(X) \
    X("Carafe.inspect",        inspect,           MEDIUM, LOCAL, "Records and samples the program for a while, and writes the inspector's page.", \
      {"filename", TAKES_FILE, "run-%p.html", "The page, which only its owner can read", POSITIONAL}, \
      {"seconds", TAKES_INT, "10", "For how long"}, \
      {"stacks", TAKES_FILE, "", "A file for the samples as collapsed stacks"}, \
      {"steps", TAKES_INT, "0", "How many interpreted instructions to record"}, \
      {"methods", TAKES_STRING, "", "Of which methods, if not the program's own: p.Class::method, with * for any text"}, \
      {"-overwrite", TAKES_BOOLEAN, "false", "Replace files that exist"}) \
    X("Compiler.codecache",    code_cache,        LOW,    0,    "Prints how much of the code space is used.", NO_PARAMETERS) \
    X("Compiler.codelist",     code_list,         MEDIUM, 0,    "Lists the compiled methods.", NO_PARAMETERS) \
    X("GC.class_histogram",    class_histogram,   HIGH,   0,    "Counts the instances of each class, and their bytes.", \
      {"-all", TAKES_BOOLEAN, "false", "Do not collect first, and count garbage too"}, \
      {"-parallel", TAKES_INT, "0", "Has no effect"}) \
    X("GC.finalizer_info",     finalizer_info,    MEDIUM, JAVA, "Counts the objects that wait for their finalizers.", NO_PARAMETERS) \
    X("GC.heap_dump",          heap_dump,         HIGH,   LOCAL, "Writes the heap to a file in the HPROF format.", \
      {"filename", TAKES_FILE, REQUIRED, "The file, which only its owner can read", POSITIONAL}, \
      {"-all", TAKES_BOOLEAN, "false", "Do not collect first, and dump garbage too"}, \
      {"-gz", TAKES_INT, "0", "Compress it, from 1 (fast) to 9 (small)"}, \
      {"-overwrite", TAKES_BOOLEAN, "false", "Replace the file if it exists"}, \
      {"-parallel", TAKES_INT, "0", "How many threads write; 0 chooses"}) \
    X("GC.heap_info",          heap_info,         LOW,    0,    "Prints the size and use of each part of the heap.", NO_PARAMETERS) \
    X("GC.run",                collect,           HIGH,   0,    "Collects the whole heap.", NO_PARAMETERS) \
    X("GC.run_finalization",   run_finalization,  MEDIUM, JAVA, "Runs the finalizers that are due.", NO_PARAMETERS) \
    X("JVMTI.agent_load",      load_agent,        LOW,    JAVA | LOCAL, "Loads a Java agent or a JVMTI library.", \
      {"library path", TAKES_STRING, REQUIRED, "The absolute path of the jar or the library", POSITIONAL}, \
      {"agent option", TAKES_STRING, "", "What the agent is given", POSITIONAL}) \
    X("JVMTI.data_dump",       ask_agents_to_dump, HIGH,  JAVA, "Asks the JVMTI agents to dump their data.", NO_PARAMETERS) \
    X("ManagementAgent.start", start_remote_jmx,  LOW,    JAVA | LOCAL, "Starts the remote JMX agent.", \
      {"settings", TAKES_WORDS, "", "Its properties without com.sun.management., as in jmxremote.port=9010", POSITIONAL}) \
    X("ManagementAgent.start_local", start_local_jmx, LOW, JAVA | LOCAL, "Starts the JMX agent for JConsole and VisualVM on this machine.", NO_PARAMETERS) \
    X("ManagementAgent.status", jmx_status,       LOW,    JAVA | LOCAL, "Says which JMX agents are running.", NO_PARAMETERS) \
    X("ManagementAgent.stop",  stop_remote_jmx,   LOW,    JAVA | LOCAL, "Stops the remote JMX agent.", NO_PARAMETERS) \
    X("Thread.dump_to_file",   dump_threads,      MEDIUM, JAVA, "Writes the stacks of all threads, virtual ones too, to a file.", \
      {"filepath", TAKES_FILE, REQUIRED, "The file", POSITIONAL}, \
      {"-overwrite", TAKES_BOOLEAN, "false", "Replace the file if it exists"}, \
      {"-format", TAKES_STRING, "plain", "plain or json"}) \
    X("Thread.print",          print_threads,     MEDIUM, 0,    "Prints the stacks and locks of the platform threads, and any deadlock.", \
      {"-l", TAKES_BOOLEAN, "false", "Add the java.util.concurrent locks that each holds"}, \
      {"-e", TAKES_BOOLEAN, "false", "Add what each has allocated"}) \
    X("VM.classloader_stats",  loader_statistics, LOW,    0,    "Prints each class loader's classes and metaspace.", NO_PARAMETERS) \
    X("VM.classloaders",       loader_tree,       MEDIUM, 0,    "Prints the tree of class loaders.", \
      {"show-classes", TAKES_BOOLEAN, "false", "Add each one's classes"}, \
      {"verbose", TAKES_BOOLEAN, "false", "Add addresses"}, \
      {"fold", TAKES_BOOLEAN, "true", "Show equal loaders without children as one"}) \
    X("VM.command_line",       command_line,      LOW,    0,    "Prints how the VM was started.", NO_PARAMETERS) \
    X("VM.flags",              flags,             LOW,    0,    "Prints the options that were given or chosen.", \
      {"-all", TAKES_BOOLEAN, "false", "Print every option"}) \
    X("VM.metaspace",          metaspace,         MEDIUM, 0,    "Prints how much memory the classes take.", \
      {"basic", TAKES_BOOLEAN, "false", "Print only the totals"}, \
      {"show-loaders", TAKES_BOOLEAN, "false", "Add each class loader's share"}, \
      {"scale", TAKES_STRING, "KB", "The unit: 1, KB, MB or GB"}) \
    X("VM.native_memory",      native_memory,     MEDIUM, 0,    "Prints the memory of the heap, classes, stacks, code and the C heap.", \
      {"summary", TAKES_BOOLEAN, "false", "Print the sizes, as without an argument"}, \
      {"baseline", TAKES_BOOLEAN, "false", "Remember them instead"}, \
      {"summary.diff", TAKES_BOOLEAN, "false", "Add how they have changed since"}, \
      {"scale", TAKES_STRING, "KB", "The unit: 1, KB, MB or GB"}) \
    X("VM.set_flag",           set_flag,          LOW,    0,    "Changes one of the options that can change while the VM runs.", \
      {"flag name", TAKES_STRING, REQUIRED, "The option", POSITIONAL}, \
      {"string value", TAKES_STRING, "", "Its new value", POSITIONAL}) \
    X("VM.stringtable",        string_table,      MEDIUM, 0,    "Describes the table of interned strings.", \
      {"-verbose", TAKES_BOOLEAN, "false", "List the strings"}) \
    X("VM.system_properties",  system_properties, LOW,    JAVA, "Prints the system properties.", NO_PARAMETERS) \
    X("VM.uptime",             uptime,            LOW,    0,    "Prints how long the VM has run.", \
      {"-date", TAKES_BOOLEAN, "false", "Put the date first"}) \
    X("VM.version",            version,           LOW,    0,    "Prints the versions of the VM and the JDK.", NO_PARAMETERS) \
    X("help",                  help,              LOW,    0,    "Lists the commands, or explains one.", \
      {"command name", TAKES_STRING, "", "The command to explain", POSITIONAL}, \
      {"-all", TAKES_BOOLEAN, "false", "Explain all"})
// clang-format on

typedef enum {
    TAKES_BOOLEAN,
    TAKES_INT,
    TAKES_STRING,
    TAKES_FILE,  // in whose name %p stands for the process id
    TAKES_WORDS, // all that are left, joined by commas
} ParameterType;

#define PARAMETER_LIMIT 6

// It holds no pointer, so that loading the VM has none to relocate.
typedef struct {
    char name[16]; // empty after the last
    ParameterType type;
    char initial[12];
    char description[96];
    bool is_positional; // else it is given as NAME=VALUE
} Parameter;

typedef struct Request Request;

typedef struct {
    const char *name, *description;
    void (*run)(Request *request);
    const Parameter *parameters;
    uint8_t impact;
    bool runs_java, is_local;
} Command;

// One run of a command. The caller sets the first four.
struct Request {
    Thread *thread; // gets a java.lang.Thread if it has none and the command needs one
    Arena *arena;
    FILE *out;
    bool is_from_jmx;
    const char *refusal;
    const Command *command;
    const char *values[PARAMETER_LIMIT];
};

extern const Command commands[];
extern const size_t command_count;
const Command *command_named(const char *name); // or NULL

const char *command_impact(const Command *command);
const char *parameter_type_name(const Parameter *parameter);
bool parameter_is_required(const Parameter *parameter);

// These set `refusal` if the words make no sense, and leave pending what the command has thrown.
void command_run_line(Request *request, const char *line);
void command_run(Request *request, const char *name, const char *const *words, size_t count);

// Gives the request's thread a java.lang.Thread unless it has one. False if that throws.
bool request_enter_java(Request *request);

// For the commands themselves.

#define AS_DECLARATION(name, function, ...) void command_##function(Request *request);
COMMANDS(AS_DECLARATION)
#undef AS_DECLARATION

const char *request_text(const Request *request, const char *parameter);
bool request_flag(const Request *request, const char *parameter);
int64_t request_number(const Request *request, const char *parameter);

void request_refuse(Request *request, const char *format, ...) PRINTF_LIKE(2);
// Prints a byte[] that a Java method has returned, unless that threw.
void request_print_bytes(Request *request, Value bytes);

// What attach asks for outside the table.
void load_agent(Request *request, const char *library, bool is_path, const char *agent_options);
void print_flag(Request *request, const char *name);
