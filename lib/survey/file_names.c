#include "survey/file_names.h"

#include <stdlib.h>

#include "elf/linkage.h"

bool is_named_as_plugin(const struct member *member)
{
    const char *soname = member->library->soname;
    return !soname || !starts_with(soname, "lib");
}

bool is_made_for_linking(const struct member *member)
{
    return !is_named_as_plugin(member) && strstr(member->library->soname, ".so.");
}

/* The length of the 5.4 that a text starts with, or 0. */
static size_t release_length(const char *text)
{
    size_t major = strspn(text, "0123456789");
    size_t minor = major && text[major] == '.' ? strspn(text + major + 1, "0123456789") : 0;
    return minor ? major + 1 + minor : 0;
}

/* A free-threaded module is not for the python3.13 with a GIL. */
static bool python_versions_fit(const char *plugin_name, const char *host_name)
{
    struct python wanted = python_of_module(plugin_name);
    const char *release = strstr(host_name, "python3.");
    char *end = NULL;
    unsigned long offered = release ? strtoul(release + strlen("python3."), &end, 10) : 0;
    return !wanted.minor || !offered ||
           (wanted.minor == offered && wanted.is_free_threaded == (*end == 't'));
}

bool releases_fit(const struct member *plugin, const struct member *host)
{
    const char *name = host->name + (starts_with(host->name, "lib") ? strlen("lib") : 0);
    size_t letters = strcspn(name, "0123456789"), length = release_length(name + letters);
    bool fits = true;
    if (!python_versions_fit(plugin->name, host->name))
        return false;
    /* What the host's own path has too is where both were unpacked. */
    const char *own_part = plugin->path;
    for (size_t folders = nearness(plugin, host); folders; folders--)
        own_part = strchr(own_part, '/') + 1;
    for (const char *at = own_part; letters && length && *at; at++) {
        const char *release = strncmp(at, name, letters) ? "" : at + letters + (at[letters] == '/');
        if (release_length(release))
            fits = release_length(release) == length && !strncmp(release, name + letters, length);
    }
    return fits;
}

bool is_path_of(const struct member *member, const char *path)
{
    return !strncmp(path, member->path, folder_length(member)) &&
           (same_text(path + folder_length(member), member->name) ||
            same_text(path + folder_length(member), member->library->soname));
}

bool share_a_folder(const struct member *a, const struct member *b)
{
    return folder_length(a) == folder_length(b) && !memcmp(a->path, b->path, folder_length(a));
}

size_t nearness(const struct member *a, const struct member *b)
{
    size_t folders = 0;
    for (size_t i = 0; a->path[i] && a->path[i] == b->path[i]; i++)
        folders += a->path[i] == '/';
    return folders;
}

const struct member *nearest_library(member_list members, const struct member *user)
{
    const struct member *nearest = NULL;
    list_each (each, members)
        if ((*each)->kind == ELTOOL_KIND_LIBRARY && (*each)->has_process &&
            (*each)->machine == user->machine &&
            (!nearest || nearness(*each, user) > nearness(nearest, user)))
            nearest = *each;
    return nearest;
}

/* ---- What Python reads from the name of a module ---- */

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
    if (!mark.convention || !is_word_of("PyInit_* PyModExport_*", mark.symbol))
        return NULL;
    text_list parts = split_text(arena, module_name(arena, path), "-", true);
    const char *name = "";
    list_each (part, parts)
        name = arena_join(arena, name, "_", *part);
    const char *entry = arena_join(arena, "PyInit", "", name);
    return object_exports(object, entry, arena) ||
                   object_exports(object, arena_join(arena, "PyModExport", "", name), arena)
               ? NULL
               : entry;
}
