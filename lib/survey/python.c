#include "survey/python.h"

#include <stdlib.h>

#include "elf/linkage.h"

/* A package's own module is named after its folder. */
static const char *module_name(struct arena *arena, const char *path)
{
    const char *name = base_name(path);
    if (starts_with(name, "__init__.") && name > path)
        name = base_name(arena_copy(arena, path, (size_t)(name - 1 - path)));
    return arena_copy(arena, name, strcspn(name, "."));
}

const char *absent_python_entry(struct object *object, const char *path, struct mark mark,
                                struct arena *arena)
{
    if (!mark.convention || !starts_with(mark.symbol, "PyInit_"))
        return NULL;
    text_list parts = split_text(arena, module_name(arena, path), "-", true);
    const char *entry = "PyInit";
    list_each (part, parts)
        entry = arena_join(arena, entry, "_", *part);
    return object_exports(object, entry, arena) ? NULL : entry;
}

/* The 12 of 3.12, or 0. */
static unsigned long minor_version(const char *name, const char *lead)
{
    const char *found = strstr(name, lead);
    return found ? strtoul(found + strlen(lead), NULL, 10) : 0;
}

bool python_versions_fit(const char *plugin_name, const char *host_name)
{
    unsigned long wanted = minor_version(plugin_name, ".cpython-3");
    unsigned long offered = minor_version(host_name, "python3.");
    return !wanted || !offered || wanted == offered;
}

const char *name_for_python(const char *plugin_name, const char *version, struct arena *arena)
{
    const char *found = strstr(plugin_name, ".cpython-");
    if (!found)
        return NULL;
    const char *own = found + strlen(".cpython-");
    const char *name = arena_printf(arena, "%.*s%s%s", (int)(own - plugin_name), plugin_name,
                                    version, own + strcspn(own, "-."));
    return same_text(name, plugin_name) ? NULL : name;
}
