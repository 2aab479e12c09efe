/* The settings exclude and only-new, which leave findings out. */
#include <bsd/string.h>
#include <ctype.h>
#include <fnmatch.h>

#include "check/checker.h"

enum {
    HASH_DIGITS = 8 /* that auditwheel adds to a name */
};

/* A glob fits a file or a folder above that file. Without a slash, a glob fits any name on the way.
 */
bool is_left_out(const struct eltool_checker *checker, const char *path)
{
    char glob[PATH_MAX];
    list_each (each, checker->excluded) {
        size_t length = strlcpy(glob, without_dot(*each), sizeof glob);
        if (length > 1 && length < sizeof glob && glob[length - 1] == '/')
            glob[length - 1] = '\0';
        for (const char *at = without_dot(path); at;
             at = strchr(glob, '/') ? NULL : strchr(at + 1, '/'))
            if (!fnmatch(glob, at + (*at == '/' && !strchr(glob, '/')), FNM_LEADING_DIR))
                return true;
    }
    return false;
}

/* Within the package or the folder that was named. A file that was named itself has its name. */
static const char *inner_path(const struct artifact *artifact, const struct eltool_finding *record)
{
    if (record->package)
        return record->file + strlen(record->package) +
               (record->file[strlen(record->package)] == '/');
    list_each (spelling, artifact->spellings)
        if (starts_with(record->file, spelling->given))
            return record->file + strlen(spelling->given);
    return base_name(record->file);
}

/* The next release has other versions in its paths, and a wheel other hashes. */
static const char *key_of(struct arena *arena, const struct artifact *artifact,
                          const struct eltool_finding *record)
{
    const char *path = arena_text(arena, inner_path(artifact, record));
    char *kept = (char *)path;
    for (const char *at = path; *at;) {
        size_t number = strspn(at, DIGITS), hash = *at == '-' ? strspn(at + 1, DIGITS "abcdef") : 0;
        if (hash == HASH_DIGITS ||
            (number && at[number] == '.' && isdigit((unsigned char)at[number + 1])))
            at += hash == HASH_DIGITS ? 1 + hash : strspn(at, DIGITS ".");
        else
            *kept++ = *at++;
    }
    if (*path)
        *kept = '\0';
    return arena_printf(arena, "%s %d %s\n%s", record->rule->name, record->is_error,
                        record->subject, path);
}

bool is_new(struct eltool_checker *checker, const struct artifact *artifact,
            const struct eltool_finding *record)
{
    if (!checker->old_path)
        return true;
    const char *key = key_of(&checker->arena, artifact, record);
    if (checker->is_reading_old)
        map_add(&checker->arena, &checker->old_findings, key, key);
    return !map_get(&checker->old_findings, key);
}
