// Clearing the weak pointers that living loaders have into dead realms.
#include "base/events.h"
#include "loader/private.h"

// Whatever implemented the interface extended this class, and has died with it.
static void leave_hierarchy(const Class *type) {
    Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(type, &position));)
        if (each->implementor == type) each->implementor = NULL;
}

void loader_forget_realms(Realm *dead) {
    size_t count = 0;
    for (const Realm *realm = dead; realm; realm = realm->next) {
        for (const Class *type = realm->classes; type; type = type->next_defined, count++) {
            leave_hierarchy(type);
            EVENT(ClassUnloaded, .type = type);
        }
    }
    if (count) fingerprints_forget_dead();
    Loader *dead_loaders = loaders_remove_dead(count);
    if (!dead_loaders) return;
    constraints_forget(dead_loaders);
    for (Loader *loader = loaders_first(); loader; loader = loader->next) modules_forget_dead(loader);
}
