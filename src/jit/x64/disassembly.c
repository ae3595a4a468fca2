#include "jit/disassembly.h"

#include "base/options.h"
#include "jit/x64/backend.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>

static typeof(ZydisDisassembleIntel) *disassemble;

const char *disassembly_load(Arena *arena) {
    if (disassemble) return NULL;
    char name[32];
    snprintf(name, sizeof name, "libZydis.so.%d.%d", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
             ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    void *library = dlopen(name, RTLD_NOW);
    disassemble = library ? dlsym(library, "ZydisDisassembleIntel") : NULL;
    return disassemble ? NULL
                       : arena_format(arena, "Showing machine code needs the Zydis library: %s", dlerror());
}

bool disassembly_initialize(void) {
    SCOPED_ARENA(arena);
    const char *problem = disassembly_load(&arena);
    if (problem) fprintf(stderr, "%s\n", problem);
    return !problem;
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

void disassemble_code(const Code *code, void (*visit)(const DisassembledLine *line, void *context),
                      void *context) {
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
        visit(&(DisassembledLine){offset, instruction.text, slot_name(&instruction), site, is_call}, context);
    }
}

static void print_site(const Code *code, const CodeSite *site) {
    for (int scope = site->scope, bci = site->bci;;
         bci = code->scopes[scope].caller_bci, scope = code->scopes[scope].caller) {
        fprintf(vm_output(), " %.*s@%d", TEXT_ARGUMENTS(method_name(code->scopes[scope].body->method)), bci);
        if (scope == 0) break;
    }
}

static void print_line(const DisassembledLine *line, void *code) {
    bool has_remark = line->site || line->callee;
    fprintf(vm_output(), "  %6X  %-*s", line->offset, has_remark ? 56 : 0, line->text);
    if (has_remark)
        fprintf(vm_output(), " ; %s", line->callee ? line->callee : line->is_call ? "from" : "null check in");
    if (line->site) print_site(code, line->site);
    fputc('\n', vm_output());
}

void print_assembly(const CompiledMethod *compiled) {
    const Code *code = &compiled->code;
    SCOPED_ARENA(arena);
    flockfile(vm_output());
    fprintf(vm_output(), "%s, gear %d, %u bytes at %#lx, a frame of %u:\n",
            arena_printable(&arena, method_external_name(&arena, compiled->body->method)), compiled->gear + 1,
            code->size, code->start, code->frame_size);
    disassemble_code(code, print_line, (void *)code);
    fflush(vm_output());
    funlockfile(vm_output());
}
