#include "model/pool.h"

#include "base/events.h"

static void *report(Pool pool, int index, void *target) {
    if (pool.entries == pool.holder->pool) EVENT(ConstantResolved, pool.holder, index, target);
    return target;
}

void *pool_publish(Pool pool, int index, void *resolved) {
    uint32_t winner = 0;
    return atomic_compare_exchange_strong(&pool.entries[index], &winner, narrow_pointer(resolved))
               ? report(pool, index, resolved)
               : widen_pointer(winner);
}

CallLink *pool_publish_call(Pool pool, int index, CallLink link) {
    CallLink *copy = metaspace_allocate(&pool.holder->realm->metaspace, sizeof *copy);
    *copy = link;
    for (;;) {
        uint32_t first = pool.entries[index];
        CallLink *winner = pool_call_link(pool, index, link.key);
        if (winner) return winner;
        copy->next = widen_pointer(first);
        if (atomic_compare_exchange_strong(&pool.entries[index], &first, narrow_pointer(copy)))
            return report(pool, index, copy);
    }
}

bool field_is_writable_by(const Field *field, const Method *writer) {
    if (!(field->access & ACC_FINAL)) return true;
    if (field->holder != writer->holder) return false;
    if (field->holder->shape->major_version < JAVA(9)) return true; // since then, only an initializer may
    return writer->is_initializer && (writer->access & ACC_STATIC) == (field->access & ACC_STATIC);
}
