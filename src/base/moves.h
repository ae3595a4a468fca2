// memmove for a few bytes, which is what most copies are. Their sizes vary from call to call, so one path
// serves a whole range of sizes with moves that overlap. Any thread may call.
#pragma once

#include "base/common.h"

#define SHORT_MOVE_LIMIT 64

// Where the second of four pieces starts, if they are to cover from one to four times their own size. The
// third mirrors it.
static inline size_t second_piece(size_t size, size_t piece) { return size / (2 * piece) * piece; }

#define MOVE_IN_PIECES(Piece)                                                                    \
    {                                                                                            \
        size_t inner = second_piece(size, sizeof(Piece)), last = size - sizeof(Piece);           \
        Piece pieces[] = {*(const Piece *)from, *(const Piece *)(from + inner),                  \
                          *(const Piece *)(from + last - inner), *(const Piece *)(from + last)}; \
        *(Piece *)to = pieces[0], *(Piece *)(to + inner) = pieces[1];                            \
        *(Piece *)(to + last - inner) = pieces[2], *(Piece *)(to + last) = pieces[3];            \
    }

// Splits no element of 1 << shift bytes between two moves, so that other threads see it whole.
static ALWAYS_INLINE void move_short(void *target, const void *source, size_t size, int shift) {
    typedef uint16_t Two __attribute__((aligned(1)));
    typedef uint32_t Four __attribute__((aligned(1)));
    typedef uint64_t Eight __attribute__((aligned(1)));
    typedef uint64_t Sixteen __attribute__((vector_size(16), aligned(1)));
    char *to = target;
    const char *from = source;
    if (size > 16)
        MOVE_IN_PIECES(Sixteen)
    else if (shift == 3 && size > 0)
        MOVE_IN_PIECES(Eight)
    else if (size >= 4)
        MOVE_IN_PIECES(Four)
    else if (shift == 1 && size > 0)
        *(Two *)to = *(const Two *)from;
    else if (size > 0)
        MOVE_IN_PIECES(char)
}

static ALWAYS_INLINE void move_elements(void *target, const void *source, size_t size, int shift) {
    if (size <= SHORT_MOVE_LIMIT)
        move_short(target, source, size, shift);
    else
        memmove(target, source, size);
}
