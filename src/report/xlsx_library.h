/* libxlsxwriter, loaded when a workbook is wanted. Linked in, it and its libcrypto would double the time of a small
 * check. */
#ifndef DEPVERIFY_REPORT_XLSX_LIBRARY_H
#define DEPVERIFY_REPORT_XLSX_LIBRARY_H

#include <xlsxwriter.h>

/* clang-format off */
#define XLSX_CALLS(X) \
    X(workbook_new_opt) X(workbook_add_worksheet) X(workbook_add_format) X(workbook_close) X(lxw_workbook_free) \
    X(worksheet_write_string) X(worksheet_write_number) X(worksheet_set_column) X(worksheet_freeze_panes) \
    X(worksheet_autofilter) X(format_set_bold) X(format_set_bg_color) X(format_set_num_format) X(lxw_strerror)
/* clang-format on */

#define XLSX_MEMBER(name) __typeof__(name) *(name);
struct xlsx_library {
    XLSX_CALLS(XLSX_MEMBER)
};

/* Fails if it is not installed. */
struct xlsx_library load_xlsx_library(void);

#endif
