// Methods of the library that the compiler builds itself, in a table for each subject. A builder handles the
// common arguments and leaves the rest, exceptions above all, to the method's own code.
#pragma once

#include "jit/front/builder.h"

typedef struct {
    const char *holder, *name; // NULL ends a table
    const char *descriptor;    // how it starts
    void (*build)(Builder *builder, Call *call, int parameter);
    int parameter;
} Intrinsic;

extern const Intrinsic number_intrinsics[], object_intrinsics[], array_intrinsics[], cipher_intrinsics[];

#define LANG(name) "java/lang/" name
#define UNSAFE "jdk/internal/misc/Unsafe"

static inline void finish(Builder *builder, Call *call, Node *result) {
    leave_to(builder, &call->results, result);
}

static inline Node *second_argument(const Call *call) {
    return call->arguments[kind_info[call->arguments[0]->kind].slots];
}

// A member of a Class that is one byte, and is set before the class has instances.
Node *class_byte(Builder *builder, Node *type, size_t offset);

// Goes on where the test holds. Where it does not, the interpreter takes over; once that has happened, such
// control is added to `unusual` instead, for the ordinary call.
bool usually(Builder *builder, Test test, Edge **unusual);

static inline bool usually_not_null(Builder *builder, Node *object, Edge **unusual) {
    return usually(builder, test_of(IS_NOT_EQUAL, object, builder->null), unusual);
}

// Calls a leaf, and goes on where it has not declined. NULL if control does not go on.
Node *try_leaf(Builder *builder, Leaf leaf, Node *const *arguments, Edge **unusual);

// These pass a leaf the method's first arguments. It returns just what the method does, or it may decline.
void build_leaf(Builder *builder, Call *call, int leaf);
void build_declining_leaf(Builder *builder, Call *call, int leaf);
void build_leaf_without_receiver(Builder *builder, Call *call, int leaf);
// The same with other arguments.
void finish_with_leaf(Builder *builder, Call *call, Leaf leaf, Node *const *arguments);
