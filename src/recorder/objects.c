#include "recorder/objects.h"

#include "base/checksum.h"
#include "gc/immortal.h"

#define SHOWN_BYTES 256
#define SHOWN_ELEMENTS 32
#define REACHED_LIMIT 48
// Through how many of the JDK's objects in a row a step looks: enough for the values of a HashMap.
#define JDK_DEPTH 2

FollowedList followed_objects;

static Table by_address;
static bool have_moved; // since that was filled

static Space space_of(const Object *object) {
    static const Space spaces[REGION_KIND_COUNT] = {[REGION_EDEN] = SPACE_EDEN,
                                                    [REGION_SURVIVOR] = SPACE_SURVIVOR,
                                                    [REGION_OLD] = SPACE_OLD,
                                                    [REGION_HUMONGOUS] = SPACE_HUMONGOUS};
    return object_is_immortal(object) ? SPACE_IMAGE : spaces[region_of(object)->kind];
}

static void write_address(Json *json, const Object *object) {
    static const char *const names[] = {"eden", "survivor", "old", "humongous", "image"};
    json_number(json, "address", (int64_t)(uintptr_t)object);
    json_string(json, "space", names[space_of(object)]);
}

static int age_of(uint32_t mark) { return (int)(mark & MARK_AGE_MASK) >> MARK_AGE_SHIFT; }

// ---- Following

static bool is_at(const void *followed, const void *object) {
    return ref_decode(((const Followed *)followed)->object) == object;
}

static void index_by_address(Followed *followed) {
    table_insert(&by_address, hash_word(followed->object.bits), followed);
}

static Followed *followed_find(const Object *object) {
    if (have_moved) {
        table_release(&by_address);
        by_address = (Table){0};
        for (uint32_t i = 0; i < followed_objects.count; i++)
            if (followed_objects.items[i]->object.bits) index_by_address(followed_objects.items[i]);
        have_moved = false;
    }
    return table_find(&by_address, hash_word(ref_encode(object).bits), is_at, object);
}

// These lead to all of the library, and say little about the program.
static bool is_dead_end(const Object *object) {
    const Class *type = object_class(object);
    return type->layout == LAYOUT_PRIMITIVE_ARRAY || type->layout == LAYOUT_MIRROR ||
           (!class_is_own(type) &&
            (type->is_class_loader || object_is_known(object, KNOWN_String) ||
             object_is_known(object, KNOWN_Thread) || object_is_known(object, KNOWN_Throwable) ||
             text_starts_with(type->name, TEXT("java/io/"))));
}

// Leaves the object's record open.
static Json *begin_following(const Object *object) {
    const Class *type = object_class(object);
    Followed *followed = ARENA_NEW(&recording.arena, Followed, 1);
    *followed = (Followed){.object = ref_encode(object),
                           .id = recording.lists[LIST_OBJECTS].count,
                           .is_own = class_is_own(type) && !type->is_hidden,
                           .is_dead_end = is_dead_end(object),
                           .layout = layout_of(type),
                           .address = ref_encode(object),
                           .space = space_of(object)};
    VECTOR_PUSH(&recording.arena, &followed_objects, followed);
    index_by_address(followed);
    Json *json = record_open_at(LIST_OBJECTS, moment_now());
    json_number(json, "class", class_id(type));
    json_number(json, "size", (int64_t)object_size(object));
    if (type->component) json_number(json, "length", array_length(object));
    write_address(json, object);
    return json;
}

static bool has_room(void) {
    bool fits = list_has_room(LIST_OBJECTS, true);
    recording.lists[LIST_OBJECTS].left_out = 0; // which would count mentions, not objects
    return fits;
}

Followed *follow(const Object *object) {
    Followed *followed = followed_find(object);
    if (followed || !has_room()) return followed;
    record_close(begin_following(object));
    return followed_objects.items[followed_objects.count - 1];
}

void follow_new_object(const Object *object, const Thread *thread, Place place) {
    if (followed_find(object) || !has_room()) return;
    Json *json = begin_following(object);
    write_place(json, "at", place);
    json_number(json, "thread", thread_id(thread));
    json_boolean(json, "tlab",
                 (const char *)object >= thread->allocation_start &&
                     (const char *)object < thread->allocation_top);
    record_close(json);
}

void objects_sweep(WeakUpdate *update) {
    for (uint32_t i = 0; i < followed_objects.count; i++) {
        Ref *slot = &followed_objects.items[i]->object;
        if (slot->bits && !update(slot)) *slot = (Ref){0};
    }
    have_moved = true;
}

static void record_move(const Followed *followed, uint32_t gc) {
    if (!list_has_room(LIST_MOVES, followed->is_own)) return;
    const Object *object = ref_decode(followed->object);
    Json *json = record_open_at(LIST_MOVES, moment_now());
    json_number(json, "object", followed->id);
    json_number(json, "gc", gc);
    if (object) {
        write_address(json, object);
        json_number(json, "age", age_of(object->mark));
    } else {
        json_string(json, "space", "freed");
    }
    record_close(json);
}

void objects_note_pause(uint32_t gc) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < followed_objects.count; i++) {
        Followed *followed = followed_objects.items[i];
        Space space = space_of(ref_decode(followed->object));
        if (followed->object.bits != followed->address.bits || space != followed->space)
            record_move(followed, gc);
        followed->address = followed->object;
        followed->space = space;
        if (followed->object.bits) followed_objects.items[count++] = followed;
    }
    followed_objects.count = count;
}

void objects_finish_recording(void) {
    if (!has_room())
        recording_omit("objects", -1,
                       phrase("Only the first %d objects that steps reached are followed.",
                              recording.lists[LIST_OBJECTS].count));
    table_release(&by_address);
    by_address = (Table){0};
    followed_objects = (FollowedList){0};
}

// ---- States

uint32_t shown_value_count(const Followed *followed) {
    const Object *object = ref_decode(followed->object);
    const Class *type = object_class(object);
    return type->component ? (uint32_t)MINIMUM(array_length(object), SHOWN_ELEMENTS)
                           : followed->layout->count;
}

Slot shown_value(const Followed *followed, uint32_t number) {
    const Object *object = ref_decode(followed->object);
    const Class *type = object_class(object);
    const char *start = (const char *)object;
    if (type->component)
        return slot_at(start + type->instance_size + (number << type->element_shift), type->element_kind);
    const LaidField *field = &followed->layout->fields[number];
    return slot_at(start + field->offset, field->kind);
}

static void write_header(Json *json, const Object *object) {
    static const char *const locks[] = {[MARK_UNLOCKED] = "unlocked",
                                        [MARK_THIN_LOCKED] = "thin",
                                        [MARK_INFLATED] = "inflated",
                                        [MARK_FORWARDED] = NULL};
    uint32_t mark = object->mark;
    if (mark >> MARK_HASH_SHIFT) json_number(json, "hash", mark >> MARK_HASH_SHIFT);
    json_number(json, "age", age_of(mark));
    json_string(json, "lock", locks[mark & MARK_LOCK_MASK]);
}

static void write_state(Json *json, const Followed *followed) {
    const Object *object = ref_decode(followed->object);
    json_open(json, NULL, '{');
    json_number(json, "id", followed->id);
    write_address(json, object);
    char hex[2 * SHOWN_BYTES];
    size_t size = MINIMUM(object_size(object), SHOWN_BYTES);
    for (size_t i = 0; i < 2 * size; i++)
        hex[i] = "0123456789abcdef"[((const uint8_t *)object)[i / 2] >> (i % 2 ? 0 : 4) & 15];
    json_text(json, "bytes", (Text){hex, 2 * size});
    write_header(json, object);
    json_open(json, "values", '[');
    for (uint32_t i = 0, count = shown_value_count(followed); i < count; i++)
        json_string(json, NULL, slot_text(shown_value(followed, i)));
    json_close(json, ']');
    if (object_is_known(object, KNOWN_String)) json_text(json, "text", string_excerpt(object));
    if (object_is_known(object, KNOWN_Class) && mirror_class(object))
        json_string(json, "text", class_java_name(mirror_class(object)));
    json_close(json, '}');
}

static bool needs_writing(Followed *followed, int part) {
    const Object *object = ref_decode(followed->object);
    const Class *type = object_class(object);
    size_t size = type->component ? array_size(type, (int32_t)shown_value_count(followed)) : 0;
    size = MINIMUM(MAXIMUM(MAXIMUM(size, type->instance_size), SHOWN_BYTES), object_size(object));
    uint64_t now = checksum(object, size, (uint64_t)followed->object.bits << 8 | space_of(object));
    bool is_news = followed->part != part || followed->checksum != now;
    followed->part = part;
    followed->checksum = now;
    return is_news;
}

typedef struct {
    struct {
        Followed *followed;
        int jdk_depth;
        bool is_new; // the step before did not reach it
    } items[REACHED_LIMIT];
    uint32_t count;
} Reached;

// By the step before, and in which part.
static Reached last_reached;
static int last_part;

static void reach(Reached *reached, Followed *followed, int jdk_depth) {
    if (!followed || followed->reached_at > recording.totals.steps || reached->count == REACHED_LIMIT) return;
    reached->items[reached->count].is_new = followed->reached_at != recording.totals.steps;
    followed->reached_at = recording.totals.steps + 1;
    bool is_array = object_class(ref_decode(followed->object))->component;
    reached->items[reached->count].followed = followed;
    reached->items[reached->count++].jdk_depth = followed->is_own ? 0 : jdk_depth + !is_array;
}

// The objects that have come into reach or gone out of it. A part begins with none in reach.
static void write_turned(Json *json, const Reached *reached, int part) {
    bool is_first = part != last_part || recording.totals.steps == 0;
    int ids[2 * REACHED_LIMIT], count = 0;
    for (uint32_t i = 0; i < reached->count; i++)
        if (is_first || reached->items[i].is_new) ids[count++] = reached->items[i].followed->id;
    for (uint32_t i = 0; !is_first && i < last_reached.count; i++)
        if (last_reached.items[i].followed->reached_at == recording.totals.steps)
            ids[count++] = last_reached.items[i].followed->id;
    last_reached = *reached;
    last_part = part;
    if (count == 0) return;
    json_open(json, "turned", '[');
    for (int i = 0; i < count; i++) json_number(json, NULL, ids[i]);
    json_close(json, ']');
}

void write_reached_objects(Json *json, const FollowedList *roots, int part) {
    Reached reached;
    reached.count = 0;
    bool is_open = false;
    // The first roots may use up the limit; otherwise each has its turn before any that it leads to.
    for (uint32_t i = 0; i < roots->count; i++) reach(&reached, roots->items[i], 0);
    for (uint32_t next = 0; next < reached.count; next++) {
        Followed *followed = reached.items[next].followed;
        if (needs_writing(followed, part)) {
            if (!is_open) json_open(json, "objects", '[');
            is_open = true;
            write_state(json, followed);
        }
        if (reached.count == REACHED_LIMIT || reached.items[next].jdk_depth > JDK_DEPTH ||
            followed->is_dead_end)
            continue;
        for (uint32_t i = 0, count = shown_value_count(followed); i < count; i++) {
            const Object *target = slot_object(shown_value(followed, i));
            if (target) reach(&reached, follow(target), reached.items[next].jdk_depth);
        }
    }
    if (is_open) json_close(json, ']');
    write_turned(json, &reached, part);
}
