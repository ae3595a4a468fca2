// Compiled code as text, through Zydis, which is loaded only when somebody asks.
#include "base/options.h"
#include "jit/x64/backend.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>

static typeof(ZydisDisassembleIntel) *disassemble;

bool disassembly_initialize(void) {
    char name[32];
    snprintf(name, sizeof name, "libZydis.so.%d.%d", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
             ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    void *library = dlopen(name, RTLD_NOW);
    disassemble = library ? dlsym(library, "ZydisDisassembleIntel") : NULL;
    if (!disassemble) fprintf(stderr, "Printing machine code needs the Zydis library: %s\n", dlerror());
    return disassemble != NULL;
}

static const char *slot_name(const ZydisDisassembledInstruction *instruction) {
    static const char *const names[] = {
#define AS_STUB(name) #name,
#define AS_LEAF(name, result, arguments, effect) #name,
        STUBS(AS_STUB) LEAVES(AS_LEAF) "profile"};
    const ZydisDecodedOperand *operand = &instruction->operands[0];
    if (instruction->info.mnemonic != ZYDIS_MNEMONIC_CALL || operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return NULL;
    uint64_t slot = ((uint64_t)operand->mem.disp.value - STUB_TABLE_START) / sizeof(CodeAddress);
    return slot < COUNT_OF(names) ? names[slot] : NULL;
}

static void print_site(const Code *code, const CodeSite *site) {
    for (int scope = site->scope, bci = site->bci;;
         bci = code->scopes[scope].caller_bci, scope = code->scopes[scope].caller) {
        fprintf(vm_output(), " %.*s@%d", TEXT_ARGUMENTS(method_name(code->scopes[scope].body->method)), bci);
        if (scope == 0) break;
    }
}

void print_assembly(const CompiledMethod *compiled) {
    const Code *code = &compiled->code;
    SCOPED_ARENA(arena);
    flockfile(vm_output());
    fprintf(vm_output(), "%s, gear %d, %u bytes at %#lx, a frame of %u:\n",
            method_external_name(&arena, compiled->body->method), compiled->gear + 1, code->size, code->start,
            code->frame_size);
    ZydisDisassembledInstruction instruction;
    for (uint32_t offset = 0; offset < code->size; offset += instruction.info.length) {
        // What follows a ud2 is jump tables.
        if (!ZYAN_SUCCESS(disassemble(ZYDIS_MACHINE_MODE_LONG_64, offset,
                                      (const void *)(code->start + offset), code->size - offset,
                                      &instruction)) ||
            instruction.info.mnemonic == ZYDIS_MNEMONIC_UD2)
            break;
        bool is_call = instruction.info.mnemonic == ZYDIS_MNEMONIC_CALL;
        const CodeSite *site =
            code_site_at(code, code->start + offset + (is_call ? instruction.info.length : 1));
        const char *callee = slot_name(&instruction);
        fprintf(vm_output(), "  %6X  %-*s", offset, site || callee ? 56 : 0, instruction.text);
        if (site || callee)
            fprintf(vm_output(), " ; %s", callee ? callee : is_call ? "from" : "null check in");
        if (site) print_site(code, site);
        fputc('\n', vm_output());
    }
    fflush(vm_output());
    funlockfile(vm_output());
}
