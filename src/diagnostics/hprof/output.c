#include "diagnostics/hprof/output.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>

// Small enough to stay in the processor's cache until the kernel has copied it.
#define BUFFER_SIZE (512 * KIB)
#define SPARE_BYTES 8
#define RECORD_HEAD_SIZE 9
#define TAG_SEGMENT 0x1C

static uint8_t *first_record(const DumpBuffer *buffer) {
    return buffer->start + (buffer->is_for_segments ? RECORD_HEAD_SIZE : 0);
}

static void resize(DumpBuffer *buffer, size_t size) {
    buffer->start = os_reallocate(buffer->start, RECORD_HEAD_SIZE + size + SPARE_BYTES);
    buffer->top = first_record(buffer);
    buffer->end = buffer->top + size;
    if (buffer->compressor)
        buffer->compressed = os_reallocate(
            buffer->compressed, libdeflate_gzip_compress_bound(buffer->compressor, RECORD_HEAD_SIZE + size));
}

DumpBuffer dump_buffer_open(DumpFile *file, bool is_for_segments) {
    DumpBuffer buffer = {.file = file, .is_for_segments = is_for_segments};
    if (file->gzip_level && !(buffer.compressor = libdeflate_alloc_compressor(file->gzip_level)))
        file->error = ENOMEM;
    resize(&buffer, BUFFER_SIZE);
    return buffer;
}

// At most a buffer's load.
static void write_piece(DumpBuffer *buffer, const uint8_t *bytes, size_t size, bool holds_lock) {
    DumpFile *file = buffer->file;
    if (file->error) return;
    if (buffer->compressor) {
        size = libdeflate_gzip_compress(buffer->compressor, bytes, size, buffer->compressed,
                                        libdeflate_gzip_compress_bound(buffer->compressor, size));
        bytes = buffer->compressed;
    }
    if (!holds_lock) mutex_lock(&file->lock);
    if (!file->error && !os_write_all(file->descriptor, bytes, size)) file->error = errno;
    file->size += size;
    if (!holds_lock) mutex_unlock(&file->lock);
}

static void encode_record_head(uint8_t *place, uint8_t tag, size_t length) {
    uint8_t head[RECORD_HEAD_SIZE + SPARE_BYTES] = {tag}; // a time of zero follows the tag
    encode_number(head + 5, length, 4);
    memcpy(place, head, RECORD_HEAD_SIZE);
}

static void flush(DumpBuffer *buffer) {
    size_t length = (size_t)(buffer->top - first_record(buffer));
    if (length == 0) return;
    if (buffer->is_for_segments) encode_record_head(buffer->start, TAG_SEGMENT, length);
    write_piece(buffer, buffer->start, (size_t)(buffer->top - buffer->start), false);
    buffer->top = first_record(buffer);
}

void dump_buffer_close(DumpBuffer *buffer) {
    flush(buffer);
    libdeflate_free_compressor(buffer->compressor);
    free(buffer->compressed);
    free(buffer->start);
}

void dump_buffer_make_room(DumpBuffer *buffer, size_t size) {
    flush(buffer);
    if (size > (size_t)(buffer->end - buffer->top)) resize(buffer, size);
}

void dump_begin_record(DumpBuffer *buffer, uint8_t tag, uint32_t length) {
    dump_reserve(buffer, RECORD_HEAD_SIZE + (size_t)length);
    encode_record_head(buffer->top, tag, length);
    buffer->top += RECORD_HEAD_SIZE;
}

#define SWAP_EACH(Type, swap)                           \
    for (size_t at = 0; at < bytes; at += sizeof(Type)) \
    memcpy(to + at, &(Type){swap(*(const Type *)(from + at))}, sizeof(Type))

static void swap_elements(uint8_t *restrict to, const uint8_t *restrict from, size_t bytes, size_t size) {
    if (size == 1) memcpy(to, from, bytes);
    if (size == 2) SWAP_EACH(uint16_t, __builtin_bswap16);
    if (size == 4) SWAP_EACH(uint32_t, __builtin_bswap32);
    if (size == 8) SWAP_EACH(uint64_t, __builtin_bswap64);
}

// It is a segment by itself, and keeps the file until all of it is written.
static void stream_array(DumpBuffer *buffer, const uint8_t *head, size_t head_size, const uint8_t *elements,
                         size_t bytes, size_t size) {
    flush(buffer);
    encode_record_head(buffer->start, TAG_SEGMENT, head_size + bytes);
    memcpy(buffer->top, head, head_size);
    mutex_lock(&buffer->file->lock);
    write_piece(buffer, buffer->start, RECORD_HEAD_SIZE + head_size, true);
    for (size_t done = 0; done < bytes && !buffer->file->error; done += BUFFER_SIZE) {
        size_t piece = MINIMUM(bytes - done, BUFFER_SIZE);
        if (size > 1) swap_elements(buffer->start, elements + done, piece, size);
        write_piece(buffer, size > 1 ? buffer->start : elements + done, piece, true);
    }
    mutex_unlock(&buffer->file->lock);
}

void dump_array(DumpBuffer *buffer, const uint8_t *head, size_t head_size, const void *elements, size_t count,
                size_t size) {
    size_t bytes = count * size;
    if (head_size + bytes > BUFFER_SIZE) return stream_array(buffer, head, head_size, elements, bytes, size);
    dump_reserve(buffer, head_size + bytes);
    uint8_t *body = mempcpy(buffer->top, head, head_size);
    swap_elements(body, elements, bytes, size);
    buffer->top = body + bytes;
}
