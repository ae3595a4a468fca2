// The objects that steps have reached, which are followed through their moves without being kept alive; and
// how values and layouts are written.
#pragma once

#include "recorder/recording.h"

typedef struct {
    uint32_t offset;
    Kind kind;
    Text name, descriptor; // absent for a field that the VM adds
    const Class *holder;
} LaidField;

typedef struct {
    LaidField *fields; // by offset
    uint32_t count;
} FieldLayout;

typedef enum { SPACE_EDEN, SPACE_SURVIVOR, SPACE_OLD, SPACE_HUMONGOUS, SPACE_IMAGE } Space;

typedef struct {
    Ref object; // weak
    int id;
    bool is_own;      // of the program's classes
    bool is_dead_end; // steps do not look at what it points to
    const FieldLayout *layout;
    // As the last move was written.
    Ref address;
    Space space;
    // As the last state was written, and in which part of the steps, counted from 1.
    uint64_t checksum;
    int part;
    int64_t reached_at; // the last step that reached it, counted from 1
} Followed;

typedef VECTOR(Followed *) FollowedList;

// Those that were alive at the end of the last pause, and newer ones.
extern FollowedList followed_objects;

Followed *follow(const Object *object); // NULL past the budget
// For an object that the thread's last instruction has made.
void follow_new_object(const Object *object, const Thread *thread, Place place);

void objects_sweep(WeakUpdate *update);
void objects_note_pause(uint32_t gc);

// Writes the states of the nearest objects that these lead to, unless that part of the steps has them
// already.
void write_reached_objects(Json *json, const FollowedList *roots, int part);

// ---- layout.c

// Writes it to the recording at the first call.
const FieldLayout *layout_of(const Class *type);

// ---- values.c

// Kinds that no value has.
#define KIND_UNSET KIND_NONE
#define KIND_SECOND_HALF KIND_VOID

typedef struct {
    Kind kind;
    Value value;
} Slot;

static inline Slot slot_at(const void *address, Kind kind) { return (Slot){kind, value_load(address, kind)}; }
static inline Object *slot_object(Slot slot) {
    return slot.kind == KIND_REFERENCE ? value_get_object(slot.value) : NULL;
}

// As the format has it: "5L", "@12". These follow the objects that they mention.
const char *slot_text(Slot slot);
// For a sentence: "Point@12".
const char *slot_phrase(Slot slot);
const char *text_excerpt(Text text, size_t limit); // in bytes
Text string_excerpt(const Object *string);         // terminated; absent until the string is constructed

// objects.c: an object's fields in the order of its layout, or its first elements.
uint32_t shown_value_count(const Followed *followed);
Slot shown_value(const Followed *followed, uint32_t number);
