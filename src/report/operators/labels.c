#include "report/operators/labels.h"

#include "ops/describe/data_type.h"
#include "ops/describe/tensor_format.h"

#include <ctype.h>
#include <inttypes.h>

void add_dims(char **text, const depv_dims *dims, const char *separator)
{
    for (size_t i = 0; i < dims->rank; i++)
        text_printf(text, "%s%" PRId64, i ? separator : "", dims->dims[i]);
}

void add_short_type(char **text, uint32_t type)
{
    if (type == DEPV_DT_FLOAT || type == DEPV_DT_BF16)
        text_add(text, type == DEPV_DT_FLOAT ? "float32" : "bfloat16");
    else if (!dv_type_name(type))
        text_printf(text, "%" PRIu32, type);
    else
        for (const char *letter = dv_type_name(type) + strlen("DT_"); *letter; letter++)
            text_add_bytes(text, &(char){(char)tolower(*letter)}, 1);
}

void add_format(char **text, uint32_t word)
{
    char label[LABEL_BYTES];
    text_add(text, dv_format_label(word, label));
}
