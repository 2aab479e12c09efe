/* A symbol's name may hold any byte, so a listing alone cannot show that one was rewritten. */
#include "check/baseline/spelling.h"

#include <bsd/vis.h>

#include "base/records.h"

struct new_names {
    struct map all;
    bool adds_mangled; /* one that the baseline lacks */
};

static bool is_mangled(const char *name)
{
    return starts_with(name, "_Z") || starts_with(name, "_R");
}

static struct new_names names_of(struct arena *arena, export_list old, export_list new)
{
    struct new_names names = {0};
    struct map old_names = {0};
    list_each (export, old)
        map_add(arena, &old_names, export->name, export);
    list_each (export, new) {
        map_add(arena, &names.all, export->name, export);
        names.adds_mangled |= is_mangled(export->name) && !map_get(&old_names, export->name);
    }
    return names;
}

/* Go's own names have brackets and spaces too, after a package and a dot, or a prefix. */
static bool looks_demangled(const char *name)
{
    size_t first = strcspn(name, "(<[ :.");
    if (name[first] == ':')
        return name[first + 1] == ':';
    return name[first] && name[first] != '.';
}

static const char *unescaped(struct arena *arena, const char *name)
{
    char *text = arena_new(arena, char, strlen(name) + 1);
    return text && strunvis(text, name) >= 0 ? text : name;
}

/* NULL if nothing shows that the name was rewritten. */
static const char *cause_of_absence(struct arena *arena, const char *name,
                                    const struct new_names *names)
{
    if (map_get(&names->all, name))
        return NULL;
    if (map_get(&names->all, unquoted(arena, name)))
        return "is in quotes; take them off, or quote every cell";
    if (map_get(&names->all, unescaped(arena, name)))
        return "has escapes, as JSON has for bytes that are not UTF-8; write the baseline as TSV";
    if (names->adds_mangled && looks_demangled(name))
        return "is demangled; write the baseline without -C";
    return NULL;
}

static bool has_unusual_name(const struct old_file *old)
{
    list_each (export, old->exports)
        if (export->line && strpbrk(export->name, "(<[ :\"\\"))
            return true;
    return false;
}

bool is_spelled_as_linked(struct check *check, const struct old_file *old, export_list new)
{
    if (!has_unusual_name(old))
        return true;
    struct new_names names = names_of(&check->arena, old->exports, new);
    list_each (export, old->exports) {
        const char *cause = cause_of_absence(&check->arena, export->name, &names);
        if (cause)
            return fail(check->error, ELTOOL_INVALID, check->checker->baseline->path,
                        "line %zu: the name '%.200s' %s", export->line, export->name, cause);
    }
    return true;
}
