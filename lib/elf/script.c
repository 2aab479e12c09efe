#include "elf/script.h"

#define BLANKS " \t"

enum {
    LONGEST_LINE = sizeof "#!" - 1 + LONGEST_INTERPRETER
};

struct script read_script(const struct file *file, struct arena *arena)
{
    char line[LONGEST_LINE + 1];
    line[file_start(file, (unsigned char *)line, LONGEST_LINE).size] = '\0';
    if (!starts_with(line, "#!"))
        return (struct script){0};
    size_t end = strcspn(line, "\n");
    while (strchr(BLANKS, line[end - 1]))
        end--;
    line[end] = '\0';
    const char *name = line + 2 + strspn(line + 2, BLANKS);
    size_t length = strcspn(name, BLANKS);
    const char *rest = name + length + strspn(name + length, BLANKS);
    return (struct script){length ? arena_copy(arena, name, length) : NULL,
                           *rest ? arena_text(arena, rest) : NULL};
}

const char *command_of_env(struct script script, struct arena *arena)
{
    const char *command = script.argument;
    if (!command || !same_text(base_name(script.interpreter), "env"))
        return NULL;
    /* Without -S, env takes the whole argument for the name. */
    if (starts_with(command, "-S")) {
        command += 2 + strspn(command + 2, BLANKS);
        command = arena_copy(arena, command, strcspn(command, BLANKS));
    }
    return !*command || *command == '-' || strpbrk(command, "=$'\"\\") ? NULL : command;
}
