/* What the readers of a trace's tables must agree on. */
#ifndef DEPVERIFY_LOAD_COLUMNS_H
#define DEPVERIFY_LOAD_COLUMNS_H

#include "csv/csv_reader.h"

/* clang-format off */
#define SEQ_COLUMN {COLUMN_INTEGER, .max = UINT32_MAX}
#define TASK_COLUMN {COLUMN_INTEGER, .max = MAX_TASK_ID}
#define SLOT_COLUMN {COLUMN_INTEGER, .max = INT32_MAX}
#define KEY_COLUMN(is_optional) {COLUMN_INTEGER, is_optional, INT32_MIN, INT32_MAX}
#define FUNC_COLUMN {COLUMN_INTEGER, .max = UINT32_MAX}
#define OP_COLUMN {COLUMN_INTEGER, .max = (1 << OP_BITS) - 1}
#define DIMS_COLUMN(is_optional) {COLUMN_LIST, is_optional, -INT64_MAX, INT64_MAX, .max_items = MAX_DIMS}
#define ORDINAL_COLUMN {COLUMN_INTEGER, true, .max = INT64_MAX}
#define NODE_COLUMN {COLUMN_INTEGER, .min = MIN_TASK_ID, .max = MAX_TASK_ID}
#define OPTIONAL_TEXT {COLUMN_TEXT, true}
/* clang-format on */

#endif
