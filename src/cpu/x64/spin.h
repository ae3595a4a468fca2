// One step of a busy wait.
#pragma once

static inline void cpu_relax(void) { __asm__ volatile("pause"); }
