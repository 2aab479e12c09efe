#include "package/formats/formats.h"

#define DESCRIPTION "meta/snap.yaml"

static bool is_snap(const struct members *members, const char *path)
{
    (void)path;
    return members->container == CONTAINER_SQUASHFS && member_like(members, DESCRIPTION);
}

static bool read_description(const struct declaring *to, const struct members *members)
{
    const char *text;
    if (!read_metadata(to, members, DESCRIPTION, &text))
        return false;
    text_list base = yaml_words(to->arena, text, "base"),
              plugs = yaml_words(to->arena, text, "plugs");
    to->declared->machines = yaml_words(to->arena, text, "architectures");
    to->declared->has_base = base.count && !same_text(base.items[0], "bare");
    text_list apps = yaml_words(to->arena, text, "apps");
    for (size_t i = 1; i < apps.count; i++) {
        const char *word =
            apps.items[i] + (starts_with(apps.items[i], "$SNAP/") ? strlen("$SNAP/") : 0);
        if (same_text(apps.items[i - 1], "command:") && strchr(word, '/') && !strchr("/$", *word))
            list_add(to->arena, &to->declared->commands, word);
    }
    list_each (word, plugs)
        to->declared->has_other_content |= is_word_of("content default-provider:", *word);
    return true;
}

static bool unpack_snap(struct reading *reading, struct members *members, struct package *package)
{
    return declare(reading, members, package, read_description) &&
           unpack_archive(reading, members, package);
}

const struct package_format snap_format = {
    .kind = ELTOOL_PACKAGE_SNAP,
    .installation = UNPACKED_ALONE,
    .matches = is_snap,
    .unpack = unpack_snap,
};
