// AES and GHASH. These work on the library's own key schedules and running state, which no
// cryptographic library takes from outside.
#include "jit/leaves/groups.h"

#include "cpu/x64/assembler.h"

#include <immintrin.h>

#define WITH_AES __attribute__((target("aes,pclmul")))
// Later processors take two blocks in one instruction.
#define WITH_PAIRS __attribute__((target("aes,pclmul,avx2,vaes,vpclmulqdq")))
#define BLOCK 16
#define ROUND_KEY_LIMIT 15
// The processor works on this many independent blocks at once.
#define BATCH 8

typedef long long Block __attribute__((vector_size(BLOCK)));
typedef long long Pair __attribute__((vector_size(2 * BLOCK)));

typedef struct {
    Block round[ROUND_KEY_LIMIT];
    int last;
} Keys;

static inline Block load(const void *from) { return _mm_loadu_si128(from); }
static inline void store(void *to, Block block) { _mm_storeu_si128(to, block); }

#define BACKWARDS _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
static inline Block reversed(Block block) { return _mm_shuffle_epi8(block, BACKWARDS); }

WITH_PAIRS static inline Pair twice(Block block) { return _mm256_broadcastsi128_si256(block); }
WITH_PAIRS static inline Pair each_reversed(Pair pair) { return _mm256_shuffle_epi8(pair, twice(BACKWARDS)); }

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

WITH_AES static ALWAYS_INLINE void run_rounds(const Keys *keys, Block *blocks, int count, bool decrypts) {
    UNROLLED for (int i = 0; i < count; i++) blocks[i] ^= keys->round[0];
    for (int round = 1; round < keys->last; round++) {
        UNROLLED for (int i = 0; i < count; i++) blocks[i] =
            decrypts ? _mm_aesdec_si128(blocks[i], keys->round[round])
                     : _mm_aesenc_si128(blocks[i], keys->round[round]);
    }
    UNROLLED for (int i = 0; i < count; i++) blocks[i] =
        decrypts ? _mm_aesdeclast_si128(blocks[i], keys->round[keys->last])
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

// Whole batches of pairs, unless the counter would carry into its high half.
WITH_PAIRS static void count_in_pairs(Run *run, unsigned __int128 *counter) {
    size_t batches = (size_t)(run->end - run->in) / (BATCH * sizeof(Pair));
    if ((uint64_t)*counter > UINT64_MAX - batches * 2 * BATCH) return;
    Pair next = twice(load(counter)) + (Pair){0, 0, 1, 0};
    *counter += batches * 2 * BATCH;
    const Keys *keys = &run->keys;
    const uint8_t *in = run->in;
    uint8_t *out = run->out;
    for (; batches > 0; batches--) {
        Pair pairs[BATCH];
        UNROLLED for (int i = 0; i < BATCH; i++, next += (Pair){2, 0, 2, 0}) pairs[i] =
            each_reversed(next) ^ twice(keys->round[0]);
        for (int round = 1; round < keys->last; round++)
            UNROLLED for (int i = 0; i < BATCH; i++) pairs[i] =
                _mm256_aesenc_epi128(pairs[i], twice(keys->round[round]));
        Pair last_key = twice(keys->round[keys->last]);
        UNROLLED for (int i = 0; i < BATCH; i++, in += sizeof(Pair), out += sizeof(Pair)) _mm256_storeu_si256(
            (void *)out, _mm256_aesenclast_epi128(pairs[i], last_key) ^ _mm256_loadu_si256((const void *)in));
    }
    run->in = in;
    run->out = out;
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
    if (cpu_features.vaes && run.end - run.in >= (ptrdiff_t)(BATCH * sizeof(Pair)))
        count_in_pairs(&run, &counter);
    while (run.end - run.in >= (ptrdiff_t)BATCH * BLOCK) {
        Block blocks[BATCH];
        UNROLLED for (int i = 0; i < BATCH; i++) blocks[i] = next_counter(&counter);
        run_rounds(&run.keys, blocks, BATCH, false);
        UNROLLED for (int i = 0; i < BATCH; i++) combine(&run, blocks[i]);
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

// Blocks that do not wait for each other: those of a code book, and those of a chain when it is decrypted.
WITH_AES static ALWAYS_INLINE void transform_apart(Run *run, int count, bool decrypts, Block *previous) {
    for (; run->end - run->in >= (ptrdiff_t)count * BLOCK;
         run->in += count * BLOCK, run->out += count * BLOCK) {
        Block blocks[BATCH];
        UNROLLED for (int i = 0; i < count; i++) blocks[i] = load(run->in + i * BLOCK);
        run_rounds(&run->keys, blocks, count, decrypts);
        UNROLLED for (int i = 0; i < count; i++) {
            if (previous) {
                blocks[i] ^= *previous;
                *previous = load(run->in + i * BLOCK);
            }
            store(run->out + i * BLOCK, blocks[i]);
        }
    }
}

WITH_AES static ALWAYS_INLINE int64_t run_mode(const Object *mode, const uint8_t *in, uint8_t *out,
                                               int32_t count, bool is_chained, bool decrypts) {
    uint8_t *saved = is_chained ? bytes(KNOWN_FIELD(Ref, mode, CipherBlockChaining, r), 0, BLOCK) : NULL;
    Run run;
    if ((is_chained && !saved) || count % BLOCK != 0 || !start_run(&run, mode, in, out, count, decrypts))
        return LEAF_DECLINED;
    Block previous = is_chained ? load(saved) : (Block){0};
    if (is_chained && !decrypts) {
        for (; run.in < run.end; run.in += BLOCK, run.out += BLOCK)
            store(run.out, previous = transform(&run.keys, load(run.in) ^ previous, false));
    } else {
        transform_apart(&run, BATCH, decrypts, is_chained ? &previous : NULL);
        transform_apart(&run, 1, decrypts, is_chained ? &previous : NULL);
    }
    if (is_chained) store(saved, previous);
    return count;
}

#define MODE_LEAF(name, is_chained, decrypts)                                                                \
    WITH_AES static int64_t leaf_##name(Ref self, Ref in, int32_t in_offset, int32_t count, Ref out,         \
                                        int32_t out_offset) {                                                \
        return run_mode(ref_decode(self), bytes(in, in_offset, count), bytes(out, out_offset, count), count, \
                        is_chained, decrypts);                                                               \
    }
MODE_LEAF(aes_book_encrypt, false, false)
MODE_LEAF(aes_book_decrypt, false, true)
MODE_LEAF(aes_chain_encrypt, true, false)
MODE_LEAF(aes_chain_decrypt, true, true)

// GHASH is POLYVAL on byte-reversed blocks, with the key multiplied by x (RFC 8452, appendix A).
#define POLYNOMIAL _mm_set_epi64x((int64_t)0xC200000000000000, 1)

WITH_AES static ALWAYS_INLINE Block reduce(Block low, Block middle, Block high) {
    low ^= _mm_slli_si128(middle, 8);
    for (int half = 0; half < 2; half++)
        low = _mm_shuffle_epi32(low, 0x4E) ^ _mm_clmulepi64_si128(low, POLYNOMIAL, 0x10);
    return low ^ high ^ _mm_srli_si128(middle, 8);
}

// Adds the three parts of the product of two blocks, or of two pairs.
#define ADD_PRODUCT(multiply, a, b)                                                     \
    low ^= multiply(a, b, 0x00), middle ^= multiply(a, b, 0x01) ^ multiply(a, b, 0x10), \
        high ^= multiply(a, b, 0x11)

// The sum of a[i] * b[i], reduced once.
WITH_AES static ALWAYS_INLINE Block dot(const Block *a, const Block *b, int count) {
    Block low = {0}, middle = {0}, high = {0};
    UNROLLED for (int i = 0; i < count; i++) ADD_PRODUCT(_mm_clmulepi64_si128, a[i], b[i]);
    return reduce(low, middle, high);
}

WITH_AES static Block hash_batches(Block state, const uint8_t *in, int32_t batches, const Block *powers) {
    for (; batches > 0; batches--) {
        Block blocks[BATCH];
        UNROLLED for (int i = 0; i < BATCH; i++, in += BLOCK) blocks[i] = reversed(load(in));
        blocks[0] ^= state;
        state = dot(blocks, powers, BATCH);
    }
    return state;
}

WITH_PAIRS static inline Block folded(Pair pair) {
    return _mm256_castsi256_si128(pair) ^ _mm256_extracti128_si256(pair, 1);
}

WITH_PAIRS static Block hash_batches_in_pairs(Block state, const uint8_t *in, int32_t batches,
                                              const Block *powers) {
    for (; batches > 0; batches--, in += BATCH * BLOCK) {
        Pair low = {0}, middle = {0}, high = {0};
        // The first pair comes last, since it waits for the state.
        UNROLLED for (int i = BATCH - 2; i >= 0; i -= 2) {
            Pair pair = each_reversed(_mm256_loadu_si256((const void *)(in + i * BLOCK)));
            if (i == 0) pair ^= _mm256_zextsi128_si256(state);
            ADD_PRODUCT(_mm256_clmulepi64_epi128, pair, _mm256_loadu_si256((const void *)&powers[i]));
        }
        state = reduce(folded(low), folded(middle), folded(high));
    }
    return state;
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
    if (count >= BATCH) {
        UNROLLED for (int exponent = 2; exponent <= BATCH; exponent++) powers[BATCH - exponent] =
            dot(&powers[BATCH - exponent / 2], &powers[BATCH - (exponent + 1) / 2], 1);
        state = (cpu_features.vaes ? hash_batches_in_pairs : hash_batches)(state, in, count / BATCH, powers);
        in += (size_t)(count - count % BATCH) * BLOCK;
        count %= BATCH;
    }
    for (; count > 0; count--, in += BLOCK) {
        state ^= reversed(load(in));
        state = dot(&state, first, 1);
    }
    halves[0] = _mm_extract_epi64(state, 1);
    halves[1] = _mm_cvtsi128_si64(state);
    return 0;
}

void install_aes_leaves(void) {
    if (!cpu_features.aes || !cpu_features.pclmul) return;
    AES_LEAVES(INSTALL_LEAF)
}
