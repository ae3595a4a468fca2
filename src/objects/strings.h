// java.lang.String, and the table of interned strings, which holds them weakly.
// What takes a Thread may collect and throw OutOfMemoryError.
#pragma once

#include "base/arena.h"
#include "gc/barrier.h"
#include "thread/handles.h"

void strings_initialize(void);

// From modified UTF-8. Standard four-byte sequences are understood too, and stray bytes read as Latin-1.
Object *string_new(Thread *thread, Text text);
Object *string_from_chars(Thread *thread, const uint16_t *chars, int32_t length);
Object *string_intern_text(Thread *thread, Text text);
Object *string_intern(Thread *thread, Handle string);

bool string_is_interned(Object *string);
size_t strings_interned_count(void); // only in a pause

// The boot image's interned strings: a hash table that is probed linearly, and is searched first.
typedef struct {
    Ref string; // null where free
    uint32_t hash;
} ImmortalString;

typedef struct {
    const ImmortalString *entries;
    uint32_t mask;
} ImmortalStrings;

void strings_adopt(ImmortalStrings strings);
// For making such a table.
void strings_index_immortal(ImmortalString *entries, uint32_t mask, const Object *string);

typedef struct {
    size_t buckets, bucket_size, entry_size, longest_chain;
} StringTableSize;

// The table's strings, and the boot image's. Only in a pause.
typedef void StringVisitor(const Object *string, void *context);
StringTableSize strings_visit_interned(StringVisitor *visit, void *context);
void strings_visit_immortal(StringVisitor *visit, void *context);

// Stores an interned string in a field, unless the text is absent.
static inline bool string_intern_into(Thread *thread, Handle object, uint32_t offset, Text text) {
    if (!text.bytes) return true;
    Object *string = string_intern_text(thread, text);
    if (string) object_set_reference(handle_get(object), offset, string);
    return string != NULL;
}

int32_t string_length(const Object *string);
void string_get_chars(const Object *string, int32_t start, int32_t count, uint16_t *chars);

// To modified UTF-8. The second adds no terminator and returns the end; the third is terminated.
size_t string_utf8_length(const Object *string, int32_t start, int32_t count);
char *string_get_utf8(const Object *string, int32_t start, int32_t count, char *bytes);
Text string_text(Arena *arena, const Object *string);
