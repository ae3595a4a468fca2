// The fixed addresses below 2 GiB. A pointer into them fits in 32 bits and in an instruction's
// displacement, and means the same in every run, so machine code and metadata need no relocation.
//
//   0x5000'0000  stub table   addresses that generated code calls through
//   0x5010'0000  root slots   heap references held for metadata, code and JNI
//   0x5400'0000  code space   generated code
//   0x6000'0000  metaspace    shapes, classes, methods, run-time constant pools, profiles
//   0x7E00'0000               the part of it that is mapped from the boot image
//   0x7FF0'0000
//
// Lower addresses may hold a non-PIE host's break; higher ones AddressSanitizer's shadow.
#pragma once

#include "base/common.h"

#define STUB_TABLE_START ((uintptr_t)0x50000000)
#define ROOT_SLOTS_START ((uintptr_t)0x50100000)
#define CODE_SPACE_START ((uintptr_t)0x54000000)
#define METASPACE_START ((uintptr_t)0x60000000)
#define IMAGE_METASPACE_START ((uintptr_t)0x7E000000)
#define METASPACE_END ((uintptr_t)0x7FF00000)

// Two files have fixed addresses too, far above the heap, so that the boot image can point into them.
#define BOOT_IMAGE_START ((uintptr_t)0x200000000000)
#define JDK_MODULES_START ((uintptr_t)0x200040000000)

// Maps the whole range as untouched zero pages. False if part of it is taken.
[[nodiscard]] bool address_map_reserve(void);

static inline uint32_t narrow_pointer(const void *pointer) { return (uint32_t)(uintptr_t)pointer; }
static inline void *widen_pointer(uint32_t address) { return (void *)(uintptr_t)address; }
