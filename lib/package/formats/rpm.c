#include "package/formats/formats.h"

static bool is_rpm(const struct members *members, const char *path)
{
    (void)path;
    return members->container == CONTAINER_RPM;
}

const struct package_format rpm_format = {
    .kind = ELTOOL_PACKAGE_RPM,
    .installation = LAID_OVER_TARGET,
    .certain_glob = "*.rpm",
    .matches = is_rpm,
    .unpack = unpack_archive,
};
