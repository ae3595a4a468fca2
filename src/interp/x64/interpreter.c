// Chooses where a method starts, and tells the rest of the VM where the generated code can be entered.
#include "interp/interpreter.h"

#include "interp/x64/generator.h"
#include "runtime/natives.h"

static CodeAddress start;
static EntryPoints entries;

static bool does_nothing(const MethodBody *body) {
    return !body->builtin && !body->stepping_count && body->bytecode.length == 1 &&
           body->bytecode.code[0] == OP_return && !(body->method->access & ACC_SYNCHRONIZED);
}

CodeAddress interpreter_entry(const MethodBody *body) {
    const Method *method = body->method;
    if (method->access & ACC_ABSTRACT) return start + entries.abstract;
    if (method->linker != LINKER_NONE) return linker_entry(method);
    if (method->access & ACC_NATIVE && !body->builtin) return native_entry(method);
    if (!method->holder->super && method->is_initializer && !method_is_static(method))
        return start + entries.object_constructor;
    if (does_nothing(body)) return start + entries.empty;
    bool is_general = method->argument_slots > ARGUMENT_REGISTER_COUNT ||
                      (method->access & ACC_SYNCHRONIZED && !body->builtin);
    return start + (body->builtin ? entries.builtin
                                  : entries.bytecode)[is_general ? GENERAL_ENTRY : method->argument_slots];
}

// The compiler may have set the entry word meanwhile.
static CodeAddress prepare_first_call(Method *method) {
    MethodBody *body = method_body(method);
    body->builtin = native_builtin(method);
    CodeAddress found = method_first_entry, entry = interpreter_entry(body);
    return atomic_compare_exchange_strong(&method->entry, &found, entry) ? entry : found;
}

CodeAddress interpreter_stepped_entry(Method *method) {
    if (method->entry == method_first_entry) prepare_first_call(method);
    const MethodBody *body = method->body;
    // The entry into a continuation is generated code without a body.
    return body && body->bytecode.code && !body->builtin ? start + entries.bytecode[GENERAL_ENTRY]
                                                         : method->entry;
}

void interpreter_initialize(void) {
    start = generate_interpreter(&entries, prepare_first_call);
    interpreter_catch_entry = start + entries.catch;
    interpreter_unwind_entry = start + entries.rethrow;
}

CodeAddress interpreter_resume_entry(void) { return start + entries.resume; }
CodeAddress interpreter_rethrow_entry(void) { return start + entries.rethrow; }

CodeAddress interpreter_return_entry(Opcode invoke, int result_slots) {
    return start + entries.returns[opcode_info[invoke].length == 5][result_slots];
}
