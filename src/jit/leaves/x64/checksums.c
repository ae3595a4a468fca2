// CRC-32 and Adler-32 from libdeflate, and CRC-32C from the processor, of arrays and of direct buffers.
#include "jit/leaves/groups.h"

#include "runtime/faults.h"

#include <libdeflate.h>
#include <nmmintrin.h>

typedef uint32_t Checksum(uint32_t sum, const void *start, size_t size);

// The instruction takes three cycles but starts in every one, so three strips are summed side by side.
#define STRIP 256

// What a sum becomes over a strip of zeros, for each of its bytes.
static uint32_t across_strip[4][256];

static inline uint64_t word_at(const uint8_t *start) {
    uint64_t word;
    memcpy(&word, start, sizeof word);
    return word;
}

static inline uint64_t carry_across(uint64_t sum) {
    return across_strip[0][sum & 255] ^ across_strip[1][sum >> 8 & 255] ^ across_strip[2][sum >> 16 & 255] ^
           across_strip[3][sum >> 24];
}

static uint32_t crc32c(uint32_t initial, const void *start, size_t size) {
    const uint8_t *cursor = start;
    uint64_t sum = initial;
    for (; size >= 3 * STRIP; size -= 3 * STRIP, cursor += 3 * STRIP) {
        uint64_t sums[3] = {sum};
        for (int at = 0; at < STRIP; at += 8)
            UNROLLED for (int i = 0; i < 3; i++) sums[i] =
                _mm_crc32_u64(sums[i], word_at(cursor + i * STRIP + at));
        sum = carry_across(carry_across(sums[0]) ^ sums[1]) ^ sums[2];
    }
    for (; size >= 8; size -= 8, cursor += 8) sum = _mm_crc32_u64(sum, word_at(cursor));
    for (; size > 0; size--) sum = _mm_crc32_u8((uint32_t)sum, *cursor++);
    return (uint32_t)sum;
}

static inline int64_t sum_array(Checksum *checksum, uint32_t sum, Ref array, int32_t offset, int64_t count) {
    const uint8_t *start = bytes(array, offset, count);
    return start ? (int64_t)checksum(sum, start, (size_t)count) : LEAF_DECLINED;
}

static Value call_checksum(UNUSED Thread *thread, Value *operands) {
    return (Value){.bits = ((Checksum *)operands[0].bits)((uint32_t)operands[1].bits,
                                                          (const void *)operands[2].bits, operands[3].bits)};
}

static int64_t sum_memory(Checksum *checksum, uint32_t sum, uint64_t address, int32_t offset, int64_t count) {
    if (!address || count < 0) return LEAF_DECLINED;
    Value operands[] = {{(uintptr_t)checksum}, {sum}, {address + (uint64_t)offset}, {(uint64_t)count}};
    return faults_guard(current_thread, call_checksum, operands).as_long;
}

// The last argument is a count or an end, as the library has it.
#define CHECKSUM_LEAF(name, checksum, count)                                                            \
    static int64_t leaf_##name(uint32_t sum, Ref array, int32_t offset, int32_t last) {                 \
        return sum_array(checksum, sum, array, offset, count);                                          \
    }                                                                                                   \
    static int64_t leaf_##name##_memory(uint32_t sum, uint64_t address, int32_t offset, int32_t last) { \
        return sum_memory(checksum, sum, address, offset, count);                                       \
    }
CHECKSUM_LEAF(crc32, libdeflate_crc32, last)
CHECKSUM_LEAF(adler32, libdeflate_adler32, last)
CHECKSUM_LEAF(crc32c, crc32c, (int64_t)last - offset)

static int64_t leaf_crc32_byte(uint32_t sum, uint8_t byte) { return libdeflate_crc32(sum, &byte, 1); }
static int64_t leaf_adler32_byte(uint32_t sum, uint8_t byte) { return libdeflate_adler32(sum, &byte, 1); }

void install_checksum_leaves(void) {
    static const uint8_t zeros[STRIP];
    for (int byte = 0; byte < 4; byte++)
        for (uint32_t value = 0; value < 256; value++)
            across_strip[byte][value] = crc32c(value << 8 * byte, zeros, STRIP);
    CHECKSUM_LEAVES(INSTALL_LEAF)
}
