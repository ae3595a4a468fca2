// The page's file: the template from the home, with the recording's parts in place of its marker. They are in
// base64, so nothing that a program has named can be taken for markup.
#include "base/options.h"
#include "recorder/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPLATE "lib/inspector.html"
#define MARKER "<!--RECORDING-->"

static const char *cannot_write(Arena *arena, const char *path, const char *why) {
    return arena_format(arena, "Cannot write %s: %s", path, why);
}

const char *page_check(Arena *arena, const char *path) {
    struct stat status;
    if (!*path) return "The page needs a name";
    // The page takes the place of what has its name, which must not happen to a device or a link.
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return cannot_write(arena, path, "something that is not a plain file has that name");
    if (access(dirname(arena_copy_text(arena, text_of(path))), W_OK | X_OK) != 0)
        return cannot_write(arena, path, strerror(errno));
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
        fprintf(file, "<script type=\"application/gzip\" data-part=\"%s\">", part->name);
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
                   template.bytes ? memmem(template.bytes, template.length, MARKER, strlen(MARKER)) : NULL,
               *problem = page_check(arena, path);
    if (!marker)
        return cannot_write(arena, path, arena_format(arena, "%s is missing or damaged", template_path));
    if (problem) return problem;
    char *temporary = arena_format(arena, "%s.XXXXXX", path);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) return cannot_write(arena, path, strerror(errno));
    FILE *file = fdopen(descriptor, "w");
    if (file) write_contents(file, template, (size_t)(marker - template.bytes));
    bool is_whole = file && !ferror(file);
    if ((file ? fclose(file) : close(descriptor)) == 0 && is_whole && rename(temporary, path) == 0)
        return NULL;
    problem = cannot_write(arena, path, strerror(errno));
    unlink(temporary);
    return problem;
}
