#include "platform/profiles.h"

#include <stdlib.h>

#include "elf/linkage.h"
#include "platform/versions.h"
#include "process/lookup.h"

static const unsigned char table[] = {
#include "lib/platform/profiles.tsv.inc"
    0};

static void add_barred(struct arena *arena, struct profile *profile, text_list words)
{
    struct barred barred = {.library = words.count ? words.items[0] : ""};
    for (size_t i = 1; i < words.count; i++)
        map_add(arena, &barred.symbols, words.items[i], words.items[i]);
    list_add(arena, &profile->barred, barred);
}

static void add_row(struct arena *arena, struct profile *profile, const char *key, text_list words)
{
    text_list *ceilings;
    if (same_text(key, "aliases")) {
        profile->aliases = words;
    } else if (same_text(key, "libraries")) {
        profile->libraries = words;
    } else if (same_text(key, "barred")) {
        add_barred(arena, profile, words);
    } else if ((ceilings = arena_new(arena, text_list, 1))) {
        *ceilings = words;
        map_add(arena, &profile->ceilings, key, ceilings);
    }
}

profile_list read_profiles(struct arena *arena)
{
    profile_list all = {0};
    text_list lines = split_lines(arena, (const char *)table);
    list_each (line, lines) {
        text_list cells = split_text(arena, **line == '#' ? "" : *line, "\t", false);
        if (cells.count < 2)
            continue;
        if (!all.count || !same_text(all.items[all.count - 1].name, cells.items[0]))
            list_add(arena, &all, (struct profile){.name = cells.items[0]});
        if (arena->exhausted)
            break;
        add_row(arena, &all.items[all.count - 1], cells.items[1],
                split_text(arena, cells.count > 2 ? cells.items[2] : "", " ", false));
    }
    return all;
}

bool is_for_musl(const struct profile *profile)
{
    return starts_with(profile->name, "musllinux_");
}

/* The 28 of manylinux_2_28, if the name is otherwise like the profile's. Or else -1. */
static long release_in(const char *name, const struct profile *like)
{
    size_t length = (size_t)(strrchr(like->name, '_') + 1 - like->name);
    if (strncmp(name, like->name, length) != 0)
        return -1;
    const char *number = name + length;
    return *number && !number[strspn(number, "0123456789")] ? strtol(number, NULL, 10) : -1;
}

/* PEP 600 allows any release of glibc. Of all else, such a target has what an older target has. */
static void raise_glibc(struct arena *arena, struct profile *profile, const char *name)
{
    profile->glibc_ceiling =
        is_for_musl(profile) ? NULL : arena_join(arena, "GLIBC_2", ".", strrchr(name, '_') + 1);
    profile->name = arena_text(arena, name);
}

bool find_profile(struct arena *arena, profile_list all, const char *name, struct profile *profile)
{
    const struct profile *older = NULL;
    list_each (each, all) {
        if (same_text(each->name, name) || matches_any(each->aliases, name)) {
            *profile = *each;
            return true;
        }
        if (release_in(name, each) > release_in(each->name, each))
            older = each;
    }
    if (!older)
        return false;
    *profile = *older;
    raise_glibc(arena, profile, name);
    return true;
}

const text_list *ceilings_for(const struct profile *profile, const struct machine *machine)
{
    return machine && machine->wheel_name ? map_get(&profile->ceilings, machine->wheel_name) : NULL;
}

const char *ceiling_of_profile(const struct profile *profile, const struct machine *machine,
                               const char *version)
{
    const text_list *ceilings = ceilings_for(profile, machine);
    if (ceilings && profile->glibc_ceiling && starts_with(version, "GLIBC_"))
        return profile->glibc_ceiling;
    return ceilings ? ceiling_among(*ceilings, version) : NULL;
}

static bool needs(const struct object *object, const char *library)
{
    list_each (need, object->dynamic.needs)
        if (same_text(need->value, library))
            return true;
    return false;
}

barred_list barred_imports(const struct profile *profile, const struct object *object,
                           struct arena *arena)
{
    barred_list imports = {0};
    list_each (barred, profile->barred) {
        if (!needs(object, barred->library))
            continue;
        for (uint32_t i = 0; (i = next_import(object, i));) {
            const char *symbol = map_get(&barred->symbols, symbol_name(object->symbols, i));
            if (symbol && !is_weak(&object->symbols->entries[i]))
                list_add(arena, &imports, (struct barred_import){symbol, barred->library});
        }
    }
    return imports;
}
