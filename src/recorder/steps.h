// Stepping: which methods are chosen, and what is known about them and their frames.
#pragma once

#include "classfile/slot_kinds.h"
#include "recorder/objects.h"

// ---- stepped_classes.c

// Returns NULL, or what is wrong with the settings.
const char *steps_begin_recording(void);
void steps_write_patterns(Json *json, const char *key);
void steps_note_link(const Class *type);
void steps_note_unload(const Class *type);
Table steps_bodies(void); // those that are stepped, by hash_word; the caller releases it
void steps_stop(void);    // all methods run freely again

typedef struct {
    SlotKinds *kinds;
    Text source; // absent if it was not found
} SteppedBody;

// NULL unless the recorder steps it. At the first call, writes its listing, and its class's pool and source.
const SteppedBody *stepped_body(const MethodBody *body);
bool steps_have_begun(const MethodBody *reached);

// Of a class with stepped methods; for others these do nothing.
void statics_record_changes(const Class *type,
                            const Field *assigned); // that one, if any, even if it is the same
void statics_add_objects(const Class *type, FollowedList *objects);

// ---- steps.c

typedef struct {
    const MethodBody *body;
    int bci;
    Slot *locals, *stack;
    int depth; // of the stack, in slots
} FrameState;

void steps_finish_parts(void);

// ---- listing.c

const char *constant_text(const Shape *shape, int index);       // as javap's comments have it
const char *instruction_operands(const uint8_t *code, int bci); // as javap's; NULL if there are none
void record_listing(const MethodBody *body);
void record_pool(const Class *type);

// ---- explanations.c: what the frame's instruction is about to do.
const char *explain_instruction(const FrameState *frame);

// ---- trace.c
void trace_step(const Thread *thread, const FrameState *frame, uint32_t call_depth, Text source,
                const char *sentence);
void trace_print(const char *line);
// Writes what those two have queued. Called without the lock, since it waits for the reader and passes a
// safepoint.
void trace_flush(Thread *thread);

// ---- marking.c: looks for what the last instruction did to the objects that are being marked.
void marking_note_stores(void);
