#include "record/decimal.h"

/* clang-format off */
#define ONES(p) p "0;" p "1;" p "2;" p "3;" p "4;" p "5;" p "6;" p "7;" p "8;" p "9;"
#define TENS(p) ONES(p "0") ONES(p "1") ONES(p "2") ONES(p "3") ONES(p "4") \
                ONES(p "5") ONES(p "6") ONES(p "7") ONES(p "8") ONES(p "9")
#define HUNDREDS(p) TENS(p "0") TENS(p "1") TENS(p "2") TENS(p "3") TENS(p "4") \
                    TENS(p "5") TENS(p "6") TENS(p "7") TENS(p "8") TENS(p "9")

const char dv_digit_groups[] = HUNDREDS("0") HUNDREDS("1") HUNDREDS("2") HUNDREDS("3") HUNDREDS("4")
                               HUNDREDS("5") HUNDREDS("6") HUNDREDS("7") HUNDREDS("8") HUNDREDS("9")
                               "room to copy past the last";
/* clang-format on */

const uint8_t dv_group_sizes[DIGIT_GROUP] = {[0 ... 9] = 2, [10 ... 99] = 3, [100 ... 999] = 4, [1000 ... 9999] = 5};

char *dv_put_long_decimal(char *at, uint64_t value)
{
    const uint32_t two_groups = DIGIT_GROUP * DIGIT_GROUP;
    uint32_t low = (uint32_t)(value % two_groups);
    at = dv_put_decimal(at, value / two_groups);
    at = dv_put_group(at - 1, low / DIGIT_GROUP, GROUP_BYTES);
    return dv_put_group(at - 1, low % DIGIT_GROUP, GROUP_BYTES);
}
