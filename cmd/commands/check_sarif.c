/* SARIF 2.1.0, with all that GitHub's code scanning asks for. */
#include <ctype.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "commands/check.h"

/* In a message, a single brace starts a placeholder. */
static void put_text(struct buffer *out, const char *key, const char *text)
{
    struct buffer doubled = {0};
    for (; *text; text++) {
        put_char(&doubled, *text);
        if (*text == '{' || *text == '}')
            put_char(&doubled, *text);
    }
    put_format(out, ",\"%s\":{\"text\":", key);
    put_quoted(out, buffer_text(&doubled), SYNTAX_JSON);
    put_char(out, '}');
    buffer_release(&doubled);
}

static void put_rule(struct buffer *out, const struct eltool_rule *rule)
{
    struct buffer help = {0};
    put_format(&help, "%s Each result says how to fix it; see %s in eltool-rules(7).",
               rule->explanation, rule->name);
    put_format(out, "\n{\"id\":\"%s\",\"defaultConfiguration\":{\"level\":\"%s\"}", rule->name,
               rule->is_error ? "error" : "warning");
    put_text(out, "shortDescription", rule->explanation);
    put_text(out, "fullDescription", rule->explanation);
    put_text(out, "help", buffer_text(&help));
    put_char(out, '}');
    buffer_release(&help);
}

void put_sarif_start(struct buffer *out, const struct report *report)
{
    const struct eltool_rule *rule;
    put(out,
        "{\"$schema\":\"https://json.schemastore.org/"
        "sarif-2.1.0.json\",\"version\":\"2.1.0\",\"runs\":[{\n"
        "\"tool\":{\"driver\":{\"name\":\"eltool\",\"version\":\"" ELTOOL_VERSION "\",\"rules\":[");
    for (size_t i = 0; (rule = eltool_rule_at(i)); i++) {
        put(out, i ? "," : "");
        put_rule(out, rule);
    }
    put_format(out, "]}},\n\"invocations\":[{\"executionSuccessful\":%s}],\n\"results\":[",
               report->is_whole ? "true" : "false");
}

/* FNV-1a of what a waiver would name. GitHub follows an alert by this, so it must never change. */
static uint64_t fingerprint_of(const struct eltool_finding *finding)
{
    const char *const parts[] = {finding->rule->name, finding->file, finding->subject};
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (size_t k = 0, size = strlen(parts[i]) + 1; k < size; k++)
            hash = (hash ^ (unsigned char)parts[i][k]) * UINT64_C(0x100000001b3);
    return hash;
}

const char *existing_file(const struct eltool_finding *finding, struct buffer *scratch)
{
    struct stat status;
    if (!finding->package)
        return finding->file;
    bool is_folder = stat(finding->package, &status) == 0 && S_ISDIR(status.st_mode);
    scratch->used = 0;
    put_format(scratch, "%s%s", finding->package, is_folder ? "/index.json" : "");
    return buffer_text(scratch);
}

const char *member_of(const struct eltool_finding *finding)
{
    const char *rest = finding->package ? finding->file + strlen(finding->package) : "";
    rest += strspn(rest, "/");
    return *rest ? rest : NULL;
}

/* An ELF file has no lines, but code scanning shows no result without a line. */
static void put_location(struct buffer *out, const char *file)
{
    put_format(out, ",\"locations\":[{\"physicalLocation\":{\"artifactLocation\":{\"uri\":\"%s",
               *file == '/' ? "file://" : "");
    for (const unsigned char *byte = (const unsigned char *)file; *byte; byte++)
        put_format(out, isalnum(*byte) || strchr("/._~-+", *byte) ? "%c" : "%%%02X", *byte);
    put(out, "\"},\"region\":{\"startLine\":1,\"startColumn\":1,\"endLine\":1,\"endColumn\":1}}}]");
}

void put_sarif_result(struct buffer *out, const struct eltool_finding *finding, const char *message)
{
    put_format(out, "\n{\"ruleId\":\"%s\",\"level\":\"%s\"", finding->rule->name,
               severity_of(finding));
    struct buffer scratch = {0};
    const char *member = member_of(finding);
    put_format(&scratch, "%s%s%s", member ? member : "", member ? ": " : "", message);
    put_text(out, "message", buffer_text(&scratch));
    put_location(out, existing_file(finding, &scratch));
    buffer_release(&scratch);
    put_format(out, ",\"partialFingerprints\":{\"primaryLocationLineHash\":\"%016" PRIx64 ":1\"}",
               fingerprint_of(finding));
    put(out, ",\"properties\":{\"subject\":");
    put_quoted(out, finding->subject, SYNTAX_JSON);
    put(out, ",\"cause\":");
    put_quoted(out, finding->cause, SYNTAX_JSON);
    put(out, "}}");
}
