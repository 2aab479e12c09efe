/* An AppImage is mounted where it is run, and counts on the system's libraries. */
#include "package/formats/formats.h"

static bool is_appimage(const struct members *members, const char *path)
{
    (void)path;
    return members->container == CONTAINER_APPIMAGE;
}

static bool unpack_appimage(struct reading *reading, struct members *members,
                            struct package *package)
{
    list_add(&package->arena, &package->declared.commands, "AppRun");
    return (!package->arena.exhausted || give_up_for_memory(reading)) &&
           unpack_archive(reading, members, package);
}

const struct package_format appimage_format = {
    .kind = ELTOOL_PACKAGE_APPIMAGE,
    .installation = UNPACKED_ALONE,
    .certain_glob = "*.[Aa]pp[Ii]mage",
    .matches = is_appimage,
    .unpack = unpack_appimage,
};
