// What the linkers of the standard bootstrap methods share. Whatever returns false, zero or NULL here
// declines the site, and may leave an exception pending.
#pragma once

#include "runtime/bootstraps/bootstraps.h"
#include "runtime/bootstraps/class_writer.h"

#define DECLINED ((Adapter){0})

typedef struct {
    Text descriptor;
    Class **parameters, *result;
    int count;
} Signature;

typedef struct {
    Thread *thread;
    Arena *arena;
    Class *caller;
    Pool pool;
    Text name;
    Signature type;
    BootstrapMethod bootstrap; // with the static arguments that have not been taken
} Site;

// Takes the next static argument if it has that tag, and returns its index.
uint16_t site_take(Site *site, ConstantTag tag);
Class *site_take_class(Site *site);
bool site_take_int(Site *site, int32_t *value);
Text site_take_string(Site *site); // or absent
static inline bool site_has_arguments(const Site *site) { return site->bootstrap.argument_count > 0; }

// Loads the types of a method descriptor, as resolving a MethodType would.
bool site_signature(Site *site, Text descriptor, Signature *signature);

// A class whose name is the caller's and a suffix.
ClassWriter site_begin_class(Site *site, const char *suffix);
// Defines it, with `header` as its one method, as a nestmate of the caller.
Adapter site_link_to_method(Site *site, ClassWriter *writer, MethodHeader header);

Adapter link_lambda(Site *site);
Adapter link_alternate_lambda(Site *site);
Adapter link_concatenation(Site *site);
Adapter link_record_method(Site *site);
Adapter link_type_switch(Site *site);
Adapter link_enum_switch(Site *site);

// What joins `count` values of the given types with the count + 1 texts around them. A reference that is
// not a String is passed as an Object.
Adapter concatenation_for(Site *site, Class *const *types, const Text *texts, int count);
#define CONCATENATION_SLOT_LIMIT 200
