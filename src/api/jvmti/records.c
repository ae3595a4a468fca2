#include "api/jvmti/records.h"

#include <stdlib.h>

static Table records;

static bool has_id(const void *record, const void *id) {
    return ((const ThreadRecord *)record)->id == *(const int64_t *)id;
}

ThreadRecord *record_find(const Object *object) {
    int64_t id = thread_id_of(object);
    return table_find(&records, hash_word(id), has_id, &id);
}

ThreadRecord *record_of(const Object *object) {
    ThreadRecord *record = record_find(object);
    if (record) return record;
    record = os_allocate(sizeof *record);
    record->id = thread_id_of(object);
    table_insert(&records, hash_word(record->id), record);
    return record;
}

Outlook *outlook_find(const Object *object, const Environment *environment) {
    const ThreadRecord *record = record_find(object);
    Outlook *outlook = record ? record->outlooks : NULL;
    while (outlook && outlook->environment != environment) outlook = outlook->next;
    return outlook;
}

Outlook *outlook_of(const Object *object, Environment *environment) {
    Outlook *outlook = outlook_find(object, environment);
    if (outlook) return outlook;
    ThreadRecord *record = record_of(object);
    outlook = os_allocate(sizeof *outlook);
    *outlook = (Outlook){.environment = environment, .next = record->outlooks};
    return record->outlooks = outlook;
}

void record_tidy(const Object *object, bool is_ending) {
    ThreadRecord *record = record_find(object);
    if (!record) return;
    for (Outlook **link = &record->outlooks, *outlook; (outlook = *link);) {
        if (!is_ending && (outlook->storage || outlook->enabled)) {
            link = &outlook->next;
            continue;
        }
        *link = outlook->next;
        free(outlook);
    }
    if (record->outlooks) return;
    table_remove(&records, hash_word(record->id), record);
    free(record);
}
