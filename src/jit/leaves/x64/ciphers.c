// AES, GHASH and ChaCha20. These work on the library's own key schedules and running state, which no
// cryptographic library takes from outside.
#include "jit/leaves/groups.h"

#include "cpu/x64/assembler.h"

#include <immintrin.h>

#define WITH_AES __attribute__((target("aes,pclmul")))
#define BLOCK 16
#define ROUND_KEY_LIMIT 15
// The processor works on this many independent blocks at once.
#define BATCH 8

typedef long long Block __attribute__((vector_size(BLOCK)));

typedef struct {
    Block round[ROUND_KEY_LIMIT];
    int last;
} Keys;

static inline Block load(const void *from) { return _mm_loadu_si128(from); }
static inline void store(void *to, Block block) { _mm_storeu_si128(to, block); }
static inline Block reversed(Block block) {
    return _mm_shuffle_epi8(block, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

// The library keeps a key as big-endian words, and for decrypting puts the last round's first.
static inline bool load_keys(Keys *keys, const Object *cipher, bool decrypts) {
    const Object *schedule = cipher && object_class(cipher) == known_classes[KNOWN_AesCrypt]
                                 ? KNOWN_REFERENCE(cipher, AesCrypt, K)
                                 : NULL;
    int count = schedule ? array_length(schedule) / 4 : 0;
    if (count < 2 || count > ROUND_KEY_LIMIT) return false;
    keys->last = count - 1;
    for (int i = 0; i < count; i++) {
        Block words = load(ARRAY_ELEMENTS(int32_t, schedule) +
                           (size_t)4 * (decrypts && i == keys->last ? 0 : i + decrypts));
        keys->round[i] =
            _mm_shuffle_epi8(words, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
    }
    return true;
}

WITH_AES static inline __attribute__((always_inline)) void run_rounds(const Keys *keys, Block *blocks,
                                                                      int count, bool decrypts) {
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) blocks[i] ^= keys->round[0];
    for (int round = 1; round < keys->last; round++) {
#pragma GCC unroll 8
        for (int i = 0; i < count; i++)
            blocks[i] = decrypts ? _mm_aesdec_si128(blocks[i], keys->round[round])
                                 : _mm_aesenc_si128(blocks[i], keys->round[round]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        blocks[i] = decrypts ? _mm_aesdeclast_si128(blocks[i], keys->round[keys->last])
                             : _mm_aesenclast_si128(blocks[i], keys->round[keys->last]);
}

WITH_AES static inline Block transform(const Keys *keys, Block block, bool decrypts) {
    run_rounds(keys, &block, 1, decrypts);
    return block;
}

WITH_AES static inline int64_t transform_block(Ref cipher, const uint8_t *in, uint8_t *out, bool decrypts) {
    Keys keys;
    if (!in || !out || !load_keys(&keys, ref_decode(cipher), decrypts)) return LEAF_DECLINED;
    store(out, transform(&keys, load(in), decrypts));
    return 0;
}

WITH_AES static int64_t leaf_aes_encrypt(Ref cipher, Ref in, int32_t in_offset, Ref out, int32_t out_offset) {
    return transform_block(cipher, bytes(in, in_offset, BLOCK), bytes(out, out_offset, BLOCK), false);
}

WITH_AES static int64_t leaf_aes_decrypt(Ref cipher, Ref in, int32_t in_offset, Ref out, int32_t out_offset) {
    return transform_block(cipher, bytes(in, in_offset, BLOCK), bytes(out, out_offset, BLOCK), true);
}

// One call of a mode of operation.
typedef struct {
    Keys keys;
    const uint8_t *in, *end;
    uint8_t *out;
} Run;

// Output that runs just ahead of its input would be read back sooner by the library's own loop.
static inline bool start_run(Run *run, const Object *mode, const uint8_t *in, uint8_t *out, int32_t count,
                             bool decrypts) {
    if (!in || !out || (out > in && out < in + count)) return false;
    run->in = in;
    run->end = in + count;
    run->out = out;
    return load_keys(&run->keys, KNOWN_REFERENCE(mode, FeedbackCipher, embeddedCipher), decrypts);
}

static inline void combine(Run *run, Block stream) {
    store(run->out, load(run->in) ^ stream);
    run->in += BLOCK;
    run->out += BLOCK;
}

static inline Block next_counter(unsigned __int128 *counter) {
    Block block = reversed(_mm_set_epi64x((int64_t)(*counter >> 64), (int64_t)*counter));
    ++*counter;
    return block;
}

WITH_AES static int64_t leaf_aes_counter(Ref self, Ref in, int32_t in_offset, int32_t count, Ref out,
                                         int32_t out_offset) {
    Object *mode = ref_decode(self);
    uint8_t *saved_counter = bytes(KNOWN_FIELD(Ref, mode, CounterMode, counter), 0, BLOCK),
            *stream = bytes(KNOWN_FIELD(Ref, mode, CounterMode, encryptedCounter), 0, BLOCK);
    int32_t used = KNOWN_FIELD(int32_t, mode, CounterMode, used);
    Run run;
    if (!saved_counter || !stream || used < 0 ||
        !start_run(&run, mode, bytes(in, in_offset, count), bytes(out, out_offset, count), count, false))
        return LEAF_DECLINED;
    unsigned __int128 counter;
    store(&counter, reversed(load(saved_counter)));
    while (run.in < run.end && used < BLOCK) *run.out++ = *run.in++ ^ stream[used++];
    while (run.end - run.in >= (ptrdiff_t)BATCH * BLOCK) {
        Block blocks[BATCH];
#pragma GCC unroll 8
        for (int i = 0; i < BATCH; i++) blocks[i] = next_counter(&counter);
        run_rounds(&run.keys, blocks, BATCH, false);
#pragma GCC unroll 8
        for (int i = 0; i < BATCH; i++) combine(&run, blocks[i]);
    }
    while (run.end - run.in >= BLOCK) combine(&run, transform(&run.keys, next_counter(&counter), false));
    if (run.in < run.end) {
        store(stream, transform(&run.keys, next_counter(&counter), false));
        for (used = 0; run.in < run.end;) *run.out++ = *run.in++ ^ stream[used++];
    }
    store(saved_counter, next_counter(&counter));
    KNOWN_FIELD(int32_t, mode, CounterMode, used) = used;
    return count;
}

WITH_AES static inline __attribute__((always_inline)) int64_t chain(Ref self, const uint8_t *in, uint8_t *out,
                                                                    int32_t count, bool decrypts) {
    uint8_t *saved = bytes(KNOWN_FIELD(Ref, ref_decode(self), CipherBlockChaining, r), 0, BLOCK);
    Run run;
    if (!saved || count % BLOCK != 0 || !start_run(&run, ref_decode(self), in, out, count, decrypts))
        return LEAF_DECLINED;
    Block previous = load(saved);
    for (; run.in < run.end; run.in += BLOCK, run.out += BLOCK) {
        Block given = load(run.in),
              made = transform(&run.keys, decrypts ? given : given ^ previous, decrypts);
        if (decrypts) made ^= previous;
        store(run.out, made);
        previous = decrypts ? given : made;
    }
    store(saved, previous);
    return count;
}

WITH_AES static int64_t leaf_aes_chain_encrypt(Ref self, Ref in, int32_t in_offset, int32_t count, Ref out,
                                               int32_t out_offset) {
    return chain(self, bytes(in, in_offset, count), bytes(out, out_offset, count), count, false);
}

WITH_AES static int64_t leaf_aes_chain_decrypt(Ref self, Ref in, int32_t in_offset, int32_t count, Ref out,
                                               int32_t out_offset) {
    return chain(self, bytes(in, in_offset, count), bytes(out, out_offset, count), count, true);
}

// GHASH is POLYVAL on byte-reversed blocks, with the key multiplied by x (RFC 8452, appendix A).
#define POLYNOMIAL _mm_set_epi64x((int64_t)0xC200000000000000, 1)

// The sum of a[i] * b[i], reduced once.
WITH_AES static inline __attribute__((always_inline)) Block dot(const Block *a, const Block *b, int count) {
    Block low = _mm_setzero_si128(), middle = low, high = low;
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        low ^= _mm_clmulepi64_si128(a[i], b[i], 0x00);
        middle ^= _mm_clmulepi64_si128(a[i], b[i], 0x01) ^ _mm_clmulepi64_si128(a[i], b[i], 0x10);
        high ^= _mm_clmulepi64_si128(a[i], b[i], 0x11);
    }
    low ^= _mm_slli_si128(middle, 8);
    for (int half = 0; half < 2; half++)
        low = _mm_shuffle_epi32(low, 0x4E) ^ _mm_clmulepi64_si128(low, POLYNOMIAL, 0x10);
    return low ^ high ^ _mm_srli_si128(middle, 8);
}

WITH_AES static int64_t leaf_ghash(Ref data, int32_t offset, int32_t count, Ref state_array, Ref key_array) {
    const uint8_t *in = bytes(data, offset, (int64_t)count * BLOCK);
    int64_t *halves = elements(state_array, 0, 2, sizeof *halves);
    const uint64_t *key = elements(key_array, 0, 2, sizeof *key);
    if (!in || !halves || !key) return LEAF_DECLINED;
    Block powers[BATCH], state = _mm_set_epi64x(halves[0], halves[1]); // the highest power first
    Block *first = &powers[BATCH - 1];
    *first = _mm_set_epi64x((int64_t)(key[0] << 1 | key[1] >> 63), (int64_t)(key[1] << 1)) ^
             (POLYNOMIAL & _mm_set1_epi64x((int64_t)key[0] >> 63));
    for (int i = BATCH - 2; i >= 0 && count >= BATCH; i--) powers[i] = dot(&powers[i + 1], first, 1);
    for (; count >= BATCH; count -= BATCH) {
        Block blocks[BATCH];
#pragma GCC unroll 8
        for (int i = 0; i < BATCH; i++, in += BLOCK) blocks[i] = reversed(load(in));
        blocks[0] ^= state;
        state = dot(blocks, powers, BATCH);
    }
    for (; count > 0; count--, in += BLOCK) {
        state ^= reversed(load(in));
        state = dot(&state, first, 1);
    }
    halves[0] = _mm_extract_epi64(state, 1);
    halves[1] = _mm_cvtsi128_si64(state);
    return 0;
}

// Each word of the state, for four consecutive blocks (RFC 8439, section 2.3).
typedef uint32_t Words __attribute__((vector_size(16)));

static inline void mix(Words *sum, const Words *addend, Words *target, int rotation) {
    Words mixed = *target ^ (*sum += *addend);
    *target = mixed << rotation | mixed >> (32 - rotation);
}

static inline void quarter_round(Words *state, int a, int b, int c, int d) {
    mix(&state[a], &state[b], &state[d], 16);
    mix(&state[c], &state[d], &state[b], 12);
    mix(&state[a], &state[b], &state[d], 8);
    mix(&state[c], &state[d], &state[b], 7);
}

static int64_t leaf_chacha20(Ref start_array, Ref stream_array) {
    enum { WORDS = 16, BLOCKS = 4, COUNTER_WORD = 12, DOUBLE_ROUNDS = 10 };
    const uint32_t *given = elements(start_array, 0, WORDS, sizeof *given);
    uint32_t *stream = elements(stream_array, 0, (int64_t)WORDS * BLOCKS, sizeof *stream);
    if (!given || !stream) return LEAF_DECLINED;
    Words start[WORDS], state[WORDS];
    for (int i = 0; i < WORDS; i++)
        state[i] = start[i] = given[i] + (i == COUNTER_WORD ? (Words){0, 1, 2, 3} : (Words){0});
    for (int round = 0; round < DOUBLE_ROUNDS; round++) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) quarter_round(state, i, 4 + i, 8 + i, 12 + i);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            quarter_round(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < WORDS; i++)
        for (int block = 0; block < BLOCKS; block++)
            stream[block * WORDS + i] = state[i][block] + start[i][block];
    return sizeof state;
}

void install_cipher_leaves(void) {
    if (!cpu_features.aes || !cpu_features.pclmul) return;
    CIPHER_LEAVES(INSTALL_LEAF)
}
