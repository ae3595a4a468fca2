#include "loader/quiet.h"

#include "loader/private.h"

// Only the lack of memory or stack is left to go wrong.
static bool went_well(Thread *thread, const void *result) { return !exception_take(thread) && result; }

Class *load_from_image_quietly(Thread *thread, Text name, bool may_run_library) {
    Loader *const loaders[] = {boot_loader, platform_loader, application_loader};
    for (size_t i = 0; i < COUNT_OF(loaders); i++) {
        Class *type = loaders[i] ? loader_find_loaded(loaders[i], name) : NULL;
        if (type) return type;
    }
    if (class_file_hook) return NULL; // the agent would notice
    for (size_t i = 0; i < (may_run_library ? COUNT_OF(loaders) : 1); i++) {
        const Package *package = loaders[i] ? loader_find_package(loaders[i], package_name_of(name)) : NULL;
        if (!package || !module_is_named(package->module)) continue;
        Class *type = builtin_find_class(thread, loaders[i], name);
        return went_well(thread, type) ? type : NULL;
    }
    return NULL;
}

bool loader_gives_class(Loader *loader, const Class *type) {
    if (!type->shape || type->loader == loader) return true;
    // The built-in loaders leave the JDK's packages to each other.
    if (type->is_in_image && loader->is_builtin && (loader != boot_loader || type->loader == boot_loader))
        return true;
    return loader_find_loaded(loader, type->name) == type;
}

bool resolve_class_quietly(Thread *thread, Class *from, int index, const Class *expected) {
    const Class *type = pool_entry(class_pool(from), index);
    if (type) return type == expected;
    Class *element = (Class *)class_element(expected);
    if (!loader_gives_class(from->loader, element) || !class_is_accessible(from, expected) ||
        (element->is_hidden && element != from) ||
        (from->rarities && from->rarities->failed_resolutions.slots))
        return false;
    if (element->shape && element->loader != from->loader &&
        loader_find_loaded(from->loader, element->name) != element &&
        loader_record(thread, from->loader, element) != element)
        return went_well(thread, NULL);
    if (resolution_begin_outcome(thread, class_pool(from), index, 0))
        pool_publish(class_pool(from), index, (Class *)expected);
    type = resolution_end_outcome(thread, class_pool(from), index, 0);
    return went_well(thread, type) && type == expected;
}

bool reference_is_unconstrained(const Class *from, const Class *holder, Text descriptor) {
    return from->loader == holder->loader || (from->loader->is_builtin && holder->loader->is_builtin) ||
           !descriptor_needs_constraints(descriptor);
}

static bool has_nest_host_at_hand(Thread *thread, Class *type) {
    Attribute claim = type->nest_host ? (Attribute){0} : class_nest_attribute(type, TEXT("NestHost"));
    if (!claim.bytes) return true;
    int index = read_u2(claim.bytes);
    const Class *host = loader_find_loaded(type->loader, shape_text(type->shape, index));
    return host && resolve_class_quietly(thread, type, index, host);
}

bool resolve_member_quietly(Thread *thread, Class *from, int index, Opcode opcode, Class *holder,
                            uint16_t access) {
    if (opcode ? (void *)pool_call_link(class_pool(from), index, opcode)
               : pool_entry(class_pool(from), index))
        return true;
    MemberReference reference = shape_member_reference(from->shape, index);
    Class *owner = pool_entry(class_pool(from), reference.owner);
    if (access & ACC_PRIVATE && from != holder &&
        !(has_nest_host_at_hand(thread, from) && has_nest_host_at_hand(thread, holder)))
        return false;
    // The clone method of an array is public.
    if (!owner || !reference_is_unconstrained(from, holder, reference.descriptor) ||
        !(class_is_array(owner) || member_is_accessible(thread, from, owner, holder, access)))
        return went_well(thread, NULL);
    if (opcode) return went_well(thread, resolve_call(thread, class_pool(from), index, opcode));
    Field *field = resolve_named_field(thread, from, owner, reference.name, reference.descriptor);
    return went_well(thread, field) && pool_publish(class_pool(from), index, field);
}
