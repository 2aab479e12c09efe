/* The settings exclude and only-new, which leave findings out. */
#include <bsd/string.h>
#include <ctype.h>
#include <fnmatch.h>

#include "check/checker.h"

enum {
    HASH_DIGITS = 8 /* that auditwheel adds to a name */
};

/* Where the operand's own name ends, in the path of a file that was found through the operand. */
static const char *end_of_operand(const struct eltool_checker *checker, const char *path)
{
    const char *end = path;
    while (*end && (end = strchrnul(end + 1, '/'),
                    !map_get_bytes(&checker->operands, path, (size_t)(end - path))))
        continue;
    return end;
}

/* The folders above an operand depend on where that was built, so no bare name fits those. */
static bool fits_path(const char *glob, const char *path, const char *below)
{
    if (strchr(glob, '/'))
        return !fnmatch(glob, without_dot(path), FNM_LEADING_DIR) ||
               !fnmatch(glob, below + (*below && *glob != '/'), FNM_LEADING_DIR);
    const char *name = memrchr(path, '/', (size_t)(below - path));
    for (name = name ? name : path; name; name = strchr(name + 1, '/'))
        if (!fnmatch(glob, name + (*name == '/'), FNM_LEADING_DIR))
            return true;
    return false;
}

/* A glob fits a file, or a folder above that file. */
bool is_left_out(const struct eltool_checker *checker, const char *path)
{
    char glob[PATH_MAX];
    list_each (each, checker->excluded) {
        size_t length = strlcpy(glob, without_dot(*each), sizeof glob);
        if (length > 1 && length < sizeof glob && glob[length - 1] == '/')
            glob[length - 1] = '\0';
        if (path && *path && fits_path(glob, path, end_of_operand(checker, path)))
            return true;
    }
    return false;
}

void note_operand(struct eltool_checker *checker, const char *path)
{
    size_t length = strlen(path);
    while (length && path[length - 1] == '/')
        length--;
    const char *name = checker->excluded.count ? arena_copy(&checker->arena, path, length) : NULL;
    if (name)
        map_add_bytes(&checker->arena, &checker->operands, name, length, name);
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

size_t version_length(const char *text)
{
    static const char *const stages[] = {"a", "b", "rc", ".dev", ".post", "-rc", "-beta", "-alpha"};
    size_t major = strspn(text, DIGITS), length = major;
    while (major && text[length] == '.' && isdigit((unsigned char)text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    for (size_t i = 0; length > major && i < COUNT_OF(stages); i++) {
        const char *number =
            starts_with(text + length, stages[i]) ? text + length + strlen(stages[i]) : "";
        if (isdigit((unsigned char)*number))
            length = (size_t)(number - text) + strspn(number, DIGITS);
    }
    return length > major ? length : 0;
}

/* The next release has other versions in its paths, and a wheel other hashes in its names. */
static const char *without_release(struct arena *arena, const char *text, bool keeps_versions)
{
    char *kept = arena_new(arena, char, strlen(text) + 1), *end = kept;
    for (const char *at = text; kept && *at;) {
        size_t skipped = *at == '-' && strspn(at + 1, DIGITS "abcdef") == HASH_DIGITS
                             ? 1 + HASH_DIGITS
                         : keeps_versions ? 0
                                          : version_length(at);
        if (skipped)
            at += skipped;
        else
            *end++ = *at++;
    }
    return kept ? kept : "";
}

/* How many findings of the old artifact have this one's path, or a path like that. */
static size_t *old_count(struct judging *judging, const struct eltool_finding *record,
                         bool is_exact)
{
    struct eltool_checker *checker = judging->checker;
    struct arena *arena = &judging->arena;
    const char *path = inner_path(judging->survey->artifact, record);
    const char *key = arena_printf(checker->is_reading_old ? &checker->arena : arena,
                                   "%s %d %d %s\n%s", record->rule->name, record->is_error,
                                   is_exact, without_release(arena, record->subject, true),
                                   is_exact ? path : without_release(arena, path, false));
    return checker->is_reading_old
               ? map_record(&checker->arena, &checker->old_findings, key, strlen(key), size_t)
               : map_get(&checker->old_findings, key);
}

/* An old finding that is still at its own path does not excuse a second one beside it. */
void pair_with_old(struct judging *judging, const struct eltool_finding *record)
{
    size_t *alike = judging->checker->old_path && old_count(judging, record, true)
                        ? old_count(judging, record, false)
                        : NULL;
    if (alike && judging->checker->is_reading_old)
        ++*alike;
    else if (alike && *alike)
        --*alike;
}

bool is_new(struct judging *judging, const struct eltool_finding *record)
{
    if (!judging->checker->old_path)
        return true;
    const size_t *alike = old_count(judging, record, false);
    return !old_count(judging, record, true) && !(alike && *alike);
}
