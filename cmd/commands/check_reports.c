/* The findings in each format. */
#include <stdlib.h>

#include "commands/check_causes.h"
#include "commands/check_sarif.h"

enum {
    MOST_EXAMPLES = 3
};

/* With -C, a statement or message has the source name in place of the symbol's. */
static void put_demangled(struct buffer *out, const struct eltool_finding *finding,
                          const char *text)
{
    struct buffer source = {0};
    if (settings.demangle && finding->symbol) {
        put_bytes(out, text, finding->symbol_offset);
        put(out, demangled(&source, finding->symbol));
        text += finding->symbol_offset + strlen(finding->symbol);
    }
    put(out, text);
    buffer_release(&source);
}

static const char *message_of(const struct eltool_finding *finding, struct buffer *scratch)
{
    scratch->used = 0;
    put_demangled(scratch, finding, finding->message);
    return buffer_text(scratch);
}

static void put_examples(struct buffer *out, struct strings texts, const char *noun, bool symbols)
{
    struct buffer source = {0};
    put_format(out, "%zu %s: ", texts.count, noun);
    for (size_t i = 0; i < texts.count && i < MOST_EXAMPLES; i++) {
        put(out, i ? ", " : "");
        put(out,
            symbols && settings.demangle ? demangled(&source, texts.items[i]) : texts.items[i]);
    }
    put(out, texts.count > MOST_EXAMPLES ? ", ..." : "");
    buffer_release(&source);
}

/* That of the first finding, with the extent of the others between its statement and its advice. */
static const char *summary_of(struct cause cause, struct buffer *scratch)
{
    const struct eltool_finding *first = cause.findings[0];
    struct strings subjects = subjects_of(cause), files = files_of(cause);
    const char *message = message_of(first, scratch);
    if (subjects.count > 1 || files.count > 1) {
        scratch->used = 0;
        put_demangled(scratch, first, first->statement);
        put(scratch, " (altogether ");
        if (subjects.count > 1)
            put_examples(scratch, subjects, first->symbol ? "symbols" : "names", first->symbol);
        put(scratch, subjects.count > 1 && files.count > 1 ? "; in " : "");
        if (files.count > 1)
            put_examples(scratch, files, "files", false);
        put_format(scratch, "); %s", first->advice);
        message = buffer_text(scratch);
    }
    free(subjects.items);
    free(files.items);
    return message;
}

/* A log has one line for each entry. On a terminal the message is wrapped below the rest. */
static void put_line(struct buffer *out, const struct eltool_finding *finding, const char *message)
{
    bool wraps = settings.selection.on_terminal;
    put_styled(out, finding->file, STYLE_BOLD);
    put(out, ": ");
    put_styled(out, severity_of(finding), finding->is_error ? STYLE_RED : STYLE_YELLOW);
    if (!wraps) {
        put(out, ": ");
        put_name(out, message);
    }
    put_style(out, STYLE_DIM);
    put_format(out, " [%s]", finding->rule->name);
    put_style(out, STYLE_PLAIN);
    put(out, wraps ? "\n    " : "\n");
    if (wraps)
        put_wrapped(out, message, "    ", 4);
}

static void put_for_github(struct buffer *out, const char *text, const char *reserved)
{
    struct buffer escaped = {0};
    put_name(&escaped, text);
    for (const char *letter = buffer_text(&escaped); *letter; letter++)
        put_format(out, strchr(reserved, *letter) ? "%%%02X" : "%c", *letter);
    buffer_release(&escaped);
}

static void put_annotation(struct buffer *out, const struct eltool_finding *finding,
                           const char *message)
{
    put_format(out, "::%s file=", severity_of(finding));
    put_for_github(out, finding->file, "%:,");
    put_format(out, ",title=%s::", finding->rule->name);
    put_for_github(out, message, "%");
    put_char(out, '\n');
}

/* One case stands for the run itself, so that a clean report is not an empty one. */
static void put_junit_start(struct buffer *out, const struct report *report)
{
    bool trouble = report->outcome.status == EXIT_TROUBLE;
    put_format(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"eltool check\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\">\n"
        "<testcase classname=\"eltool check\" name=\"every file is checked\">%s</testcase>\n",
        report->count + 1, report->warnings_fail ? report->count : report->errors, trouble,
        trouble ? "<error message=\"standard error says why not\"/>" : "");
}

static void put_junit_case(struct buffer *out, const struct eltool_finding *finding,
                           const char *message, bool fails)
{
    put(out, "<testcase classname=");
    put_quoted(out, finding->file, SYNTAX_XML);
    put_format(out, " name=\"%s ", finding->rule->name);
    put_escaped(out, finding->subject, SYNTAX_XML);
    put_format(out, fails ? "\"><failure type=\"%s\" message=\"" : "\"><system-out>%s: ",
               severity_of(finding));
    put_escaped(out, message, SYNTAX_XML);
    put(out, fails ? "\"/></testcase>\n" : "</system-out></testcase>\n");
}

static void put_entry(struct table *table, const struct report *report,
                      const struct eltool_finding *finding, const char *message)
{
    if (format_is("sarif")) {
        put(table->out, finding == report->findings[0] ? "" : ",");
        put_sarif_result(table->out, finding, message);
    } else if (format_is("junit")) {
        put_junit_case(table->out, finding, message, finding->is_error || report->warnings_fail);
    } else if (format_is("github")) {
        put_annotation(table->out, finding, message);
    } else if (wants_prose()) {
        put_line(table->out, finding, message);
    } else {
        table_row(table,
                  (struct cell[]){text_cell(finding->file), text_cell(finding->rule->name),
                                  text_cell(severity_of(finding)), text_cell(finding->subject),
                                  text_cell(message), text_cell(finding->cause)});
    }
}

static struct tally put_causes(struct table *table, const struct report *report)
{
    struct causes causes = gather_causes(report);
    struct buffer scratch = {0};
    struct tally tally = {0};
    for (size_t i = 0; i < causes.count; i++) {
        const struct eltool_finding *first = causes.items[i].findings[0];
        put_entry(table, report, first, summary_of(causes.items[i], &scratch));
        ++*(first->is_error ? &tally.errors : &tally.warnings);
    }
    buffer_release(&scratch);
    release_causes(&causes);
    return tally;
}

static struct tally put_findings(struct table *table, const struct report *report)
{
    struct buffer scratch = {0};
    for (size_t i = 0; i < report->count; i++)
        put_entry(table, report, report->findings[i], message_of(report->findings[i], &scratch));
    buffer_release(&scratch);
    return (struct tally){report->errors, report->count - report->errors};
}

struct tally put_report(struct buffer *out, const struct report *report)
{
    struct table table = {.selection = &settings.selection, .out = out};
    bool is_for_people = format_is("github") || wants_prose();
    if (format_is("sarif"))
        put_sarif_start(out, report);
    if (format_is("junit"))
        put_junit_start(out, report);
    struct tally tally = is_for_people && !report->verbose ? put_causes(&table, report)
                                                           : put_findings(&table, report);
    table_end(&table);
    put(out, format_is("sarif") ? "]}]}\n" : "");
    put(out, format_is("junit") ? "</testsuite>\n</testsuites>\n" : "");
    table_release(&table);
    return tally;
}
