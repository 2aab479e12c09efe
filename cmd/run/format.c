/* From --format, --columns and --color to a selection of columns. */
#include <stdlib.h>
#include <unistd.h>

#include "run/command.h"

bool format_is(const char *name)
{
    return strcmp(settings.format ? settings.format : "text", name) == 0;
}

bool wants_prose(void)
{
    return format_is("text") && !settings.columns;
}

static bool is_own_format(void)
{
    for (const char *const *name = settings.command->own_formats; name && *name; name++)
        if (format_is(*name))
            return true;
    return false;
}

static void choose_format(void)
{
    static const char *const names[] = {
        [TABLE_TEXT] = "text", [TABLE_TSV] = "tsv", [TABLE_JSON] = "json"};
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        settings.selection.format = (enum table_format)i;
        if (format_is(names[i]))
            return;
    }
    if (is_own_format() && (settings.columns || settings.view->option))
        usage_error("--format=%s does not go with --%s", settings.format,
                    settings.columns ? "columns" : settings.view->option);
    if (is_own_format())
        return;
    for (const char *const *name = settings.command->own_formats; name && *name; name++)
        put_format(&known, "%s, ", *name);
    usage_error("unknown format '%s'; use %stext, tsv or json", settings.format,
                buffer_text(&known));
}

static void choose_color(void)
{
    const char *when = settings.color ? settings.color : "auto";
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (!strcmp(when, "auto"))
        settings.colored = !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb")) &&
                           settings.selection.on_terminal;
    else if (!(settings.colored = !strcmp(when, "always")) && strcmp(when, "never") != 0)
        usage_error("--color is auto, always or never, not '%s'", when);
    settings.colored &= format_is("text");
}

static _Noreturn void reject_column(const struct view *view, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    struct buffer known = {0};
    if (settings.selection.count == MOST_COLUMNS)
        usage_error("--columns takes at most %d names", MOST_COLUMNS);
    for (const struct column *column = view->columns; column->name; column++) {
        offer(&suggestion, column->name);
        put_format(&known, " %s", column->name);
    }
    usage_error("unknown column '%s' (there are:%s)%s", name, buffer_text(&known),
                did_you_mean(&suggestion));
}

void choose_view(const struct view *view)
{
    struct selection *selection = &settings.selection;
    const char *names = settings.columns ? settings.columns : view->usual_columns;
    settings.view = view;
    choose_format();
    selection->on_terminal = format_is("text") && isatty(STDOUT_FILENO);
    choose_color();
    selection->demangle = settings.demangle;
    selection->short_paths = wants_prose() && view->text_columns;
    const char *unknown = select_columns(selection, view->columns,
                                         selection->short_paths ? view->text_columns : names);
    if (unknown)
        reject_column(view, unknown);
}
