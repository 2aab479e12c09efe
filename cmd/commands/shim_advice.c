/* The commands that lead from another command's advice to a program that runs with a shim. */
#include "commands/shim.h"

/* A word that the shell or a command would not take for a path gets a folder. */
static void put_operand(struct buffer *out, const char *path, bool needs_slash)
{
    put(out, *path == '-' || (needs_slash && !strchr(path, '/')) ? " ./" : " ");
    put_shell_word(out, path);
}

void put_shim_commands(struct buffer *out, const char *library, struct strings functions,
                       const char *program)
{
    put(out, "      eltool shim");
    for (size_t i = 0; i < functions.count; i++) {
        put(out, " --hook=");
        put_shell_word(out, functions.items[i]);
    }
    put_operand(out, library, false);
    put(out, " -o shim.c\n      ");
    if (program && settings.target.library_path && *settings.target.library_path) {
        put(out, "LD_LIBRARY_PATH=");
        put_shell_word(out, settings.target.library_path);
        put_char(out, ' ');
    }
    put(out, "sh shim.c");
    if (program)
        put_operand(out, program, true);
    put_char(out, '\n');
}
