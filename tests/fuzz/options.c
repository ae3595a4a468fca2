// Any command line is taken or refused, and what is taken can be printed.
//
// An input is one argument on each line, then a zero byte and the text of any options file that they name.
// A first line such as JAVA_TOOL_OPTIONS=... sets that variable instead. No real file is opened.
// The parsers run once in a process, so their sources are included here to let their state be reset.
#include "base/log_file.h"

#include <stdio.h>
#include <stdlib.h>

static Text options_file;
static const char *assignment = "";

#define fopen(path, mode) fmemopen((void *)options_file.bytes, options_file.length, "r")
#define log_file_open(path, count, size) ((LogFile *)&options_file)
#define log_file_of_descriptor(descriptor) ((LogFile *)&options_file)
#define log_file_write(file, text) assert((text).bytes[(text).length - 1] == '\n')
#define secure_getenv(name) after_prefix(assignment, arena_format(&option_arena, "%s=", name))
#define exit(status) return true

#include "base/arguments.c"
#include "base/hotspot_options.c"
#include "base/log.c"
#include "base/option_sources.c"
#include "jit/commands.c"
#include "model/method_pattern.c"

Text method_descriptor(UNUSED const Method *method) { return TEXT("()V"); }

static void reset(const Options *initial) {
    options = *initial;
    for (size_t index = 0; index < option_row_count; index++) option_rows[index].origin = ORIGIN_DEFAULT;
    table_release(&property_positions);
    memset(noted, 0, sizeof noted);
    outputs = NULL;
    memset(patterns, 0, sizeof patterns);
    arena_release(&arena);
    arena_release(&option_arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const Options initial = options;
    char *lines = arena_copy_text(&option_arena, (Text){(const char *)bytes, size});
    options_file = text_slice((Text){lines, size}, MINIMUM(strlen(lines) + 1, size), size);
    assignment = *lines == 'J' || *lines == '_' ? strsep(&lines, "\n") : "";
    VECTOR(const char *) arguments = {0};
    for (const char *line; (line = strsep(&lines, "\n"));) VECTOR_PUSH(&option_arena, &arguments, line);
    if (options_parse((int)arguments.count, arguments.items, false) && commands_initialize()) {
        options_print();
        log_print(LOG_GC, LEVEL_INFO, "A line");
        for (uint32_t index = 0; index < options.properties.count; index++)
            assert(options_property(options.properties.items[index].key) ==
                   options.properties.items[index].value);
    }
    reset(&initial);
    return 0;
}
