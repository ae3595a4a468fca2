// The key stream of ChaCha20 (RFC 8439, section 2.3). Each vector holds one word of eight consecutive blocks.
#pragma GCC target("avx2")
#define VECTOR_SIZE 32
#include "jit/leaves/groups.h"
#include "jit/leaves/x64/vectors.h"

enum { STATE_WORDS = 16, COUNTER_WORD = 12, DOUBLE_ROUNDS = 10 };

static ALWAYS_INLINE Words rotated(Words words, int count) {
    if (count % 8 != 0) return words << count | words >> (32 - count);
    // Whole bytes move in one step.
    Words sources = (count == 8 ? 0x02010003U : 0x01000302U) + 0x04040404U * (Words){0, 1, 2, 3, 0, 1, 2, 3};
    return (Words)_mm256_shuffle_epi8((Vector)words, (Vector)sources);
}

static ALWAYS_INLINE void quarter_round(Words *state, int a, int b, int c, int d) {
    state[d] = rotated(state[d] ^ (state[a] += state[b]), 16);
    state[b] = rotated(state[b] ^ (state[c] += state[d]), 12);
    state[d] = rotated(state[d] ^ (state[a] += state[b]), 8);
    state[b] = rotated(state[b] ^ (state[c] += state[d]), 7);
}

// Interleaving the two halves of a matrix of 8 by 8 words three times transposes it.
static ALWAYS_INLINE void transpose(Words *rows) {
    UNROLLED for (int step = 0; step < 3; step++) {
        Words mixed[WORD_COUNT];
        UNROLLED for (int i = 0; i < WORD_COUNT / 2; i++) {
            mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
            mixed[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
        }
        UNROLLED for (int i = 0; i < WORD_COUNT; i++) rows[i] = mixed[i];
    }
}

static int64_t leaf_chacha20(Ref start_array, Ref stream_array) {
    Words start[STATE_WORDS], state[STATE_WORDS];
    const uint32_t *given = elements(start_array, 0, STATE_WORDS, sizeof *given);
    Words *stream = (Words *)bytes(stream_array, 0, sizeof state);
    if (!given || !stream) return LEAF_DECLINED;
    UNROLLED for (int i = 0; i < STATE_WORDS; i++) state[i] = start[i] =
        given[i] + (i == COUNTER_WORD ? (Words){0, 1, 2, 3, 4, 5, 6, 7} : (Words){0});
    for (int round = 0; round < DOUBLE_ROUNDS; round++) {
        UNROLLED for (int i = 0; i < 4; i++) quarter_round(state, i, 4 + i, 8 + i, 12 + i);
        UNROLLED for (int i = 0; i < 4; i++)
            quarter_round(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    UNROLLED for (int i = 0; i < STATE_WORDS; i++) state[i] += start[i];
    transpose(state);
    transpose(state + WORD_COUNT);
    UNROLLED for (int i = 0; i < STATE_WORDS; i++) stream[i] = state[i / 2 + i % 2 * WORD_COUNT];
    return sizeof state;
}

void install_chacha20_leaves(void) { CHACHA20_LEAVES(INSTALL_LEAF) }
