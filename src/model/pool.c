#include "model/pool.h"

void *pool_publish(Class *type, int index, void *resolved) {
    uint32_t winner = 0;
    return atomic_compare_exchange_strong(&type->pool[index], &winner, narrow_pointer(resolved))
               ? resolved
               : widen_pointer(winner);
}

CallLink *pool_publish_call(Class *type, int index, CallLink link) {
    CallLink *copy = metaspace_allocate(&type->realm->metaspace, sizeof *copy);
    *copy = link;
    for (;;) {
        uint32_t first = type->pool[index];
        CallLink *winner = pool_call_link(type, index, link.key);
        if (winner) return winner;
        copy->next = widen_pointer(first);
        if (atomic_compare_exchange_strong(&type->pool[index], &first, narrow_pointer(copy))) return copy;
    }
}

bool field_is_writable_by(const Field *field, const Method *writer) {
    if (!(field->access & ACC_FINAL)) return true;
    if (field->holder != writer->holder) return false;
    if (field->holder->shape->major_version < JAVA(9)) return true; // since then, only an initializer may
    return writer->is_initializer && (writer->access & ACC_STATIC) == (field->access & ACC_STATIC);
}
