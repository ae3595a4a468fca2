// The recording that is under way: what the recorder's files share.
//
// Threads: one lock guards all of it, and every function here and in the other private headers is called with
// that held. Its holder never passes a safepoint, so a pause always finds it free.
#pragma once

#include "base/events.h"
#include "base/table.h"
#include "gc/heap.h"
#include "recorder/json.h"
#include "recorder/recorder.h"
#include "thread/stack.h"

// The page's lists, with the KiB of JSON that each may take. One without a budget holds what
// the others refer to, or is bounded by its writer.
// clang-format off
#define LISTS(X) \
    X(LOADERS, "loaders", 0)              X(CLASSES, "classes", 0)                  X(METHODS, "methods", 0) \
    X(THREADS, "threads", 0)              X(STACKS, "stacks", 8192)                 X(OBJECTS, "objects", 4096) \
    X(STEP_PARTS, "stepParts", 0)         X(LISTINGS, "listings", 8192)             X(SOURCES, "sources", 0) \
    X(CLASS_EVENTS, "classEvents", 8192)  X(REQUESTS, "requests", 2048)             X(POOLS, "pools", 2048) \
    X(RESOLUTIONS, "resolutions", 1024)   X(STATICS, "statics", 1024)               X(INTERNED, "interned", 512) \
    X(LAYOUTS, "layouts", 0)              X(MOVES, "moves", 2048)                   X(PAUSES, "pauses", 8192) \
    X(PHASES, "phases", 1024)             X(HEAPS, "heaps", 0)                      X(MARKS, "marks", 1024) \
    X(COLLECTION_SETS, "collectionSets", 1024)                                      X(NATIVES, "natives", 256) \
    X(COMPILATIONS, "compilations", 8192) X(INVALIDATIONS, "invalidations", 1024)   X(LOCKS, "locks", 0) \
    X(DEOPTIMIZATIONS, "deoptimizations", 2048)                                     X(SAMPLES, "samples", 8192) \
    X(ALLOCATIONS, "allocations", 0)      X(HUMONGOUS, "humongous", 0)              X(UNCAUGHT, "uncaught", 64) \
    X(CACHE_MISSES, "cacheMisses", 1024)

// What stays exact whatever the lists leave out, and by how much each is divided for the page.
#define TOTALS(X) \
    X(steps, "steps", 1)                          X(processor_nanos, "processorTime", 1000) \
    X(peak_resident, "peakResident", 1)           X(classes_loaded, "classesLoaded", 1) \
    X(classes_from_image, "classesFromImage", 1)  X(classes_unloaded, "classesUnloaded", 1) \
    X(load_nanos, "loadTime", 1000)               X(verify_nanos, "verifyTime", 1000) \
    X(initialize_nanos, "initializeTime", 1000)   X(pauses, "pauses", 1) \
    X(pause_nanos, "pauseTime", 1000)             X(longest_pause, "longestPause", 1000) \
    X(concurrent_nanos, "concurrentTime", 1000)   X(allocated, "allocated", 1) \
    X(promoted, "promoted", 1)                    X(peak_heap, "peakHeap", 1) \
    X(compilations, "compilations", 1)            X(warm_compilations, "warmCompilations", 1) \
    X(compile_nanos, "compileTime", 1000)         X(deoptimizations, "deoptimizations", 1) \
    X(lock_nanos, "lockWaitTime", 1000)           X(metaspace, "metaspace", 1) \
    X(code_space, "codeSpace", 1)                 X(interned_strings, "internedStrings", 1) \
    X(cache_misses, "cacheMisses", 1)

// The events that are recorded, and the function that each goes to.
#define RECORDED_EVENTS(X) \
    X(ClassLoaded, record_load)               X(ClassLinked, record_link) \
    X(ClassUnloaded, record_unload)           X(ClassWorkBegan, record_work_begin) \
    X(ClassWorkEnded, record_work_end)        X(LoaderAsked, record_question) \
    X(LoaderAnswered, record_answer)          X(ConstantResolved, record_resolution) \
    X(StringInterned, record_interning)       X(InstructionReached, record_step) \
    X(ThreadEnded, record_thread_end)         X(ExceptionUncaught, record_uncaught) \
    X(LockAwaited, record_lock_wait)          X(AllocatedSlowly, record_allocation) \
    X(PauseBegan, record_pause_begin)         X(PauseEnded, record_pause_end) \
    X(PhaseEnded, record_phase)               X(GroupConsidered, record_group) \
    X(MarkingAdvanced, record_marking)        X(NativeBound, record_binding) \
    X(MethodCompiled, record_compilation)     X(CodeInvalidated, record_invalidation) \
    X(FrameDeoptimized, record_deoptimization) X(JavaThreadStarted, record_thread_start) \
    X(ClassRedefined, record_redefinition)    X(InliningDecided, want_inlining_decisions) \
    X(CacheMissed, record_cache_miss)

// The files that keep state. At the end, in a pause, each writes out what is left and forgets it all.
#define RECORDING_FILES(X) \
    X(steps) X(objects) X(requests) X(pauses) X(heap_states) X(marking) X(compiler) X(sites) X(sources) \
    X(threads) X(names)
// clang-format on

#define AS_DECLARATION(name, function) void function(const name##Event *event);
RECORDED_EVENTS(AS_DECLARATION)
#undef AS_DECLARATION

#define AS_DECLARATION(name) void name##_finish_recording(void);
RECORDING_FILES(AS_DECLARATION)
#undef AS_DECLARATION

typedef enum {
#define AS_ENUM(name, key, budget) LIST_##name,
    LISTS(AS_ENUM)
#undef AS_ENUM
        LIST_COUNT
} List;

typedef struct {
    char key[16];
    uint32_t budget;
} ListInfo;

extern const ListInfo list_info[];

// Once a list has this much, all of them are packed into a part.
#define BATCH_SIZE (64 * KIB)

typedef struct {
    Json json;          // its records since the last batch, without brackets around them
    size_t packed_size; // of the earlier ones, as text
    int32_t count;
    int64_t left_out;
} Records;

typedef struct {
    const char *name;
    Text compressed;
} Part;

// One table maps numbers of several kinds to what the recorder keeps about them.
typedef enum {
    ENTRY_LOADER,
    ENTRY_THREAD,
    ENTRY_VIRTUAL_THREAD,
    ENTRY_STACK,
    ENTRY_WORKS,
    ENTRY_REQUESTS,
    ENTRY_STEPPED_CLASS,
    ENTRY_STEPPED_BODY,
    ENTRY_STEPPED_THREAD,
    ENTRY_LAYOUT,
    ENTRY_SOURCE,
    ENTRY_SOURCE_OF_CLASS,
    ENTRY_SAMPLED_THREAD,
    ENTRY_ALLOCATION_SITE,
    ENTRY_LOCK_SITE,
    ENTRY_KIND_COUNT
} EntryKind;

typedef struct {
    RecorderSettings settings;
    int64_t began_at; // the uptime; 0 if it began with the VM
    Arena arena;      // until the recording is written
    Arena scratch;    // until the lock is released
    Records lists[LIST_COUNT];
    bool has_batch;
    Json omissions;
    VECTOR(Part) parts;
    Table entries;
    VECTOR(struct Entry *) retired_entries[ENTRY_KIND_COUNT];
    struct {
#define AS_FIELD(field, key, divisor) int64_t field;
        TOTALS(AS_FIELD)
#undef AS_FIELD
    } totals;
} Recording;

extern Recording recording;

// Takes the lock, unless nothing is being recorded.
[[nodiscard]] bool recording_enter(void);
void recording_leave(void);

// ---- recording.c

// When something happened, on both of the page's axes.
typedef struct {
    int64_t nanos, step;
} Moment;

static inline Moment moment_at(int64_t nanos) { return (Moment){nanos, recording.totals.steps}; }
static inline Moment moment_now(void) { return moment_at(os_uptime_nanos()); }

// False, and counted, if a record would exceed the list's budget. The last quarter is kept for notable ones.
bool list_has_room(List list, bool is_notable);
// The same for a long series: from half the budget on, ever fewer are taken, so that it still spans the run.
bool list_takes_turn(List list, int64_t number);
// These open a record's brace, whatever the budget. Close it before the lock is released, which may end a
// batch.
Json *record_open(List list);
Json *record_open_at(List list, Moment moment);
static inline void record_close(Json *json) { json_close(json, '}'); }
// Opens a record of the present moment, or returns NULL if there is no room.
Json *record_now(List list);

// Tells the page's reader what is missing. A negative count is unknown.
void recording_omit(const char *what, int64_t count, const char *why);

// A text that lasts until the lock is released.
const char *phrase(const char *format, ...) PRINTF_LIKE(1);

void *entry_find(EntryKind kind, uint64_t key);            // or NULL
void *entry_of(EntryKind kind, uint64_t key, size_t size); // a new one is zeroed, or a retired one
void entry_forget(EntryKind kind, uint64_t key);
// Keeps it for another key, with the vectors that it has. Returns it for the caller to empty, or NULL.
void *entry_retire(EntryKind kind, uint64_t key);

// ---- names.c: ids, which are given at the first mention.

#define NO_ID (-1)

int loader_id(const Loader *loader);
int class_id(const Class *type);
int class_id_with_source(const Class *type, const char *source);
int method_id(const Method *method);
bool has_id(const void *metadata); // a class or a method
// The innermost frames from where the walk is; NO_ID if there are none.
int stack_id(StackWalk walk);
int stack_id_of_frames(const SampledFrame *frames, uint32_t count);
// Its memory is about to be reused.
void names_forget_class(const Class *type);

bool class_is_own(const Class *type);                // the program's, and not the JDK's
const char *class_java_name(const Class *type);      // "p.A", "int[]"
const char *class_simple_name(const Class *type);    // "A"
const char *class_file_name(const Class *type);      // of its source, or NULL
const char *method_short_name(const Method *method); // "A.f"
const char *without_package(const char *name);

// An instruction, in a form that outlives its class.
typedef struct {
    int method, bci, line;
} Place;

Place place_of(const MethodBody *body, int bci); // for NULL, one that is not written
void write_place_members(Json *json, Place place);
void write_place(Json *json, const char *key, Place place);

// ---- The other files

// At the start, in a pause.
void names_begin_recording(void);
void threads_begin_recording(void);
void classes_begin_recording(void);
void heap_states_begin_recording(void);

// threads.c. A thread that carries a virtual one stands for that.
int thread_id(const Thread *thread);
const char *thread_name(const Thread *thread);

// heap_states.c. `pause` counts from the start of the recording, and `gc` is the logs' number.
void heap_states_add(const char *when, int64_t pause, int64_t gc, bool has_new_sets);

// pauses.c
uint32_t latest_pause_id(void);
bool recording_is_in_pause(void);

// classes.c. Why the current thread works on a class, and the instruction that is behind it.
typedef struct {
    const char *why;
    Place place;
} Trigger;

Trigger trigger_find(Text name);

// requests.c: a search by the VM, and the end of a definition, which may have failed.
void request_begin_search(const Loader *loader, Text name);
void request_end_search(Text name, const Class *type, bool was_refused);
void request_note_definition(Text name, const Class *type);

// sources.c. A class's source is looked for once, also in the folder of `origin`; it is absent if not found.
void sources_note_origin(int type, const char *origin);
Text source_of(const Class *type);

// These retire what their files keep for a thread that has ended.
void classes_end_thread(uint64_t id);
void requests_end_thread(uint64_t id);
void sites_end_thread(uint64_t id);
void steps_end_thread(int recorded_id);

// sites.c
void sites_sweep(WeakUpdate *update);
void sites_note_pause(bool has_evacuated);

// parts.c. Steps are slow anyway, and their size is what limits them; the rest competes with the program.
typedef enum { PACK_QUICKLY = 1, PACK_TIGHTLY = 5 } Effort; // libdeflate's levels
// Compresses an array, given without its brackets; empties it, and returns the part's size.
size_t parts_add(const char *name, Json *elements, Effort effort);
void parts_add_batch(void);    // while no record is open
void parts_add_main(Text run); // the members of that object
void parts_release(void);

// page.c
// Both return NULL, or why not. The second needs no lock once the recording is over.
const char *page_check(Arena *arena, const char *path);
const char *page_write(Arena *arena, const char *path);
