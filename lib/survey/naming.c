#include "survey/naming.h"

bool is_named_as_plugin(const struct member *member)
{
    const char *soname = member->library->soname;
    return !soname || !starts_with(soname, "lib");
}

bool is_made_for_linking(const struct member *member)
{
    return !is_named_as_plugin(member) && strstr(member->library->soname, ".so.");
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
