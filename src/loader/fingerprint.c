#include "loader/fingerprint.h"

#include "base/checksum.h"
#include "loader/private.h"

// When a loader of the program's own first gave another loader's class.
typedef struct {
    const Class *type;
    uint32_t moment;
} Initiation;

_Atomic uint32_t class_clock;

static MetaTable claims;

Class *class_with_fingerprint(uint64_t fingerprint) {
    return meta_table_find(&claims, (uint32_t)fingerprint, class_has_fingerprint, &fingerprint);
}

static uint64_t mix(uint64_t fingerprint, uint64_t part) {
    return fingerprint && part ? checksum(&part, sizeof part, fingerprint) : 0;
}

uint64_t fingerprint_of_draft(const Class *draft) {
    const Loader *loader = draft->loader;
    bool traits[] = {loader == boot_loader,  loader == platform_loader, loader->is_builtin,
                     draft->is_hidden,       draft->is_privileged,      draft->is_in_image,
                     draft->must_be_verified};
    uint64_t fingerprint =
        checksum(draft->name.bytes, draft->name.length, checksum(traits, sizeof traits, 0));
    // The identity of the build stands for the bytes of the JDK's classes.
    if (!draft->is_in_image)
        fingerprint = checksum(shape_file(draft->shape), draft->shape->file_size, fingerprint);
    if (draft->super) fingerprint = mix(fingerprint, draft->super->fingerprint);
    for (int number = 0; number < draft->interface_count; number++)
        fingerprint = mix(fingerprint, draft->interfaces[number]->fingerprint);
    // Overriding and protected access ask which superclasses are of the same loader.
    if (!loader->is_builtin)
        for (const Class *super = draft->super; super; super = super->super)
            fingerprint = mix(fingerprint, 1 + (super->loader == loader));
    return fingerprint;
}

void fingerprint_claim(Class *type) {
    if (type->is_in_image && type->loader == boot_loader) return;
    type->defined_at = ++class_clock;
    if (type->is_in_image || !type->fingerprint) return;
    if (class_with_fingerprint(type->fingerprint))
        type->fingerprint = 0;
    else
        meta_table_insert(&boot_loader->realm.metaspace, &claims, (uint32_t)type->fingerprint, type);
}

static bool is_alive(const void *type) { return !((const Class *)type)->realm->is_dead; }

void fingerprints_forget_dead(void) { meta_table_filter(&claims, is_alive); }

void initiation_note(Loader *loader, const Class *type) {
    if (loader->is_builtin) return;
    Initiation *initiation = loader_allocate(loader, sizeof *initiation);
    *initiation = (Initiation){type, ++class_clock};
    meta_table_insert(&loader->realm.metaspace, &loader->tables->initiations, type->hash, initiation);
}

static bool is_initiation_of(const void *initiation, const void *type) {
    return ((const Initiation *)initiation)->type == type;
}

bool loader_knew_class(const Loader *loader, const Class *type, uint32_t moment) {
    if (loader->is_builtin || loader == type->loader) return type->defined_at <= moment;
    const Initiation *initiation =
        meta_table_find(&loader->tables->initiations, type->hash, is_initiation_of, type);
    return initiation && initiation->moment <= moment;
}
