/* The findings in each format. */
#include <ctype.h>
#include <stdlib.h>

#include "commands/check.h"

/* With -C, the message has the source name in place of the symbol's. */
static const char *message_of(const struct eltool_finding *finding, struct buffer *scratch)
{
    struct buffer source = {0};
    if (!settings.demangle || !finding->symbol)
        return finding->message;
    scratch->used = 0;
    put_bytes(scratch, finding->message, finding->symbol_offset);
    put(scratch, demangled(&source, finding->symbol));
    put(scratch, finding->message + finding->symbol_offset + strlen(finding->symbol));
    buffer_release(&source);
    return buffer_text(scratch);
}

/* A log has one line for each finding. On a terminal the message is wrapped below the rest. */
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

static void put_sarif_start(struct buffer *out, const struct report *report)
{
    const struct eltool_rule *rule;
    put(out,
        "{\"$schema\":\"https://json.schemastore.org/"
        "sarif-2.1.0.json\",\"version\":\"2.1.0\",\"runs\":[{\n"
        "\"tool\":{\"driver\":{\"name\":\"eltool\",\"version\":\"" ELTOOL_VERSION "\",\"rules\":[");
    for (size_t i = 0; (rule = eltool_rule_at(i)); i++) {
        put_format(out,
                   "%s\n{\"id\":\"%s\",\"defaultConfiguration\":{\"level\":\"%s\"},"
                   "\"shortDescription\":{\"text\":",
                   i ? "," : "", rule->name, rule->is_error ? "error" : "warning");
        put_quoted(out, rule->explanation, SYNTAX_JSON);
        put(out, "}}");
    }
    put_format(out, "]}},\n\"invocations\":[{\"executionSuccessful\":%s}],\n\"results\":[",
               report->outcome.status == EXIT_TROUBLE ? "false" : "true");
}

static void put_sarif_result(struct buffer *out, const struct eltool_finding *finding,
                             const char *message)
{
    put_format(out,
               "\n{\"ruleId\":\"%s\",\"level\":\"%s\",\"message\":{\"text\":", finding->rule->name,
               severity_of(finding));
    put_quoted(out, message, SYNTAX_JSON);
    put_format(out, "},\"locations\":[{\"physicalLocation\":{\"artifactLocation\":{\"uri\":\"%s",
               *finding->file == '/' ? "file://" : "");
    for (const unsigned char *byte = (const unsigned char *)finding->file; *byte; byte++)
        put_format(out, isalnum(*byte) || strchr("/._~-+", *byte) ? "%c" : "%%%02X", *byte);
    put(out, "\"}}}],\"properties\":{\"subject\":");
    put_quoted(out, finding->subject, SYNTAX_JSON);
    put(out, "}}");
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

static void put_finding(struct table *table, const struct report *report, size_t index,
                        const char *message)
{
    const struct eltool_finding *finding = report->findings[index];
    if (format_is("sarif")) {
        put(table->out, index ? "," : "");
        put_sarif_result(table->out, finding, message);
    } else if (format_is("junit")) {
        put_junit_case(table->out, finding, message, finding->is_error || report->warnings_fail);
    } else if (format_is("github")) {
        put_annotation(table->out, finding, message);
    } else if (wants_prose()) {
        put_line(table->out, finding, message);
    } else {
        table_row(table, (struct cell[]){text_cell(finding->file), text_cell(finding->rule->name),
                                         text_cell(severity_of(finding)),
                                         text_cell(finding->subject), text_cell(message)});
    }
}

void put_report(struct buffer *out, const struct report *report)
{
    struct table table = {.selection = &settings.selection, .out = out};
    struct buffer scratch = {0};
    if (format_is("sarif"))
        put_sarif_start(out, report);
    if (format_is("junit"))
        put_junit_start(out, report);
    for (size_t i = 0; i < report->count; i++)
        put_finding(&table, report, i, message_of(report->findings[i], &scratch));
    table_end(&table);
    put(out, format_is("sarif") ? "]}]}\n" : "");
    put(out, format_is("junit") ? "</testsuite>\n</testsuites>\n" : "");
    table_release(&table);
    buffer_release(&scratch);
}
