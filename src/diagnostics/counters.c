#include "diagnostics/counters.h"

typedef struct {
    uint8_t magic[4], is_little_endian, major_version, minor_version, is_ready;
    int32_t used, overflow;
    int64_t changed_at;
    int32_t first_entry, entry_count;
} Prologue;

// The name follows it, and then the value. A size of zero ends the list.
typedef struct {
    int32_t size, name_offset, text_size;
    char type;
    uint8_t is_supported, unit, variability;
    int32_t value_offset;
} Entry;

static_assert(sizeof(Prologue) == 32 && sizeof(Entry) == 20);

static Mutex lock;
static union {
    Prologue prologue;
    char bytes[COUNTER_AREA_SIZE];
} area;

void *counter_add(Text name, CounterUnit unit, CounterVariability variability, size_t text_size) {
    size_t value_size = text_size ? text_size : sizeof(int64_t);
    size_t value_offset = align_up(sizeof(Entry) + name.length + 1, 8),
           size = value_offset + align_up(value_size, 8);
    Prologue *prologue = &area.prologue;
    mutex_lock(&lock);
    if (!prologue->is_ready)
        *prologue = (Prologue){{0xCA, 0xFE, 0xC0, 0xC0},       true, 2, 0, true, .used = sizeof *prologue,
                               .first_entry = sizeof *prologue};
    char *entry = size <= sizeof area - prologue->used ? area.bytes + prologue->used : NULL;
    if (entry) {
        bool is_supported = text_starts_with(name, TEXT("java.")) || text_starts_with(name, TEXT("com.sun."));
        *(Entry *)entry = (Entry){size,         sizeof(Entry), text_size,   text_size ? 'B' : 'J',
                                  is_supported, unit,          variability, value_offset};
        memcpy(entry + sizeof(Entry), name.bytes, name.length);
        prologue->used += size;
        prologue->entry_count++;
        prologue->changed_at = os_uptime_nanos();
    } else {
        prologue->overflow += size;
    }
    mutex_unlock(&lock);
    return entry ? entry + value_offset : os_allocate(value_size);
}

Text counter_area(void) {
    mutex_lock(&lock);
    Text used = {area.bytes, (size_t)area.prologue.used};
    mutex_unlock(&lock);
    return used;
}
