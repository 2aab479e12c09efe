/* What the names and places of files suggest. */
#ifndef SURVEY_FILE_NAMES_H
#define SURVEY_FILE_NAMES_H

#include "survey/survey.h"

/* A library with a SONAME like libz.so.1 is meant to load by itself in any program. */
bool is_made_for_linking(const struct member *member);
/* The file has no SONAME that -l would find. */
bool is_named_as_plugin(const struct member *member);

static inline size_t folder_length(const struct member *member)
{
    return (size_t)(member->name - member->path);
}

/* False for lua/5.1/lpeg.so or liblua5.1-lpeg.so, and lua5.4; likewise for Python. */
bool releases_fit(const struct member *plugin, const struct member *host);

/* In the same folder, by its file name or its SONAME. */
bool is_path_of(const struct member *member, const char *path);
bool share_a_folder(const struct member *a, const struct member *b);
/* The number of folders that the paths of both start with. */
size_t nearness(const struct member *a, const struct member *b);
/* Among the libraries for the same machine. NULL if there is none. */
const struct member *nearest_library(member_list members, const struct member *user);

/* The entry point that `import` would look for, if a Python module does not have it; or NULL. */
const char *absent_python_entry(struct object *object, const char *path, struct mark mark,
                                struct arena *arena);

#endif
