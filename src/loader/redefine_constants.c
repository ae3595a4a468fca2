// The constants of a redefined class's annotations. The library looks for them in the class's first pool, so
// they get indexes past its end: see jdk/reflection/annotations.c.
#include "classfile/equivalence.h"
#include "loader/private.h"

typedef struct BorrowedConstant {
    const Shape *shape;
    int index, borrowed_as;
    const struct BorrowedConstant *next;
} BorrowedConstant;

int class_borrow_constant(Class *type, const Shape *shape, int index) {
    ClassRarities *rarities = class_rarities(type);
    mutex_lock(&tables_lock);
    const BorrowedConstant *last = rarities->borrowed_constants, *found = last;
    while (found && !constants_are_equal(found->shape, found->index, shape, index)) found = found->next;
    int next_index = last ? last->borrowed_as + 1 : type->shape->constant_count;
    if (!found && next_index <= UINT16_MAX) {
        BorrowedConstant *added = metaspace_allocate(&type->realm->metaspace, sizeof *added);
        *added = (BorrowedConstant){shape, index, next_index, last};
        found = rarities->borrowed_constants = added;
    }
    mutex_unlock(&tables_lock);
    return found ? found->borrowed_as : 0;
}

const Shape *class_borrowed_constant(const Class *type, int *index) {
    const BorrowedConstant *found = type->rarities ? type->rarities->borrowed_constants : NULL;
    while (found && found->borrowed_as != *index) found = found->next;
    if (found) *index = found->index;
    return found ? found->shape : NULL;
}
