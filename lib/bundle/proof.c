/* Modelling the bundle as it will be written, and comparing that with the source. */

#include "bundle/items.h"
#include "bundle/scenario.h"
#include "bundle/stage.h"
#include "bundle/steps.h"
#include "check/check.h"
#include "explain/problems.h"
#include "process/bind.h"

#define AFTER_PATCHELF "try a newer patchelf, or link it with a search path that starts at $ORIGIN"
#define TO_KEEP_APART "bundle the programs apart, or leave one library out"

/* The source's processor, with the bundle for its root and no library path. */
static struct eltool_target *open_result(struct bundle *bundle)
{
    struct eltool_target *target = eltool_target_open(NULL, &bundle->failure);
    if (!target)
        return NULL;
    root_close(&target->root);
    target->root = bundle->items.root;
    target->foreign = bundle->source->foreign;
    target->cpu_level = bundle->source->cpu_level;
    target->cpu_platform = bundle->source->cpu_platform;
    target->preload = bundle->source->preload;
    return target;
}

/* What the rule `malformed` finds in a file, or NULL. */
static const char *malformation_of(struct bundle *bundle, struct eltool_target *target,
                                   const char *path)
{
    return first_finding("malformed", target, path, &bundle->arena);
}

static void report_damage(struct bundle *bundle, const struct item *item, const char *damage)
{
    add_fault(bundle, item->source, AFTER_PATCHELF, "is damaged by patchelf: its copy %s", damage);
}

static void check_structure(struct bundle *bundle, struct eltool_target *result,
                            const struct item *item)
{
    const char *path = root_join(&result->root, &bundle->arena, item->path);
    const char *in_copy = malformation_of(bundle, result, path);
    const char *in_original =
        in_copy ? malformation_of(bundle, bundle->source, item->source) : NULL;
    if (in_original)
        add_fault(bundle, item->source, "link it again", "needs an edit, but is malformed (%s)",
                  in_original);
    else if (in_copy)
        report_damage(bundle, item, text_of(bundle, "is malformed (%s)", in_copy));
}

static void prove_edit(struct bundle *bundle, struct eltool_target *result, const struct item *item)
{
    check_structure(bundle, result, item);
    struct object *before =
        is_sound(bundle) ? object_open(&item->original, &bundle->failure) : NULL;
    struct object *after = before ? object_open(&item->contents, &bundle->failure) : NULL;
    const char *damage = after ? damage_by_edit(bundle, before, after) : NULL;
    if (damage)
        report_damage(bundle, item, damage);
    object_close(before);
    object_close(after);
}

struct comparison {
    struct bundle *bundle;
    struct eltool_process *original, *copy;
    const char *subject;
};

static bool is_copy_of(const struct comparison *both, const struct module *copy,
                       const struct module *original)
{
    if (!copy || !original)
        return copy == original;
    return same_file(original_id(both->bundle, both->copy, copy), original->binary->id);
}

static const char *original_of(const struct module *copy)
{
    return copy ? item_with_id(copy->binary->id)->source : "nothing";
}

static bool original_has(const struct comparison *both, const struct problem *problem)
{
    list_each (other, both->original->problems)
        if (other->kind == problem->kind &&
            (!other->subject || !problem->subject ||
             same_text(base_name(other->subject), base_name(problem->subject))))
            return true;
    return false;
}

static const char *advice_for(const struct problem *problem)
{
    const char *name = problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY ? problem->subject : "";
    if (strchr(name, '/') && *name != '/' && *name != '$')
        return "that path starts at the working directory, so give --relocatable";
    return NULL;
}

static bool has_no_new_problem(const struct comparison *both)
{
    for (size_t i = 0; i < both->copy->problems.count; i++) {
        struct problem *problem = &both->copy->problems.items[i];
        if (!problem->fatal || original_has(both, problem))
            continue;
        word_problem(both->copy, problem);
        add_fault(both->bundle, original_of(problem->object), advice_for(problem),
                  "would not load from the bundle, where it %s", problem->message);
        return false;
    }
    return true;
}

static bool has_same_libraries(const struct comparison *both)
{
    module_list originals = both->original->modules, copies = both->copy->modules;
    for (size_t i = 0; i < originals.count || i < copies.count; i++) {
        const struct module *original = i < originals.count ? originals.items[i] : NULL;
        const struct module *copy = i < copies.count ? copies.items[i] : NULL;
        if (is_copy_of(both, copy, original))
            continue;
        add_fault(both->bundle, both->subject, TO_KEEP_APART, "would load %s in place of %s",
                  original_of(copy), original ? original->public.path : "nothing");
        return false;
    }
    return true;
}

/* With the same modules in the same order, STB_GNU_UNIQUE gives the same answers too. */
static void compare_bindings(const struct comparison *both, struct module *original,
                             struct module *copy)
{
    const struct references *references =
        binary_references(original->binary, &both->original->failure);
    for (size_t i = 0; references && i < references->list.count; i++) {
        const struct reference *reference = &references->list.items[i];
        struct definition was = resolve(both->original, original, reference),
                          is = resolve(both->copy, copy, reference);
        if (was.index == is.index && is_copy_of(both, is.module, was.module))
            continue;
        add_fault(both->bundle, original->public.path, NULL, "would take %s from %s in place of %s",
                  reference->name, original_of(is.module),
                  was.module ? was.module->public.path : "nothing");
        return;
    }
}

static void compare(const struct comparison *both, size_t first_module)
{
    struct eltool_process *original = both->original, *copy = both->copy;
    if (process_failed(original) || process_failed(copy) || !has_no_new_problem(both) ||
        !has_same_libraries(both))
        return;
    if (!has_bindings(original) || !open_scopes(original) || !open_scopes(copy))
        return;
    for (size_t i = first_module; i < original->modules.count; i++)
        compare_bindings(both, original->modules.items[i], copy->modules.items[i]);
}

static void prove_scenario(struct bundle *bundle, struct eltool_target *result,
                           const struct scenario *scenario)
{
    struct comparison both = {bundle, replay(bundle, bundle->source, scenario),
                              replay(bundle, result, scenario), scenario->program->source};
    list_each (call, scenario->calls)
        both.subject = call->plugin ? call->plugin->source : both.subject;
    if (both.original && both.copy)
        compare(&both, scenario->host_modules);
    end_replay(bundle, both.original);
    end_replay(bundle, both.copy);
}

void prove(struct bundle *bundle)
{
    struct eltool_target *result = open_result(bundle);
    list_each (item, bundle->items.all)
        if ((*item)->is_edited && is_sound(bundle) && !is_interrupted(bundle))
            prove_edit(bundle, result, *item);
    list_each (scenario, bundle->scenarios)
        if (is_sound(bundle) && !is_interrupted(bundle))
            prove_scenario(bundle, result, scenario);
    eltool_target_close(result);
}
