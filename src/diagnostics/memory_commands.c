// The commands about the heap, interned strings and compiled code.
#include "diagnostics/sizes.h"

#include "base/log_file.h"
#include "base/options.h"
#include "gc/heap.h"
#include "gc/logs.h"
#include "jit/history.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "thread/safepoint.h"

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
