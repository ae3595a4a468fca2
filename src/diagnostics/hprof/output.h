// The file of a heap dump, and the buffers through which several threads write it.
//
// HPROF is big-endian. Its records have a tag and a length, but those that describe the heap are only parts
// of a *segment*, which has the length for all. Each buffer's load becomes one segment, and one member of a
// gzip file, so the threads need no order. After an error, writing does nothing.
#pragma once

#include "base/os.h"
#include "model/object.h"

// An object's id is its Ref. With ids of four bytes, readers work out the sizes that objects really have
// here.
#define ID_SIZE 4

typedef struct {
    int descriptor, gzip_level;
    Mutex lock;
    _Atomic int error; // the first errno
    uint64_t size;
} DumpFile;

typedef struct {
    DumpFile *file;
    bool is_for_segments;
    uint8_t *start, *top, *end;
    struct libdeflate_compressor *compressor;
    uint8_t *compressed;
} DumpBuffer;

DumpBuffer dump_buffer_open(DumpFile *file, bool is_for_segments);
void dump_buffer_close(DumpBuffer *buffer);
void dump_buffer_make_room(DumpBuffer *buffer, size_t size);

// Before each record, with its size or more.
static inline void dump_reserve(DumpBuffer *buffer, size_t size) {
    if (UNLIKELY(size > (size_t)(buffer->end - buffer->top))) dump_buffer_make_room(buffer, size);
}

// Writes the low `size` bytes. It may overwrite up to eight, for which a buffer has room to spare.
static inline uint8_t *encode_number(uint8_t *place, uint64_t value, size_t size) {
    memcpy(place, &(uint64_t){__builtin_bswap64(value << (64 - 8 * size))}, 8);
    return place + size;
}

static inline void put_number(DumpBuffer *buffer, uint64_t value, size_t size) {
    buffer->top = encode_number(buffer->top, value, size);
}
static inline void put_u1(DumpBuffer *buffer, uint8_t value) { *buffer->top++ = value; }
static inline void put_u2(DumpBuffer *buffer, uint16_t value) { put_number(buffer, value, 2); }
static inline void put_u4(DumpBuffer *buffer, uint32_t value) { put_number(buffer, value, 4); }
static inline void put_id(DumpBuffer *buffer, const Object *object) {
    put_u4(buffer, ref_encode(object).bits);
}

// Reserves a whole record outside the segments, and writes all but its `length` bytes of contents.
void dump_begin_record(DumpBuffer *buffer, uint8_t tag, uint32_t length);

// A part of a segment: `head`, and then `count` numbers of `size` bytes. It may be of any length below 4 GiB.
void dump_array(DumpBuffer *buffer, const uint8_t *head, size_t head_size, const void *elements, size_t count,
                size_t size);
