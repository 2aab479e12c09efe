#include "fs/kinds.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"

bool is_named_as_library(const char *path)
{
    const char *name = base_name(path), *end = name + strlen(name);
    while (end > name && strchr("." DIGITS, end[-1]))
        end--;
    return (end - name > 3 && starts_with(end - 3, ".so") && (!*end || *end == '.')) ||
           matches_glob("?*.node", name);
}

bool is_named_as_archive(const char *path)
{
    return is_word_of(
        "*.tar *.tgz *.tar.gz *.tar.bz2 *.tar.xz *.tar.zst *.zip *.snap *.gem *.aar *.aab", path);
}

static int compare_suffixes(const void *suffix, const void *known)
{
    return strcmp(suffix, *(const char *const *)known);
}

bool is_named_as_data(const char *path)
{
    static const char *const sorted[] = {
        "a",   "beam", "c",   "cc",  "class", "cmake", "conf", "cpp", "crt",  "css", "cuh", "el",
        "elc", "gz",   "h",   "hpp", "html",  "inc",   "java", "js",  "json", "ko",  "m",   "md",
        "mo",  "o",    "pc",  "pem", "pl",    "pm",    "png",  "pod", "py",   "pyc", "pyi", "rb",
        "rs",  "rst",  "svg", "tcl", "ts",    "ttf",   "ui",   "vim", "xml"};
    static const char *const folders[] = {"/share/terminfo/", "/share/zoneinfo/", "/var/lib/dpkg/"};
    const char *dot = strrchr(path, '.');
    if (dot && bsearch(dot + 1, sorted, COUNT_OF(sorted), sizeof *sorted, compare_suffixes))
        return true;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (strstr(path, folders[i]))
            return true;
    return false;
}

bool may_be_launcher(const char *path, struct span start)
{
    char line[NAME_MAX + 1];
    *(char *)mempcpy(line, start.data, MIN(start.size, NAME_MAX)) = '\0';
    line[strcspn(line, "\r\n")] = '\0';
    if (starts_with(line, "#!"))
        return strstr(line, "sh");
    const char *suffix = strrchr(path, '.');
    return is_named_as_library(line) || same_text(suffix, ".sh") ||
           same_text(base_name(path), "snap.yaml") || (same_text(suffix, ".list") && *line != '/');
}
