#include "model/object.h"

Value value_load(const void *address, Kind kind) {
    switch (kind) {
    case KIND_BOOLEAN: return value_int(*(const uint8_t *)address);
    case KIND_BYTE: return value_int(*(const int8_t *)address);
    case KIND_CHAR: return value_int(*(const uint16_t *)address);
    case KIND_SHORT: return value_int(*(const int16_t *)address);
    case KIND_LONG:
    case KIND_DOUBLE: return value_long(*(const int64_t *)address);
    default: return value_int(*(const int32_t *)address);
    }
}

void value_store(void *address, Kind kind, Value value) {
    switch (kind) {
    case KIND_BOOLEAN: *(uint8_t *)address = value.bits & 1; break;
    case KIND_BYTE: *(uint8_t *)address = (uint8_t)value.bits; break;
    case KIND_CHAR:
    case KIND_SHORT: *(uint16_t *)address = (uint16_t)value.bits; break;
    case KIND_LONG:
    case KIND_DOUBLE: *(uint64_t *)address = value.bits; break;
    default: *(uint32_t *)address = (uint32_t)value.bits;
    }
}
