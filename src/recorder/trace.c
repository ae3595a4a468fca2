// Steps as text. Each is out before its instruction runs, so they keep their order with the program's own
// output.
#include "base/options.h"
#include "recorder/steps.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <unistd.h>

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

// The character at `rest`, in either kind of UTF-8, and its length; -1 for a stray byte.
static int character_at(const char *rest, int *length) {
    uint8_t first = (uint8_t)*rest;
    *length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC0 ? 2 : 1;
    if (*length == 1) return first < 0x80 ? first : -1;
    int code = first & 0x7F >> *length;
    for (int i = 1; i < *length; i++) {
        if ((rest[i] & 0xC0) != 0x80) return *length = 1, -1;
        code = code << 6 | (rest[i] & 0x3F);
    }
    return code;
}

static void add_surrogate_pair(Buffer *text, int high, int low) {
    int code = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
    buffer_append_byte(text, (uint8_t)(0xF0 | code >> 18));
    for (int shift = 12; shift >= 0; shift -= 6)
        buffer_append_byte(text, (uint8_t)(0x80 | (code >> shift & 0x3F)));
}

// In standard UTF-8. Names and strings are the program's, so they get no chance to steer the terminal.
static void add_line(Buffer *text, const char *line) {
    for (int length, next_length; *line; line += length) {
        int code = character_at(line, &length);
        int next = code >> 10 == 0xD800 >> 10 ? character_at(line + length, &next_length) : 0;
        if (next >> 10 == 0xDC00 >> 10) {
            add_surrogate_pair(text, code, next);
            length += next_length;
        } else if (code < 0 || code == '\t') {
            buffer_append_byte(text, code < 0 ? '?' : ' ');
        } else if (code < ' ' || (code >= 0x7F && code < 0xA0) || (code >= 0xD800 && code < 0xE000)) {
            buffer_append_text(text, text_of(phrase("\\u%04x", code)));
        } else {
            buffer_append(text, line, (size_t)length);
        }
    }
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

// Not through the C library's streams, which the process's exit would wait for.
static void write_out(Text text) {
    while (text.length) {
        ssize_t count = write(fileno(vm_output()), text.bytes, text.length);
        if (count < 0 && errno != EINTR) return;
        if (count > 0) text = text_slice(text, (size_t)count, text.length);
    }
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
    write_out(text);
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
