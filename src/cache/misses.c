// Which methods got hot without code from the cache, and why: the builder's work, the log, and `carafe cache
// why`.
#include "base/log.h"
#include "base/options.h"
#include "cache/records.h"
#include "loader/fingerprint.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

// Bounds the memory of a run that keeps making classes.
#define NOTE_LIMIT 50000
#define NOTE_BYTES_LIMIT (16 * MIB) // a class that is defined again and again misses each time
// A build is worth a process from so many methods on, and from such a share of those that the cache had.
#define LEAST_NEWS 60
#define CLASSES_FOR_A_METHOD 3
#define RETRIES_FOR_A_METHOD 2
#define HITS_FOR_EACH_NEWS 100
// A method that so many builders have failed to keep warm starts no further one.
#define ATTEMPT_LIMIT 2

// Its class may be unloaded, so only the JDK's, which never are, are pointed to.
typedef struct {
    uint64_t key, fingerprint;
    Class *lasting_holder;
    uint16_t number;
    bool is_hot;
    Miss miss;
    const char *culprit;
} Note;

static const char *const explanations[] = {
#define AS_TEXT(name, nature, explanation) explanation,
    MISSES(AS_TEXT)
#undef AS_TEXT
};

MissNature miss_nature(Miss miss) {
    static const MissNature natures[] = {
#define AS_NATURE(name, nature, explanation) NATURE_##nature,
        MISSES(AS_NATURE)
#undef AS_NATURE
    };
    return natures[miss];
}

static Mutex lock;
static Arena note_arena;
static Table notes;
static VECTOR(Note *) hot_notes;
static _Atomic uint32_t hit_count, duplicate_count;

static const char *describe(Arena *arena, const Method *method, const char *culprit) {
    return arena_printable(arena, arena_format(arena, *culprit ? "%s [%s]" : "%s",
                                               method_external_name(arena, method), culprit));
}

// ---- During the run

static bool has_key(const void *note, const void *key) {
    return ((const Note *)note)->key == *(const uint64_t *)key;
}

// The caller holds the lock. NULL past the limit.
static Note *note_for(const Method *method) {
    uint64_t key = method_record_key(RECORD_CODE, method);
    Note *note = table_find(&notes, (uint32_t)key, has_key, &key);
    if (note || notes.count >= NOTE_LIMIT) return note;
    note = ARENA_NEW(&note_arena, Note, 1);
    *note = (Note){.key = key,
                   .fingerprint = method->holder->fingerprint,
                   .lasting_holder = method->holder->is_in_image ? method->holder : NULL,
                   .number = method_number(method),
                   .miss = MISS_ABSENT,
                   .culprit = ""};
    table_insert(&notes, (uint32_t)key, note);
    return note;
}

void note_hit(const Method *method) {
    hit_count++;
    if (!log_is_enabled(LOG_CACHE, LEVEL_TRACE)) return;
    SCOPED_ARENA(arena);
    log_print(LOG_CACHE, LEVEL_TRACE, "Hit: %s", describe(&arena, method, ""));
}

void note_miss(const Method *method, Miss miss, Text culprit) {
    mutex_lock(&lock);
    Note *note = note_for(method);
    if (note) {
        note->miss = miss;
        note->culprit = culprit.length && note_arena.reserved < NOTE_BYTES_LIMIT
                            ? name_with_dots(&note_arena, culprit)
                            : "";
    }
    mutex_unlock(&lock);
}

static void note_compilation(const void *payload) {
    const MethodCompiledEvent *event = payload;
    const Method *method = event->method;
    const MethodHistory *history = method->body->history;
    if (!history || !body_is_original(method->body) || event->gear != gear_tier(GEAR_QUICK) ||
        event->entry_bci != ORDINARY_ENTRY || event->failure || method->is_twin ||
        got_hot_too_early(method->body) || (history->has_outgrown_it && !history->was_brief))
        return;
    if (!method->holder->fingerprint) {
        duplicate_count++;
        EVENT(CacheMissed, method, explanations[MISS_DUPLICATE], "");
        return;
    }
    Note settled = {0};
    mutex_lock(&lock);
    Note *note = note_for(method);
    if (note && !note->is_hot) {
        note->is_hot = true;
        if (history->was_recalled) {
            note->miss = history->has_outgrown_it ? MISS_HOTTER : MISS_GIVEN_UP;
            note->culprit = "";
        }
        VECTOR_PUSH(&note_arena, &hot_notes, note);
        settled = *note;
    }
    mutex_unlock(&lock);
    if (settled.is_hot) EVENT(CacheMissed, method, explanations[settled.miss], settled.culprit);
}

void misses_initialize(void) { event_listen(EVENT_MethodCompiled, note_compilation); }

// ---- At its end

static bool is_news(Miss miss) { return miss_nature(miss) == NATURE_NEWS; }

ColdMethods cold_methods(Arena *arena) {
    ColdMethods methods = {0};
    for (uint32_t i = 0; i < hot_notes.count; i++) {
        const Note *note = hot_notes.items[i];
        Class *holder =
            note->lasting_holder ? note->lasting_holder : class_with_fingerprint(note->fingerprint);
        Method *method = holder ? &holder->methods[note->number] : NULL;
        // It may be a later definition of the class, which has not run.
        if (method && method->body && method->body->history && body_is_original(method->body))
            VECTOR_PUSH(arena, &methods,
                        (ColdMethod){method, note->miss, note->culprit,
                                     is_news(note->miss) ? 0 : code_attempts(method)});
    }
    return methods;
}

uint32_t count_news(const ColdMethods *methods) {
    uint32_t news = (class_counts.verified + class_counts.inflated) / CLASSES_FOR_A_METHOD, retries = 0;
    for (const ColdMethod *each = methods->items; each < methods->items + methods->count; each++) {
        news += is_news(each->miss);
        retries += !is_news(each->miss) && each->miss != MISS_REFUSED && each->attempts < ATTEMPT_LIMIT;
    }
    // Every run gives up some code, and which varies with the timing of its threads.
    return news + (retries + RETRIES_FOR_A_METHOD - 1) / RETRIES_FOR_A_METHOD;
}

// What had no room in the last store would have none in the next.
uint32_t news_for_a_build(void) {
    return options.warm_cache_in_background
               ? MAXIMUM(LEAST_NEWS, hit_count / HITS_FOR_EACH_NEWS) + program.store.header.left_out
               : 1;
}

static void tell(const ColdMethods *methods, bool names_methods, void (*print)(void *, bool, const char *),
                 void *context) {
    SCOPED_ARENA(arena);
    print(context, false,
          arena_format(&arena, "%s: %u methods had cached code, %u were compiled",
                       arena_printable(&arena, program.name ? program.name : "The JDK"), hit_count,
                       methods->count + duplicate_count));
    print(context, false,
          arena_format(&arena, "%u of %u classes were verified anew, %u of %u parsed, and %u of %u inflated",
                       class_counts.verified, class_counts.linked, class_counts.parsed, class_counts.large,
                       class_counts.inflated, class_counts.deflated));
    for (Miss miss = 0; miss < MISS_KIND_COUNT; miss++) {
        uint32_t count = miss == MISS_DUPLICATE ? duplicate_count : 0;
        for (uint32_t i = 0; i < methods->count; i++) count += methods->items[i].miss == miss;
        if (count) print(context, false, arena_format(&arena, "%6u %s", count, explanations[miss]));
        for (const ColdMethod *each = methods->items; names_methods && each < methods->items + methods->count;
             each++)
            if (each->miss == miss)
                print(context, true,
                      arena_format(&arena, "         %s", describe(&arena, each->method, each->culprit)));
    }
}

static void print_to_log(UNUSED void *context, bool is_detail, const char *line) {
    log_print(LOG_CACHE, is_detail ? LEVEL_DEBUG : LEVEL_INFO, "%s", line);
}

void log_summary(const ColdMethods *methods) {
    if (log_is_enabled(LOG_CACHE, LEVEL_INFO))
        tell(methods, log_is_enabled(LOG_CACHE, LEVEL_DEBUG), print_to_log, NULL);
}

static void print_to_file(void *file, UNUSED bool is_detail, const char *line) {
    fprintf(file, "%s\n", line);
}

void write_report(const Folder *folder, const ColdMethods *methods) {
    // Truncating a file makes some file systems write it out when it is closed.
    FileName name = file_name(program.id, REPORT_SUFFIX);
    unlinkat(folder->descriptor, name.text, 0);
    FILE *report =
        fdopen(folder_open_file(folder, name, O_WRONLY | O_CREAT | O_EXCL, &(struct stat){0}), "w");
    if (!report) return;
    tell(methods, true, print_to_file, report);
    fclose(report);
}
