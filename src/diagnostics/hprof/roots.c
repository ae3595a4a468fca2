// The threads in a heap dump, and all else that keeps objects alive.
#include "diagnostics/hprof/records.h"

#include "gc/references.h"
#include "loader/loader.h"
#include "runtime/backtrace.h"
#include "runtime/java_thread.h"
#include "thread/safepoint.h"

enum { TAG_FRAME = 0x04, TAG_TRACE = 0x05 };
enum {
    ROOT_JNI_GLOBAL = 0x01,
    ROOT_JNI_LOCAL,
    ROOT_JAVA_FRAME,
    ROOT_STICKY_CLASS = 0x05,
    ROOT_MONITOR = 0x07,
    ROOT_THREAD,
    ROOT_UNKNOWN = 0xFF
};

#define NO_FRAME UINT32_MAX

// A platform thread, or a mounted virtual one.
typedef struct {
    Dump *dump;
    uint32_t serial; // that of its trace is higher by EMPTY_TRACE
    Ref object;
    StackWalk walk;
    Thread *thread; // NULL for a virtual one
} DumpedThread;

static void visit_threads(Dump *dump, void (*visit)(DumpedThread *)) {
    uint32_t serial = 0;
    for (Thread *each = threads_first(); each; each = each->next) {
        if (!each->object.bits) continue;
        visit(&(DumpedThread){dump, ++serial, each->object, stack_walk_carrier(each), each});
        if (virtual_thread_entry(each))
            visit(&(DumpedThread){dump, ++serial, each->current, stack_walk(each), NULL});
    }
}

// ---- Stacks

static uint32_t write_frame(Dump *dump, TraceFrame frame) {
    enum { NATIVE_LINE = -3 };
    const Method *method = trace_frame_body(frame)->method;
    uint32_t numbers[] = {0,
                          dump_name(dump, method_name(method)),
                          dump_name(dump, method_descriptor(method)),
                          dump_name(dump, trace_frame_file(frame)),
                          census_number(&dump->census, method->holder) + 1,
                          method->access & ACC_NATIVE ? NATIVE_LINE : trace_frame_line(frame)};
    numbers[0] = ++dump->last_id;
    dump_begin_record(&dump->out, TAG_FRAME, sizeof numbers);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) put_u4(&dump->out, numbers[i]);
    return numbers[0];
}

static void begin_trace(DumpBuffer *out, uint32_t thread_serial, uint32_t frame_count) {
    dump_begin_record(out, TAG_TRACE, 12 + frame_count * ID_SIZE);
    put_u4(out, EMPTY_TRACE + thread_serial);
    put_u4(out, thread_serial);
    put_u4(out, frame_count);
}

static void write_stack(DumpedThread *each) {
    SCOPED_ARENA(arena);
    VECTOR(uint32_t) frames = {0};
    while (stack_next_method(&each->walk)) {
        uint32_t frame =
            write_frame(each->dump, (TraceFrame){narrow_pointer(each->walk.body), each->walk.bci});
        VECTOR_PUSH(&arena, &frames, frame);
    }
    begin_trace(&each->dump->out, each->serial, frames.count);
    for (uint32_t i = 0; i < frames.count; i++) put_u4(&each->dump->out, frames.items[i]);
}

void dump_stacks(Dump *dump) {
    begin_trace(&dump->out, 0, 0);
    visit_threads(dump, write_stack);
}

// ---- Roots

// Some kinds of root say one or two things more.
typedef struct {
    DumpBuffer *out;
    uint8_t kind, detail_count;
    uint32_t details[2];
} RootKind;

static void write_root(Ref *slot, void *context) {
    const RootKind *root = context;
    if (!slot->bits) return;
    dump_reserve(root->out, 1 + ID_SIZE + sizeof root->details);
    put_u1(root->out, root->kind);
    put_u4(root->out, slot->bits);
    for (int i = 0; i < root->detail_count; i++) put_u4(root->out, root->details[i]);
}

// What a compiled frame holds counts for the outermost of its methods.
static void write_thread_roots(DumpedThread *each) {
    DumpBuffer *out = &each->dump->out;
    write_root(&each->object, &(RootKind){out, ROOT_THREAD, 2, {each->serial, EMPTY_TRACE + each->serial}});
    for (uint32_t depth = 0; stack_next_method(&each->walk); depth++)
        if (each->walk.scope == 0 && !each->walk.chunk)
            stack_visit_frame(&each->walk, write_root,
                              &(RootKind){out, ROOT_JAVA_FRAME, 2, {each->serial, depth}});
    Thread *thread = each->thread;
    if (!thread) return;
    RootKind local = {out, ROOT_JNI_LOCAL, 2, {each->serial, NO_FRAME}};
    handles_visit(thread, write_root, &local);
    write_root(&thread->exception, &local);
    write_root(&thread->scoped_value_cache, &local);
    write_root(&thread->blocker, &local);
    for (uint32_t i = 0; i < thread->lock_count; i++)
        write_root(&thread->lock_stack[i], &(RootKind){.out = out, .kind = ROOT_MONITOR});
}

// Readers show these as JNI's global references, though the constants of the built-in loaders' classes are
// among them.
static void write_global_root(Ref *slot, void *out) {
    const Object *object = ref_decode(*slot);
    if (object_class(object) != known_classes[KNOWN_Class] || slot != mirror_class(object)->mirror)
        write_root(slot, &(RootKind){out, ROOT_JNI_GLOBAL, 1, {narrow_pointer(slot)}});
}

void dump_roots(Dump *dump) {
    RootKind unknown = {.out = &dump->out, .kind = ROOT_UNKNOWN},
             sticky = {.out = &dump->out, .kind = ROOT_STICKY_CLASS};
    visit_threads(dump, write_thread_roots);
    for (Thread *each = threads_first(); each; each = each->next)
        if (!each->object.bits) thread_visit_references(each, write_root, &unknown);
    write_root(&pending_references, &unknown);
    roots_visit_unconditional(write_global_root, &dump->out);
    for (Kind kind = KIND_BOOLEAN; kind < KIND_COUNT; kind++)
        if (primitive_classes[kind]) write_root(primitive_classes[kind]->mirror, &unknown);
    for (uint32_t i = 0; i < dump->census.classes.count; i++) {
        const Class *type = dump->census.classes.items[i];
        if (!type->realm->is_mortal) write_root(type->mirror, &sticky);
    }
}
