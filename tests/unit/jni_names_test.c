#include "runtime/jni_names.h"

#include <setjmp.h>

#include <cmocka.h>

static void short_names_escape_what_c_cannot_spell(UNUSED void **state) {
    SCOPED_ARENA(arena);
    assert_string_equal(jni_function_name(&arena, TEXT("p/q/A"), TEXT("f"), (Text){0}), "Java_p_q_A_f");
    assert_string_equal(jni_function_name(&arena, TEXT("A$B"), TEXT("a_\xC3\xA9\xE2\x82\xAC"), (Text){0}),
                        "Java_A_00024B_a_1_000e9_020ac");
}

static void long_names_add_the_parameters(UNUSED void **state) {
    SCOPED_ARENA(arena);
    assert_string_equal(jni_function_name(&arena, TEXT("A"), TEXT("f"), TEXT("()V")), "Java_A_f__");
    assert_string_equal(jni_function_name(&arena, TEXT("A"), TEXT("f"), TEXT("([ILp/B;)Lp/C;")),
                        "Java_A_f___3ILp_B_2");
}

static void a_digit_that_reads_as_an_escape_has_no_name(UNUSED void **state) {
    SCOPED_ARENA(arena);
    assert_null(jni_function_name(&arena, TEXT("p/1A"), TEXT("f"), (Text){0}));
    assert_null(jni_function_name(&arena, TEXT("A"), TEXT("3f"), (Text){0}));
    assert_string_equal(jni_function_name(&arena, TEXT("A"), TEXT("4f"), (Text){0}), "Java_A_4f");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_names_escape_what_c_cannot_spell),
        cmocka_unit_test(long_names_add_the_parameters),
        cmocka_unit_test(a_digit_that_reads_as_an_escape_has_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
