/* The findings in each format. */
#include "commands/check.h"

enum {
    MOST_EXAMPLES = 3,
    ROOM_FOR_EXAMPLES = 40, /* in bytes, after which no other example is added */
    MOST_SHOWN_BY_GITHUB = 5000,
    MOST_TAKEN_BY_GITHUB = 25000 /* results in one run of SARIF */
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

/* The length of the folder that all the sorted paths lie in. */
static size_t common_folder(const char *const *paths, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; paths[0][i] && paths[0][i] == paths[count - 1][i]; i++)
        length = paths[0][i] == '/' ? i + 1 : length;
    return length;
}

struct examples {
    const char *const *texts;
    size_t count;
    const char *noun, *told; /* the second is in the entry already */
    size_t skipped;          /* bytes at the start of each text */
    bool are_symbols;
};

static void put_examples(struct buffer *out, struct examples examples)
{
    struct buffer source = {0};
    size_t start = out->used, shown = 0;
    put_format(out, "%zu %s, also ", examples.count, examples.noun);
    for (size_t i = 0;
         i < examples.count && shown < MOST_EXAMPLES && out->used - start < ROOM_FOR_EXAMPLES;
         i++) {
        const char *text = examples.texts[i];
        if (!strcmp(text, examples.told))
            continue;
        put(out, shown++ ? ", " : "");
        put(out, examples.are_symbols && settings.demangle ? demangled(&source, text)
                                                           : text + examples.skipped);
    }
    put(out, shown + 1 < examples.count ? ", ..." : "");
    buffer_release(&source);
}

/* The first finding's statement, the extent of the other findings, and then the advice. */
static const char *summary_of(const struct eltool_cause *cause, struct buffer *scratch)
{
    const struct eltool_finding *first = cause->findings[0];
    if (cause->subject_count == 1 && cause->file_count == 1)
        return message_of(first, scratch);
    scratch->used = 0;
    put_demangled(scratch, first, first->statement);
    put(scratch, " (");
    if (cause->subject_count > 1)
        put_examples(scratch, (struct examples){cause->subjects, cause->subject_count,
                                                first->symbol ? "symbols" : "names", first->subject,
                                                .are_symbols = first->symbol});
    put(scratch, cause->subject_count > 1 && cause->file_count > 1 ? "; in " : "");
    if (cause->file_count > 1)
        put_examples(scratch,
                     (struct examples){cause->files, cause->file_count, "files", first->file,
                                       .skipped = common_folder(cause->files, cause->file_count)});
    put_format(scratch, "); %s", first->advice);
    return buffer_text(scratch);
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
    struct buffer scratch = {0};
    put_format(out, "::%s file=", severity_of(finding));
    put_for_github(out, existing_file(finding, &scratch), "%:,");
    put_format(out, ",title=%s::", finding->rule->name);
    if (member_of(finding)) {
        put_for_github(out, member_of(finding), "%");
        put(out, ": ");
    }
    buffer_release(&scratch);
    put_for_github(out, message, "%");
    put_char(out, '\n');
}

/* One case stands for the run itself, so that a clean report is not empty. */
static void put_junit_start(struct buffer *out, const struct report *report)
{
    bool trouble = !report->is_whole;
    size_t errors = report->summary->errors, count = errors + report->summary->warnings;
    put_format(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"eltool check\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\">\n"
        "<testcase classname=\"eltool check\" name=\"every file is checked\">%s</testcase>\n",
        count + 1, report->warnings_fail ? count : errors, trouble,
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

struct writer {
    const struct report *report;
    struct table table;
    struct buffer scratch;
    size_t errors, warnings; /* the entries so far */
};

static void put_entry(struct writer *writer, const struct eltool_finding *finding,
                      const char *message)
{
    struct buffer *out = writer->table.out;
    if (format_is("sarif")) {
        if (writer->errors + writer->warnings == MOST_TAKEN_BY_GITHUB)
            return;
        put(out, writer->errors + writer->warnings ? "," : "");
        put_sarif_result(out, finding, message);
    } else if (format_is("junit")) {
        put_junit_case(out, finding, message, finding->is_error || writer->report->warnings_fail);
    } else if (format_is("github")) {
        put_annotation(out, finding, message);
    } else if (wants_prose()) {
        put_line(out, finding, message);
    } else {
        table_row(&writer->table,
                  (struct cell[]){text_cell(finding->file), text_cell(finding->rule->name),
                                  text_cell(severity_of(finding)), text_cell(finding->subject),
                                  text_cell(message), text_cell(finding->cause)});
    }
    ++*(finding->is_error ? &writer->errors : &writer->warnings);
}

static void put_cause(const struct eltool_cause *cause, void *data)
{
    struct writer *writer = data;
    put_entry(writer, cause->findings[0], summary_of(cause, &writer->scratch));
}

static void put_finding(const struct eltool_finding *finding, void *data)
{
    struct writer *writer = data;
    put_entry(writer, finding, message_of(finding, &writer->scratch));
}

static void put_count(struct buffer *out, size_t count, const char *noun, const char *after)
{
    put_format(out, "%zu %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

void write_report(const struct report *report)
{
    struct eltool_error error;
    struct buffer out = {.drain = write_to_stdout, .colored = settings.colored};
    struct writer writer = {report, .table = {.selection = &settings.selection, .out = &out}};
    if (format_is("sarif"))
        put_sarif_start(&out, report);
    if (format_is("junit"))
        put_junit_start(&out, report);
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, &out);
    bool are_too_many = format_is("sarif") &&
                        report->summary->errors + report->summary->warnings > MOST_SHOWN_BY_GITHUB;
    if (are_too_many || ((format_is("github") || wants_prose()) && !report->verbose))
        exit_unless(eltool_checker_causes(report->checker, put_cause, &writer, &error), &error);
    else
        exit_unless(eltool_checker_findings(report->checker, put_finding, &writer, &error), &error);
    if (are_too_many && writer.errors + writer.warnings == MOST_TAKEN_BY_GITHUB)
        complain(NULL, "SARIF has only the first %d causes, which is all that GitHub takes",
                 MOST_TAKEN_BY_GITHUB);
    table_end(&writer.table);
    put(&out, format_is("sarif") ? "]}]}\n" : "");
    put(&out, format_is("junit") ? "</testsuite>\n</testsuites>\n" : "");
    if (writer.errors + writer.warnings && settings.selection.on_terminal) {
        put_char(&out, '\n');
        put_count(&out, writer.errors, "error", " and ");
        put_count(&out, writer.warnings, "warning", " in ");
        put_count(&out, report->summary->files, "file", "\n");
    }
    write_to_stdout(&out);
    table_release(&writer.table);
    buffer_release(&writer.scratch);
    buffer_release(&out);
}
