#include "diagnostics/profiler/collapsed.h"

#include "base/buffer.h"

#include <stdlib.h>

// Past this, stacks that are new are only counted.
#define SIZE_LIMIT (256 * MIB)

typedef struct {
    Text stack;
    uint64_t count;
} Line;

static bool has_stack(const void *line, const void *stack) {
    return text_equal(((const Line *)line)->stack, *(const Text *)stack);
}

// Names are the program's to choose, and must not end a frame or a line.
static void append_frame(Buffer *stack, const char *name) {
    if (stack->length) buffer_append_byte(stack, ';');
    for (; *name; name++)
        buffer_append_byte(stack, (uint8_t)*name < ' ' || *name == ';' ? '?' : (uint8_t)*name);
}

static void count_stack(CollapsedStacks *stacks, Text stack, uint32_t count) {
    static const Text overflow = TEXT("[too many stacks]");
    Line *line = table_find(&stacks->lines, text_hash(stack), has_stack, &stack);
    if (!line && stacks->arena.reserved > SIZE_LIMIT && stack.bytes != overflow.bytes)
        return count_stack(stacks, overflow, count);
    if (!line) {
        line = ARENA_NEW(&stacks->arena, Line, 1);
        line->stack = (Text){arena_copy_text(&stacks->arena, stack), stack.length};
        table_insert(&stacks->lines, text_hash(stack), line);
    }
    line->count += count;
}

void collapsed_add(CollapsedStacks *stacks, const Sample *sample) {
    SCOPED_ARENA(arena);
    Buffer stack = {.arena = &arena};
    if (sample->is_truncated) append_frame(&stack, "[truncated]");
    for (uint32_t i = sample->count; i-- > 0;) {
        const Method *method = trace_frame_body(sample->frames[i])->method;
        append_frame(&stack, arena_format(&arena, "%s.%.*s", class_external_name(&arena, method->holder),
                                          TEXT_ARGUMENTS(method_name(method))));
    }
    if (*sample->place || !stack.length)
        append_frame(&stack, arena_format(&arena, "[%s]", *sample->place ? sample->place : "vm"));
    count_stack(stacks, buffer_text(&stack), sample->weight);
}

static int compare_lines(const void *a, const void *b) {
    return strcmp(((const Line *)a)->stack.bytes, ((const Line *)b)->stack.bytes);
}

bool collapsed_write(CollapsedStacks *stacks, FILE *file) {
    uint32_t count = stacks->lines.count, position = 0;
    Line *sorted = ARENA_NEW(&stacks->arena, Line, count);
    for (uint32_t i = 0; i < count; i++) sorted[i] = *(Line *)table_next(&stacks->lines, &position);
    qsort(sorted, count, sizeof *sorted, compare_lines);
    for (uint32_t i = 0; i < count; i++) fprintf(file, "%s %lu\n", sorted[i].stack.bytes, sorted[i].count);
    table_release(&stacks->lines);
    arena_release(&stacks->arena);
    *stacks = (CollapsedStacks){0};
    bool is_whole = !ferror(file);
    return fclose(file) == 0 && is_whole;
}
