// Steps as text. Each goes out in one write, so they keep their order with the program's own output.
#include "base/options.h"
#include "recorder/steps.h"

#define LONGEST_LINE 160

static struct {
    const MethodBody *body;
    int thread, line;
    uint32_t call_depth;
} last;

// Names and strings are the program's, so they get no chance to steer the terminal.
static void add_line(Buffer *text, const char *line) {
    buffer_append_text(text, text_of(arena_printable(text->arena, line)));
    buffer_append_byte(text, '\n');
}

static void print(const Buffer *text) {
    dprintf(fileno(vm_output()), "%.*s", TEXT_ARGUMENTS(buffer_text(text)));
}

void trace_print(const char *line) {
    Buffer text = {.arena = &recording.scratch};
    add_line(&text, line);
    print(&text);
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
