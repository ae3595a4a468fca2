// Methods as agents know them. A jmethodID is a Method, as in JNI; but that of an activation whose method has
// since got other instructions is its MethodBody, made odd. A jlocation is a position in the class file's
// code.
#pragma once

#include "api/jvmti/environment.h"
#include "loader/redefine.h"
#include "model/version.h"

static inline jmethodID method_id_of(const MethodBody *body) {
    if (!body_has_present_code(body)) return (jmethodID)((uintptr_t)body | 1);
    const Method *method = body->method;
    return (jmethodID)(method->is_twin ? &method->holder->methods[method_position(method)] : method);
}

static inline MethodBody *obsolete_body_of(jmethodID id) {
    return (uintptr_t)id & 1 ? (MethodBody *)((uintptr_t)id - 1) : NULL;
}

static inline Method *method_of(jmethodID id) {
    return obsolete_body_of(id) ? obsolete_body_of(id)->method : (Method *)id;
}

static inline jlocation location_of(const MethodBody *body, int bci) {
    if (body->method->access & ACC_NATIVE) return -1;
    return body->bytecode.origins ? body->bytecode.origins[bci] : bci;
}

// The text of an attribute that is one index, such as Signature; or absent.
static inline Text attributes_text(Attributes list, Text name) {
    Attribute attribute = attributes_find(list, name);
    return attribute.bytes ? shape_utf8(list.shape, read_u2(attribute.bytes)) : (Text){0};
}
