// Finding the source file of a class.
#include "base/checksum.h"
#include "base/options.h"
#include "loader/modules.h"
#include "recorder/recording.h"

#include <stdlib.h>
#include <sys/stat.h>

#define LARGEST_SOURCE MIB
#define SOURCES_BUDGET (4 * MIB)
// After the folder that the class came from.
#define USUAL_FOLDERS ".:src:src/main/java:src/test/java"

typedef struct {
    bool was_sought;
    const char *path; // NULL unless it was found
    Text text;        // terminated
    VECTOR(int) classes;
} Source;

typedef struct {
    const char *origin;
    bool was_sought;
    Source *source;
} ClassSource;

static VECTOR(Source *) sources;
static size_t total_size;

// A class file may give any name, and must not get some other file copied into the page by that.
static bool is_name_of_source(const char *name) {
    static const char *const suffixes[] = {".java", ".kt", ".scala", ".groovy", ".clj"};
    const char *suffix = strrchr(name, '.');
    for (size_t i = 0; suffix && !strchr(name, '/') && i < COUNT_OF(suffixes); i++)
        if (strcmp(suffix, suffixes[i]) == 0) return true;
    return false;
}

// What is no plain file might never end.
static const uint8_t *read_plain_file(const char *path, size_t *size) {
    struct stat status;
    bool is_plain =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size <= LARGEST_SOURCE;
    return is_plain ? read_whole_file(&recording.scratch, path, size) : NULL;
}

// A file, or with `entry` one in that zip file.
static Source *source_at(const char *file, const char *entry) {
    const char *path = entry ? phrase("%s!/%s", file, entry) : file;
    Source *source = entry_of(ENTRY_SOURCE, checksum(path, strlen(path), 0), sizeof *source);
    if (source->was_sought || total_size >= SOURCES_BUDGET) return source->path ? source : NULL;
    source->was_sought = true;
    size_t size;
    const uint8_t *bytes =
        entry ? read_zip_entry(&recording.scratch, file, entry, &size) : read_plain_file(file, &size);
    if (!bytes) return NULL;
    source->path = arena_copy_text(&recording.arena, text_of(path));
    source->text = (Text){arena_copy_text(&recording.arena, (Text){(const char *)bytes, size}), size};
    total_size += size;
    VECTOR_PUSH(&recording.arena, &sources, source);
    return source;
}

// The launcher's source mode gives the main source as the origin of all classes.
static const char *folder_of_origin(const char *origin) {
    if (!origin || !text_starts_with(text_of(origin), TEXT("file:"))) return "";
    char *path = arena_copy_text(&recording.scratch, text_of(origin + strlen("file:"))), *to = path;
    for (const char *from = path; *from; to++) {
        bool is_escape = from[0] == '%' && from[1] && from[2];
        *to = is_escape ? (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from;
        from += is_escape ? 3 : 1;
    }
    *to = '\0';
    char *slash = strrchr(path, '/');
    if (slash) *slash = '\0';
    return path;
}

// Whether a line starts with the declaration of a package, which is given as "p/q/".
static bool declares_package(Text source, Text package) {
    const char *name = name_with_dots(&recording.scratch, text_slice(package, 0, package.length - 1));
    for (const char *line = source.bytes; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\r\n");
        if (strncmp(line, "package", strlen("package")) != 0) continue;
        const char *word = line + strlen("package");
        word += strspn(word, " \t");
        if (text_equal((Text){word, strcspn(word, "; \t\r\n")}, text_of(name))) return true;
    }
    return false;
}

static Source *find_source(const Class *type, const char *origin) {
    const char *name = class_file_name(type), *given = recording.settings.source_path;
    if (!name || !is_name_of_source(name)) return NULL;
    const char *slash = strrchr(type->name.bytes, '/');
    Text package = {type->name.bytes, slash ? (size_t)(slash + 1 - type->name.bytes) : 0};
    if (!class_is_own(type) && module_is_named(class_module(type)))
        return source_at(phrase("%s/lib/src.zip", options.java_home),
                         phrase("%s/%.*s%s", class_module(type)->name, TEXT_ARGUMENTS(package), name));
    char *rest =
        (char *)(given ? phrase("%s", given) : phrase("%s:" USUAL_FOLDERS, folder_of_origin(origin)));
    for (const char *folder; (folder = strtok_r(rest, ":", &rest));) {
        Source *source = source_at(phrase("%s/%.*s%s", folder, TEXT_ARGUMENTS(package), name), NULL);
        if (source) return source;
        source = package.length ? source_at(phrase("%s/%s", folder, name), NULL) : NULL;
        if (source && declares_package(source->text, package)) return source;
    }
    return NULL;
}

static ClassSource *class_source(int type) {
    return entry_of(ENTRY_SOURCE_OF_CLASS, (uint64_t)type, sizeof(ClassSource));
}

void sources_note_origin(int type, const char *origin) {
    class_source(type)->origin = arena_copy_text(&recording.arena, text_of(origin));
}

Text source_of(const Class *type) {
    ClassSource *known = class_source(class_id(type));
    if (!known->was_sought) {
        known->was_sought = true;
        known->source = find_source(type, known->origin);
        if (known->source) VECTOR_PUSH(&recording.arena, &known->source->classes, class_id(type));
    }
    return known->source ? known->source->text : (Text){0};
}

void sources_finish_recording(void) {
    for (uint32_t i = 0; i < sources.count; i++) {
        const Source *source = sources.items[i];
        if (source->classes.count == 0) continue; // it only has the same name
        Json *json = record_open(LIST_SOURCES);
        json_open(json, "classes", '[');
        for (uint32_t j = 0; j < source->classes.count; j++)
            json_number(json, NULL, source->classes.items[j]);
        json_close(json, ']');
        json_string(json, "path", source->path);
        json_text(json, "text", source->text);
        record_close(json);
    }
    memset(&sources, 0, sizeof sources);
    total_size = 0;
}
