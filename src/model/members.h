// Finding a field or method of a shape by name and descriptor.
#pragma once

#include "classfile/shape.h"

// Hashed once for a search through many classes.
typedef struct {
    Text name, descriptor;
    uint32_t hash;
} MemberKey;

static inline MemberKey member_key(Text name, Text descriptor) {
    return (MemberKey){name, descriptor, member_hash(name, descriptor)};
}

static inline MemberKey member_key_of(const Shape *shape, const MemberShape *member) {
    return (MemberKey){shape_utf8(shape, member->name), shape_utf8(shape, member->descriptor), member->hash};
}

static inline bool member_matches(const Shape *shape, const MemberShape *member, const MemberKey *key) {
    return member->hash == key->hash && text_equal(shape_utf8(shape, member->name), key->name) &&
           text_equal(shape_utf8(shape, member->descriptor), key->descriptor);
}

// Up to this many members, comparing them one by one is cheaper than building an index.
#define SHORT_MEMBER_LIST 48

// An index of `count` members is a table of member_index_mask(count) + 1 entries, probed linearly from a
// member's hash. An entry is one more than a member's number, or zero.
static inline uint32_t member_index_mask(uint32_t count) {
    return UINT32_MAX >> __builtin_clz(2 * count | 1);
}

// `index` starts zeroed.
static inline void member_index_fill(uint16_t *index, const MemberShape *members, uint32_t count) {
    uint32_t mask = member_index_mask(count);
    for (uint32_t number = 0; number < count; number++) {
        uint32_t position = members[number].hash;
        while (index[position & mask]) position++;
        index[position & mask] = (uint16_t)(number + 1);
    }
}
