/* A Ruby gem is a tar with its files and its specification, each compressed by itself. */
#include "package/formats/formats.h"
#include "package/stream.h"

#define FILES "data.tar.gz"
#define SPECIFICATION "metadata.gz"

enum {
    START_OF_SPECIFICATION = 4096 /* which has the name, the version and the platform */
};

static bool is_gem(const struct members *members, const char *path)
{
    (void)path;
    return members->container == CONTAINER_TAR && member_like(members, SPECIFICATION) &&
           member_like(members, FILES);
}

static bool read_platform(struct reading *reading, const struct members *members,
                          struct package *package)
{
    char text[START_OF_SPECIFICATION] = "";
    struct stream stream;
    if (open_stream(&stream, reading, member_like(members, SPECIFICATION)->attributes.kept, false))
        read_from_stream(&stream, text, sizeof text - 1, 0);
    close_stream(&stream);
    package->declared.machines = yaml_words(&package->arena, text, "platform");
    return !reading->has_failed && (!package->arena.exhausted || give_up_for_memory(reading));
}

static bool unpack_gem(struct reading *reading, struct members *members, struct package *package)
{
    return read_platform(reading, members, package) &&
           unpack_inner(reading, members, FILES, package->tree);
}

const struct package_format gem_format = {
    .kind = ELTOOL_PACKAGE_GEM,
    .installation = UNPACKED_ALONE,
    .matches = is_gem,
    .unpack = unpack_gem,
};
