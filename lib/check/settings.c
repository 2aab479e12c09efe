/* What a checker is asked to do. */
#include <bsd/stdlib.h>

#include "base/lists.h"
#include "base/suggest.h"
#include "check/checker.h"

bool reject_rule(const char *what, const char *name, struct eltool_error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct rule *rule = rules; rule->public.name; rule++) {
        offer(&suggestion, rule->public.name);
        if (rule->public.group)
            offer(&suggestion, rule->public.group);
    }
    return fail(error, ELTOOL_NOT_FOUND, NULL, "unknown %s '%s'%s", what, name,
                suggestion.best ? did_you_mean(&suggestion) : "; see 'eltool check --list-rules'");
}

static bool choose(struct eltool_checker *checker, const char *name, bool enable,
                   struct eltool_error *error)
{
    bool known = false, all = same_text(name, "all");
    for (size_t i = 0; rules[i].public.name; i++) {
        bool named = same_text(rules[i].public.name, name);
        if (!named && !all && !same_text(rules[i].public.group, name))
            continue;
        known = true;
        checker->choices[i] = !enable ? RULE_DISABLED : named ? RULE_ENABLED_BY_NAME : RULE_ENABLED;
    }
    if (all || same_text(name, "hygiene"))
        checker->wants_hygiene = enable;
    return known || reject_rule("rule or group", name, error);
}

static bool enable(struct eltool_checker *checker, const char *name, struct eltool_error *error)
{
    return choose(checker, name, true, error);
}

static bool disable(struct eltool_checker *checker, const char *name, struct eltool_error *error)
{
    return choose(checker, name, false, error);
}

static bool take_ceiling(struct eltool_checker *checker, const char *version,
                         struct eltool_error *error)
{
    return add_ceiling(&checker->platform, &checker->arena, version, error);
}

static bool take_profile(struct eltool_checker *checker, const char *name,
                         struct eltool_error *error)
{
    return set_profile(&checker->platform, &checker->arena, name, error);
}

static bool take_page_size(struct eltool_checker *checker, const char *size,
                           struct eltool_error *error)
{
    uint64_t bytes = (uint64_t)strtonum(size, 1, INT32_MAX, NULL);
    if (!is_power_of_two(bytes))
        return fail(error, ELTOOL_INVALID, NULL,
                    "a page size is a power of two, such as 65536, not '%s'", size);
    checker->platform.page_size = bytes;
    return true;
}

static bool take_gpus(struct eltool_checker *checker, const char *list, struct eltool_error *error)
{
    return read_gpus(&checker->arena, list, &checker->platform.gpus, error);
}

static bool take_driver(struct eltool_checker *checker, const char *version,
                        struct eltool_error *error)
{
    return read_driver_branch(version, &checker->platform.cuda_driver, error);
}

/* A setting is checked by a function, or joins a list, or replaces a text. */
struct setting {
    const char *name;
    list_splitter *split; /* NULL if the setting takes one value */
    bool (*take)(struct eltool_checker *checker, const char *value, struct eltool_error *error);
    text_list *list;
    const char **text;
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
    list_each (item, items) {
        if (setting->list)
            list_add(arena, setting->list, *item);
        else if (setting->text)
            *setting->text = *item;
        else if (!setting->take(checker, *item, error))
            return false;
    }
    return arena_held(arena, NULL, error);
}

bool eltool_checker_set(struct eltool_checker *checker, const char *name, const char *value,
                        struct eltool_error *error)
{
    struct platform *platform = &checker->platform;
    const struct setting settings[] = {
        {"enable", split_words, .take = enable},
        {"disable", split_words, .take = disable},
        {"max-version", split_words, .take = take_ceiling},
        {"allow-library", split_libraries, .list = &platform->allowed},
        {"provided", split_libraries, .list = &platform->provided},
        {"provided-symbol", split_words, .list = &platform->provided_symbols},
        {"profile", .take = take_profile},
        {"page-size", .take = take_page_size},
        {"gpu", .take = take_gpus},
        {"cuda-driver", .take = take_driver},
        {"host", .list = &platform->hosts},
        {"cpu", .text = &checker->cpu},
        {"baseline", .text = &checker->baseline_path},
        {"exclude", .list = &checker->excluded},
        {"only-new", .text = &checker->old_path},
        {"platform", .text = &checker->image_platform},
        {"tree", .list = &checker->shipped},
        {"package", .list = &checker->shipped},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (same_text(settings[i].name, name))
            return apply(checker, &settings[i], value ? value : "", error);
    return fail(error, ELTOOL_INVALID, NULL, "unknown setting '%s'", name);
}

/* A profile or a wheel's tag stands in for several options. */
static bool is_given(const struct eltool_checker *checker, const struct platform *platform,
                     const char *option)
{
    const struct tags *tags = &platform->tags;
    if (same_text(option, "max-version"))
        return platform->ceilings.count || tags->profiles.count;
    if (same_text(option, "allow-library"))
        return platform->allowed.count || tags->profiles.count;
    if (same_text(option, "profile"))
        return tags->profiles.count || tags->machines.count || tags->unknown ||
               platform->dependencies || platform->names_a_machine;
    if (same_text(option, "page-size"))
        return platform->page_size;
    if (same_text(option, "gpu"))
        return platform->gpus.count;
    if (same_text(option, "cuda-driver"))
        return platform->cuda_driver;
    if (same_text(option, "cpu"))
        return checker->cpu || tags->machines.count || platform->dependencies;
    return checker->baseline_path;
}

bool rule_is_on(const struct eltool_checker *checker, const struct platform *platform,
                const struct rule *rule)
{
    enum rule_choice choice = checker->choices[rule - rules];
    if (choice == RULE_DISABLED)
        return false;
    if (rule->public.option)
        return is_given(checker, platform, rule->public.option);
    return choice != RULE_AS_USUAL || same_text(rule->public.group, "default");
}

bool rules_have_settings(const struct eltool_checker *checker, const struct platform *platform,
                         struct eltool_error *error)
{
    for (const struct rule *rule = rules; rule->public.name; rule++)
        if (checker->choices[rule - rules] == RULE_ENABLED_BY_NAME &&
            !rule_is_on(checker, platform, rule))
            return fail(error, ELTOOL_INVALID, NULL, "the rule %s needs --%s", rule->public.name,
                        rule->public.option);
    return true;
}
