#ifndef DEPVERIFY_CHECK_REGIONS_LAYOUT_H
#define DEPVERIFY_CHECK_REGIONS_LAYOUT_H

#include "check/regions/clusters.h"

/* Puts a cluster's leaves, which are in order of address, in the order that gives its shadow the tightest branches,
 * and gives the shadow their folds. */
void lay_out(const struct access_list *list, struct leaf *leaves, uint32_t count, struct shadow *shadow);

#endif
