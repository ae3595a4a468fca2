#include "loader/class_path.h"

#include "base/checksum.h"
#include "base/inflate.h"
#include "loader/private.h"
#include "objects/strings.h"
#include "thread/safepoint.h"

#include <unistd.h>

ClassKeeper inflation_keeper;

typedef enum { ABSENT, FOUND, UNSURE } Outcome;

// ---- Jars ----

// Positions in a ZIP file's central and local headers.
enum {
    CENTRAL_METHOD = 10,
    CENTRAL_STORED_SIZE = 20,
    CENTRAL_SIZE = 24,
    CENTRAL_NAME_LENGTH = 28,
    CENTRAL_EXTRA_LENGTH = 30,
    CENTRAL_POSITION = 42,
    CENTRAL_NAME = 46,
    LOCAL_NAME_LENGTH = 26,
    LOCAL_EXTRA_LENGTH = 28,
    LOCAL_NAME = 30,
};

#define LOCAL_SIGNATURE 0x04034B50
#define ZIP64_MARK UINT32_MAX
#define LARGEST_ENTRY (16 * MIB)
// A local header's extra fields may be longer than the central one's.
#define EXTRA_ALLOWANCE 64

#define OLDEST_RELEASE 8
#define NEWEST_RELEASE 25

static uint32_t read_little(const uint8_t *bytes, int count) {
    uint32_t value = 0;
    while (count--) value = value << 8 | bytes[count];
    return value;
}

// As String.hashCode has it. `weight` is the factor by which the text multiplies the hash of a prefix.
typedef struct {
    uint32_t value, weight;
} NameHash;

static NameHash hash_more(NameHash hash, Text text) {
    for (size_t index = 0; index < text.length; index++)
        hash = (NameHash){hash.value * 31 + (uint8_t)text.bytes[index], hash.weight * 31};
    return hash;
}

// ZipFile.Source keeps chains of these, and hashes every name as if it ended with a slash.
typedef struct {
    uint32_t hash;
    int32_t next, position;
} ZipLink;

// The central header of the first entry with that hash, or NULL.
static const uint8_t *find_header(const Object *source, uint32_t hash) {
    const Object *table = KNOWN_REFERENCE(source, ZipSource, table);
    if (!table || !array_length(table)) return NULL;
    const int32_t *links = ARRAY_ELEMENTS(int32_t, KNOWN_REFERENCE(source, ZipSource, entries));
    for (int32_t next = ARRAY_ELEMENTS(int32_t, table)[(hash & INT32_MAX) % (uint32_t)array_length(table)];
         next >= 0;) {
        const ZipLink *link = (const ZipLink *)&links[next];
        if (link->hash == hash)
            return ARRAY_ELEMENTS(uint8_t, KNOWN_REFERENCE(source, ZipSource, cen)) + link->position;
        next = link->next;
    }
    return NULL;
}

static bool may_have_version(const Object *source, NameHash name) {
    NameHash folder = hash_more((NameHash){0, 1}, TEXT("META-INF/versions/"));
    for (int release = OLDEST_RELEASE; release <= NEWEST_RELEASE; release++) {
        char digits[] = {(char)('0' + release / 10), (char)('0' + release % 10), '/'};
        NameHash prefix = hash_more(folder, text_slice((Text){digits, 3}, release < 10, 3));
        if (find_header(source, prefix.value * name.weight + name.value)) return true;
    }
    return false;
}

static Outcome find_in_jar(const Object *jar, Text file_name, NameHash hash, ClassPathEntry *entry) {
    const Object *source = KNOWN_REFERENCE(KNOWN_REFERENCE(jar, ZipFile, res), ZipResource, zsrc);
    if (!source || (KNOWN_FIELD(bool, jar, JarFile, isMultiRelease) && may_have_version(source, hash)))
        return UNSURE;
    const uint8_t *header = find_header(source, hash.value);
    if (!header) return ABSENT;
    Text found = {(const char *)header + CENTRAL_NAME, read_little(header + CENTRAL_NAME_LENGTH, 2)};
    if (!text_equal(found, file_name) || KNOWN_REFERENCE(source, ZipSource, signatureMetaNames))
        return UNSURE;
    const Object *descriptor =
        KNOWN_REFERENCE(KNOWN_REFERENCE(source, ZipSource, zfile), RandomAccessFile, fd);
    uint32_t position = read_little(header + CENTRAL_POSITION, 4);
    *entry = (ClassPathEntry){
        .file = KNOWN_FIELD(int32_t, descriptor, FileDescriptor, fd),
        .is_deflated = read_little(header + CENTRAL_METHOD, 2) != 0,
        .position = KNOWN_FIELD(uint64_t, source, ZipSource, locpos) + position,
        .header_size =
            LOCAL_NAME + found.length + read_little(header + CENTRAL_EXTRA_LENGTH, 2) + EXTRA_ALLOWANCE,
        .stored_size = read_little(header + CENTRAL_STORED_SIZE, 4),
        .size = read_little(header + CENTRAL_SIZE, 4),
    };
    return position == ZIP64_MARK || MAXIMUM(entry->size, entry->stored_size) > LARGEST_ENTRY ? UNSURE
                                                                                              : FOUND;
}

static const uint8_t *inflate_entry(Arena *arena, const uint8_t *stored, ClassPathEntry *entry) {
    if (inflation_keeper.find) {
        uint64_t sum = checksum(stored, entry->stored_size, entry->size);
        Text kept = inflation_keeper.find(arena, sum);
        if (kept.bytes) return (const uint8_t *)kept.bytes;
        entry->checksum = sum;
    }
    uint8_t *bytes = arena_allocate_raw(arena, entry->size);
    Inflated counts = inflate_whole(stored, entry->stored_size, bytes, entry->size);
    return counts.read && counts.written == entry->size ? bytes : NULL;
}

// The jar is read, not mapped, so that overwriting it cannot make the VM fault.
static const uint8_t *read_from_jar(Arena *arena, ClassPathEntry *entry) {
    size_t room = entry->header_size + entry->stored_size;
    uint8_t *header = arena_allocate_raw(arena, room);
    ssize_t count = pread(entry->file, header, room, (off_t)entry->position);
    if (count < LOCAL_NAME || read_little(header, 4) != LOCAL_SIGNATURE) return NULL;
    size_t start =
        LOCAL_NAME + read_little(header + LOCAL_NAME_LENGTH, 2) + read_little(header + LOCAL_EXTRA_LENGTH, 2);
    if (start + entry->stored_size > (size_t)count) return NULL;
    if (entry->is_deflated) return inflate_entry(arena, header + start, entry);
    return entry->size == entry->stored_size ? header + start : NULL;
}

// ---- Folders, and the whole path ----

// Other names depend on the encoding of file names.
static bool is_ascii(Text text) {
    uint8_t bits = 0;
    for (size_t index = 0; index < text.length; index++) bits |= (uint8_t)text.bytes[index];
    return bits < 0x80;
}

static Outcome find_in_folder(Arena *arena, const Object *folder, Text file_name, ClassPathEntry *entry) {
    Text path =
        text_join(arena, text_join(arena, string_text(arena, KNOWN_REFERENCE(folder, File, path)), TEXT("/")),
                  file_name);
    if (!is_ascii(path)) return UNSURE;
    *entry = (ClassPathEntry){.path = path.bytes};
    return access(path.bytes, F_OK) == 0 ? FOUND : ABSENT;
}

static Outcome find_in_element(Arena *arena, const Object *element, Text file_name, NameHash hash,
                               ClassPathEntry *entry) {
    if (element && object_class(element) == known_classes[KNOWN_JarLoader])
        return find_in_jar(KNOWN_REFERENCE(element, JarLoader, jar), file_name, hash, entry);
    if (element && object_class(element) == known_classes[KNOWN_FileLoader])
        return find_in_folder(arena, KNOWN_REFERENCE(element, FileLoader, dir), file_name, entry);
    return UNSURE;
}

bool class_path_find(Arena *arena, const Object *loader, Text name, ClassPathEntry *entry) {
    const Object *path = KNOWN_REFERENCE(loader, BuiltinClassLoader, ucp);
    if (!path || !is_ascii(name) || !class_name_is_valid(name)) return false;
    Text file_name = text_join(arena, name, TEXT(".class"));
    NameHash hash = hash_more(hash_more((NameHash){0, 1}, file_name), TEXT("/"));
    // The list only grows, and is null past its end, so another thread may be adding to it.
    const Object *elements =
        KNOWN_REFERENCE(KNOWN_REFERENCE(path, URLClassPath, loaders), ArrayList, elementData);
    for (int32_t number = 0; number < array_length(elements); number++) {
        Outcome outcome =
            find_in_element(arena, array_get_reference(elements, number), file_name, hash, entry);
        entry->element = number;
        if (outcome != ABSENT) return outcome == FOUND;
    }
    return false;
}

Class *class_path_define(Thread *thread, Arena *arena, ClassPathEntry *entry, ClassDefinition definition) {
    thread_become_safe(thread);
    definition.size = entry->size;
    definition.file =
        entry->path ? read_whole_file(arena, entry->path, &definition.size) : read_from_jar(arena, entry);
    thread_become_running(thread);
    Class *type = definition.file ? define_class(thread, &definition) : NULL;
    if (type && entry->checksum)
        inflation_keeper.keep(entry->checksum, type, (Text){(const char *)definition.file, definition.size});
    return type;
}
