// The commands about the heap, compiled code and the rest of the process's memory.
#include "diagnostics/sizes.h"

#include "base/log_file.h"
#include "base/options.h"
#include "gc/heap.h"
#include "gc/logs.h"
#include "jit/history.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "thread/safepoint.h"

#include <malloc.h>
#include <sys/mman.h>

Scale request_scale(Request *request) {
    static const Scale scales[] = {{1, "B"}, {KIB, "KB"}, {MIB, "MB"}, {GIB, "GB"}};
    const char *name = request_text(request, "scale");
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        if (*name && strncasecmp(name, scales[i].name, strlen(name)) == 0) return scales[i];
    if (strcmp(name, "1") != 0) request_refuse(request, "The scale is 1, KB, MB or GB, not '%s'.", name);
    return scales[0];
}

// ---- The heap

void command_collect(Request *request) { heap_collect(request->thread, "Diagnostic Command"); }

void command_heap_info(Request *request) {
    fputs(strchr(heap_summary(request->arena), '\n') + 1, request->out); // without the log's heading
}

void command_run_finalization(Request *request) {
    invoke_static(request->thread, KNOWN_System, "runFinalization", "()V");
}

static const Field *field_named(const Object *object, const char *name) {
    return class_find_field(object_class(object), text_of(name), (Text){0});
}

void command_finalizer_info(Request *request) {
    Value result = invoke_static(request->thread, KNOWN_FinalizerHistogram, "getFinalizerHistogram",
                                 "()[Ljava/lang/ref/FinalizerHistogram$Entry;");
    if (exception_pending(request->thread)) return;
    const Object *entries = value_get_object(result);
    fputs(array_length(entries) == 0 ? "No instances waiting for finalization found\n"
                                     : "Unreachable instances waiting for finalization\n#instances  class "
                                       "name\n-----------------------\n",
          request->out);
    for (int32_t i = 0; i < array_length(entries); i++) {
        const Object *entry = array_get_reference(entries, i);
        const Object *name = object_get_reference(entry, field_named(entry, "className")->offset);
        fprintf(request->out, "%10d  %s\n",
                OBJECT_FIELD(int32_t, entry, field_named(entry, "instanceCount")->offset),
                string_text(request->arena, name).bytes);
    }
}

// ---- Interned strings

typedef struct {
    FILE *listing; // or NULL
    size_t count, bytes;
} StringCensus;

static void count_string(const Object *string, void *context) {
    StringCensus *census = context;
    census->count++;
    census->bytes += object_size(string) + object_size(KNOWN_REFERENCE(string, String, value));
    if (!census->listing) return;
    SCOPED_ARENA(arena);
    fprintf(census->listing, "%d: %s\n", string_length(string),
            arena_printable(&arena, string_text(&arena, string).bytes));
}

void command_string_table(Request *request) {
    FILE *out = request->out;
    StringCensus own = {request_flag(request, "-verbose") ? out : NULL, 0, 0}, shared = own;
    if (own.listing) fputs("VERSION: 1.1\n", out);
    safepoint_begin(request->thread);
    StringTableSize size = strings_visit_interned(count_string, &own);
    strings_visit_immortal(count_string, &shared);
    safepoint_end(request->thread);
    if (own.listing) return;
    fprintf(out,
            "StringTable statistics:\n"
            "Number of buckets       : %9zu = %9zu bytes, each %zu\n"
            "Number of entries       : %9zu = %9zu bytes, each %zu\n"
            "Number of literals      : %9zu = %9zu bytes, avg %7s\n"
            "Total footprint         : %9s = %9zu bytes\n"
            "Average bucket size     : %9s\n"
            "Maximum bucket size     : %9zu\n"
            "Shared String Table statistics:\n"
            "Number of entries       : %9zu\n",
            size.buckets, size.buckets * size.bucket_size, size.bucket_size, own.count,
            own.count * size.entry_size, size.entry_size, own.count, own.bytes,
            log_format_decimal(request->arena, (int64_t)own.bytes, (int64_t)MAXIMUM(own.count, 1U), 3), "",
            size.buckets * (size.bucket_size + size.entry_size) + own.bytes,
            log_format_decimal(request->arena, (int64_t)own.count, (int64_t)size.buckets, 3),
            size.longest_chain, shared.count);
}

// ---- Code

void command_code_cache(Request *request) {
    size_t blobs = 0, methods = 0;
    CodeAddress end = CODE_SPACE_START;
    safepoint_begin(request->thread);
    for (const Code *code = NULL; (code = code_after(code)); blobs++) {
        methods += code->kind == CODE_COMPILED;
        end = code->start + code->size;
    }
    size_t used = code_space_used();
    safepoint_end(request->thread);
    fprintf(
        request->out,
        "CodeCache: size=%zuKb used=%zuKb max_used=%zuKb free=%zuKb\n bounds [0x%016lx, 0x%016lx, 0x%016lx]\n"
        " total_blobs=%zu, nmethods=%zu, adapters=0\nCompilation: %s\n",
        CODE_SPACE_RESERVED / KIB, used / KIB, code_space_extent() / KIB, (CODE_SPACE_RESERVED - used) / KIB,
        CODE_SPACE_START, end, METASPACE_START, blobs, methods,
        options.use_compiler ? "enabled" : "disabled (interpreter mode)");
}

// The columns are the compilation's number, its tier, and 1 if it is no longer entered.
void command_code_list(Request *request) {
    safepoint_begin(request->thread);
    for (const Code *code = NULL; (code = code_after(code));) {
        if (code->kind != CODE_COMPILED) continue;
        const CompiledMethod *compiled = (const CompiledMethod *)code;
        if (!compiled->body) continue; // it is being installed
        SCOPED_ARENA(arena);
        const Method *method = compiled->body->method;
        fprintf(request->out, "%u %d %d %s.%.*s%.*s [0x%016x, 0x%016lx - 0x%016lx]\n", compiled->id,
                code_tier(compiled), compiled->is_retired, class_external_name(&arena, method->holder),
                TEXT_ARGUMENTS(method_name(method)), TEXT_ARGUMENTS(method_descriptor(method)),
                narrow_pointer(code), code->start, code->start + code->size);
    }
    safepoint_end(request->thread);
}

// ---- The process

typedef struct {
    const char *name;
    size_t reserved, committed;
    const char *remark;
} Category;

#define CATEGORY_COUNT 6 // the total first

static size_t resident_bytes(const char *start, const char *end) {
    enum { PAGE = 4 * KIB, BATCH = 256 };
    size_t total = 0;
    for (unsigned char is_resident[BATCH]; start < end; start += (size_t)BATCH * PAGE) {
        size_t pages = MINIMUM((size_t)(end - start) / PAGE, BATCH);
        if (mincore((void *)start, pages * PAGE, is_resident) != 0) continue;
        for (size_t i = 0; i < pages; i++) total += is_resident[i] & 1 ? PAGE : 0;
    }
    return total;
}

static Category measure_stacks(Request *request) {
    Category stacks = {.name = "Thread"};
    int count = 0;
    threads_lock(request->thread);
    for (const Thread *each = threads_first(); each; each = each->next, count++) {
        const char *start = each->stack_start, *end = each->stack_end;
        if (!start || !end) continue; // it is starting
        stacks.reserved += (size_t)(end - start);
        stacks.committed += resident_bytes(start, end);
    }
    threads_unlock();
    stacks.remark = arena_format(request->arena, "threads #%d", count);
    return stacks;
}

static void print_size(FILE *out, Scale scale, const char *label, size_t size, size_t earlier) {
    fprintf(out, "%s=%zu%s", label, scaled(scale, size), scale.name);
    int64_t change = (int64_t)scaled(scale, size) - (int64_t)scaled(scale, earlier);
    if (change) fprintf(out, " %+ld%s", change, scale.name);
}

static void print_categories(FILE *out, Scale scale, const Category *now, const Category *earlier) {
    fputs("\nNative Memory Tracking:\n", out);
    for (int i = 0; i < CATEGORY_COUNT; i++) {
        fprintf(out, i == 0 ? "\n%s: " : "\n-%26s (", now[i].name);
        print_size(out, scale, "reserved", now[i].reserved, earlier[i].reserved);
        print_size(out, scale, ", committed", now[i].committed, earlier[i].committed);
        fputs(i == 0 ? "\n" : ")\n", out);
        if (now[i].remark) fprintf(out, "%28s(%s)\n", "", now[i].remark);
    }
}

// Nothing is tracked as it is allocated: each part is asked how large it is now.
void command_native_memory(Request *request) {
    Scale scale = request_scale(request);
    if (request->refusal) return;
    struct mallinfo2 c_heap = mallinfo2();
    Category now[CATEGORY_COUNT] = {
        {.name = "Total"},
        {"Java Heap", heap_limit(), heap_committed(), NULL},
        {"Class", METASPACE_RESERVED, metaspace_committed(),
         arena_format(request->arena, "classes #%zu", loader_class_count() - loader_unloaded_class_count())},
        measure_stacks(request),
        {"Code", CODE_SPACE_RESERVED, code_space_extent(), NULL},
        {"Other", c_heap.arena + c_heap.hblkhd, c_heap.uordblks + c_heap.hblkhd,
         "malloc: the VM, native libraries and direct buffers"},
    };
    for (int i = 1; i < CATEGORY_COUNT; i++) {
        now[0].reserved += now[i].reserved;
        now[0].committed += now[i].committed;
    }
    static Mutex lock;
    static Category baseline[CATEGORY_COUNT];
    mutex_lock(&lock);
    if (request_flag(request, "baseline")) {
        memcpy(baseline, now, sizeof now);
        fputs("Baseline taken\n", request->out);
    } else if (request_flag(request, "summary.diff") && !baseline[0].name) {
        fputs("No baseline for comparison\n", request->out);
    } else {
        print_categories(request->out, scale, now, request_flag(request, "summary.diff") ? baseline : now);
    }
    mutex_unlock(&lock);
}
