#include "base/thresholds.h"

#include "base/containers.h"

#include <stdlib.h>

#define USUAL_VALUE(name, usual, lowest) usual,
#define SETTING(name, usual, lowest) {#name "=", &thresholds.name, lowest},

struct thresholds thresholds = {THRESHOLDS(USUAL_VALUE)};

__attribute__((constructor)) static void read_thresholds(void)
{
    static const struct {
        const char *prefix;
        uint32_t *value, lowest;
    } settings[] = {THRESHOLDS(SETTING)};
    const char *text = getenv("DEPVERIFY_THRESHOLDS");
    for (size_t i = 0; text && i < COUNT_OF(settings); i++) {
        const char *given = strstr(text, settings[i].prefix);
        uint32_t value = given ? (uint32_t)strtoul(given + strlen(settings[i].prefix), NULL, 10) : 0;
        if (given || strstr(text, "lowest"))
            *settings[i].value = GREATER(value, settings[i].lowest);
    }
}
