/* The command line. */
#include <bsd/stdlib.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "run/command.h"

enum {
    FIRST_LONG_CODE = 256
};

struct settings settings;

static struct strings given;

void add_dlopen_option(struct dlopen_option option)
{
    struct dlopen_options *all = &settings.dlopens;
    all->items = room_for_one_more(all->items, all->count, sizeof option);
    all->items[all->count++] = option;
}

static void take_dlopen(const struct option_spec *spec, const char *library)
{
    bool global = !strcmp(spec->name, "open-global");
    add_dlopen_option((struct dlopen_option){library, global ? ELTOOL_DLOPEN_GLOBAL : 0});
}

static const struct option_spec row_options[] = {
    {"format", "FORMAT", "text for people; tsv or json for scripts", .text = &settings.format},
    {"columns", "A,B", "these columns, in this order", .text = &settings.columns},
    {"header", NULL, "start TSV with the names of the columns", .flag = &settings.header},
    {"demangle", NULL, "show C++ and Rust names as in the source", .flag = &settings.demangle,
     .letter = 'C'},
    {"color", "WHEN", "auto, always or never", .text = &settings.color, .implied = "always"},
    {0},
};

static const struct option_spec file_options[] = {
    {"files-from", "FILE", "more file names, one a line; - is standard input",
     .text = &settings.files_from},
    {"null", NULL, "those names end with NUL", .flag = &settings.null_separated, .letter = '0'},
    {"jobs", "N", "threads for many files (default: one a core)", .number = &settings.jobs,
     .letter = 'j'},
    {"root", "DIR", "take a folder, a package or an image for /", .text = &settings.target.root},
    {"overlay", "DIR", "as if this folder or package were installed", .list = &settings.overlays},
    {"platform", "OS/ARCH", "which image of several, such as linux/arm64",
     .text = &settings.target.platform},
    {0},
};

static const struct option_spec process_options[] = {
    {"host", "PROGRAM", "FILE is a plugin that PROGRAM opens with dlopen",
     .text = &settings.target.host, .list = &settings.hosts},
    {"open", "LIB", "the host opens LIB first; may be repeated", .take = take_dlopen},
    {"open-global", "LIB", "the same, with RTLD_GLOBAL", .take = take_dlopen},
    {"library-path", "LIST", "as LD_LIBRARY_PATH", .text = &settings.target.library_path},
    {"preload", "LIST", "as LD_PRELOAD", .text = &settings.target.preload},
    {"cpu", "LEVEL", "the processor, such as x86-64-v2", .text = &settings.target.cpu},
    {0},
};

static const struct option_spec running_options[] = {
    {"pid", "N", "a running process in place of FILE", .number = &settings.pid},
    {0},
};

static const struct option_spec help_options[] = {
    {"help", NULL, "show this", .flag = &settings.help, .letter = 'h'},
    {"version", NULL, "show the version", .flag = &settings.version},
    {0},
};

void option_lists(const struct command *command, const struct option_spec *lists[MOST_OPTION_LISTS])
{
    if (command->options)
        *lists++ = command->options;
    if (command->traits & READS_PROCESSES)
        *lists++ = running_options;
    if (command->traits & RESOLVES_LIBRARIES)
        *lists++ = process_options;
    if (command->traits & READS_FILES)
        *lists++ = file_options;
    if (command->traits & HAS_ROWS)
        *lists++ = row_options;
    *lists++ = help_options;
    *lists = NULL;
}

size_t all_options(const struct command *command, const struct option_spec *specs[MOST_OPTIONS])
{
    const struct option_spec *lists[MOST_OPTION_LISTS];
    size_t count = 0;
    option_lists(command, lists);
    for (const struct option_spec **list = lists; *list; list++)
        for (const struct option_spec *spec = *list; spec->name; spec++)
            specs[count++] = spec;
    return count;
}

void usage_error(const char *format, ...)
{
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    complain(NULL, "%s", message);
    snprintf(message, sizeof message, "See 'eltool %s%s--help'.\n",
             settings.command ? settings.command->name : "", settings.command ? " " : "");
    tell(message);
    exit(EXIT_TROUBLE);
}

bool was_given(const struct option_spec *spec)
{
    for (size_t i = 0; i < given.count; i++)
        if (given.items[i] == spec->name)
            return true;
    return false;
}

bool store_option(const struct option_spec *spec, const char *value)
{
    const char *problem = NULL;
    if (spec->flag)
        *spec->flag = true;
    if (spec->text)
        *spec->text = value ? value : spec->implied;
    if (spec->take)
        spec->take(spec, value);
    if (spec->list)
        strings_add(spec->list, value);
    if (spec->number)
        *spec->number = (uint64_t)strtonum(value, 1, INT_MAX, &problem);
    return !problem;
}

struct parser {
    const struct option_spec *specs[MOST_OPTIONS];
    size_t count;
    struct option longs[MOST_OPTIONS + 1];
    char shorts[2 * MOST_OPTIONS];
    const struct option_spec *plain_only; /* such an option that was given */
};

static void prepare(struct parser *parser)
{
    /*
     * "-" hands over operands in their order, and ":" tells a missing value from an unknown
     * option.
     */
    char *shorts = stpcpy(parser->shorts, "-:");
    parser->count = all_options(settings.command, parser->specs);
    for (size_t i = 0; i < parser->count; i++) {
        const struct option_spec *spec = parser->specs[i];
        int argument = spec->implied ? optional_argument : spec->argument != NULL;
        parser->longs[i] = (struct option){spec->name, argument, NULL, FIRST_LONG_CODE + (int)i};
        if (spec->letter)
            *shorts++ = spec->letter;
        if (spec->letter && spec->argument)
            *shorts++ = ':';
    }
}

static const struct option_spec *spec_for(const struct parser *parser, int code)
{
    for (size_t i = 0; i < parser->count; i++)
        if (code == FIRST_LONG_CODE + (int)i || (code && code == parser->specs[i]->letter))
            return parser->specs[i];
    return NULL;
}

static const struct command *command_with_option(const char *name)
{
    const struct option_spec *specs[MOST_OPTIONS];
    for (const struct command *const *command = settings.commands; *command; command++)
        for (size_t i = all_options(*command, specs); i--;)
            if (!strcmp(specs[i]->name, name))
                return *command;
    return NULL;
}

static _Noreturn void reject(const struct parser *parser, int code, const char *word)
{
    const struct option_spec *spec = spec_for(parser, optopt);
    if (spec)
        usage_error(code == ':' ? "--%s needs a value" : "--%s takes no value", spec->name);
    if (optopt)
        usage_error("unknown option -%c", optopt);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    struct suggestion suggestion = {.typed = name + strspn(name, "-"), .prefix = "--"};
    const struct command *owner = command_with_option(suggestion.typed);
    if (settings.command->traits & HAS_ROWS && (!strcmp(name, "--json") || !strcmp(name, "--tsv")))
        usage_error("unknown option %s; did you mean '--format=%s'?", name, suggestion.typed);
    if (owner)
        usage_error("%s has no option %s, but %s has", settings.command->name, name, owner->name);
    for (size_t i = 0; i < parser->count; i++)
        offer(&suggestion, parser->specs[i]->name);
    usage_error("unknown option %s%s", name, did_you_mean(&suggestion));
}

static void take(struct parser *parser, const struct option_spec *spec, const char *next)
{
    if (!store_option(spec, optarg))
        usage_error("--%s needs a whole number above 0, not '%s'", spec->name, optarg);
    if (spec->implied && !optarg) {
        settings.loose.option = spec->name;
        settings.loose.value = next;
    }
    strings_add(&given, spec->name);
    if (spec->plain_view_only)
        parser->plain_only = spec;
    for (const struct view *view = settings.command->views; view && view->columns; view++) {
        if (!view->option || strcmp(view->option, spec->name) != 0)
            continue;
        if (settings.view->option && settings.view != view)
            usage_error("--%s does not go with --%s", spec->name, settings.view->option);
        settings.view = view;
    }
}

void parse_options(int count, char **arguments)
{
    struct parser parser = {0};
    prepare(&parser);
    settings.view = settings.command->views;
    for (int code;
         (code = getopt_long(count, arguments, parser.shorts, parser.longs, NULL)) != -1;) {
        const struct option_spec *spec = spec_for(&parser, code);
        if (code == 1)
            strings_add(&settings.operands, optarg);
        else if (spec)
            take(&parser, spec, arguments[optind]);
        else
            reject(&parser, code, arguments[optind - 1]);
    }
    while (optind < count)
        strings_add(&settings.operands, arguments[optind++]);
    if (parser.plain_only && settings.view->option)
        usage_error("--%s does not go with --%s", parser.plain_only->name, settings.view->option);
    if (settings.pid && (settings.operands.count || settings.files_from))
        usage_error("--pid takes the place of the files");
    settings.target.pid = (int)settings.pid;
}

struct strings take_later_operands(void)
{
    struct strings *operands = &settings.operands;
    size_t files = operands->count && !settings.files_from;
    struct strings later = {operands->items + files, operands->count - files};
    settings.first_word = later.count ? later.items[0] : NULL;
    operands->count = files;
    return later;
}
