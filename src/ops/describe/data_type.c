#include "ops/describe/data_type.h"

#include <inttypes.h>
#include <stdio.h>

#define TYPE(name, bits) [DEPV_DT_##name] = {"DT_" #name, bits}

static const struct {
    const char *name;
    unsigned bits;
} types[DATA_TYPE_COUNT] = {
    TYPE(FLOAT, 32),       TYPE(FLOAT16, 16),      TYPE(INT8, 8),           TYPE(INT32, 32),
    TYPE(UINT8, 8),        TYPE(INT16, 16),        TYPE(UINT16, 16),        TYPE(UINT32, 32),
    TYPE(INT64, 64),       TYPE(UINT64, 64),       TYPE(DOUBLE, 64),        TYPE(BOOL, 8),
    TYPE(STRING, 0),       TYPE(DUAL_SUB_INT8, 8), TYPE(DUAL_SUB_UINT8, 8), TYPE(COMPLEX64, 64),
    TYPE(COMPLEX128, 128), TYPE(QINT8, 8),         TYPE(QINT16, 16),        TYPE(QINT32, 32),
    TYPE(QUINT8, 8),       TYPE(QUINT16, 16),      TYPE(RESOURCE, 64),      TYPE(STRING_REF, 0),
    TYPE(DUAL, 40),        TYPE(VARIANT, 64),      TYPE(BF16, 16),          TYPE(UNDEFINED, 0),
    TYPE(INT4, 4),         TYPE(UINT1, 1),         TYPE(INT2, 2),           TYPE(UINT2, 2),
    TYPE(COMPLEX32, 32),   TYPE(HIFLOAT8, 8),      TYPE(FLOAT8_E5M2, 8),    TYPE(FLOAT8_E4M3FN, 8),
    TYPE(FLOAT8_E8M0, 8),  TYPE(FLOAT6_E3M2, 6),   TYPE(FLOAT6_E2M3, 6),    TYPE(FLOAT4_E2M1, 4),
    TYPE(FLOAT4_E1M2, 4),  TYPE(HIFLOAT4, 4),
};

const char *dv_type_name(uint32_t type)
{
    return type < DATA_TYPE_COUNT ? types[type].name : NULL;
}

const char *dv_type_label(uint32_t type, char label[LABEL_BYTES])
{
    if (dv_type_name(type))
        return dv_type_name(type);
    snprintf(label, LABEL_BYTES, "%" PRIu32, type);
    return label;
}

unsigned dv_type_bits(uint32_t type)
{
    return type < DATA_TYPE_COUNT ? types[type].bits : 0;
}
