#include "package/formats/formats.h"

static bool is_deb(const struct members *members, const char *path)
{
    (void)path;
    return members->container == CONTAINER_DEB;
}

static bool unpack_deb(struct reading *reading, struct members *members, struct package *package)
{
    return unpack_inner(reading, members, "control.tar*", NULL) &&
           unpack_inner(reading, members, "data.tar*", package->tree);
}

const struct package_format deb_format = {
    .kind = ELTOOL_PACKAGE_DEB,
    .installation = LAID_OVER_TARGET,
    .certain_glob = "*.deb",
    .matches = is_deb,
    .unpack = unpack_deb,
};
