#include "model/realm.h"

#include "base/options.h"

uint32_t realm_marking;
Realm *_Atomic mortal_realms;

static Mutex lock;
static Realm *dead_realms;

Realm *realm_create(size_t size, bool is_mortal) {
    is_mortal &= options.class_unloading;
    MetaArena metaspace = {.is_mortal = is_mortal};
    Realm *realm = metaspace_allocate(&metaspace, size);
    *realm = (Realm){.metaspace = metaspace,
                     .roots.is_conditional = is_mortal,
                     .marked = realm_marking,
                     .is_mortal = is_mortal};
    while (is_mortal && !atomic_compare_exchange_weak(&mortal_realms, &realm->next, realm)) continue;
    return realm;
}

void realm_keep(Realm *keeper, Realm *kept) {
    if (!kept->is_mortal || kept == keeper) return;
    uint32_t hash = hash_word(narrow_pointer(kept));
    mutex_lock(&lock);
    if (!meta_table_find(&keeper->kept, hash, is_same_pointer, kept)) {
        roots_add(&keeper->roots, ref_decode(*kept->anchor));
        meta_table_insert(&keeper->metaspace, &keeper->kept, hash, kept);
    }
    mutex_unlock(&lock);
}

void realms_unload(void) {
    Realm *alive = NULL, *dead = NULL, *next;
    for (Realm *realm = mortal_realms; realm; realm = next) {
        next = realm->next;
        realm->is_dead = !realm_is_reached(realm);
        Realm **list = realm->is_dead ? &dead : &alive;
        realm->next = *list;
        *list = realm;
    }
    mortal_realms = alive;
    if (!dead) return;
    jit_forget_realms();
    loader_forget_realms(dead);
    for (Realm *realm = dead; realm; realm = next) {
        next = realm->next;
        roots_release(&realm->roots);
        realm->next = dead_realms;
        dead_realms = realm;
    }
}

void realms_purge(void) {
    while (dead_realms) {
        Realm *realm = dead_realms;
        dead_realms = realm->next;
        metaspace_release(&realm->metaspace);
    }
}
