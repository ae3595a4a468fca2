// Native code gets a copy of each array or string, between guard bytes. A table of the copies that are out
// tells a foreign pointer, or one that was released before, without touching it.
#include "api/checked/checks.h"

#include "base/table.h"
#include "objects/strings.h"

#include <stdlib.h>

#define GUARD_SIZE 32
#define GUARD_BYTE 0xAB

typedef struct {
    LoanSort sort;
    jweak owner;
    void *original;
    size_t size;
    _Alignas(16) uint8_t bytes[]; // a guard, the copy, and a guard
} Loan;

static const struct {
    const char *name; // after Get and Release
    bool is_text, is_critical;
} sorts[] = {
    [LOAN_ELEMENTS] = {"ArrayElements"},
    [LOAN_CRITICAL_ELEMENTS] = {"PrimitiveArrayCritical", .is_critical = true},
    [LOAN_CHARS] = {"StringChars", .is_text = true},
    [LOAN_CRITICAL_CHARS] = {"StringCritical", .is_text = true, .is_critical = true},
    [LOAN_UTF_CHARS] = {"StringUTFChars", .is_text = true},
};

static Mutex lock;
static Table loans;

static size_t size_of_loan(LoanSort sort, jobject owner, const void *original) {
    if (sort == LOAN_UTF_CHARS) return strlen(original) + 1;
    JNI_ENTER(jni_environment(current_thread));
    const Object *object = jni_object(owner);
    return sorts[sort].is_text ? ((size_t)string_length(object) + 1) * sizeof(jchar)
                               : (size_t)array_length(object) << object_class(object)->element_shift;
}

void *copy_lend(LoanSort sort, jobject owner, const void *original) {
    if (!original) return NULL;
    size_t size = size_of_loan(sort, owner, original);
    Loan *loan = os_allocate(sizeof *loan + size + 2 * (size_t)GUARD_SIZE);
    *loan =
        (Loan){sort, jni_NewWeakGlobalRef(jni_environment(current_thread), owner), (void *)original, size};
    memset(loan->bytes, GUARD_BYTE, size + 2 * (size_t)GUARD_SIZE);
    void *copy = memcpy(loan->bytes + GUARD_SIZE, original, size);
    mutex_lock(&lock);
    table_insert(&loans, hash_word((uintptr_t)copy), loan);
    mutex_unlock(&lock);
    count_critical_regions(sorts[sort].is_critical);
    return copy;
}

static bool loan_has_copy(const void *loan, const void *copy) {
    return ((const Loan *)loan)->bytes + GUARD_SIZE == copy;
}

static bool guards_are_whole(const Loan *loan) {
    for (size_t i = 0; i < GUARD_SIZE; i++)
        if (loan->bytes[i] != GUARD_BYTE || loan->bytes[GUARD_SIZE + loan->size + i] != GUARD_BYTE)
            return false;
    return true;
}

void *copy_take_back(LoanSort sort, jobject owner, const void *copy, jint mode) {
    JNIEnv *environment = jni_environment(current_thread);
    const char *name = sorts[sort].name;
    if (mode != 0 && mode != JNI_COMMIT && mode != JNI_ABORT)
        report_fatal("Release%s: unrecognized release mode %d", name, mode);
    bool ends = mode != JNI_COMMIT || sorts[sort].is_critical;
    mutex_lock(&lock);
    Loan *loan = table_find(&loans, hash_word((uintptr_t)copy), loan_has_copy, copy);
    if (loan && ends) table_remove(&loans, hash_word((uintptr_t)copy), loan);
    mutex_unlock(&lock);

    if (!loan || loan->sort != sort)
        report_fatal("Release%s called on something not allocated by Get%s", name, name);
    if (!guards_are_whole(loan)) report_fatal("Release%s: failed bounds check", name);
    if (sorts[sort].is_text) {
        if (memcmp(copy, loan->original, loan->size) != 0)
            report_advice("Release%s: the text was changed", name);
    } else if (!jni_IsSameObject(environment, owner, loan->owner)) {
        report_fatal("Release%s called on the elements of another array", name);
    } else if (mode != JNI_ABORT) {
        memcpy(loan->original, copy, loan->size);
    }
    void *original = loan->original;
    if (!ends) return original;
    count_critical_regions(-sorts[sort].is_critical);
    jni_DeleteWeakGlobalRef(environment, loan->owner);
    free(loan);
    return original;
}
