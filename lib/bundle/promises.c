#include "bundle/promises.h"

#include "check/check.h"
#include "elf/linkage.h"
#include "platform/versions.h"

static void hold_to_ceiling(const struct selection *selection, struct module *module,
                            const struct profile *profile, const struct version *version)
{
    const char *ceiling =
        ceiling_among(*ceilings_for(profile, module->object->machine), version->name);
    if (profile->glibc_ceiling && starts_with(version->name, "GLIBC_"))
        ceiling = profile->glibc_ceiling;
    const char *advice = ceiling ? advice_if_above(version->name, ceiling) : NULL;
    if (!advice || version->flags & VER_FLG_WEAK || !is_supplied_name(selection, version->library))
        return;
    const char *symbol = first_user_of_version(module->object, version);
    add_fault(selection->bundle, module->public.path, advice,
              "needs version %s%s%s, but %s stops at %s", version->name, symbol ? " for " : "",
              symbol ? symbol : "", profile->name, ceiling);
}

/* Only the newest of each family is reported, since a fix for that is a fix for all. */
static void hold_to_ceilings(const struct selection *selection, struct module *module,
                             const struct profile *profile)
{
    struct arena *arena = &selection->process->arena;
    struct map newest = {0};
    list_each (version, module->object->versions.needed)
        if (!(version->flags & VER_FLG_WEAK) && is_supplied_name(selection, version->library))
            note_newest(arena, &newest, version->name);
    list_each (version, module->object->versions.needed)
        if (same_text(version->name, newest_like(arena, &newest, version->name)))
            hold_to_ceiling(selection, module, profile, version);
}

static void hold_to(const struct selection *selection, struct module *module,
                    const struct profile *profile)
{
    struct bundle *bundle = selection->bundle;
    struct eltool_process *process = selection->process;
    const char *libc = process->traits->libc_name;
    if (!ceilings_for(profile, module->object->machine) ||
        is_for_musl(profile) != same_text(libc, "musl")) {
        add_fault(bundle, process->program->public.path, "choose another profile",
                  "is built for %s with %s, which %s does not cover",
                  process->loader->machine->name, libc, profile->name);
        return;
    }
    hold_to_ceilings(selection, module, profile);
    barred_list imports = barred_imports(profile, module->object, &process->arena);
    list_each (import, imports)
        if (is_supplied_name(selection, import->library))
            add_fault(bundle, module->public.path, "do without it",
                      "uses %s of %s, which %s does not promise", import->symbol, import->library,
                      profile->name);
}

void hold_to_profile(const struct selection *selection, struct module *module)
{
    list_each (profile, selection->bundle->checker->profiles)
        hold_to(selection, module, profile);
}
