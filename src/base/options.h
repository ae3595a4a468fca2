// The command line. Written once at start, but for what option_change allows, and read by anyone afterwards.
#pragma once

#include "base/arena.h"

#include <stdio.h>

// Every -XX option. Parsing, -XX:+PrintFlagsFinal, the diagnostic bean and docs/options.md read this table.
// Types: FLAG (bool), NUMBER (int64_t), SIZE (size_t, with k, m or g), REAL (double), STRING (const char *).
// clang-format off
//    name                       field                      type    default  explanation
#define OPTIONS(X) \
    X(InitialHeapSize,           initial_heap_size,         SIZE,   0,     "The heap's first size (-Xms); 0 chooses it") \
    X(MaxHeapSize,               max_heap_size,             SIZE,   0,     "The heap's limit (-Xmx); 0 is a quarter of memory") \
    X(NewSize,                   new_size,                  SIZE,   0,     "The young generation's first size (-Xmn sets both); 0 chooses it") \
    X(MaxNewSize,                max_new_size,              SIZE,   0,     "The young generation's limit; 0 chooses it") \
    X(MaxRAMPercentage,          max_ram_percentage,        REAL,   25,    "The heap's limit as a share of memory, without -Xmx") \
    X(MinHeapFreeRatio,          min_free_percent,          NUMBER, 0,     "The least percent of the old generation that is free after it is collected") \
    X(MaxHeapFreeRatio,          max_free_percent,          NUMBER, 100,   "The most; the rest goes back to the system") \
    X(NewRatio,                  new_ratio,                 NUMBER, 2,     "The old generation's limit, as a multiple of the young one's") \
    X(SurvivorRatio,             survivor_ratio,            NUMBER, 8,     "Eden, as a multiple of each survivor space") \
    X(MaxTenuringThreshold,      max_tenuring_threshold,    NUMBER, 15,    "Young collections that an object may survive and stay young") \
    X(TargetSurvivorRatio,       target_survivor_ratio,     NUMBER, 50,    "Percent of a survivor space beyond which objects are promoted sooner") \
    X(PretenureSizeThreshold,    pretenure_size_threshold,  SIZE,   0,     "Larger objects start in the old generation; 0 is off") \
    X(G1HeapRegionSize,          region_size,               SIZE,   0,     "The size of a region, under every collector; 0 chooses it") \
    X(UseTLAB,                   use_tlab,                  FLAG,   true,  "Allocate from thread-local buffers") \
    X(SoftRefLRUPolicyMSPerMB,   soft_reference_ms_per_mib, NUMBER, 1000,  "How long an unused soft reference is kept, for each free MiB") \
    X(DisableExplicitGC,         disable_explicit_gc,       FLAG,   false, "System.gc does nothing") \
    X(ExitOnOutOfMemoryError,    exit_on_out_of_memory,     FLAG,   false, "End with status 3 when the heap is exhausted") \
    X(CrashOnOutOfMemoryError,   crash_on_out_of_memory,    FLAG,   false, "End with a crash report then") \
    X(OnOutOfMemoryError,        out_of_memory_commands,    STRING, NULL,  "A shell command to run the first time; %p is the process id; may be repeated") \
    X(HeapDumpOnOutOfMemoryError, dump_on_out_of_memory,    FLAG,   false, "Write a heap dump the first time") \
    X(HeapDumpPath,              heap_dump_path,            STRING, NULL,  "Its file, or the folder for java_pidPID.hprof; %p is the process id") \
    X(HeapDumpGzipLevel,         heap_dump_gzip_level,      NUMBER, 0,     "Compress it, from 1 (fast) to 9 (small); 0 does not") \
    X(VerifyBeforeGC,            verify_before_gc,          FLAG,   false, "Check the whole heap before each pause") \
    X(VerifyAfterGC,             verify_after_gc,           FLAG,   false, "Check the whole heap after each pause") \
    X(UseSerialGC,               use_serial_gc,             FLAG,   false, "Collect on one thread") \
    X(UseParallelGC,             use_parallel_gc,           FLAG,   false, "Collect on several threads") \
    X(UseConcMarkSweepGC,        use_cms_gc,                FLAG,   false, "Mark and sweep the old generation while the program runs") \
    X(UseG1GC,                   use_g1_gc,                 FLAG,   false, "Mark while the program runs, and evacuate the old regions with most garbage") \
    X(ParallelGCThreads,         parallel_gc_threads,       NUMBER, 0,     "Threads that work in a pause; 0 chooses") \
    X(ConcGCThreads,             concurrent_gc_threads,     NUMBER, 0,     "Threads that mark while the program runs; 0 chooses") \
    X(MaxGCPauseMillis,          max_pause_millis,          NUMBER, 200,   "G1's pause goal") \
    X(InitiatingHeapOccupancyPercent, initiating_percent,        NUMBER, 45,    "If given, G1 marks when old regions fill this much of the heap") \
    X(CMSInitiatingOccupancyFraction, cms_initiating_fraction,   NUMBER, -1,    "CMS marks when the old generation is this full; -1 chooses") \
    X(ExplicitGCInvokesConcurrent, explicit_gc_is_concurrent, FLAG,   false, "System.gc runs a concurrent cycle under G1 and CMS") \
    X(ShrinkWhenIdle,            shrink_when_idle,          FLAG,   true,  "Collect and give memory back when the program idles") \
    X(PrintGC,                   print_gc,                  FLAG,   false, "Print a line for each pause, as JDK 8 did (-verbose:gc)") \
    X(PrintGCDetails,            print_gc_details,          FLAG,   false, "The same with each generation, and the heap at exit") \
    X(PrintTenuringDistribution, print_tenuring_distribution, FLAG,   false, "Add the ages of the survivors to those lines") \
    X(PrintGCTimeStamps,         print_gc_time_stamps,      FLAG,   false, "Add the uptime") \
    X(PrintGCDateStamps,         print_gc_date_stamps,      FLAG,   false, "Add the date and time") \
    X(UseGCLogFileRotation,      rotate_gc_log,             FLAG,   false, "Rotate the file of -Xloggc") \
    X(NumberOfGCLogFiles,        gc_log_file_count,         NUMBER, 5,     "Older files that are kept") \
    X(GCLogFileSize,             gc_log_file_size,          SIZE,   8388608, "The size at which it is rotated") \
    \
    X(ThreadStackSize,           thread_stack_kib,          NUMBER, 1024,  "A thread's stack in KiB (-Xss)") \
    X(ReduceSignalUsage,         reduce_signal_usage,       FLAG,   false, "Leave SIGHUP, SIGINT, SIGQUIT and SIGTERM alone (-Xrs)") \
    X(ActiveProcessorCount,      active_processor_count,    NUMBER, -1,    "Processors to use; -1 asks the system") \
    X(MaxRAM,                    max_ram,                   SIZE,   0,     "The machine's memory, for choosing sizes; 0 asks the system") \
    X(UseContainerSupport,       use_container_support,     FLAG,   true,  "Follow the memory and processor limits of control groups") \
    \
    X(BootImage,                 boot_image,                STRING, NULL,  "The boot image's file, if not lib/server/boot.image") \
    X(ClassUnloading,            class_unloading,           FLAG,   true,  "Free the classes of unreachable loaders (-Xnoclassgc turns it off)") \
    X(MetaspaceSize,             metaspace_size,            SIZE,   22020096, "How much metadata that could be unloaded starts the first collection") \
    X(MaxMetaspaceSize,          max_metaspace_size,        SIZE,   0,     "The limit of class metadata; 0 is all the room there is") \
    X(MaxDirectMemorySize,       max_direct_memory_size,    SIZE,   0,     "The limit of direct buffers; 0 is the heap's limit") \
    X(MaxJavaStackTraceDepth,    max_stack_trace_depth,     NUMBER, 1024,  "Frames kept in a stack trace; 0 keeps all") \
    X(StackTraceInThrowable,     keep_stack_traces,         FLAG,   true,  "Give each exception a stack trace") \
    X(ShowHiddenFrames,          show_hidden_frames,        FLAG,   false, "Keep the frames of lambdas' classes and method handles in stack traces") \
    X(RestrictContended,         restrict_contended,        FLAG,   true,  "Pad @Contended fields only in the JDK's classes") \
    X(ShowCodeDetailsInExceptionMessages, helpful_null_messages, FLAG, true, "Say what was null in a NullPointerException") \
    \
    X(BytecodeVerificationRemote, verify_remote,            FLAG,   true,  "Verify classes that are not the JDK's (-Xverify:none turns it off)") \
    X(BytecodeVerificationLocal, verify_local,              FLAG,   false, "Verify the JDK's classes too (-Xverify:all)") \
    X(EnableDynamicAgentLoading, dynamic_agent_loading,     FLAG,   true,  "Let tools load agents into the running VM; giving it silences the warning") \
    X(CheckJNICalls,             check_jni,                 FLAG,   false, "Check native code's use of JNI (-Xcheck:jni): see jni.md") \
    X(LinkStandardBootstraps,    link_standard_bootstraps,  FLAG,   true,  "Link lambdas, concatenation, records and switches inside the VM") \
    \
    X(UseCompiler,               use_compiler,              FLAG,   true,  "Compile hot methods (-Xint turns it off)") \
    X(UseInterpreter,            use_interpreter,           FLAG,   true,  "Interpret cold methods (-Xcomp turns it off)") \
    X(BackgroundCompilation,     background_compilation,    FLAG,   true,  "Run on while a method is compiled (-Xbatch turns it off)") \
    X(TieredStopAtLevel,         top_tier,                  NUMBER, 4,     "0 interprets; 1 is the quick gear alone, 2 and 3 with profiles; 4 adds the full gear") \
    X(ReservedCodeCacheSize,     code_space_size,           SIZE,   197132288, "The limit of compiled code, at most 188m") \
    X(CompileCommand,            compile_commands,          STRING, NULL,  "COMMAND,Class::method, with * for any text; may be repeated") \
    X(CompileCommandFile,        compile_command_file,      STRING, NULL,  "A file with one such command on each line") \
    X(CompileOnly,               compile_only,              STRING, NULL,  "Compile only these methods, separated by commas") \
    X(PrintInlining,             print_inlining,            FLAG,   false, "Print which calls each compilation inlined, and why") \
    X(PrintIR,                   print_ir,                  FLAG,   false, "Print each compilation's graph after each pass") \
    X(PrintAssembly,             print_assembly,            FLAG,   false, "Print each compilation's machine code") \
    X(PrintCompilation,          print_compilation,         FLAG,   false, "Print a line for each compilation") \
    X(CITime,                    print_compiler_times,      FLAG,   false, "Print the compiler's speed at exit") \
    X(PerfMap,                   perf_map,                  FLAG,   false, "Name all generated code in /tmp/perf-PID.map, for perf") \
    \
    X(WarmCache,                 warm_cache,                FLAG,   true,  "Start with the code that earlier runs have left, and add to it") \
    X(WarmCacheDir,              warm_cache_folder,         STRING, NULL,  "Where; by default carafe in $XDG_CACHE_HOME or ~/.cache") \
    X(WarmCacheSize,             warm_cache_size,           SIZE,   1073741824, "The limit of that folder; one program gets a quarter at most") \
    X(WarmCacheInBackground,     warm_cache_in_background,  FLAG,   true,  "Add to it after the program has ended; otherwise the end waits") \
    \
    X(Inspect,                   inspect,                   STRING, NULL,  "Record the run, and write the inspector's page to this file (carafe inspect)") \
    X(TraceBytecodes,            trace_bytecodes,           FLAG,   false, "Print each step, with its values and what it does (carafe trace)") \
    X(InspectMethods,            inspect_methods,           STRING, NULL,  "The methods that those step, if not the program's own; may be repeated") \
    X(InspectSteps,              inspect_steps,             NUMBER, 100000, "After how many steps they stop stepping") \
    X(InspectSourcePath,         inspect_source_path,       STRING, NULL,  "Where they look for source files") \
    X(InspectMarkingDelay,       inspect_marking_delay,     NUMBER, 0,     "Milliseconds that a concurrent marker waits after each object that the page shows") \
    X(PrintLayout,               print_layout,              STRING, NULL,  "Print where this class's instances have their fields, and exit (carafe layout)") \
    \
    X(Profile,                   profile,                   STRING, NULL,  "Sample the run, and write collapsed stacks to this file (carafe profile)") \
    X(ProfileInterval,           profile_interval,          NUMBER, 4,     "Milliseconds of a thread's processor time between its samples") \
    X(DebugNonSafepoints,        maps_instructions,         FLAG,   false, "Note which inlined method each compiled instruction is of, as profiling does") \
    X(PreserveFramePointer,      preserve_frame_pointer,    FLAG,   false, "Chain Java frames through rbp, so that perf sees whole stacks; turns PerfMap on") \
    X(DisableAttachMechanism,    disable_attach,            FLAG,   false, "Let no tool attach: see tools.md") \
    X(StartAttachListener,       start_attach_listener,     FLAG,   false, "Listen for tools without waiting for their signal, as -Xrs does") \
    X(UsePerfData,               use_perf_data,             FLAG,   true,  "Keep the counters that jps and jstat read") \
    X(PerfDisableSharedMem,      hide_perf_data,            FLAG,   false, "Write no file of them") \
    \
    X(PrintFlagsFinal,           print_flags,               FLAG,   false, "Print every option's value at start") \
    X(PrintCommandLineFlags,     print_chosen_flags,        FLAG,   false, "Print the options that were given or chosen, in one line") \
    X(PrintWarnings,             print_warnings,            FLAG,   true,  "Warn of options that have no effect, and of replaced native methods") \
    X(DisplayVMOutputToStderr,   output_to_stderr,          FLAG,   false, "Print the VM's reports on standard error; -Xlog names its own output") \
    X(ErrorFile,                 error_file,                STRING, NULL,  "Where a crash report goes; %p is the process id") \
    X(Help,                      print_help,                FLAG,   false, "Print this reference and exit") \
    X(IgnoreUnrecognizedVMOptions, ignore_unrecognized,     FLAG,   false, "Pass over unknown options in silence") \
    \
    X(Stress,                    stress,                    STRING, NULL,  "Any of gc,jit,deopt,cache: do those at random moments") \
    X(StressSeed,                stress_seed,               NUMBER, 0,     "The seed of -XX:Stress") \
    X(StressRate,                stress_rate,               NUMBER, 1,     "Multiplies how often -XX:Stress strikes")
// clang-format on

typedef bool OptionFLAG;
typedef int64_t OptionNUMBER;
typedef size_t OptionSIZE;
typedef double OptionREAL;
typedef const char *OptionSTRING;

typedef struct {
    const char *key, *value;
} Property;

typedef struct {
    const char *name; // a class, a package (then `is_package`), in dotted form
    bool is_package, enabled;
} AssertionRule;

typedef struct {
    const char *library, *options; // the second may be NULL
    bool is_path, is_xrun;
} AgentOption;

// What -Xshare asks of the boot image.
typedef enum { SHARING_AUTO, SHARING_ON, SHARING_OFF, SHARING_DUMP } Sharing;

typedef struct {
#define AS_FIELD(name, field, type, initial, explanation) Option##type field;
    OPTIONS(AS_FIELD)
#undef AS_FIELD
    VECTOR(const char *) arguments; // as given, for RuntimeMXBean
    bool starts_management_agent;   // any -Dcom.sun.management... does
    VECTOR(Property) properties;    // -D, and the module options as jdk.module.*; each key once
    VECTOR(AssertionRule) assertion_rules;
    VECTOR(AgentOption) agents;
    const char *gc_log_path; // -Xloggc:, or NULL
    const char *java_home;
    const char *boot_class_path; // -Xbootclasspath/a:, or NULL
    Sharing sharing;
    bool user_assertions, system_assertions;
    bool enable_preview, finalization;
    bool is_debuggable; // an agent has asked at start for what debuggers need: see docs/agents.md
    bool verbose_class, verbose_gc;
} Options;

extern Options options;

// Where the VM prints what it was asked to report, and why it cannot go on.
static inline FILE *vm_output(void) { return options.output_to_stderr ? stderr : stdout; }

// Parses JAVA_TOOL_OPTIONS, the arguments and _JAVA_OPTIONS. On a bad one, prints why and returns false.
[[nodiscard]] bool options_parse(int count, const char *const *arguments, bool ignore_unrecognized);

const char *options_property(const char *key); // or NULL

// For agents, before the library has asked for the properties. Both copy their arguments.
void options_set_property(const char *key, const char *value);
void options_append_boot_class_path(const char *path);

// A row of the table, with where its value came from.
typedef enum { OPTION_FLAG, OPTION_NUMBER, OPTION_SIZE, OPTION_REAL, OPTION_STRING } OptionType;
typedef enum {
    ORIGIN_DEFAULT,
    ORIGIN_COMMAND_LINE,
    ORIGIN_ENVIRONMENT,
    ORIGIN_FILE,
    ORIGIN_MANAGEMENT,
    ORIGIN_ATTACH
} OptionOrigin;

typedef struct {
    const char *name;
    void *value; // its field in `options`
    OptionType type;
    OptionOrigin origin;
} OptionRow;

extern OptionRow option_rows[];
extern const size_t option_row_count;

OptionRow *option_find(Text name); // or NULL

// Whether the user set that field: option_was_given(&options.max_heap_size).
bool option_was_given(const void *field);

// Prints what -XX:+PrintFlagsFinal and -XX:+PrintCommandLineFlags ask for.
// Call once the heap has written the sizes that it chose into `options`.
void options_print(void);
void options_print_chosen(FILE *out);
void options_print_all(FILE *out);

// As in "-XX:+UseG1GC".
const char *option_as_argument(Arena *arena, const OptionRow *row);

// A few options are read anew at each use, and any thread may change those. NULL, or why it could not.
bool option_is_writable(const OptionRow *row);
const char *option_change(Text name, const char *value, OptionOrigin origin);

// Reads and closes a file that a person has written. False, once it has said why, unless that is text.
bool options_read_text(FILE *file, const char *path, char **text);
