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
    {"InitialRAMPercentage", 0, 100},
    {"InitiatingHeapOccupancyPercent", 0, 100},
    {"MaxGCPauseMillis", 1, INT32_MAX},
    {"MaxHeapFreeRatio", 0, 100},
    {"MaxRAMPercentage", 0, 100},
    {"MaxTenuringThreshold", 0, 16},
    {"MinHeapFreeRatio", 0, 100},
    {"MinRAMPercentage", 0, 100},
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

static bool is_in_range(const OptionRow *row, double value, const char *text) {
    int64_t lowest = 0, highest = INT32_MAX;
    for (size_t index = 0; index < COUNT_OF(ranges); index++) {
        if (strcmp(ranges[index].name, row->name) != 0) continue;
        lowest = ranges[index].lowest;
        highest = ranges[index].highest;
    }
    return (value >= (double)lowest && value <= (double)highest) ||
           option_refuse(stderr, "%s %s=%s is outside the allowed range [ %" PRId64 " ... %" PRId64 " ]",
                         option_types[row->type].hotspot_name, row->name, text, lowest, highest);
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

// The row's value in `options` or in `defaults`.
static const char *format_value(const OptionRow *row, const Options *values) {
    const void *value = (const char *)values + ((char *)row->value - (char *)&options);
    switch (row->type) {
    case OPTION_FLAG: return *(const bool *)value ? "true" : "false";
    case OPTION_NUMBER: return arena_format(&option_arena, "%" PRId64, *(const int64_t *)value);
    case OPTION_SIZE: return arena_format(&option_arena, "%zu", *(const size_t *)value);
    case OPTION_REAL: return arena_format(&option_arena, "%g", *(const double *)value);
    case OPTION_STRING: break;
    }
    return *(const char *const *)value ? *(const char *const *)value : "";
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const OptionRow *)a)->name, ((const OptionRow *)b)->name);
}

static bool differs_from_default(const OptionRow *row) {
    return strcmp(format_value(row, &options), format_value(row, &defaults)) != 0;
}

static void print_as_argument(const OptionRow *row) {
    if (row->origin == ORIGIN_DEFAULT && !differs_from_default(row)) return;
    if (row->type == OPTION_FLAG)
        fprintf(vm_output(), "-XX:%c%s ", *(const bool *)row->value ? '+' : '-', row->name);
    else
        fprintf(vm_output(), "-XX:%s=%s ", row->name, format_value(row, &options));
}

static void print_as_row(const OptionRow *row) {
    static const char origins[][16] = {[ORIGIN_DEFAULT] = "default",
                                       [ORIGIN_COMMAND_LINE] = "command line",
                                       [ORIGIN_ENVIRONMENT] = "environment",
                                       [ORIGIN_FILE] = "config file"};
    bool was_chosen = row->origin == ORIGIN_DEFAULT && differs_from_default(row);
    fprintf(vm_output(), "%9s %-40s = %-41s {product} {%s}\n", option_types[row->type].hotspot_name,
            row->name, format_value(row, &options), was_chosen ? "ergonomic" : origins[row->origin]);
}

static void print_sorted(const char *before, void (*print)(const OptionRow *), const char *after) {
    OptionRow sorted[COUNT_OF(option_rows)];
    qsort(memcpy(sorted, option_rows, sizeof sorted), COUNT_OF(sorted), sizeof *sorted, compare_names);
    fputs(before, vm_output());
    for (size_t index = 0; index < COUNT_OF(sorted); index++) print(&sorted[index]);
    fputs(after, vm_output());
    fflush(vm_output());
}

void options_print(void) {
    if (options.print_chosen_flags) print_sorted("", print_as_argument, "\n");
    if (options.print_flags) print_sorted("[Global flags]\n", print_as_row, "");
}

void option_print_table_help(void) {
#define AS_EXPLANATION(name, field, type, initial, explanation) explanation "\0"
    const char *explanation = OPTIONS(AS_EXPLANATION);
    puts("\n## -XX options\n\n"
         "`+` turns a flag on and `-` turns it off. Sizes and numbers may end in k, m, g or t.\n\n"
         "| Option | Default | Meaning |\n| --- | --- | --- |");
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
        printf("| `-XX:%s%s%s` | %s | %s |\n", row->type == OPTION_FLAG ? "+" : "", row->name,
               option_types[row->type].placeholder, format_value(row, &defaults), explanation);
        explanation += strlen(explanation) + 1;
    }
}
