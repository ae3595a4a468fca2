#include "base/address_map.h"

#include <sys/mman.h>

bool address_map_reserve(void) {
    void *start = (void *)STUB_TABLE_START;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    return mmap(start, METASPACE_END - STUB_TABLE_START, PROT_READ | PROT_WRITE, flags, -1, 0) == start;
}
