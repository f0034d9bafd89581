#include "format/report_format.h"

DEFINE_FILE(dv_report_file, "dep_check_report.csv", REPORT_COLUMNS);

const char *const dv_rule_words[] = {"read_before_write",
                                     "write_after_read",
                                     "write_after_write",
                                     "unwritten_read",
                                     "cycle",
                                     "dangling_edge",
                                     "out_of_bounds",
                                     "static_integrity",
                                     "stitch_legality",
                                     "unknown_region",
                                     "duplicate_launch",
                                     "incomplete_trace",
                                     NULL};
