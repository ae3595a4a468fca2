// Compilations with what they inlined and their machine code, deoptimizations, misses of the warm cache, and
// native methods.
#include "jit/disassembly.h"
#include "recorder/recording.h"

// Bytes of machine code that are disassembled, which costs several times as much as the quick gear takes.
#define OWN_CODE_BUDGET (1 * MIB)
#define FIRST_JDK_CODE_BUDGET (8 * KIB)
#define JDK_CODE_PER_SECOND (32 * KIB)
// Methods of the JDK that come from the warm cache.
#define FIRST_WARM_BUDGET 600
#define WARM_PER_SECOND 3000
#define CODE_PART_SIZE (512 * KIB)
// Bytes of JSON. Half of the first, and all of the second, is kept for the full gear.
#define OWN_INLINING_BUDGET (3 * MIB)
#define JDK_INLINING_BUDGET (256 * KIB)
#define WARM_TIER 2
#define FULL_TIER 4

static struct {
    Json part;
    int part_count;
    size_t code_sizes[2], inlining_sizes[2]; // by whether the method is the program's own
    size_t warm_count;
    int64_t without_code, without_inlining, warm_left_out;
    const char *trouble; // with the disassembler
} compiler;

static void write_line(const DisassembledLine *line, void *context) {
    const Code *code = context;
    Json *json = &compiler.part;
    json_open(json, NULL, '[');
    json_number(json, NULL, line->offset);
    json_string(json, NULL, line->callee ? phrase("%s ; %s", line->text, line->callee) : line->text);
    if (line->site) write_place(json, NULL, place_of(code->scopes[line->site->scope].body, line->site->bci));
    json_close(json, ']');
}

static void end_part(void) {
    if (compiler.part.length)
        parts_add(phrase("code/%d", compiler.part_count++), &compiler.part, PACK_QUICKLY);
}

// What is routine in the JDK gets more room as time goes on, so that it costs a short run no more than a long
// one.
static size_t allowance(size_t at_first, size_t per_second) {
    return at_first + per_second * (size_t)((os_uptime_nanos() - recording.began_at) / 1000000000);
}

// Returns the number of the part that has it, or NO_ID.
static int record_machine_code(const MethodCompiledEvent *event, bool is_own) {
    size_t *used = &compiler.code_sizes[is_own];
    bool is_wanted = is_own ? *used < OWN_CODE_BUDGET
                            : *used < MINIMUM(allowance(FIRST_JDK_CODE_BUDGET, JDK_CODE_PER_SECOND),
                                              OWN_CODE_BUDGET / 4) &&
                                  event->gear == FULL_TIER;
    if (is_wanted && !compiler.trouble) compiler.trouble = disassembly_load(&recording.arena);
    if (!is_wanted || compiler.trouble) return compiler.without_code++, NO_ID;
    *used += event->size;
    if (compiler.part.length > CODE_PART_SIZE) end_part();
    Json *json = &compiler.part;
    json->arena = &recording.arena;
    json_open(json, NULL, '{');
    json_number(json, "id", event->id);
    json_open(json, "lines", '[');
    const Code *code = code_find(event->start);
    disassemble_code(code, write_line, (void *)code);
    json_close(json, ']');
    json_close(json, '}');
    return compiler.part_count;
}

static void write_decision(Json *json, const InliningDecidedEvent *decision) {
    json_open(json, NULL, '{');
    json_number(json, "method", method_id(decision->callee));
    json_number(json, "bci", decision->bci);
    json_number(json, "depth", decision->depth);
    json_boolean(json, "inlined", decision->is_inlined);
    json_string(json, "verdict", decision->verdict);
    json_close(json, '}');
}

// Of warm code, only those inlined methods are known in which a frame can be seen.
static void write_scopes(Json *json, const Code *code) {
    int last = 0;
    for (uint32_t i = 0; i < code->site_count; i++) last = MAXIMUM(last, code->sites[i].scope);
    for (int scope = 1; scope <= last; scope++) {
        int depth = 0;
        for (int caller = code->scopes[scope].caller; caller; caller = code->scopes[caller].caller) depth++;
        write_decision(json, &(InliningDecidedEvent){NULL, code->scopes[scope].body->method,
                                                     code->scopes[scope].caller_bci, depth,
                                                     "in an earlier run", true});
    }
}

static void write_inlining(Json *json, const MethodCompiledEvent *event, bool is_own) {
    size_t *used = &compiler.inlining_sizes[is_own], before = json->length;
    size_t budget = event->gear == FULL_TIER ? (is_own ? OWN_INLINING_BUDGET : JDK_INLINING_BUDGET)
                    : is_own                 ? OWN_INLINING_BUDGET / 2
                                             : 0;
    if (*used >= budget) {
        compiler.without_inlining++;
        return;
    }
    json_open(json, "inlined", '[');
    for (uint32_t i = 0; i < event->decision_count; i++) write_decision(json, &event->decisions[i]);
    if (event->gear == WARM_TIER) write_scopes(json, code_find(event->start));
    json_close(json, ']');
    *used += json->length - before;
}

// The compiler collects them only for a listener, and then passes them with the compilation too.
void want_inlining_decisions(UNUSED const InliningDecidedEvent *event) {}

void record_compilation(const MethodCompiledEvent *event) {
    recording.totals.compilations += !event->failure;
    recording.totals.warm_compilations += event->gear == WARM_TIER;
    recording.totals.compile_nanos += event->nanos;
    bool is_own = class_is_own(event->method->holder);
    if (!is_own && event->gear == WARM_TIER) {
        bool has_room = compiler.warm_count < allowance(FIRST_WARM_BUDGET, WARM_PER_SECOND);
        compiler.warm_count += has_room;
        compiler.warm_left_out += !has_room;
        if (!has_room) return;
    }
    if (!list_has_room(LIST_COMPILATIONS, event->gear == FULL_TIER)) return;
    Json *json = record_open_at(LIST_COMPILATIONS, moment_at(os_uptime_nanos() - event->nanos));
    json_number(json, "id", event->id);
    json_number(json, "method", method_id(event->method));
    json_number(json, "tier", event->gear);
    json_time(json, "duration", event->nanos);
    json_optional(json, "loop", event->entry_bci);
    json_flag(json, "warm", event->gear == WARM_TIER);
    json_string(json, "failure", event->failure);
    if (!event->failure) {
        json_number(json, "address", (int64_t)event->start);
        json_number(json, "size", (int64_t)event->size);
        write_inlining(json, event, is_own);
        json_optional(json, "code", record_machine_code(event, is_own));
    }
    record_close(json);
}

// The code of a class that has just been unloaded has no method to show it with.
void record_invalidation(const CodeInvalidatedEvent *event) {
    if (!has_id(event->method) && event->method->holder->realm->is_mortal) return;
    Json *json = record_now(LIST_INVALIDATIONS);
    if (!json) return;
    json_number(json, "id", event->id);
    json_number(json, "method", method_id(event->method));
    json_string(json, "reason", event->reason);
    record_close(json);
}

void record_deoptimization(const FrameDeoptimizedEvent *event) {
    recording.totals.deoptimizations++;
    Json *json = record_now(LIST_DEOPTIMIZATIONS);
    if (!json) return;
    json_number(json, "thread", thread_id(current_thread));
    json_number(json, "id", event->id);
    write_place(json, "at", place_of(event->method->body, event->bci));
    json_string(json, "reason", event->reason);
    record_close(json);
}

void record_cache_miss(const CacheMissedEvent *event) {
    recording.totals.cache_misses++;
    if (!list_has_room(LIST_CACHE_MISSES, class_is_own(event->method->holder))) return;
    Json *json = record_open_at(LIST_CACHE_MISSES, moment_now());
    json_number(json, "method", method_id(event->method));
    json_string(json, "why", event->why);
    json_string(json, "culprit", *event->culprit ? event->culprit : NULL);
    record_close(json);
}

void record_binding(const NativeBoundEvent *event) {
    Json *json = record_now(LIST_NATIVES);
    if (!json) return;
    json_number(json, "method", method_id(event->method));
    json_string(json, "how", event->how);
    record_close(json);
}

void compiler_finish_recording(void) {
    end_part();
    if (compiler.warm_left_out)
        recording_omit("compilations", compiler.warm_left_out,
                       "Of the JDK's methods that came from the warm cache, only some are listed.");
    if (compiler.without_code)
        recording_omit("code", compiler.without_code,
                       compiler.trouble ? compiler.trouble
                                        : "It is kept for the first megabyte of the program's own code, and "
                                          "for the first few of the JDK's methods that reach the full gear.");
    if (compiler.without_inlining)
        recording_omit("inlining", compiler.without_inlining,
                       "It is kept for the program's own methods and for the JDK's in the full gear, each up "
                       "to a budget.");
    memset(&compiler, 0, sizeof compiler);
}
