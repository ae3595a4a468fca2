// How a method's portable code (jit/portable.h) is kept.
//
//   | CodeRecord | classes | needs | patches | scopes | sites | data | details | instructions | names |
//
// All that the compiler knew of a class follows from its fingerprint. What else the code relies on is a Need,
// and every address in it is a Patch. Both name classes by their place in the record's list, and members by
// their place in their class.
#pragma once

#include "cache/records.h"

typedef struct {
    uint64_t fingerprint; // of the element type; zero if that is primitive
    uint32_t name;        // position in the names; or the primitive Kind
    uint16_t name_length;
    uint8_t dimensions;
    bool is_in_image;
} RecordedClass;

typedef enum {
    NEED_CLASS,          // `index` in the pool of `type` resolves to `other`
    NEED_MEMBER,         // likewise to a member of `other` with that `access`; `detail` is a call's opcode
    NEED_NAME,           // the loader of `type` gives `other` for its name
    NEED_INITIALIZED,    // `type`
    NEED_NO_SUBCLASS,    // `type`
    NEED_NOT_OVERRIDDEN, // method `index` of `type`
    NEED_FLAG,           // static field `index` of `type` has the value `detail`
    NEED_BODY,           // method `index` of `type` is inlined, and so counts as having run
    NEED_LEAF,           // leaf `index` is available
    NEED_EDEN,           // objects of `index` bytes start young
} NeedKind;

// They are met in their order.
typedef struct {
    uint8_t kind, detail;
    uint16_t type, other, index, access;
} Need;

typedef enum {
    TARGET_CLASS,       // `type`
    TARGET_METHODS,     // those of `type`
    TARGET_MIRROR_SLOT, // of `type`
    TARGET_BODY,        // of method `member` of `type`
    TARGET_SELECTOR, // for method `member` of `type`, through `other`; the offset says whether it is special
    TARGET_DATA,     // the code's own
    TARGET_HISTORY,  // the method's
    TARGET_NULL_SLOT,
} TargetKind;

typedef enum { PATCH_INSTRUCTION, PATCH_DETAIL_CLASS, PATCH_DETAIL_ROOT } PatchForm;

typedef struct {
    uint32_t position;
    uint8_t form, target;
    uint16_t type, other, member;
    uint32_t offset; // from the target
} Patch;

typedef struct {
    uint16_t type, member;
    uint16_t caller, caller_bci;
} RecordedScope;

typedef enum {
    PART_CLASSES,
    PART_NEEDS,
    PART_PATCHES,
    PART_SCOPES,
    PART_SITES,
    PART_DATA,
    PART_DETAILS,
    PART_INSTRUCTIONS,
    PART_NAMES, // or, where there are no instructions, why not
    PART_COUNT
} Part;

// Each part starts 8-aligned.
typedef struct {
    uint32_t sizes[PART_COUNT];
    uint16_t frame_size;
    bool ignores_arenas : 1, is_brief : 1;
    uint8_t attempts; // how many builders in a row have made it
} CodeRecord;

static_assert(sizeof(CodeRecord) % 8 == 0, "the first part is aligned");
