// The -XX options: everything that is derived from the OPTIONS table.
#include "base/option_parsing.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define AS_DEFAULT(name, field, type, initial, explanation) .field = (initial),
Options options = {OPTIONS(AS_DEFAULT).finalization = true};
static const Options defaults = {OPTIONS(AS_DEFAULT)};

#define AS_ROW(name, field, type, initial, explanation) \
    {#name, &options.field, OPTION_##type, ORIGIN_DEFAULT},
OptionRow option_rows[] = {OPTIONS(AS_ROW)};
const size_t option_row_count = COUNT_OF(option_rows);

Arena option_arena;

static const struct {
    char hotspot_name[8], placeholder[12];
} option_types[] = {
    [OPTION_FLAG] = {"bool", ""},           [OPTION_NUMBER] = {"intx", "=<number>"},
    [OPTION_SIZE] = {"size_t", "=<size>"},  [OPTION_REAL] = {"double", "=<number>"},
    [OPTION_STRING] = {"ccstr", "=<text>"},
};

// Numbers that are not listed run from zero to INT32_MAX.
static const struct {
    char name[32];
    int64_t lowest, highest;
} ranges[] = {
    {"ActiveProcessorCount", -1, INT32_MAX},
    {"CMSInitiatingOccupancyFraction", -1, 100},
    {"HeapDumpGzipLevel", 0, 9},
    {"InitialRAMPercentage", 0, 100},
    {"InitiatingHeapOccupancyPercent", 0, 100},
    {"MaxGCPauseMillis", 1, INT32_MAX},
    {"MaxHeapFreeRatio", 0, 100},
    {"MaxRAMPercentage", 0, 100},
    {"MaxTenuringThreshold", 0, 16},
    {"MinHeapFreeRatio", 0, 100},
    {"MinRAMPercentage", 0, 100},
    {"ProfileInterval", 1, 1000},
    {"StressRate", 1, INT32_MAX},
    {"StressSeed", INT64_MIN, INT64_MAX},
    {"SurvivorRatio", 1, INT32_MAX},
    {"TargetSurvivorRatio", 0, 100},
    {"ThreadStackSize", 0, GIB / KIB},
};

// An unknown name this close to a known one is a slip, even if it fits a family of HotSpot's options.
#define TYPING_SLIP 1

bool option_refuse(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stream, "%s\n", arena_format_list(&option_arena, format, arguments));
    va_end(arguments);
    fflush(stream);
    return false;
}

OptionRow *option_find(Text name) {
    for (OptionRow *row = option_rows; row < option_rows + option_row_count; row++)
        if (text_equal(name, text_of(row->name))) return row;
    return NULL;
}

bool option_was_given(const void *field) {
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++)
        if (row->value == field) return row->origin != ORIGIN_DEFAULT;
    fatal("not a field of the options table");
}

bool option_parse_size(const char *text, size_t *size) {
    static const char units[] = "kmgt";
    if (!isdigit((unsigned char)*text)) return false;
    char *end;
    errno = 0;
    size_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10), scale = 1;
    if (*end) {
        const char *unit = strchr(units, tolower((unsigned char)*end));
        if (!unit || end[1]) return false;
        scale = KIB << 10 * (unit - units);
    }
    return errno == 0 && !__builtin_mul_overflow(number, scale, size);
}

typedef struct {
    int64_t lowest, highest;
} Bounds;

static Bounds bounds_of(const OptionRow *row) {
    for (size_t index = 0; index < COUNT_OF(ranges); index++)
        if (strcmp(ranges[index].name, row->name) == 0)
            return (Bounds){ranges[index].lowest, ranges[index].highest};
    return (Bounds){0, INT32_MAX};
}

static bool is_in_range(const OptionRow *row, double value, const char *text) {
    Bounds bounds = bounds_of(row);
    return (value >= (double)bounds.lowest && value <= (double)bounds.highest) ||
           option_refuse(stderr, "%s %s=%s is outside the allowed range [ %" PRId64 " ... %" PRId64 " ]",
                         option_types[row->type].hotspot_name, row->name, text, bounds.lowest,
                         bounds.highest);
}

static bool store_number(const OptionRow *row, const char *text) {
    bool is_negative = *text == '-';
    size_t magnitude;
    if (!option_parse_size(text + is_negative, &magnitude) || magnitude > INT64_MAX) return false;
    int64_t *number = row->value;
    *number = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return is_in_range(row, (double)*number, text);
}

static bool store_real(const OptionRow *row, const char *text) {
    char *end;
    double *real = row->value;
    *real = strtod(text, &end);
    return end != text && !*end && is_in_range(row, *real, text);
}

static bool store_value(const OptionRow *row, const char *text) {
    if (row->type == OPTION_NUMBER) return store_number(row, text);
    if (row->type == OPTION_REAL) return store_real(row, text);
    if (row->type == OPTION_SIZE) return option_parse_size(text, row->value);
    // Commands add up, one on each line.
    const char **value = row->value;
    if (*value && (value == &options.compile_commands || value == &options.out_of_memory_commands ||
                   value == &options.inspect_methods))
        text = arena_format(&option_arena, "%s\n%s", *value, text);
    *value = *text ? text : NULL;
    return true;
}

static bool apply_foreign_setting(Text name, const char *unsigned_setting, Argument argument) {
    const char *terminated = arena_copy_text(&option_arena, name);
    OptionFate fate = hotspot_option_fate(terminated, false);
    Spelling spelling = {.typed = name};
    if (fate == FATE_UNKNOWN) {
        for (size_t index = 0; index < option_row_count; index++)
            spelling_consider(&spelling, text_of(option_rows[index].name));
        hotspot_options_consider(&spelling);
        if (!spelling.nearest.bytes || spelling.distance > TYPING_SLIP)
            fate = hotspot_option_fate(terminated, true);
    }
    if (fate != FATE_UNKNOWN) hotspot_option_note(fate, argument.text);
    if (fate != FATE_UNKNOWN || options.ignore_unrecognized) return true;

    option_refuse(stderr, "Unrecognized VM option '%s'", unsigned_setting);
    if (!spelling.nearest.bytes) return false;
    const OptionRow *row = option_find(spelling.nearest);
    bool is_flag = row ? row->type == OPTION_FLAG : !strchr(unsigned_setting, '=');
    return option_refuse(stderr, "Did you mean '%s%.*s%s'?", is_flag ? "(+/-)" : "",
                         TEXT_ARGUMENTS(spelling.nearest), is_flag ? "" : "=<value>");
}

bool option_apply_setting(const char *setting, Argument argument) {
    bool has_sign = *setting == '+' || *setting == '-';
    const char *rest = setting + has_sign, *equals = strchrnul(rest, '=');
    Text name = {rest, (size_t)(equals - rest)};
    OptionRow *row = option_find(name);
    if (!row) return apply_foreign_setting(name, rest, argument);

    bool is_flag = row->type == OPTION_FLAG;
    if (is_flag && !has_sign) return option_refuse(stderr, "Missing +/- setting for VM option '%s'", rest);
    if (!is_flag && has_sign) return option_refuse(stderr, "Unexpected +/- setting in VM option '%s'", rest);
    if (is_flag ? *equals : !*equals || !store_value(row, equals + 1))
        return option_refuse(stderr, "Improperly specified VM option '%s'", rest);
    if (is_flag) *(bool *)row->value = *setting == '+';
    row->origin = argument.origin;
    return true;
}

bool option_is_writable(const OptionRow *row) {
    return row->value == &options.dump_on_out_of_memory || row->value == &options.heap_dump_path ||
           row->value == &options.heap_dump_gzip_level || row->value == &options.helpful_null_messages ||
           row->value == &options.min_free_percent || row->value == &options.max_free_percent;
}

const char *option_change(Text name, const char *value, OptionOrigin origin) {
    OptionRow *row = option_find(name);
    if (!row) return "does not exist";
    if (!option_is_writable(row)) return "cannot be changed while the VM runs";
    if (row->type == OPTION_FLAG) {
        bool is_on = !strcasecmp(value, "true") || !strcmp(value, "1");
        if (!is_on && strcasecmp(value, "false") != 0 && strcmp(value, "0") != 0)
            return "takes true, false, 1 or 0";
        *(bool *)row->value = is_on;
    } else if (row->type == OPTION_NUMBER) {
        size_t number;
        if (!option_parse_size(value, &number) || number > (size_t)bounds_of(row).highest)
            return "cannot have that value";
        if ((row->value == &options.min_free_percent && (int64_t)number > options.max_free_percent) ||
            (row->value == &options.max_free_percent && (int64_t)number < options.min_free_percent))
            return "would put MinHeapFreeRatio above MaxHeapFreeRatio";
        *(int64_t *)row->value = (int64_t)number;
    } else {
        *(char **)row->value = *value ? strdup(value) : NULL; // another thread may be reading the old one
    }
    row->origin = origin;
    return NULL;
}

static const char *format_value(Arena *arena, OptionType type, const void *value) {
    switch (type) {
    case OPTION_FLAG: return *(const bool *)value ? "true" : "false";
    case OPTION_NUMBER: return arena_format(arena, "%" PRId64, *(const int64_t *)value);
    case OPTION_SIZE: return arena_format(arena, "%zu", *(const size_t *)value);
    case OPTION_REAL: return arena_format(arena, "%g", *(const double *)value);
    case OPTION_STRING: break;
    }
    return *(const char *const *)value ? *(const char *const *)value : "";
}

static const char *format_default(Arena *arena, const OptionRow *row) {
    return format_value(arena, row->type, (const char *)&defaults + ((char *)row->value - (char *)&options));
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const OptionRow *)a)->name, ((const OptionRow *)b)->name);
}

static bool differs_from_default(Arena *arena, const OptionRow *row) {
    return strcmp(format_value(arena, row->type, row->value), format_default(arena, row)) != 0;
}

const char *option_as_argument(Arena *arena, const OptionRow *row) {
    if (row->type == OPTION_FLAG)
        return arena_format(arena, "-XX:%c%s", *(const bool *)row->value ? '+' : '-', row->name);
    return arena_format(arena, "-XX:%s=%s", row->name, format_value(arena, row->type, row->value));
}

static void print_as_argument(FILE *out, Arena *arena, const OptionRow *row) {
    if (row->origin != ORIGIN_DEFAULT || differs_from_default(arena, row))
        fprintf(out, "%s ", option_as_argument(arena, row));
}

static void print_as_row(FILE *out, Arena *arena, const OptionRow *row) {
    static const char origins[][16] = {
        [ORIGIN_DEFAULT] = "default",         [ORIGIN_COMMAND_LINE] = "command line",
        [ORIGIN_ENVIRONMENT] = "environment", [ORIGIN_FILE] = "config file",
        [ORIGIN_MANAGEMENT] = "management",   [ORIGIN_ATTACH] = "attach"};
    bool was_chosen = row->origin == ORIGIN_DEFAULT && differs_from_default(arena, row);
    fprintf(out, "%9s %-40s = %-41s {%s} {%s}\n", option_types[row->type].hotspot_name, row->name,
            format_value(arena, row->type, row->value), option_is_writable(row) ? "manageable" : "product",
            was_chosen ? "ergonomic" : origins[row->origin]);
}

static void print_sorted(FILE *out, const char *before, void (*print)(FILE *, Arena *, const OptionRow *),
                         const char *after) {
    SCOPED_ARENA(arena);
    OptionRow sorted[COUNT_OF(option_rows)];
    qsort(memcpy(sorted, option_rows, sizeof sorted), COUNT_OF(sorted), sizeof *sorted, compare_names);
    fputs(before, out);
    for (size_t index = 0; index < COUNT_OF(sorted); index++) print(out, &arena, &sorted[index]);
    fputs(after, out);
    fflush(out);
}

void options_print_chosen(FILE *out) { print_sorted(out, "", print_as_argument, "\n"); }
void options_print_all(FILE *out) { print_sorted(out, "[Global flags]\n", print_as_row, ""); }

void options_print(void) {
    if (options.print_chosen_flags) options_print_chosen(vm_output());
    if (options.print_flags) options_print_all(vm_output());
}

void option_print_table_help(void) {
#define AS_EXPLANATION(name, field, type, initial, explanation) explanation "\0"
    const char *explanation = OPTIONS(AS_EXPLANATION);
    puts("\n## -XX options\n\n"
         "`+` turns a flag on and `-` turns it off. Sizes and numbers may end in k, m, g or t.\n\n"
         "| Option | Default | Meaning |\n| --- | --- | --- |");
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
        printf("| `-XX:%s%s%s` | %s | %s |\n", row->type == OPTION_FLAG ? "+" : "", row->name,
               option_types[row->type].placeholder, format_default(&option_arena, row), explanation);
        explanation += strlen(explanation) + 1;
    }
}
