#include "package/formats/formats.h"

static bool is_apk(const struct members *members, const char *path)
{
    (void)path;
    return members->container != CONTAINER_ZIP && member_like(members, ".PKGINFO");
}

/* The signature, description and scripts of an apk come first, and are not installed. */
static bool unpack_apk(struct reading *reading, struct members *members, struct package *package)
{
    const struct package_member *first;
    while ((first = STAILQ_FIRST(&members->all)) && *first->name == '.' &&
           !strchr(first->name, '/'))
        STAILQ_REMOVE_HEAD(&members->all, order);
    return unpack_archive(reading, members, package);
}

/* Android's packages have the same suffix as Alpine's. */
const struct package_format apk_format = {
    .kind = ELTOOL_PACKAGE_APK,
    .installation = LAID_OVER_TARGET,
    .possible_glob = "*.apk",
    .matches = is_apk,
    .unpack = unpack_apk,
};
