// Steps as text. Each is out before its instruction runs, so they keep their order with the program's own
// output.
#include "base/options.h"
#include "recorder/steps.h"
#include "thread/safepoint.h"

#define LONGEST_LINE 160

static struct {
    const MethodBody *body;
    int thread, line;
    uint32_t call_depth;
} last;

// The text that waits to be written, in the order of the steps. Whoever holds `writing` may wait for the
// reader for ever, so only a safe thread takes that.
static Mutex writing, queueing;
static Arena queue_arena;
static Buffer queue = {.arena = &queue_arena};

static bool is_surrogate(uint32_t code, uint32_t first) { return code >> 10 == first >> 10; }

// In standard UTF-8. Names and strings are the program's, so they get no chance to steer the terminal.
static void add_line(Buffer *text, const char *line) {
    enum { HIGH = 0xD800, LOW = 0xDC00 };
    Buffer escaped = {.arena = &recording.scratch};
    for (const uint8_t *next = (const uint8_t *)line, *end = next + strlen(line); next < end;) {
        const uint8_t *start = next;
        uint32_t code = text_next_code_point(&next, end);
        const uint8_t *after = next;
        bool is_pair =
            is_surrogate(code, HIGH) && after < end && is_surrogate(text_next_code_point(&after, end), LOW);
        if (is_pair) next = after;
        if (!is_pair && (code < ' ' || (code >= 0x7F && code < 0xA0) || is_surrogate(code, HIGH) ||
                         is_surrogate(code, LOW)))
            buffer_append_text(&escaped, code == '\t' ? TEXT(" ") : text_of(phrase("\\u%04x", code)));
        else
            buffer_append(&escaped, start, (size_t)(next - start));
    }
    buffer_append_byte(&escaped, '\0');
    buffer_append_text(text, text_of(arena_printable(&recording.scratch, (const char *)escaped.bytes)));
    buffer_append_byte(text, '\n');
}

static void print(const Buffer *text) {
    mutex_lock(&queueing);
    buffer_append_text(&queue, buffer_text(text));
    mutex_unlock(&queueing);
}

void trace_print(const char *line) {
    Buffer text = {.arena = &recording.scratch};
    add_line(&text, line);
    print(&text);
}

void trace_flush(Thread *thread) {
    if (!options.trace_bytecodes) return;
    thread_become_safe(thread);
    mutex_lock(&writing);
    mutex_lock(&queueing);
    Arena arena = queue_arena;
    Text text = buffer_text(&queue);
    queue_arena = (Arena){0};
    queue = (Buffer){.arena = &queue_arena};
    mutex_unlock(&queueing);
    // Not through the C library's streams, which the process's exit would wait for.
    os_write_all(fileno(vm_output()), text.bytes, text.length);
    mutex_unlock(&writing);
    arena_release(&arena);
    thread_become_running(thread);
}

static const char *source_line(Text source, int number) {
    const char *start = source.bytes;
    for (; start && number > 1; number--)
        if ((start = strchr(start, '\n'))) start++;
    if (!start) return "";
    start += strspn(start, " \t");
    return phrase(": %s", text_excerpt((Text){start, strcspn(start, "\r\n")}, LONGEST_LINE));
}

static Text slots_phrase(const Slot *slots, int count) {
    Buffer list = {.arena = &recording.scratch};
    for (int i = 0; i < count; i++) {
        if (i) buffer_append_text(&list, TEXT(", "));
        buffer_append_text(&list, slots[i].kind == KIND_UNSET ? TEXT("-") : text_of(slot_phrase(slots[i])));
    }
    return buffer_text(&list);
}

void trace_step(const Thread *thread, const FrameState *frame, uint32_t call_depth, Text source,
                const char *sentence) {
    const MethodBody *body = frame->body;
    Buffer text = {.arena = &recording.scratch};
    int line = bytecode_line_number(body->shape, &body->bytecode, frame->bci);
    bool is_elsewhere =
        body != last.body || thread_id(thread) != last.thread || call_depth != last.call_depth;
    if (is_elsewhere)
        add_line(&text, phrase("%s, frame %u of thread %s", method_short_name(body->method), call_depth,
                               thread_name(thread)));
    if (line >= 0 && (is_elsewhere || line != last.line))
        add_line(&text, phrase("  line %d%s", line, source_line(source, line)));
    last = (typeof(last)){body, thread_id(thread), line, call_depth};

    const char *operands = instruction_operands(body->bytecode.code, frame->bci);
    Text locals = slots_phrase(frame->locals, body->bytecode.max_locals),
         stack = slots_phrase(frame->stack, frame->depth);
    add_line(&text, phrase("  %5d: %-20s locals [%.*s]  stack [%.*s]", frame->bci,
                           phrase("%s %s", opcode_info[body->bytecode.code[frame->bci]].name,
                                  operands ? operands : ""),
                           TEXT_ARGUMENTS(locals), TEXT_ARGUMENTS(stack)));
    add_line(&text, phrase("%30s%s", "", sentence));
    print(&text);
}
