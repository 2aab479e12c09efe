/* eltool check: the gate for build artifacts. */
#include "commands/check.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct report report;
static const char *policy_path, *waivers_path;
static size_t policy_line; /* that is being read, or 0 */

/* Names and values in turn. They wait for the policy, whose settings they follow and override. */
static struct strings from_command_line;

/* ---- Settings ---- */

__attribute__((format(printf, 1, 2))) static void complain_of_setting(const char *format, ...)
{
    char message[2 * sizeof(struct eltool_error)];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (policy_line)
        complain(policy_path, "line %zu: %s", policy_line, message);
    else
        complain(NULL, "%s", message);
}

#define reject(...) (complain_of_setting(__VA_ARGS__), exit(EXIT_TROUBLE))

static void apply(const char *name, const char *value)
{
    struct eltool_error error;
    if (strcmp(name, "fail-on") != 0) {
        if (!eltool_checker_set(report.checker, name, value, &error))
            reject("%s", error.message);
        return;
    }
    report.warnings_fail = !strcmp(value, "warning");
    if (!report.warnings_fail && strcmp(value, "error") != 0)
        reject("--fail-on is error or warning, not '%s'", value);
}

static void take_setting(const struct option_spec *spec, const char *value)
{
    if (policy_line) {
        apply(spec->name, value);
        return;
    }
    strings_add(&from_command_line, spec->name);
    strings_add(&from_command_line, value);
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static size_t find_option(const char *name, const struct option_spec *specs[MOST_OPTIONS])
{
    struct suggestion suggestion = {.typed = name};
    offer(&suggestion, "waive");
    for (size_t i = all_options(settings.command, specs); i--;) {
        if (!strcmp(specs[i]->name, name))
            return i;
        offer(&suggestion, specs[i]->name);
    }
    reject("unknown option '%s'%s", name, did_you_mean(&suggestion));
}

/* An option that the command line has set keeps its value. */
static bool take_policy_line(const struct eltool_setting *setting, void *data,
                             struct eltool_error *error)
{
    /* A policy comes with the tree, and so may not write files or start other work. */
    static const char *const refused[] = {"policy", "write-waivers", "list-rules", "files-from",
                                          "help",   "version",       "pid",        NULL};
    static const char *const single[] = {"baseline",  "cuda-driver", "fail-on", "only-new",
                                         "page-size", "profile",     NULL};
    const char *name = setting->name, *value = setting->value;
    const struct option_spec *specs[MOST_OPTIONS];
    size_t *earlier_lines = data;
    (void)error;
    policy_line = setting->line;
    size_t index = find_option(name, specs);
    const struct option_spec *spec = specs[index];
    if (is_among(name, refused))
        reject("%s belongs on the command line", name);
    if (!*value == !!spec->argument && !spec->implied)
        reject(spec->argument ? "%s needs a value" : "%s takes no value", name);
    if ((spec->take || !was_given(spec)) && !store_option(spec, *value ? value : NULL))
        reject("%s needs a whole number above 0, not '%s'", name, value);
    if (earlier_lines[index] &&
        ((spec->text && !spec->list) || spec->number || is_among(name, single)))
        complain_of_setting("%s takes one value, so this replaces that of line %zu", name,
                            earlier_lines[index]);
    if (!strcmp(name, "library-path") && strpbrk(value, ",\"["))
        complain_of_setting("library-path is split at colons only, and its commas, spaces and "
                            "quotes are part of a folder's name");
    earlier_lines[index] = policy_line;
    policy_line = 0;
    return true;
}

/*
 * Gives the target that the policy was found through, which keeps an image open. The policy may
 * choose among the platforms of an image, so a root that cannot be opened yet is reported later.
 */
static struct eltool_target *read_policy(void)
{
    struct eltool_error error;
    size_t earlier_lines[MOST_OPTIONS] = {0};
    struct eltool_target *target = eltool_target_open(&settings.target, &error);
    exit_unless(target || (target = eltool_target_open(NULL, &error)), &error);
    /* The host opens what the policy names before what the command line does. */
    struct dlopen_options later = settings.dlopens;
    settings.dlopens = (struct dlopen_options){0};
    exit_unless(eltool_checker_read_policy(report.checker, target, policy_path, take_policy_line,
                                           earlier_lines, &error),
                &error);
    for (size_t i = 0; i < later.count; i++)
        add_dlopen_option(later.items[i]);
    free(later.items);
    return target;
}

/* ---- The gate ---- */

static void put_waiver(const char *line, void *out)
{
    put_format(out, "%s\n", line);
}

static bool put_earlier_text(struct buffer *out, const char *path)
{
    FILE *stream = fopen(path, "re");
    for (size_t size = 1; stream && size; out->used += size)
        size = fread(buffer_room(out, BUFSIZ), 1, BUFSIZ, stream);
    bool is_read = stream && !ferror(stream), is_text = strlen(buffer_text(out)) == out->used;
    if (!is_read || !is_text)
        complain(path, "%s", is_read ? "is not a policy; it must be UTF-8 text" : strerror(errno));
    if (stream)
        fclose(stream);
    put(out, out->used && out->data[out->used - 1] != '\n' ? "\n" : "");
    return is_read && is_text;
}

/* The waivers are added to what the file holds, so that the file can be the policy itself. */
static bool write_waivers(const char *path)
{
    struct eltool_error error;
    struct buffer out = {0};
    bool is_written = !output_is_replaced(path) || put_earlier_text(&out, path);
    exit_unless(eltool_checker_waive_all(report.checker, put_waiver, &out, &error), &error);
    is_written = is_written && save_output(path, &out);
    buffer_release(&out);
    return is_written;
}

static void note_missing_library(const struct eltool_finding *finding, void *lacks_library)
{
    *(bool *)lacks_library |= !strcmp(finding->rule->name, "missing-library");
}

/* The file may well run in the user's shell. */
static void mention_ignored_path(void)
{
    struct eltool_error error;
    const char *list = getenv("LD_LIBRARY_PATH");
    bool lacks_library = false;
    if (list && *list && !settings.target.library_path && !settings.target.root && !settings.pid &&
        eltool_checker_findings(report.checker, note_missing_library, &lacks_library, &error) &&
        lacks_library)
        complain(NULL, "LD_LIBRARY_PATH is ignored; if the target sets it, give --library-path");
}

static void write_closing_line(const struct eltool_summary *summary)
{
    complain(NULL, "checked %zu file%s%s%s%s%s", summary->files, summary->files == 1 ? "" : "s",
             *summary->targets ? " against " : "", summary->targets,
             summary->unjudged ? "; not judged: " : "", summary->unjudged ? summary->unjudged : "");
}

static int check_operands(void)
{
    struct eltool_error error;
    struct eltool_target *target = open_first_target();
    const char *output = path_for_option(target, waivers_path);
    if (!output_is_allowed(output))
        exit(EXIT_TROUBLE);
    int status = survey_operands(report.checker, target);
    const struct eltool_summary *summary = report.summary =
        eltool_checker_summary(report.checker, &error);
    /* A gate that has checked nothing must not pass. */
    report.is_whole = status == EXIT_YES && (summary->files || summary->errors);
    mention_ignored_path();
    if (output)
        return write_waivers(output) && report.is_whole ? EXIT_YES : EXIT_TROUBLE;
    write_report(&report);
    if (summary->files && (report.verbose || isatty(STDERR_FILENO)))
        write_closing_line(summary);
    if (!report.is_whole)
        return EXIT_TROUBLE;
    return summary->errors || (summary->warnings && report.warnings_fail) ? EXIT_NO : EXIT_YES;
}

static const struct column rule_columns[] = {
    {"rule", .kind = COLUMN_WORD},        {"group", .kind = COLUMN_WORD},
    {"severity", .kind = COLUMN_WORD},    {"option", .kind = COLUMN_WORD},
    {"explanation", .kind = COLUMN_TEXT}, {0},
};

static void put_rule(struct buffer *out, const struct eltool_rule *rule)
{
    const char *severity = rule->is_error ? "an error" : "a warning";
    put_styled(out, rule->name, STYLE_BOLD);
    if (rule->group && !strcmp(rule->group, "default"))
        put_format(out, ": %s by default\n    ", severity);
    else if (rule->option)
        put_format(out, ": %s, with --%s\n    ", severity, rule->option);
    else
        put_format(out, ": %s, with --enable=%s\n    ", severity,
                   rule->group ? rule->group : rule->name);
    put_wrapped(out, rule->explanation, "    ", 4);
}

static int list_rules(void)
{
    struct buffer out = {.colored = settings.colored};
    struct table table = {.selection = &settings.selection, .out = &out};
    const struct eltool_rule *rule;
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, &out);
    for (size_t i = 0; (rule = eltool_rule_at(i)); i++) {
        if (wants_prose())
            put_rule(&out, rule);
        else
            table_row(&table,
                      (struct cell[]){text_cell(rule->name), text_cell(rule->group),
                                      text_cell(rule->is_error ? "error" : "warning"),
                                      text_cell(rule->option), text_cell(rule->explanation)});
    }
    table_end(&table);
    table_release(&table);
    write_to_stdout(&out);
    buffer_release(&out);
    return EXIT_YES;
}

static int run(void)
{
    report.checker = open_checker();
    struct eltool_target *policy_target = policy_path ? read_policy() : NULL;
    for (size_t i = 0; i < from_command_line.count; i += 2)
        apply(from_command_line.items[i], from_command_line.items[i + 1]);
    if (settings.target.cpu)
        apply("cpu", settings.target.cpu);
    choose_view(settings.view);
    int status = settings.view->option ? list_rules() : check_operands();
    eltool_target_close(policy_target);
    eltool_checker_close(report.checker);
    return status;
}

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"rule", .kind = COLUMN_WORD},
    {"severity", .kind = COLUMN_WORD},
    {"subject", .kind = COLUMN_SYMBOL},
    {"message", .kind = COLUMN_TEXT},
    {"cause", .kind = COLUMN_TEXT},
    {0},
};

const struct command check_command = {
    .name = "check",
    .operands = "FILE...",
    .summary = "Fail if build artifacts would not load, or break a policy",
    .examples = "  eltool check dist\n"
                "  eltool check demo.whl image.tar\n"
                "  eltool check --root=debian.tar app.deb\n"
                "  eltool check --pid=1234    # stale code, and would a restart work?\n"
                "  eltool check --enable=hardening --baseline=old/libfoo.so libfoo.so\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS | IGNORES_ENVIRONMENT | READS_PROCESSES,
    .own_formats = (const char *const[]){"sarif", "junit", "github", NULL},
    .options =
        (const struct option_spec[]){
            {"enable", "RULES", "rules or groups to turn on", .take = take_setting},
            {"disable", "RULES", "rules or groups to turn off", .take = take_setting},
            {"list-rules", NULL, .help = "explain each rule"},
            {"verbose", NULL, "an entry for each finding, not one for each cause",
             .flag = &report.verbose},
            {"fail-on", "SEVERITY", "error (the default) or warning", .take = take_setting},
            {"provided", "GLOB", "libraries that the target supplies", .take = take_setting},
            {"provided-symbol", "GLOB", "symbols that the target supplies", .take = take_setting},
            {"profile", "NAME", "such as manylinux_2_28 or musllinux_1_2", .take = take_setting},
            {"max-version", "VERSION", "the newest to need, such as GLIBC_2.17",
             .take = take_setting},
            {"allow-library", "GLOB", "the only libraries to need from the target",
             .take = take_setting},
            {"page-size", "N", "the target's page size in bytes", .take = take_setting},
            {"gpu", "LIST", "the target's GPUs, such as 8.6 or H100", .take = take_setting},
            {"cuda-driver", "VERSION", "the target's NVIDIA driver, such as 535",
             .take = take_setting},
            {"baseline", "OLD", "an older file, tree or listing of exports", .take = take_setting},
            {"exclude", "GLOB", "no findings for these files", .take = take_setting},
            {"only-new", "OLD", "leave out what OLD has too", .take = take_setting},
            {"policy", "FILE", "options and waivers", .text = &policy_path},
            {"write-waivers", "FILE", "waive all that is found now", .text = &waivers_path,
             .implied = "-"},
            {0}},
    .views =
        (const struct view[]){{.columns = columns}, {"list-rules", .columns = rule_columns}, {0}},
    .main = run,
};
