/* --help, from the tables that the commands run on. */
#include "run/command.h"

enum {
    OPTION_WIDTH = 30,
    COMMAND_WIDTH = 14
};

static void put_overview(struct buffer *out)
{
    put(out, "usage: eltool COMMAND [OPTION...] FILE...\n\n"
             "Tells what the dynamic loader will do with an ELF file.\n"
             "Only load runs the file, and only cuda-table a driver.\n\n");
    for (const struct command *const *command = settings.commands; *command; command++)
        put_format(out, "  %-*s%s\n", COMMAND_WIDTH - 2, (*command)->name, (*command)->summary);
    put(out, "\nExample:\n  eltool needed /bin/ls\n\n"
             "Exit status: 0 all is well, 1 a fault was found, 2 bad usage or input.\n"
             "See 'eltool COMMAND --help', 'eltool --version' and 'man eltool'.\n");
}

static void put_option(struct buffer *out, const struct option_spec *spec)
{
    size_t start = out->used;
    put_format(out, spec->letter ? "  -%c, " : "      ", spec->letter);
    put_format(out, "--%s", spec->name);
    if (spec->argument)
        put_format(out, spec->implied ? "[=%s]" : "=%s", spec->argument);
    size_t width = out->used - start;
    put_spaces(out, width < OPTION_WIDTH ? OPTION_WIDTH - width : 1);
    put_format(out, "%s\n", spec->help);
}

static void put_columns(struct buffer *out, const struct view *view)
{
    struct buffer names = {0};
    if (view->option)
        put_format(&names, "with %s%s: ", *view->option >= 'a' ? "--" : "", view->option);
    for (const struct column *column = view->columns; column->name; column++)
        put_format(&names, column[1].name ? "%s " : "%s", column->name);
    put(out, "  ");
    put_wrapped(out, buffer_text(&names), "    ", 4);
    buffer_release(&names);
}

static void put_command(struct buffer *out, const struct command *command)
{
    const struct option_spec *lists[MOST_OPTION_LISTS];
    put_format(out, "usage: eltool %s [OPTION...]%s%s\n\n%s.\n", command->name,
               *command->operands ? " " : "", command->operands, command->summary);
    option_lists(command, lists);
    for (const struct option_spec **list = lists; *list; list++) {
        put(out, list[1] || list == lists ? "\n" : "");
        for (const struct option_spec *spec = *list; spec->name; spec++)
            put_option(out, spec);
    }
    if (command->own_formats)
        put(out, "\nFurther formats:");
    for (const char *const *name = command->own_formats; name && *name; name++)
        put_format(out, name[1] ? " %s" : " %s\n", *name);
    if (command->views)
        put(out, "\nColumns:\n");
    for (const struct view *view = command->views; view && view->columns; view++)
        put_columns(out, view);
    put_format(out, "\nExamples:\n%s\nSee 'man eltool-%s'.\n", command->examples, command->name);
}

void show_help(const struct command *command)
{
    struct buffer out = {0};
    if (command)
        put_command(&out, command);
    else
        put_overview(&out);
    write_to_stdout(&out);
    buffer_release(&out);
}
