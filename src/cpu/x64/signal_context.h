// The registers of a thread that a signal has interrupted.
#pragma once

#include "base/common.h"

#include <ucontext.h>

static inline CodeAddress context_pc(const ucontext_t *context) {
    return (CodeAddress)context->uc_mcontext.gregs[REG_RIP];
}
static inline char *context_sp(const ucontext_t *context) {
    return (char *)context->uc_mcontext.gregs[REG_RSP];
}

// Makes the thread go on as if it had called `target` from just before `return_address`.
static inline void context_call(ucontext_t *context, CodeAddress target, CodeAddress return_address) {
    CodeAddress *slot = (CodeAddress *)context_sp(context) - 1;
    *slot = return_address;
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)slot;
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)target;
}

// Makes it go on after a compiled access to memory. A load gives zero, since the code may count on its range.
void context_skip_access(ucontext_t *context);

// In the kernel's order.
static const char *const context_register_names[] = {"r8",  "r9",  "r10", "r11", "r12", "r13",
                                                     "r14", "r15", "rdi", "rsi", "rbp", "rbx",
                                                     "rdx", "rax", "rcx", "rsp", "rip", "flags"};

static inline uint64_t context_register(const ucontext_t *context, size_t number) {
    return (uint64_t)context->uc_mcontext.gregs[number];
}
