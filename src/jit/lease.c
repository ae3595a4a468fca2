// Gathering what compiled code keeps alive: see Lease in model/code.h.
//
// The front end names only the realms that it gets to by way of an object or a guess. Whatever those lead to,
// they keep alive themselves.
#include "jit/portable.h"
#include "model/known.h"

static RootSet lasting_slots, leased_slots = {.is_conditional = true};

void *lease_allocate(Compilation *compilation, size_t size) {
    void *memory = metaspace_allocate(&compilation->metaspace, size);
    if (compilation->portable)
        VECTOR_PUSH(&compilation->arena, &compilation->portable->data, (CodeData){memory, (uint32_t)size});
    return memory;
}

// Until the code is installed, the compiler's handle keeps the object.
Ref *lease_slot(Compilation *compilation, Object *object) {
    bool is_leased = compilation->conditions.count + compilation->realms.count > 0;
    Ref *slot = roots_add(is_leased ? &leased_slots : &lasting_slots, object);
    VECTOR_PUSH(&compilation->arena, &compilation->slots, narrow_pointer(slot));
    return slot;
}

static bool add_realm(Compilation *compilation, RealmList *list, Realm *realm) {
    if (!realm->is_mortal) return false;
    for (uint32_t i = list->count; i > 0; i--)
        if (list->items[i - 1] == realm) return false;
    VECTOR_PUSH(&compilation->arena, list, realm);
    return true;
}

void lease_class(Compilation *compilation, const Class *type) {
    add_realm(compilation, &compilation->realms, type->realm);
}

void lease_object(Compilation *compilation, const Object *object) {
    const Class *type = object_class(object);
    lease_class(compilation, type->layout == LAYOUT_MIRROR ? mirror_class(object) : type);
}

void lease_guessed_class(Compilation *compilation, const Class *type) {
    if (add_realm(compilation, &compilation->conditions, type->realm)) type->realm->holds++;
}

Lease lease_draw_up(Compilation *compilation) {
    const RealmList *conditions = &compilation->conditions, *others = &compilation->realms;
    Lease lease = {.condition_count = conditions->count,
                   .realm_count = conditions->count + others->count,
                   .slot_count = compilation->slots.count};
    if (lease.realm_count) lease.realms = lease_allocate(compilation, lease.realm_count * sizeof(Realm *));
    for (uint32_t i = 0; i < lease.realm_count; i++)
        lease.realms[i] = i < conditions->count ? conditions->items[i] : others->items[i - conditions->count];
    size_t size = lease.slot_count * sizeof(uint32_t);
    if (size) lease.slots = memcpy(lease_allocate(compilation, size), compilation->slots.items, size);
    return lease;
}

void lease_release_slots(const Lease *lease) {
    for (uint32_t i = 0; i < lease->slot_count; i++) {
        Ref *slot = widen_pointer(lease->slots[i]);
        roots_remove(roots_owner(slot), slot);
    }
}

void lease_close(Compilation *compilation, CompiledMethod *compiled) {
    for (uint32_t i = 0; i < compilation->conditions.count; i++) compilation->conditions.items[i]->holds--;
    if (compiled) {
        compiled->metaspace = compilation->metaspace;
        return;
    }
    lease_release_slots(&(Lease){.slots = compilation->slots.items, .slot_count = compilation->slots.count});
    metaspace_release(&compilation->metaspace);
}
