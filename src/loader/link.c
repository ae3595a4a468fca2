// Linking a class (JVMS 5.4). Its tables were built when it was defined, so what is left is to check it and
// to tell the compiler how the hierarchy has grown.
#include "base/events.h"
#include "base/options.h"
#include "loader/private.h"
#include "loader/verifier.h"
#include "model/assumptions.h"
#include "thread/safepoint.h"

// ---- Loader constraints of overriding (JVMS 5.4.2) ----

// Class.descriptor_reach: whether a method that another loader's class could override names a class that
// loaders could disagree on. Few of the JDK's do, which spares most classes all of this section.
enum { REACH_UNKNOWN, REACH_RESERVED_NAMES, REACH_ANY_NAME };

static bool is_exposed(const Method *method) {
    return method->access & (ACC_PUBLIC | ACC_PROTECTED) && !method_is_static(method) &&
           !method->is_initializer && descriptor_needs_constraints(method_descriptor(method));
}

static bool may_disagree_with(const Class *type, Class *super) {
    if (super->loader == type->loader) return false;
    if (super->descriptor_reach == REACH_UNKNOWN) {
        int number = 0;
        while (number < super->method_count && !is_exposed(&super->methods[number])) number++;
        super->descriptor_reach = number < super->method_count ? REACH_ANY_NAME : REACH_RESERVED_NAMES;
    }
    return super->descriptor_reach == REACH_ANY_NAME;
}

static bool may_disagree_with_supertypes(const Class *type) {
    if (type->loader == boot_loader || class_is_interface(type)) return false;
    Class *super;
    for (super = type->super; super; super = super->super)
        if (may_disagree_with(type, super)) return true;
    for (uint32_t position = 0; (super = class_next_secondary(type, &position));)
        if (may_disagree_with(type, super)) return true;
    return false;
}

static bool constrain(Thread *thread, const Class *type, const Method *selected, const Method *inherited) {
    const Class *holder = selected->holder, *super = inherited->holder;
    Text name = constraints_impose(method_descriptor(selected), holder->loader, super->loader);
    if (!name.bytes) return true;
    SCOPED_ARENA(arena);
    const char *holder_name = class_external_name(&arena, holder),
               *super_name = class_external_name(&arena, super);
    const char *holder_loader = loader_describe(&arena, holder->loader);
    const char *super_loader = loader_describe(&arena, super->loader);
    // HotSpot counts it as overriding if the superclass has inherited the interface's method already.
    bool is_interface =
        class_is_interface(super) && !(holder == type && class_is_subtype(type->super, super));
    const char *story =
        is_interface
            ? arena_format(
                  &arena,
                  "in interface itable initialization for class %s: when selecting method '%s' the class "
                  "loader %s for super interface %s, and the class loader %s of the selected method's %s, %s",
                  class_external_name(&arena, type), method_external_name(&arena, inherited), super_loader,
                  super_name, holder_loader, class_describe_kind(holder), holder_name)
            : arena_format(
                  &arena,
                  "for class %s: when selecting overriding method '%s' the class loader %s of the selected "
                  "method's type %s, and the class loader %s for its super type %s",
                  class_external_name(&arena, type), method_external_name(&arena, selected), holder_loader,
                  holder_name, super_loader, super_name);
    throw_new(thread, KNOWN_LinkageError,
              "loader constraint violation %s have different Class objects for the type %s used in the "
              "signature (%s; %s)",
              story, name_with_dots(&arena, name),
              class_describe_lineage(&arena, is_interface ? super : holder),
              class_describe_lineage(&arena, is_interface ? holder : super));
    return false;
}

static bool constrain_implementations(Thread *thread, Class *type, Class *interface) {
    for (Method *method = interface->methods; method < interface->methods + interface->method_count;
         method++) {
        if (!is_exposed(method)) continue;
        const Method *selected = select_silently(type, method);
        if (selected && !constrain(thread, type, selected, method)) return false;
    }
    return true;
}

static bool constrain_overriding(Thread *thread, Class *type) {
    if (!may_disagree_with_supertypes(type)) return true;
    for (int32_t slot = 0; slot < (int32_t)type->super->vtable_length; slot++) {
        const Method *method = dispatch_virtual(type, slot);
        if (method->holder == type && !constrain(thread, type, method, dispatch_virtual(type->super, slot)))
            return false;
    }
    Class *super;
    for (uint32_t position = 0; (super = class_next_secondary(type, &position));)
        if (class_is_interface(super) && !constrain_implementations(thread, type, super)) return false;
    return true;
}

// ---- Hierarchy facts ----

// Held from changing a fact until no code assumes the old one, so whoever finds it changed may rely on that.
static BlockingLock hierarchy_lock;

// Supertypes are linked first, so only what this class adds to its superclass can change anything.
static void update_hierarchy(Thread *thread, Class *type) {
    Class *super = type->super;
    if (!super->has_subclass) {
        super->has_subclass = true;
        assumptions_changed(thread, super);
    }
    for (int32_t slot = 0; slot < (int32_t)super->vtable_length; slot++) {
        Method *inherited = dispatch_virtual(super, slot);
        if (type->vtable[slot] == super->vtable[slot] || inherited->is_overridden) continue;
        inherited->is_overridden = true;
        assumptions_changed(thread, inherited);
    }
    if (type->secondaries == super->secondaries) return;
    Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(type, &position));) {
        if (!class_is_interface(each) || each->implementor == each || class_has_secondary(super, each))
            continue;
        each->implementor = each->implementor ? each : type;
        assumptions_changed(thread, each);
    }
}

static bool link_supertypes(Thread *thread, const Class *type) {
    if (!recursion_has_room(thread) || (type->super && !class_link(thread, type->super))) return false;
    for (int number = 0; number < type->interface_count; number++)
        if (!class_link(thread, type->interfaces[number])) return false;
    return true;
}

// A debugger sets its breakpoints when it hears that the class is linked, so until then only the thread that
// tells it may initialize the class.
static BlockingCondition has_announced;

void class_await_announcement(Thread *thread, const Class *type) {
    const ClassRarities *rarities = type->rarities;
    if (LIKELY(!rarities || !rarities->announcer)) return;
    blocking_lock(thread, &hierarchy_lock);
    while (rarities->announcer && rarities->announcer != thread)
        blocking_wait(thread, &has_announced, &hierarchy_lock);
    blocking_unlock(&hierarchy_lock);
}

static void announce(Thread *thread, Class *type) {
    EVENT(ClassLinked, .type = type);
    if (!options.is_debuggable) return;
    blocking_lock(thread, &hierarchy_lock);
    type->rarities->announcer = NULL;
    blocking_notify_all(&has_announced);
    blocking_unlock(&hierarchy_lock);
}

// Racing threads may each check the class. One that fails stays loaded, and fails again the next time.
bool class_link(Thread *thread, Class *type) {
    if (type->state >= CLASS_LINKED) return true;
    if (!link_supertypes(thread, type) || !verify_class(thread, type) || !constrain_overriding(thread, type))
        return false;
    blocking_lock(thread, &hierarchy_lock);
    bool is_first = type->state == CLASS_LOADED;
    if (is_first) {
        if (type->super && !class_is_interface(type)) update_hierarchy(thread, type);
        if (options.is_debuggable) class_rarities(type)->announcer = thread;
        type->state = CLASS_LINKED;
    }
    blocking_unlock(&hierarchy_lock);
    package_note_use(type);
    if (is_first) announce(thread, type);
    return true;
}
