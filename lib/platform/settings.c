/* From what users and packages write, such as ceilings and platform tags, to a platform. */
#include <ctype.h>

#include "base/suggest.h"
#include "platform/platform.h"

/* ---- Ceilings ---- */

/* Each has the start that all its versions share. */
static const struct family {
    const char *name, *example, *start;
} families[] = {
    {"GLIBC", "GLIBC_2.17", "2."},     {"GLIBCXX", "GLIBCXX_3.4.19", "3.4"},
    {"CXXABI", "CXXABI_1.3.7", "1.3"}, {"GCC", "GCC_4.8.0", ""},
    {"ZLIB", "ZLIB_1.2.5", "1."},      {"LIBATOMIC", "LIBATOMIC_1.2", "1."},
};

static bool is_version_name(const char *name)
{
    const char *number = version_number(name), *letter = name;
    while (isalnum((unsigned char)*letter) || (*letter && strchr("_.$+-", *letter)))
        letter++;
    return !*letter && number && number != name + 1 && !number[strspn(number, DIGITS ".")] &&
           !strstr(number, "..");
}

/* The family of the toolchain that a name is a slip for, as GLIC and GLIBC_2 are; or NULL. */
static const struct family *family_meant(const char *name, const char *number)
{
    const struct family *meant = NULL;
    for (const struct family *family = families; family < families + COUNT_OF(families); family++) {
        size_t length = strlen(family->name);
        if (same_text(name, family->name))
            return starts_with(number, family->start) && strchr(number, '.') ? NULL : family;
        bool has_part_of_number =
            starts_with(name, family->name) && !name[length + strspn(name + length, DIGITS "._-")];
        bool is_near = edit_distance(name, family->name) <= (length > strlen("GLIBC") ? 2 : 1);
        if (has_part_of_number || (is_near && (!meant || starts_with(number, family->start))))
            meant = family;
    }
    return meant;
}

/* Every file meets a ceiling for a family that does not exist, so a slip would open the gate. */
bool add_ceiling(struct platform *platform, struct arena *arena, const char *version,
                 struct eltool_error *error)
{
    const struct family *meant = families;
    if (starts_with(version, "manylinux") || starts_with(version, "musllinux"))
        return fail(error, ELTOOL_INVALID, NULL, "'%s' is a profile; give it to --profile",
                    version);
    if (is_version_name(version)) {
        const char *number = version_number(version);
        char *name = (char *)arena_copy(arena, version, (size_t)(number - 1 - version));
        for (char *letter = name; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        meant = family_meant(name, number);
    }
    if (meant)
        return fail(error, ELTOOL_INVALID, NULL, "'%s' is not a version such as %s", version,
                    meant->example);
    list_add(arena, &platform->ceilings, version);
    return true;
}

/* ---- Tags ---- */

/* manylinux_2_17_x86_64 is manylinux_2_17 and x86_64. No machine's name starts with a digit. */
static const char *machine_in(const char *tag)
{
    for (const char *bar = tag; (bar = strchr(bar, '_')); bar++)
        if (!isdigit((unsigned char)bar[1]))
            return bar + 1;
    return NULL;
}

/* Tags have several names for 32-bit ARM and x86. NULL if the machine is not known. */
static const char *known_machine(const char *name)
{
    if (starts_with(name, "armv"))
        return "armv7l";
    if (matches_glob("i[3-6]86", name))
        return "i686";
    return is_wheel_machine(name) ? name : NULL;
}

/* What an older target promises, every later target does. */
static void add_profile(struct tags *tags, struct arena *arena, struct profile profile)
{
    list_each (other, tags->profiles) {
        if (is_for_musl(other) != is_for_musl(&profile))
            continue;
        if (strverscmp(profile.name, other->name) < 0)
            *other = profile;
        return;
    }
    list_add(arena, &tags->profiles, profile);
}

static bool add_tag(struct tags *tags, struct arena *arena, profile_list all, const char *tag)
{
    struct profile profile;
    const char *machine = machine_in(tag), *known = machine ? known_machine(machine) : NULL;
    const char *name = machine ? arena_copy(arena, tag, (size_t)(machine - 1 - tag)) : tag;
    if (find_profile(arena, all, name, &profile))
        add_profile(tags, arena, profile);
    else if (!machine || !same_text(name, "linux"))
        return false;
    if (known && !matches_any(tags->machines, known))
        list_add(arena, &tags->machines, known);
    return known || !machine;
}

static struct tags read_tags(struct arena *arena, profile_list all, const char *joined)
{
    struct tags tags = {0};
    text_list names = split_text(arena, joined, ".", true);
    list_each (name, names)
        if (!add_tag(&tags, arena, all, *name) && !tags.unknown)
            tags.unknown = *name;
    return tags;
}

bool set_profile(struct platform *platform, struct arena *arena, const char *name,
                 struct eltool_error *error)
{
    profile_list all = read_profiles(arena);
    struct tags tags = read_tags(arena, all, name);
    text_list names = {0};
    if (!tags.unknown) {
        platform->tags = tags;
        return true;
    }
    list_each (profile, all)
        list_add(arena, &names, profile->name);
    return arena_held(arena, NULL, error) &&
           fail(error, ELTOOL_INVALID, NULL,
                "unknown profile '%s'; use a tag such as manylinux2014_x86_64, or one of %s", name,
                join_texts(arena, names, names.count));
}

void add_declarations(struct platform *platform, struct arena *arena,
                      const struct declarations *declarations)
{
    struct tags *tags = &platform->tags;
    platform->pythons = pythons_of_tags(arena, declarations->python_tags, declarations->abi_tags);
    if (tags->profiles.count || tags->machines.count || !declarations->platform_tags)
        return;
    *tags = read_tags(arena, read_profiles(arena), declarations->platform_tags);
    if (tags->unknown && !starts_with(tags->unknown, "manylinux") &&
        !starts_with(tags->unknown, "musllinux"))
        tags->unknown = NULL;
}
