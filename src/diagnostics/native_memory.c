// VM.native_memory: what the process's memory is used for.
#include "diagnostics/sizes.h"

#include "gc/heap.h"
#include "loader/loader.h"
#include "model/code.h"
#include "thread/safepoint.h"

#include <malloc.h>
#include <sys/mman.h>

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
