#include "ops/describe/tensor_format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
static const char *const names[FORMAT_COUNT] = {
    "NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z", "NC1C0HWPAD", "NHWC1C0", "FSR_NCHW", "FRACTAL_DECONV", "C1HWNC0",
    "FRACTAL_DECONV_TRANSPOSE", "FRACTAL_DECONV_SP_STRIDE_TRANS", "NC1HWC0_C04", "FRACTAL_Z_C04", "CHWN",
    "FRACTAL_DECONV_SP_STRIDE8_TRANS", "HWCN", "NC1KHKWHWC0", "BN_WEIGHT", "FILTER_HWCK",
    "HASHTABLE_LOOKUP_LOOKUPS", "HASHTABLE_LOOKUP_KEYS", "HASHTABLE_LOOKUP_VALUE", "HASHTABLE_LOOKUP_OUTPUT",
    "HASHTABLE_LOOKUP_HITS", "C1HWNCoC0", "MD", "NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW", "DHWCN", "NDC1HWC0",
    "FRACTAL_Z_3D", "CN", "NC", "DHWNC", "FRACTAL_Z_3D_TRANSPOSE", "FRACTAL_ZN_LSTM", "FRACTAL_Z_G", "RESERVED",
    "ALL", "NULL", "ND_RNN_BIAS", "FRACTAL_ZN_RNN", "NYUV", "NYUV_A", "NCL", "FRACTAL_Z_WINO", "C1HWC0",
    "FRACTAL_NZ_C0_16", "FRACTAL_NZ_C0_32", "FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4", "FRACTAL_NZ_C0_8",
};
/* clang-format on */

const char *dv_format_name(uint32_t word)
{
    return format_base(word) < FORMAT_COUNT ? names[format_base(word)] : NULL;
}

const char *dv_format_label(uint32_t word, char label[LABEL_BYTES])
{
    const char *name = dv_format_name(word);
    if (name && format_sub(word) == 0)
        return name;
    if (name)
        snprintf(label, LABEL_BYTES, "%s:%" PRIu32, name, format_sub(word));
    else
        snprintf(label, LABEL_BYTES, "%" PRIu32, word);
    return label;
}

/* Worked out from the names once, since every recorded tensor asks. */
static unsigned char blocked_ranks[UINT8_MAX + 1];

__attribute__((constructor(101))) static void find_blocked_ranks(void)
{
    for (uint32_t base = 0; base <= UINT8_MAX; base++) {
        const char *name = dv_format_name(base);
        blocked_ranks[base] = !name || strstr(name, "FRACTAL") ? 4 : strstr(name, "C0") ? 5 : 0;
    }
}

unsigned dv_format_blocked_rank(uint32_t word)
{
    return blocked_ranks[format_base(word)];
}
