// Virtual method tables. Final methods have slots too unless their class is final, so one pass over the
// superclass's table finds both what a class overrides and what it must not.
#include "loader/private.h"

#define FIRST_VERSION_WITH_TRANSITIVE_OVERRIDING JAVA(7) // as in HotSpot

static bool is_package_private(uint16_t access) {
    return !(access & (ACC_PUBLIC | ACC_PROTECTED | ACC_PRIVATE));
}

static bool is_virtual(const Shape *shape, const MemberShape *method) {
    return !(method->access & (ACC_STATIC | ACC_PRIVATE)) &&
           (method->kind != KIND_VOID || shape_utf8(shape, method->name).bytes[0] != '<');
}

// JVMS 5.4.5: overriding is transitive, so any method that has had the slot will do.
static bool can_override_slot(const Class *draft, uint32_t slot) {
    for (const Class *super = draft->super; super && slot < super->vtable_length;) {
        const Method *method = dispatch_virtual(super, (int32_t)slot);
        if (!is_package_private(method->access) || classes_share_package(draft, method->holder)) return true;
        if (draft->shape->major_version < FIRST_VERSION_WITH_TRANSITIVE_OVERRIDING) return false;
        super = method->holder->super;
    }
    return false;
}

// A package-private method cannot go by a slot that classes of other packages may override.
static bool can_share_slot(const Class *draft, const MemberShape *method, const Method *inherited,
                           uint32_t slot) {
    return !is_package_private(method->access) ||
           (is_package_private(inherited->access) && classes_share_package(draft, inherited->holder) &&
            inherited->vtable_index == (int32_t)slot);
}

// Reads the names only where the hashes agree, as they seldom do.
static const MemberShape *find_namesake(const Shape *shape, const uint16_t *index, const Method *inherited) {
    uint32_t hash = inherited->shape->hash, mask = member_index_mask(shape->method_count);
    for (uint32_t position = hash; index[position & mask]; position++) {
        const MemberShape *method = &shape_methods(shape)[index[position & mask] - 1];
        if (method->hash != hash) continue;
        MemberKey key = method_key(inherited);
        if (member_matches(shape, method, &key)) return method;
    }
    return NULL;
}

static bool plan_overrides(Thread *thread, Arena *arena, const Class *draft, VtablePlan *plan) {
    const Shape *shape = draft->shape;
    uint16_t *index = ARENA_NEW(arena, uint16_t, member_index_mask(shape->method_count) + 1);
    member_index_fill(index, shape_methods(shape), shape->method_count);
    for (uint32_t slot = 0; slot < draft->super->vtable_length; slot++) {
        const Method *inherited = dispatch_virtual(draft->super, (int32_t)slot);
        const MemberShape *method = find_namesake(shape, index, inherited);
        if (!method || !is_virtual(shape, method) || !can_override_slot(draft, slot)) continue;
        if (inherited->access & ACC_FINAL) {
            throw_new(thread, KNOWN_IncompatibleClassChangeError,
                      "class %s overrides final method %s.%.*s%.*s", class_external_name(arena, draft),
                      class_external_name(arena, inherited->holder), TEXT_ARGUMENTS(method_name(inherited)),
                      TEXT_ARGUMENTS(method_descriptor(inherited)));
            return false;
        }
        if (class_is_interface(draft)) continue;
        ptrdiff_t number = method - shape_methods(shape);
        plan->overriders[slot] = (uint16_t)(number + 1);
        if (plan->indexes[number] == NO_VTABLE_INDEX && can_share_slot(draft, method, inherited, slot))
            plan->indexes[number] = (int32_t)slot;
    }
    return true;
}

bool vtable_plan(Thread *thread, Arena *arena, const Class *draft, VtablePlan *plan) {
    const Shape *shape = draft->shape;
    plan->length = draft->super ? draft->super->vtable_length : 0;
    plan->overriders = ARENA_NEW(arena, uint16_t, plan->length + shape->method_count);
    plan->indexes = arena_allocate_raw(arena, shape->method_count * sizeof(int32_t));
    for (int number = 0; number < shape->method_count; number++) plan->indexes[number] = NO_VTABLE_INDEX;
    if (draft->super && !plan_overrides(thread, arena, draft, plan)) return false;
    if (class_is_interface(draft)) plan->length = 0;
    if (draft->access & (ACC_INTERFACE | ACC_FINAL)) return true;
    for (int number = 0; number < shape->method_count; number++) {
        if (plan->indexes[number] != NO_VTABLE_INDEX || !is_virtual(shape, &shape_methods(shape)[number]))
            continue;
        plan->indexes[number] = (int32_t)plan->length;
        plan->overriders[plan->length++] = (uint16_t)(number + 1);
    }
    return true;
}

void vtable_fill(Class *type, const VtablePlan *plan) {
    type->vtable_length = plan->length;
    for (uint32_t slot = 0; slot < plan->length; slot++) {
        uint16_t overrider = plan->overriders[slot];
        type->vtable[slot] =
            overrider ? narrow_pointer(&type->methods[overrider - 1]) : type->super->vtable[slot];
    }
    for (int number = 0; number < type->method_count; number++)
        type->methods[number].vtable_index = plan->indexes[number];
}
