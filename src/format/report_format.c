#include "format/report_format.h"

DEFINE_FILE(dv_report_file, "dep_check_report.csv", REPORT_COLUMNS);
