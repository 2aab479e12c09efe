/* The rule not-elf: files that are named as libraries or modules, and that no loader would take. */
#include "check/rules/rules.h"

static const struct impostor {
    const char *magic, *description, *advice;
    const char *systems; /* words that show such a file to be there on purpose */
} impostors[] = {
#define APPLE "darwin* macos* mac osx apple ios"
#define WINDOWS "win windows mingw* msvc cygwin"
    {"\xcf\xfa\xed\xfe", "a macOS file", "build it for Linux", APPLE},
    {"\xce\xfa\xed\xfe", "a macOS file", "build it for Linux", APPLE},
    {"\xca\xfe\xba\xbe", "a macOS file", "build it for Linux", APPLE},
    {"MZ", "a Windows file", "build it for Linux", WINDOWS},
    {"version https://git-lfs", "a Git LFS pointer", "run `git lfs pull`", APPLE " " WINDOWS},
    {"", "empty", "build or copy it again", APPLE " " WINDOWS},
};

static const struct impostor *impostor_at(const struct root *root, const char *path)
{
    unsigned char bytes[32];
    struct found found;
    if (root_find_typed(root, path, &found))
        return NULL;
    struct span start = file_start(&found.file, bytes, sizeof bytes);
    for (size_t i = 0; i < COUNT_OF(impostors); i++)
        if (*impostors[i].magic ? has_magic(start, impostors[i].magic) : !found.file.status.size)
            return &impostors[i];
    return NULL;
}

static bool has_word(struct arena *arena, const char *text, const char *globs)
{
    text_list words = split_text(arena, lower_case(arena, text), "/._-, " DIGITS, false);
    list_each (word, words)
        if (is_word_of(globs, *word))
            return true;
    return false;
}

/* In a wheel for Linux, a module that is named for macOS has been left there by mistake. */
static const char *words_about(struct check *check, const char *path)
{
    const struct dependencies *dependencies = check->platform.dependencies;
    if (!dependencies)
        return path;
    const struct declarations *declared = &dependencies->own.declared;
    bool is_tagged = declared->platform_tags && strstr(declared->platform_tags, "linux");
    return words(check, "%.*s %s %s",
                 (int)(is_tagged ? (size_t)(base_name(path) - path) : strlen(path)), path,
                 declared->platform_tags ? declared->platform_tags : "",
                 join_texts(&check->arena, declared->systems, SIZE_MAX));
}

static struct map names_of_bad_libraries(struct check *check)
{
    struct map names = {0};
    list_each (draft, check->judging->drafts)
        if (same_text(draft->record->rule->name, "bad-library"))
            map_add(&check->arena, &names, base_name(draft->record->subject), draft);
    return names;
}

void check_files_named_as_libraries(struct check *check)
{
    text_list paths = check->survey->others_named_as_libraries;
    struct map told = paths.count ? names_of_bad_libraries(check) : (struct map){0};
    list_each (path, paths) {
        const struct impostor *impostor = impostor_at(&check->survey->target->root, *path);
        const char *name = base_name(*path);
        if (!impostor || map_get(&told, name) ||
            has_word(&check->arena,
                     words_about(check, path_below_operand(check->survey->artifact, *path)),
                     impostor->systems))
            continue;
        check->path = *path;
        report(check, name, impostor->advice, "is named as a library or a module, but is %s",
               impostor->description)
            ->is_error |= matches_glob("*.cpython-*-linux-*.so", name);
    }
}
