/* Telling the user what was named in place of an ELF file. */
#include <stdio.h>
#include <sys/param.h>

#include "elf/reader.h"

static const struct {
    const char *magic, *description;
} formats[] = {
    {"!<thin>\n", "a thin archive, which only points to its members; name those"},
    {"\x1f\x8b", "gzip data, not ELF; unpack it first"},
    {"\xfd"
     "7zXZ",
     "xz data, not ELF; unpack it first"},
    {"\x28\xb5\x2f\xfd", "zstd data, not ELF; unpack it first"},
    {"PK\x03\x04", "a zip file, such as a wheel, not ELF; unpack it first"},
    {"MZ", "a Windows file, not ELF"},
    {"\xcf\xfa\xed\xfe", "a macOS file, not ELF"},
    {"BC\xc0\xde", "LLVM bitcode, not ELF; build it without -flto"},
    {"version https://git-lfs", "a Git LFS pointer, not ELF; run `git lfs pull`"},
    {"<!DOCTYPE", "a web page, not ELF; download it again"},
    {"<html", "a web page, not ELF; download it again"},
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

void explain_foreign_file(const char *path, struct span start, struct eltool_error *error)
{
    char text[WINDOW_SIZE + 1];
    if (!start.size) {
        (void)fail(error, ELTOOL_WRONG_KIND, path, "is empty; build or copy it again");
        return;
    }
    *(char *)mempcpy(text, start.data, MIN(start.size, WINDOW_SIZE)) = '\0';
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (starts_with(text, formats[i].magic)) {
            (void)fail(error, ELTOOL_WRONG_KIND, path, "is %s", formats[i].description);
            return;
        }
    }
    const char *target;
    if (starts_with(text, "#!")) {
        target = text + 2 + strspn(text + 2, " \t");
        (void)fail(error, ELTOOL_WRONG_KIND, path,
                   "is a script for %.*s, not ELF; name the program that it runs",
                   (int)MIN(strcspn(target, "\r\n"), 80), target);
    } else if ((target = linker_script_target(text))) {
        (void)fail(error, ELTOOL_WRONG_KIND, path, "is a linker script, not ELF; it points to %s",
                   target);
    } else {
        (void)fail(error, ELTOOL_WRONG_KIND, path,
                   "is not ELF; name a program or a shared library");
    }
}
