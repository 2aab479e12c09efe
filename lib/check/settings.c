#include "check/settings.h"

#include <bsd/stdlib.h>
#include <ctype.h>
#include <errno.h>

#include "base/lists.h"
#include "check/baseline/baseline.h"
#include "check/tags.h"

static bool choose(struct eltool_checker *checker, const char *name, bool enable,
                   struct eltool_error *error)
{
    bool known = false, all = same_text(name, "all");
    for (size_t i = 0; i < RULE_COUNT; i++) {
        bool named = same_text(rules[i].public.name, name);
        if (!named && !all && !same_text(rules[i].public.group, name))
            continue;
        known = true;
        checker->choices[i] = !enable ? RULE_DISABLED : named ? RULE_ENABLED_BY_NAME : RULE_ENABLED;
    }
    return known || fail(error, ELTOOL_NOT_FOUND, NULL, "unknown rule or group '%s'", name);
}

static bool enable(struct eltool_checker *checker, const char *name, struct eltool_error *error)
{
    return choose(checker, name, true, error);
}

static bool disable(struct eltool_checker *checker, const char *name, struct eltool_error *error)
{
    return choose(checker, name, false, error);
}

/* A ceiling such as <=GLIBC_2.17 would be for a family that nothing needs. */
static bool is_version_name(const char *name)
{
    while (isalnum((unsigned char)*name) || (*name && strchr("_.$+-", *name)))
        name++;
    return !*name;
}

static bool add_ceiling(struct eltool_checker *checker, const char *version,
                        struct eltool_error *error)
{
    const char *number = version_number(version);
    if (!number || number == version + 1 || number[strspn(number, "0123456789.")] ||
        !is_version_name(version))
        return fail(error, ELTOOL_INVALID, NULL, "'%s' is not a version such as GLIBC_2.17",
                    version);
    list_add(&checker->arena, &checker->ceilings, version);
    return checker->has_setting[RULE_VERSION_CEILING] = true;
}

static bool allow(struct eltool_checker *checker, const char *glob, struct eltool_error *error)
{
    (void)error;
    list_add(&checker->arena, &checker->allowed, glob);
    return checker->has_setting[RULE_ALLOWED_LIBRARIES] = true;
}

static bool provide(struct eltool_checker *checker, const char *glob, struct eltool_error *error)
{
    (void)error;
    list_add(&checker->arena, &checker->provided, glob);
    return true;
}

static bool provide_symbol(struct eltool_checker *checker, const char *glob,
                           struct eltool_error *error)
{
    (void)error;
    list_add(&checker->arena, &checker->provided_symbols, glob);
    return true;
}

static bool add_host(struct eltool_checker *checker, const char *path, struct eltool_error *error)
{
    (void)error;
    list_add(&checker->arena, &checker->survey.hosts, path);
    return true;
}

static bool set_page_size(struct eltool_checker *checker, const char *size,
                          struct eltool_error *error)
{
    uint64_t bytes = (uint64_t)strtonum(size, 1, INT32_MAX, NULL);
    if (!is_power_of_two(bytes))
        return fail(error, ELTOOL_INVALID, NULL,
                    "a page size is a power of two, such as 65536, not '%s'", size);
    checker->page_size = bytes;
    return checker->has_setting[RULE_PAGE_SIZE] = true;
}

/* The level itself belongs to the target. */
static bool set_cpu(struct eltool_checker *checker, const char *level, struct eltool_error *error)
{
    (void)level;
    (void)error;
    return checker->has_setting[RULE_ISA_LEVEL] = true;
}

static bool set_baseline(struct eltool_checker *checker, const char *path,
                         struct eltool_error *error)
{
    checker->baseline = read_baseline(&checker->files, &checker->arena, path, error);
    checker->has_setting[RULE_NEW_REQUIREMENT] = checker->baseline;
    return checker->has_setting[RULE_EXPORTS] = checker->baseline;
}

/* A path that leads nowhere is reported when its turn comes to be checked. */
static bool add_tree(struct eltool_checker *checker, const char *path, struct eltool_error *error)
{
    struct found real;
    int failure = root_find_real_folder(&checker->files, path, &real);
    if (failure)
        return failure != ENOMEM || fail_memory(error, path);
    const char *key = arena_text(&checker->arena, real.file.path);
    map_add(&checker->arena,
            S_ISDIR(real.file.status.mode) ? &checker->tree_folders : &checker->tree_files, key,
            key);
    if (real.mount && same_text(real.file.fs_path, "."))
        list_add(&checker->arena, &checker->packages, package_at(real.mount));
    return true;
}

static bool set_package(struct eltool_checker *checker, const char *path,
                        struct eltool_error *error)
{
    struct found found;
    int failure = root_find_as_folder(&checker->files, path, &found);
    if (failure)
        return fail_to_find(error, path, failure, &found);
    if (!found.mount)
        return fail(error, ELTOOL_INVALID, path, "is no package, and lies in none");
    bool is_whole = same_text(found.file.fs_path, ".");
    /* A build system's link has the wheel's name, and what it leads to may not. */
    if (found.mount->public.kind == ELTOOL_PACKAGE_WHEEL)
        hold_to_wheel_name(
            checker, is_whole && matches_glob("*.whl", path) ? path : found.mount->public.path);
    if (found.mount->public.kind == ELTOOL_PACKAGE_IMAGE && is_whole)
        checker->image = path;
    return true;
}

static bool set_platform(struct eltool_checker *checker, const char *platform,
                         struct eltool_error *error)
{
    (void)error;
    checker->files.mounts->options.platform = platform;
    return true;
}

static const struct setting {
    const char *name;
    bool (*set)(struct eltool_checker *checker, const char *value, struct eltool_error *error);
    list_splitter *split; /* NULL if it takes one value */
} settings[] = {
    {"enable", enable, split_words},
    {"disable", disable, split_words},
    {"max-version", add_ceiling, split_words},
    {"allow-library", allow, split_libraries},
    {"provided", provide, split_libraries},
    {"profile", set_profile, NULL},
    {"page-size", set_page_size, NULL},
    {"cpu", set_cpu, NULL},
    {"baseline", set_baseline, NULL},
    {"tree", add_tree, NULL},
    {"provided-symbol", provide_symbol, split_words},
    {"host", add_host, NULL},
    {"package", set_package, NULL},
    {"platform", set_platform, NULL},
};

static bool apply(struct eltool_checker *checker, const struct setting *setting, const char *value,
                  struct eltool_error *error)
{
    struct arena *arena = &checker->arena;
    text_list items = {0};
    if (*value && !setting->split)
        list_add(arena, &items, arena_text(arena, value));
    else if (*value && !setting->split(arena, value, &items, error))
        return false;
    if (!arena_held(arena, NULL, error))
        return false;
    if (!items.count)
        return fail(error, ELTOOL_INVALID, NULL, "%s needs a value", setting->name);
    list_each (item, items)
        if (!setting->set(checker, *item, error))
            return false;
    return arena_held(arena, NULL, error);
}

static bool is_on(const struct eltool_checker *checker, enum rule_id id)
{
    const struct eltool_rule *rule = &rules[id].public;
    if (checker->choices[id] == RULE_DISABLED)
        return false;
    if (rule->option)
        return checker->has_setting[id];
    return checker->choices[id] != RULE_AS_USUAL || same_text(rule->group, "default");
}

void turn_rules_on(struct eltool_checker *checker)
{
    for (enum rule_id id = 0; id < RULE_COUNT; id++)
        checker->is_on[id] = is_on(checker, id);
}

bool rules_have_settings(const struct eltool_checker *checker, struct eltool_error *error)
{
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (checker->choices[i] == RULE_ENABLED_BY_NAME && rules[i].public.option &&
            !checker->has_setting[i])
            return fail(error, ELTOOL_INVALID, NULL, "the rule %s needs --%s", rules[i].public.name,
                        rules[i].public.option);
    return true;
}

bool eltool_checker_set(struct eltool_checker *checker, const char *name, const char *value,
                        struct eltool_error *error)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (!same_text(settings[i].name, name))
            continue;
        bool applied = apply(checker, &settings[i], value ? value : "", error);
        turn_rules_on(checker);
        return applied;
    }
    return fail(error, ELTOOL_INVALID, NULL, "unknown setting '%s'", name);
}
