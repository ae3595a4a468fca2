// What the files of the warm cache share: its keys, its two stores, and the kinds of record.
#pragma once

#include "cache/folder.h"
#include "cache/store.h"
#include "jit/portable.h"

// ---- warm_cache.c

typedef enum { RECORD_CODE, RECORD_PROFILE, RECORD_VERIFICATION, RECORD_CLASS_FILE, RECORD_SHAPE } RecordKind;

uint64_t record_key(RecordKind kind, uint64_t fingerprint, uint32_t number);

static inline uint16_t method_number(const Method *method) {
    return (uint16_t)(method - method->holder->methods);
}
static inline uint64_t method_record_key(RecordKind kind, const Method *method) {
    return record_key(kind, method->holder->fingerprint, method_number(method));
}

// From the program's store, or else the JDK's. Any thread.
Record record_read(Arena *arena, uint64_t key);

// Installing the JDK's code would only slow the shortest runs down, so its methods are passed over until the
// run has called enough of them. Any thread.
bool is_too_early_for(const MethodBody *body);
bool got_hot_too_early(const MethodBody *body);

typedef struct {
    const char *name; // NULL until it is known
    uint64_t id;
    Store store;
} Program;

extern Program program;

// For the builder, which has closed their descriptors. The program's may have been replaced meanwhile.
void reopen_stores(const Folder *folder);

// ---- misses.c

typedef enum {
    NATURE_NEWS,    // the cache has no code that fits the program as it is now
    NATURE_PASSING, // the code may fit later in the run
    NATURE_LASTING,
} MissNature;

// clang-format off
//    name             nature   explanation
#define MISSES(X) \
    X(ABSENT,          NEWS,    "new, or its class has changed") \
    X(DAMAGED,         NEWS,    "its record is damaged") \
    X(CHANGED,         NEWS,    "a class that it relies on has changed") \
    X(NOT_LOADED,      PASSING, "a class that it relies on was not loaded in time") \
    X(NOT_INITIALIZED, PASSING, "a class that it relies on was not initialized in time") \
    X(NOT_LINKED,      PASSING, "it could not be linked ahead of need") \
    X(OVERRIDDEN,      LASTING, "a class that it relies on has a new subclass") \
    X(OTHER_FLAG,      PASSING, "a static final boolean has another value") \
    X(OTHER_MACHINE,   PASSING, "it needs what this machine or heap lacks") \
    X(NO_ROOM,         PASSING, "there was no room for its code") \
    X(GIVEN_UP,        LASTING, "its cached code was given up") \
    X(HOTTER,          LASTING, "it ran much more often than before") \
    X(REFUSED,         LASTING, "its code cannot be kept") \
    X(STEPPED,         LASTING, "a class that it relies on was being stepped") \
    X(DUPLICATE,       LASTING, "its class, or a supertype, was defined twice")
// clang-format on

typedef enum {
#define AS_ENUM(name, nature, explanation) MISS_##name,
    MISSES(AS_ENUM)
#undef AS_ENUM
        MISS_KIND_COUNT,
    NO_MISS = MISS_KIND_COUNT
} Miss;

MissNature miss_nature(Miss miss);

// A method that had to be compiled in this run.
typedef struct {
    Method *method;
    Miss miss;
    const char *culprit; // a class's name, or ""
    uint8_t attempts;    // how many builders in a row have made its code in vain
} ColdMethod;

typedef VECTOR(ColdMethod) ColdMethods;

void misses_initialize(void);
// Any thread. A miss counts only if the method goes on to get hot.
void note_hit(const Method *method);
void note_miss(const Method *method, Miss miss, Text culprit);

// These in a pause.
ColdMethods cold_methods(Arena *arena);
uint32_t count_news(const ColdMethods *methods);
uint32_t news_for_a_build(void);
void log_summary(const ColdMethods *methods);
void write_report(const Folder *folder, const ColdMethods *methods);

// ---- atlas.c: in the builder, what lies at an address, and which class has a fingerprint.

typedef enum { EXTENT_CLASS, EXTENT_METHODS, EXTENT_MIRROR_SLOT } ExtentKind;

typedef struct {
    uint32_t start, size;
    ExtentKind kind;
    Class *type;
} Extent;

typedef VECTOR(Class *) Classes;

typedef struct {
    Classes classes;
    VECTOR(Extent) extents;
    Table by_fingerprint;
} Atlas;

Classes list_classes(Arena *arena); // arrays and primitive types too
Atlas atlas_draw(Arena *arena, Classes classes);
const Extent *atlas_find(const Atlas *atlas, uint32_t address); // or NULL
Class *atlas_class(const Atlas *atlas, uint64_t fingerprint);   // or NULL

// ---- code_reader.c and code_writer.c

Recall recall_code(Thread *thread, MethodBody *body);
uint8_t code_attempts(const Method *method); // as its record has it
// Compiles the method, and adds a record of its code, or of why there is none.
void save_code(Thread *thread, StoreWriter *writer, const Atlas *atlas, const ColdMethod *cold);

// ---- profiles.c

// Adds what earlier runs have counted to the class's profiles, and records those that have news.
void merge_profiles(StoreWriter *writer, const Atlas *atlas, Class *type);

// ---- classes.c

typedef struct {
    _Atomic uint32_t linked, verified;   // how many needed the verifier, and how many of those it ran for
    _Atomic uint32_t deflated, inflated; // likewise
    _Atomic uint32_t large, parsed;
} ClassCounts;

extern ClassCounts class_counts;

void classes_initialize(void);
void save_classes(StoreWriter *writer);

// ---- builder.c

// In a pause. Returns at once, unless -XX:-WarmCacheInBackground. False if no builder was started.
bool fork_builder(Thread *thread, Folder *folder, const ColdMethods *methods, bool run_goes_on);
