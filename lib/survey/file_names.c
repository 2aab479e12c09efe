#include "survey/file_names.h"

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

bool releases_fit(const struct member *plugin, const struct member *host)
{
    const char *name = host->name + (starts_with(host->name, "lib") ? strlen("lib") : 0);
    size_t letters = strcspn(name, "0123456789"), length = release_length(name + letters);
    bool fits = true;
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
        if ((*each)->kind == ELTOOL_KIND_LIBRARY && (*each)->machine == user->machine &&
            (!nearest || nearness(*each, user) > nearness(nearest, user)))
            nearest = *each;
    return nearest;
}
