// Skipping the type checker for a class that has passed it in an earlier run.
//
// The verdict depends only on the class's fingerprint and on the classes that the checker loads. Loading
// those again, in the same order, also has all the effects that the checker would have.
#include "loader/verifier.h"
#include "loader/verifier_private.h"

// Keeps the search below short. A class that loads more is checked in every run.
#define LOAD_LIMIT 256

VerificationKeeper verification_keeper;

void replay_note_load(TypeChecker *checker, Type name, const Class *loaded) {
    if (!checker->is_recording) return;
    for (uint32_t i = checker->loads.count; i-- > 0;)
        if (checker->loads.items[i].fingerprint == loaded->fingerprint) return;
    checker->is_recording = loaded->fingerprint && checker->loads.count < LOAD_LIMIT;
    VECTOR_PUSH(&checker->class_arena, &checker->loads, (CheckerLoad){name, loaded->fingerprint});
}

bool replay_passes(TypeChecker *checker) {
    if (!verification_keeper.find || !checker->type->fingerprint || checker->shape != checker->type->shape)
        return false;
    checker->is_recording = true;
    Text record = verification_keeper.find(&checker->class_arena, checker->type);
    const CheckerLoad *loads = (const CheckerLoad *)record.bytes;
    for (size_t i = 0; i < record.length / sizeof *loads; i++) {
        const Class *loaded =
            loader_require(checker->thread, checker->type->loader, type_name(checker, loads[i].name));
        if (!loaded || loaded->fingerprint != loads[i].fingerprint) return false;
    }
    checker->is_recording = !record.bytes;
    return record.bytes != NULL;
}

void replay_keep(const TypeChecker *checker) {
    if (checker->is_recording)
        verification_keeper.keep(checker->type, (Text){(const char *)checker->loads.items,
                                                       checker->loads.count * sizeof(CheckerLoad)});
}
