/* Telling the user what was named in place of an ELF file. */
#include <bsd/string.h>
#include <stdio.h>
#include <sys/param.h>

#include "elf/reader.h"
#include "package/container.h"

static const struct {
    const char *magic, *description, *advice;
} formats[] = {
    {"!<thin>\n", "a thin archive, which only points to its members", "name those"},
    {"MZ", "a Windows file, not ELF", ""},
    {"\xcf\xfa\xed\xfe", "a macOS file, not ELF", ""},
    {"BC\xc0\xde", "LLVM bitcode, not ELF", "build it without -flto"},
    {"version https://git-lfs", "a Git LFS pointer, not ELF", "run `git lfs pull`"},
    {"<!DOCTYPE", "a web page, not ELF", "download it again"},
    {"<html", "a web page, not ELF", "download it again"},
};

/* The first file in a linker script's GROUP or INPUT, or NULL. */
static const char *linker_script_target(char *text)
{
    static const char *const commands[] = {"GROUP(", "GROUP (", "INPUT(", "INPUT ("};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        char *name = strstr(text, commands[i]);
        if (!name)
            continue;
        name += strlen(commands[i]);
        name += strspn(name, " \t\n");
        name[strcspn(name, " \t\n,)")] = '\0';
        return name;
    }
    return NULL;
}

static void explain(const char *path, const char *description, const char *what_to_do,
                    struct advice *advice, struct eltool_error *error)
{
    (void)fail(error, ELTOOL_WRONG_KIND, path, "is %s", description);
    strlcpy(advice->text, what_to_do, sizeof advice->text);
}

static void explain_text(const char *path, char *text, struct advice *advice,
                         struct eltool_error *error)
{
    char phrase[sizeof advice->text];
    if (starts_with(text, "#!")) {
        const char *interpreter = text + 2 + strspn(text + 2, " \t");
        snprintf(phrase, sizeof phrase, "a script for %.*s, not ELF",
                 (int)MIN(strcspn(interpreter, "\r\n"), 80), interpreter);
        explain(path, phrase, "name the program that it runs", advice, error);
        return;
    }
    const char *target = linker_script_target(text);
    if (!target) {
        explain(path, "not ELF", "name a program or a shared library", advice, error);
        return;
    }
    snprintf(phrase, sizeof phrase, "it points to %s", target);
    explain(path, "a linker script, not ELF", phrase, advice, error);
}

void explain_foreign_file(const char *path, struct span start, struct advice *advice,
                          struct eltool_error *error)
{
    char text[WINDOW_SIZE + 1];
    if (!start.size) {
        explain(path, "empty", "build or copy it again", advice, error);
        return;
    }
    if (container_of(start) != CONTAINER_NONE) {
        explain(path, "a package or compressed data, not ELF", "name a member, as PACKAGE/PATH",
                advice, error);
        return;
    }
    *(char *)mempcpy(text, start.data, MIN(start.size, WINDOW_SIZE)) = '\0';
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (starts_with(text, formats[i].magic)) {
            explain(path, formats[i].description, formats[i].advice, advice, error);
            return;
        }
    }
    explain_text(path, text, advice, error);
}
