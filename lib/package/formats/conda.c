#include "package/formats/formats.h"

#define PAYLOAD "pkg-*.tar.zst"

static bool is_conda(const struct members *members, const char *path)
{
    (void)path;
    if (members->container == CONTAINER_ZIP)
        return member_like(members, "metadata.json") && member_like(members, PAYLOAD);
    return member_like(members, "info/index.json");
}

static bool unpack_conda(struct reading *reading, struct members *members, struct package *package)
{
    return members->container == CONTAINER_ZIP
               ? unpack_inner(reading, members, PAYLOAD, package->tree)
               : unpack_archive(reading, members, package);
}

const struct package_format conda_format = {
    .kind = ELTOOL_PACKAGE_CONDA,
    .installation = UNPACKED_ALONE,
    .certain_glob = "*.conda",
    .possible_glob = "*-*-*.tar.bz2",
    .matches = is_conda,
    .unpack = unpack_conda,
};
