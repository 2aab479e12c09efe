/* eltool check: the gate for build artifacts. */
#include <bsd/stdlib.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "commands/check_policy.h"
#include "commands/check_written.h"
#include "commands/surveying.h"

enum {
    LONGEST_NAME = 64
};

static struct policy policy;
static const char *waivers_path;
static bool warnings_fail, verbose;

/* Names and values in turn. They wait for the policy, whose settings they follow and override. */
static struct strings from_command_line;

/* A ceiling for a family that no file needs is met by every file. */
static void doubt_ceiling(const char *version)
{
    static const char *const families[] = {"GLIBC", "GLIBCXX", "CXXABI"};
    const char *number = strrchr(version, '_') + 1;
    char family[32];
    snprintf(family, sizeof family, "%.*s", (int)(number - 1 - version), version);
    struct suggestion suggestion = {.typed = family};
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        known |= !strcasecmp(family, families[i]);
        offer(&suggestion, families[i]);
    }
    if (known && number[1] && !strchr(number, '.'))
        complain_of_setting(&policy, "the ceiling %s may hold nothing back; is a dot missing?",
                            version);
    else if (!known && suggestion.best && suggestion.distance <= 2)
        complain_of_setting(&policy, "the ceiling %s may hold nothing back; did you mean %s_%s?",
                            version, suggestion.best, number);
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_.$+-", letter));
}

/* The library takes lists apart. This only finds a rule or a version in one, for a hint. */
static bool next_name(const char **rest, char name[LONGEST_NAME])
{
    const char *start = *rest;
    while (*start && !is_name_letter(*start))
        start++;
    const char *end = start;
    while (is_name_letter(*end))
        end++;
    snprintf(name, LONGEST_NAME, "%.*s", (int)(end - start), start);
    *rest = end;
    return *name;
}

static _Noreturn void reject_rules(const char *setting, const char *list, const char *message)
{
    struct eltool_error error;
    char name[LONGEST_NAME];
    while (next_name(&list, name) && eltool_checker_set(checker, setting, name, &error))
        continue;
    reject(&policy, "%s%s", message, suggest_rule(&(struct suggestion){.typed = name}));
}

static void doubt_ceilings(const char *list)
{
    char version[LONGEST_NAME];
    while (next_name(&list, version))
        if (strchr(version, '_'))
            doubt_ceiling(version);
}

static void set_in_checker(const char *name, const char *value)
{
    struct eltool_error error;
    if (set_for_all(name, value, &error))
        return;
    if (error.status == ELTOOL_NOT_FOUND)
        reject_rules(name, value, error.message);
    reject(&policy, "%s%s%s", error.path, *error.path ? ": " : "", error.message);
}

static void set_fail_on(const char *severity)
{
    warnings_fail = !strcmp(severity, "warning");
    if (!warnings_fail && strcmp(severity, "error") != 0)
        reject(&policy, "--fail-on is error or warning, not '%s'", severity);
}

static void apply(const char *name, const char *value)
{
    if (!strcmp(name, "fail-on"))
        set_fail_on(value);
    else
        set_in_checker(name, value);
    if (!strcmp(name, "max-version"))
        doubt_ceilings(value);
}

static void take_setting(const struct option_spec *spec, const char *value)
{
    if (policy.line) {
        apply(spec->name, value);
        return;
    }
    strings_add(&from_command_line, spec->name);
    strings_add(&from_command_line, value);
}

/* The host opens what the policy names before what the command line does. */
static void read_policy_first(void)
{
    struct dlopen_options later = settings.dlopens;
    settings.dlopens = (struct dlopen_options){0};
    read_policy(&policy);
    for (size_t i = 0; i < later.count; i++)
        add_dlopen_option(later.items[i]);
    free(later.items);
}

static void configure(void)
{
    open_checker();
    if (policy.path)
        read_policy_first();
    for (size_t i = 0; i < from_command_line.count; i += 2)
        apply(from_command_line.items[i], from_command_line.items[i + 1]);
    if (settings.target.cpu)
        apply("cpu", settings.target.cpu);
}

static void add_finding(struct report *report, const struct eltool_finding *finding)
{
    report->findings =
        room_for_one_more(report->findings, report->count, sizeof(const struct eltool_finding *));
    report->findings[report->count++] = finding;
    report->errors += finding->is_error;
}

static void collect(const struct eltool_finding *finding, void *report)
{
    add_finding(report, finding);
}

struct unused_waiver {
    struct eltool_finding finding;
    char message[160], cause[48];
};

static struct unused_waiver *add_unused_waivers(struct report *report)
{
    static const struct eltool_rule rule = {
        .name = "unused-waiver", .explanation = "A waiver in the policy matches nothing."};
    struct unused_waiver *unused = allocate_or_exit(policy.waivers.count, sizeof *unused);
    for (size_t i = 0; i < policy.waivers.count; i++) {
        const struct waiver *waiver = &policy.waivers.items[i];
        snprintf(unused[i].message, sizeof unused[i].message,
                 "the waiver of %s on line %zu matches nothing; %s", waiver->rule, waiver->line,
                 waiver->advice);
        const char *subject =
            waiver->unquoted.file ? waiver->unquoted.subject : waiver->verbatim.subject;
        unused[i].finding = (struct eltool_finding){
            &rule, policy.path, subject, .message = unused[i].message, .cause = unused[i].cause};
        snprintf(unused[i].cause, sizeof unused[i].cause, "%s:%zu", rule.name, waiver->line);
        if (!waiver->used)
            add_finding(report, &unused[i].finding);
    }
    return unused;
}

/* They are added to what the file holds, so that it can be the policy itself. */
static int write_waivers(const struct report *report)
{
    struct buffer out = {0};
    bool to_file = output_is_replaced(waivers_path);
    char *earlier = to_file ? read_whole_file(waivers_path) : NULL;
    if (to_file && !earlier) {
        complain(waivers_path, "%s", strerror(errno));
        return EXIT_TROUBLE;
    }
    put(&out, earlier ? earlier : "");
    put(&out, out.used && out.data[out.used - 1] != '\n' ? "\n" : "");
    put_waivers(&out, report);
    int status = save_output(waivers_path, &out) ? EXIT_YES : EXIT_TROUBLE;
    buffer_release(&out);
    free(earlier);
    return status;
}

static int write_report(struct report *report)
{
    struct buffer out = {.drain = write_to_stdout, .colored = settings.colored};
    struct unused_waiver *unused = add_unused_waivers(report);
    size_t warnings = report->count - report->errors;
    struct tally entries = put_report(&out, report);
    if (report->count && settings.selection.on_terminal)
        put_format(&out, "\n%zu error%s and %zu warning%s in %zu file%s\n", entries.errors,
                   entries.errors == 1 ? "" : "s", entries.warnings,
                   entries.warnings == 1 ? "" : "s", report->outcome.answered,
                   report->outcome.answered == 1 ? "" : "s");
    write_to_stdout(&out);
    buffer_release(&out);
    free(unused);
    return report->errors || (warnings && report->warnings_fail) ? EXIT_NO : EXIT_YES;
}

static bool add_findings(struct report *report, struct eltool_error *error)
{
    return eltool_checker_findings(checker, collect, report, error) &&
           use_waivers_on_explained(policy.waivers, checker, error);
}

static bool finish_shipment(struct eltool_target *target, void *data)
{
    struct report *report = data;
    struct eltool_error error;
    bool is_whole = true;
    while (!eltool_checker_finish(checker, target, &error)) {
        report_error(&error);
        is_whole = false;
    }
    if (add_findings(report, &error))
        return is_whole;
    report_error(&error);
    report->is_lost = true;
    return false;
}

static int compare_files(const void *left, const void *right)
{
    const struct eltool_finding *const *a = left, *const *b = right;
    return strcmp((*a)->file, (*b)->file);
}

/* Those of each shipment are sorted already, and a merge sort keeps that order within a file. */
static bool sort_findings(struct report *report)
{
    if (report->count < 2 || mergesort(report->findings, report->count,
                                       sizeof(const struct eltool_finding *), compare_files) == 0)
        return true;
    complain(NULL, "%s", strerror(errno));
    return false;
}

/* The file may well run in the user's shell. */
static void mention_ignored_path(const struct report *report)
{
    const char *list = getenv("LD_LIBRARY_PATH");
    bool lacks_library = false;
    for (size_t i = 0; i < report->count; i++)
        lacks_library |= !strcmp(report->findings[i]->rule->name, "missing-library");
    if (lacks_library && list && *list && !settings.target.library_path && !settings.target.root)
        complain(NULL, "LD_LIBRARY_PATH is ignored; if the target sets it, give --library-path");
}

static int check_files(void)
{
    struct report report = {.warnings_fail = warnings_fail, .verbose = verbose};
    if (!output_is_allowed(waivers_path))
        return EXIT_TROUBLE;
    report.outcome = survey_files(finish_shipment, &report);
    /* A gate that checked nothing must not pass. */
    if (!report.outcome.answered && !report.errors)
        report.outcome.status = EXIT_TROUBLE;
    if (report.is_lost || !sort_findings(&report)) {
        free(report.findings);
        return EXIT_TROUBLE;
    }
    apply_waivers(policy.waivers, &report);
    mention_ignored_path(&report);
    int status = waivers_path ? write_waivers(&report) : write_report(&report);
    free(report.findings);
    return MAX(status, report.outcome.status);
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
    configure();
    choose_view(settings.view);
    int status = settings.view->option ? list_rules() : check_files();
    close_checkers();
    release_policy(&policy);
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
                "  eltool check --enable=hardening --baseline=old/libfoo.so libfoo.so\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS | IGNORES_ENVIRONMENT | REPORTS_AT_END,
    .own_formats = (const char *const[]){"sarif", "junit", "github", NULL},
    .options =
        (const struct option_spec[]){
            {"enable", "RULES", "rules or groups to turn on", .take = take_setting},
            {"disable", "RULES", "rules or groups to turn off", .take = take_setting},
            {"list-rules", NULL, .help = "explain each rule"},
            {"verbose", NULL, "an entry for each finding, not one for each cause",
             .flag = &verbose},
            {"fail-on", "SEVERITY", "error (the default) or warning", .take = take_setting},
            {"provided", "GLOB", "libraries that the target supplies", .take = take_setting},
            {"provided-symbol", "GLOB", "symbols that the target supplies", .take = take_setting},
            {"profile", "NAME", "such as manylinux_2_28 or musllinux_1_2", .take = take_setting},
            {"max-version", "VERSION", "the newest to need, such as GLIBC_2.17",
             .take = take_setting},
            {"allow-library", "GLOB", "the only libraries to need from the target",
             .take = take_setting},
            {"page-size", "N", "the target's page size in bytes", .take = take_setting},
            {"baseline", "OLD", "an older file, tree or listing of exports", .take = take_setting},
            {"policy", "FILE", "options and waivers", .text = &policy.path},
            {"write-waivers", "FILE", "waive all that is found now", .text = &waivers_path,
             .implied = "-"},
            {0}},
    .views = (const struct view[]){{.columns = columns, .run = check_file},
                                   {"list-rules", .columns = rule_columns},
                                   {0}},
    .main = run,
};
