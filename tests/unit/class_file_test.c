// The parser's index, and descriptors. The check loading/Mutants compares what is refused with HotSpot.
#include "classfile/bytecode.h"

#include <setjmp.h>

#include <cmocka.h>

// clang-format off
static const char sample[] =
    "\xCA\xFE\xBA\xBE" "\0\0" "\0\x45" "\0\x11"
    /*  1 */ "\1\0\3" "p/T"              /*  2 */ "\7\0\1"
    /*  3 */ "\1\0\x10" "java/lang/Object" /*  4 */ "\7\0\3"
    /*  5 */ "\5" "\0\0\0\1\0\0\0\2"     /*  7 */ "\1\0\1" "J"
    /*  8 */ "\1\0\x0D" "ConstantValue"  /*  9 */ "\1\0\3" "run"
    /* 10 */ "\1\0\x0B" "(JLa)b;[D)F"    /* 11 */ "\1\0\4" "Code"
    /* 12 */ "\1\0\x0F" "LineNumberTable" /* 13 */ "\1\0\x19" "RuntimeVisibleAnnotations"
    /* 14 */ "\1\0\x28" "Ljdk/internal/vm/annotation/ForceInline;"
    /* 15 */ "\1\0\x08" "NestHost"       /* 16 */ "\1\0\2" "\xC0\x80"
    "\0\x21" "\0\2" "\0\4" "\0\0"
    "\0\1" "\0\x18" "\0\x09" "\0\7" "\0\1" "\0\x08" "\0\0\0\2" "\0\5"
    "\0\1" "\0\1" "\0\x09" "\0\x0A" "\0\2"
        "\0\x0B" "\0\0\0\x26" "\0\1" "\0\5" "\0\0\0\2" "\x0B\xAE" "\0\0" "\0\2"
            "\0\x0C" "\0\0\0\6" "\0\1" "\0\1\0\x14"
            "\0\x0C" "\0\0\0\6" "\0\1" "\0\0\0\x0A"
        // The hint follows an annotation that holds an array of annotations.
        "\0\x0D" "\0\0\0\x14" "\0\2" "\0\7\0\1" "\0\x09" "[\0\1" "@\0\7\0\0" "\0\x0E\0\0"
    "\0\1" "\0\x0F" "\0\0\0\2" "\0\4";
// clang-format on
#define SAMPLE_SIZE (sizeof sample - 1)

static ShapeError error;

static const Shape *parse(Arena *arena, size_t size, int major, int minor, ShapeRequest request) {
    uint8_t *copy = memcpy(arena_allocate_raw(arena, size), sample, size);
    if (size >= 8) memcpy(copy + 4, (uint8_t[]){minor >> 8, minor, major >> 8, major}, 4);
    return shape_parse(arena, copy, size, request, &error);
}

static void check_sample(const Shape *shape) {
    assert_true(text_equal(shape_text(shape, shape->this_class), TEXT("p/T")));
    assert_int_equal(shape_number(shape, shape_fields(shape)->constant_value), 0x100000002);
    assert_int_equal(shape_tag(shape, 0), CONSTANT_Invalid);
    assert_int_equal(shape_tag(shape, 6), CONSTANT_Invalid);
    assert_int_equal(shape_fields(shape)->kind, KIND_LONG);

    const MemberShape *method = shape_methods(shape);
    assert_int_equal(method->hash, member_hash(TEXT("run"), TEXT("(JLa)b;[D)F")));
    assert_int_equal(method->argument_slots, 5);
    assert_int_equal(method->kind, KIND_FLOAT);
    assert_int_equal(method->hints, HINT_FORCE_INLINE);
    Bytecode bytecode = bytecode_of(shape, method);
    assert_int_equal(bytecode.code[1], OP_freturn);
    assert_int_equal(bytecode_line_number(shape, &bytecode, 0), 10);
    assert_int_equal(bytecode_line_number(shape, &bytecode, 1), 20);
}

static void trusted_and_copied_shapes_are_the_same(UNUSED void **state) {
    for (int is_trusted = 0; is_trusted < 2; is_trusted++) {
        SCOPED_ARENA(arena);
        const Shape *shape =
            parse(&arena, SAMPLE_SIZE, JAVA(25), 0, (ShapeRequest){.is_trusted = is_trusted});
        assert_non_null(shape);
        check_sample(shape);
        check_sample(shape_copy(shape, arena_allocate(&arena, shape->size), shape_file(shape)));
        const uint8_t *file =
            memcpy(arena_allocate(&arena, shape->file_size), shape_file(shape), shape->file_size);
        const Shape *copy = shape_copy(shape, arena_allocate(&arena, shape->size), file);
        memset((void *)shape_file(shape), 0, SAMPLE_SIZE);
        check_sample(copy);
    }
}

static void every_truncation_is_refused(UNUSED void **state) {
    for (size_t size = 0; size < 2 * SAMPLE_SIZE; size++) {
        SCOPED_ARENA(arena);
        assert_null(parse(&arena, size / 2, JAVA(25), 0, (ShapeRequest){.is_trusted = size % 2}));
        assert_string_equal(error.message, "Truncated class file");
    }
}

static void versions_decide_what_is_accepted_and_what_attributes_exist(UNUSED void **state) {
    SCOPED_ARENA(arena);
    for (int major = JAVA(5); major <= NEWEST_MAJOR_VERSION; major++) {
        const Shape *shape = parse(&arena, SAMPLE_SIZE, major, 0, (ShapeRequest){0});
        assert_int_equal(shape_attribute(shape, shape->attributes, TEXT("NestHost")).length,
                         major >= JAVA(11) ? 2 : 0);
        for (int allow = 0; allow < 2; allow++) {
            shape = parse(&arena, SAMPLE_SIZE, major, PREVIEW_MINOR_VERSION,
                          (ShapeRequest){.allow_preview = allow});
            assert_int_equal(shape != NULL, major < JAVA(12) || (allow && major == NEWEST_MAJOR_VERSION));
            if (!shape) assert_int_equal(error.kind, SHAPE_VERSION_ERROR);
        }
    }
    assert_null(parse(&arena, SAMPLE_SIZE, JAVA(4), 0, (ShapeRequest){.name = TEXT("p/T")}));
    assert_string_equal(error.message, "Method \"run\" in class p/T has illegal signature \"(JLa)b;[D)F\"");
}

static void descriptors_are_checked_and_taken_apart(UNUSED void **state) {
    static const char *const good[] = {"()V", "(I[[JLa/b;)[La;", "(La);)La);"};
    static const char *const bad[] = {"",      "(",       "()",      "(V)V",      "()[V",     "()VV",
                                      "(L;)V", "(La/;)V", "(L/a;)V", "(La//b;)V", "(La.b;)V", "(La)V"};
    for (size_t i = 0; i < COUNT_OF(good); i++) assert_true(descriptor_is_valid_method(text_of(good[i])));
    for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(descriptor_is_valid_method(text_of(bad[i])));
    assert_int_equal(descriptor_parameter_count(TEXT("(D[[JLa/b;)V")), 3);
    assert_int_equal(descriptor_parameter_slots(TEXT("(D[[JLa/b;)V")), 4);
    assert_true(text_equal(descriptor_result(TEXT("(La);)La);")), TEXT("La);")));
    assert_true(text_equal(descriptor_class_name(TEXT("La/b;")), TEXT("a/b")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trusted_and_copied_shapes_are_the_same),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(versions_decide_what_is_accepted_and_what_attributes_exist),
        cmocka_unit_test(descriptors_are_checked_and_taken_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
