// The page's file: the template from the home, with the recording's parts in place of its marker. They are in
// base64, so nothing that a program has named can be taken for markup.
#include "base/options.h"
#include "recorder/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPLATE "lib/inspector.html"
#define MARKER "<!--RECORDING-->"
#define PART_START "<script type=\"application/gzip\" data-part=\""
// A page's first part follows its style, well within this.
#define HEAD_SIZE (256 * KIB)

static const char *cannot_write(Arena *arena, const char *path, const char *why) {
    return arena_format(arena, "Cannot write %s: %s", path, why);
}

static bool is_page(const char *path) {
    SCOPED_ARENA(arena);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char *head = arena_allocate_raw(&arena, HEAD_SIZE);
    size_t size = fread(head, 1, HEAD_SIZE, file);
    fclose(file);
    return text_starts_with((Text){head, size}, TEXT("<!doctype html>")) &&
           memmem(head, size, PART_START, strlen(PART_START));
}

// The page takes the place of what has its name, and renaming asks nothing about that.
static const char *why_it_must_stay(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0) return NULL;
    if (!S_ISREG(status.st_mode)) return "something that is not a plain file has that name";
    if (!(status.st_mode & 0222) || access(path, W_OK) != 0) return "the file is read-only";
    return status.st_size == 0 || is_page(path) ? NULL : "a file that is not an earlier page has that name";
}

typedef struct {
    const char *problem; // if NULL, there are the others
    char *path;
    int descriptor;
} Temporary;

static Temporary create_temporary(Arena *arena, const char *path) {
    const char *why = why_it_must_stay(path);
    char *name = arena_format(arena, "%s.XXXXXX", path);
    int descriptor = why ? -1 : mkostemp(name, O_CLOEXEC);
    return (Temporary){descriptor < 0 ? cannot_write(arena, path, why ? why : strerror(errno)) : NULL, name,
                       descriptor};
}

const char *page_check(Arena *arena, const char *path) {
    if (!*path) return "The page needs a name";
    Temporary trial = create_temporary(arena, path);
    if (trial.problem) return trial.problem;
    close(trial.descriptor);
    unlink(trial.path);
    return NULL;
}

static void write_base64(FILE *file, Text data) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    SCOPED_ARENA(arena);
    char *text = arena_allocate_raw(&arena, data.length / 3 * 4 + 4), *next = text;
    const uint8_t *bytes = (const uint8_t *)data.bytes;
    for (ptrdiff_t left = (ptrdiff_t)data.length; left > 0; left -= 3, bytes += 3) {
        uint32_t bits = (uint32_t)bytes[0] << 16 | (left > 1 ? bytes[1] << 8 : 0) | (left > 2 ? bytes[2] : 0);
        *next++ = digits[bits >> 18];
        *next++ = digits[bits >> 12 & 63];
        *next++ = left > 1 ? digits[bits >> 6 & 63] : '=';
        *next++ = left > 2 ? digits[bits & 63] : '=';
    }
    fwrite(text, 1, (size_t)(next - text), file);
}

static void write_contents(FILE *file, Text template, size_t marker) {
    fwrite(template.bytes, 1, marker, file);
    for (uint32_t i = 0; i < recording.parts.count; i++) {
        const Part *part = &recording.parts.items[i];
        fprintf(file, PART_START "%s\">", part->name);
        write_base64(file, part->compressed);
        fputs("</script>\n", file);
    }
    Text rest = text_slice(template, marker + strlen(MARKER), template.length);
    fwrite(rest.bytes, 1, rest.length, file);
}

// Through a new file that only its owner can read, whatever mode an older page had.
const char *page_write(Arena *arena, const char *path) {
    const char *template_path = arena_format(arena, "%s/" TEMPLATE, options.java_home);
    Text template;
    template.bytes = (const char *)read_whole_file(arena, template_path, &template.length);
    const char *marker =
        template.bytes ? memmem(template.bytes, template.length, MARKER, strlen(MARKER)) : NULL;
    if (!marker)
        return cannot_write(arena, path, arena_format(arena, "%s is missing or damaged", template_path));
    Temporary temporary = create_temporary(arena, path);
    if (temporary.problem) return temporary.problem;
    FILE *file = fdopen(temporary.descriptor, "w");
    if (file) write_contents(file, template, (size_t)(marker - template.bytes));
    bool is_whole = file && !ferror(file);
    if ((file ? fclose(file) : close(temporary.descriptor)) == 0 && is_whole &&
        rename(temporary.path, path) == 0)
        return NULL;
    const char *problem = cannot_write(arena, path, strerror(errno));
    unlink(temporary.path);
    return problem;
}
