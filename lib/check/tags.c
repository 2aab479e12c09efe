#include "check/tags.h"

#include <ctype.h>

/* manylinux_2_17_x86_64 is manylinux_2_17 and x86_64. No machine's name starts with a digit. */
static const char *machine_in(const char *tag)
{
    for (const char *bar = tag; (bar = strchr(bar, '_')); bar++)
        if (!isdigit((unsigned char)bar[1]))
            return bar + 1;
    return NULL;
}

/* What an older target promises, every later one does. */
static void add_profile(struct eltool_checker *checker, struct profile profile)
{
    checker->has_setting[RULE_VERSION_CEILING] = true;
    checker->has_setting[RULE_ALLOWED_LIBRARIES] = true;
    checker->has_setting[RULE_BARRED_SYMBOL] = true;
    list_each (other, checker->profiles) {
        if (is_for_musl(other) != is_for_musl(&profile))
            continue;
        if (strverscmp(profile.name, other->name) < 0)
            *other = profile;
        return;
    }
    list_add(&checker->arena, &checker->profiles, profile);
}

static void add_machine(struct eltool_checker *checker, const char *name)
{
    if (!matches_any(checker->tagged_machines, name))
        list_add(&checker->arena, &checker->tagged_machines, name);
    checker->has_setting[RULE_WRONG_MACHINE] = true;
}

/* Tags have several names for 32-bit ARM and x86. NULL if it is none that is known. */
static const char *known_machine(const char *name)
{
    if (starts_with(name, "armv"))
        return "armv7l";
    if (matches_glob("i[3-6]86", name))
        return "i686";
    return is_wheel_machine(name) ? name : NULL;
}

static bool add_tag(struct eltool_checker *checker, profile_list all, const char *tag)
{
    struct profile profile;
    const char *machine = machine_in(tag);
    const char *name =
        machine ? arena_copy(&checker->arena, tag, (size_t)(machine - 1 - tag)) : tag;
    bool is_profile = find_profile(&checker->arena, all, name, &profile);
    if (!is_profile && !(machine && same_text(name, "linux")))
        return false;
    if (is_profile)
        add_profile(checker, profile);
    if (machine && known_machine(machine))
        add_machine(checker, known_machine(machine));
    return !machine || known_machine(machine);
}

/* Gives the first that is not known, or NULL. */
static const char *add_tags(struct eltool_checker *checker, profile_list all, const char *joined)
{
    const char *unknown = NULL;
    text_list tags = split_text(&checker->arena, joined, ".", true);
    list_each (tag, tags)
        if (!add_tag(checker, all, *tag) && !unknown)
            unknown = *tag;
    return unknown;
}

bool set_profile(struct eltool_checker *checker, const char *name, struct eltool_error *error)
{
    struct arena *arena = &checker->arena;
    profile_list all = read_profiles(arena), earlier = checker->profiles;
    text_list machines = checker->tagged_machines, names = {0};
    checker->profiles = (profile_list){0};
    checker->tagged_machines = (text_list){0};
    if (!add_tags(checker, all, name))
        return checker->has_profile = true;
    checker->profiles = earlier;
    checker->tagged_machines = machines;
    list_each (profile, all)
        list_add(arena, &names, profile->name);
    return fail(error, ELTOOL_INVALID, NULL,
                "unknown profile '%s'; use a tag such as manylinux2014_x86_64, or one of %s", name,
                join_texts(arena, names, names.count));
}

/* The ABI tag is the last part of the name but one, and may join several with dots. */
static const char *python_in(struct arena *arena, const char *name)
{
    text_list parts = split_text(arena, name, "-", true);
    const char *abi = parts.count >= 2 ? parts.items[parts.count - 2] : "";
    return starts_with(abi, "cp3") && !strchr(abi, '.') ? abi + strlen("cp") : NULL;
}

void hold_to_wheel_name(struct eltool_checker *checker, const char *path)
{
    const char *tags = strrchr(base_name(path), '-');
    if (checker->has_profile || !tags || !matches_glob("*.whl", tags))
        return;
    struct arena *arena = &checker->arena;
    checker->tagged_python = python_in(arena, base_name(path));
    const char *joined = arena_copy(arena, tags + 1, strlen(tags + 1) - strlen(".whl"));
    const char *unknown = add_tags(checker, read_profiles(arena), joined);
    if (!unknown || !(starts_with(unknown, "manylinux") || starts_with(unknown, "musllinux")))
        return;
    checker->unknown_tag.name = unknown;
    checker->unknown_tag.wheel = path;
    checker->has_setting[RULE_WRONG_MACHINE] = true;
}
