/* A package of any kind: its index, and each member. */
#include "members.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct eltool_error error;
    struct eltool_target *target = eltool_target_open(NULL, &error);
    if (!target)
        abort();
    open_members(target, as_file(data, size));
    eltool_target_close(target);
    return 0;
}
