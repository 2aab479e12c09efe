/* Policy files: long options, one a line, and waivers. eltool-policy(5) has the format. */
#include <bsd/vis.h>
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/check.h"

#define BLANKS " \t"

enum {
    LARGEST_POLICY = 64 << 20
};

char *read_whole_file(const char *path)
{
    FILE *stream = fopen(path, "re");
    struct buffer text = {0};
    int failure = stream ? 0 : errno;
    while (!failure && !feof(stream)) {
        size_t size = fread(buffer_room(&text, BUFSIZ), 1, BUFSIZ, stream);
        if (ferror(stream) || memchr(text.data + text.used, 0, size) || text.used > LARGEST_POLICY)
            failure = ferror(stream) ? errno : EILSEQ;
        text.used += size;
    }
    if (stream)
        fclose(stream);
    if (!failure)
        return (char *)buffer_text(&text);
    buffer_release(&text);
    errno = failure;
    return NULL;
}

void complain_of_setting(const struct policy *policy, const char *format, ...)
{
    char message[2 * sizeof(struct eltool_error)];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (policy->line)
        complain(policy->path, "line %zu: %s", policy->line, message);
    else
        complain(NULL, "%s", message);
}

const char *suggest_rule(struct suggestion *suggestion)
{
    const struct eltool_rule *rule;
    for (size_t i = 0; (rule = eltool_rule_at(i)); i++) {
        offer(suggestion, rule->name);
        if (rule->group)
            offer(suggestion, rule->group);
    }
    return suggestion->best ? did_you_mean(suggestion) : "; see 'eltool check --list-rules'";
}

static char *next_word(char **rest, const char *ends)
{
    char *word = *rest;
    *rest += strcspn(word, ends);
    char *end = *rest;
    *rest += strspn(*rest, BLANKS);
    if (**rest == '=' && strchr(ends, '='))
        *rest += 1 + strspn(*rest + 1, BLANKS);
    *end = '\0';
    return word;
}

static const char *next_glob(const struct policy *policy, char **rest)
{
    char *glob = next_word(rest, BLANKS);
    if (strunvis(glob, glob) < 0)
        reject(policy, "a backslash starts \\t, \\n, \\\\ or \\xNN");
    return glob;
}

static bool is_rule(const char *name)
{
    const struct eltool_rule *rule;
    for (size_t i = 0; (rule = eltool_rule_at(i)); i++)
        if (!strcmp(rule->name, name))
            return true;
    return false;
}

static void read_waiver(struct policy *policy, char *rest)
{
    struct waiver waiver = {.rule = next_word(&rest, BLANKS), .line = policy->line};
    waiver.file = next_glob(policy, &rest);
    waiver.subject = next_glob(policy, &rest);
    if (*waiver.rule && !is_rule(waiver.rule))
        reject(policy, "unknown rule '%s'%s", waiver.rule,
               suggest_rule(&(struct suggestion){.typed = waiver.rule}));
    if (!rest[strspn(rest, "#" BLANKS)])
        reject(policy, "a waiver needs a reason: waive RULE FILE-GLOB SUBJECT-GLOB REASON");
    policy->waivers = room_for_one_more(policy->waivers, policy->waiver_count, sizeof waiver);
    policy->waivers[policy->waiver_count++] = waiver;
}

/* A policy comes with the tree that it judges, so it may not write files or start other work. */
static bool is_for_command_line_only(const char *name)
{
    static const char *const names[] = {"policy",     "write-waivers", "list-rules",
                                        "files-from", "help",          "version"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(names[i], name))
            return true;
    return false;
}

/* A value may be followed by a comment, and may keep the quotes that a shell needed. */
static char *bare_value(char *value)
{
    size_t length = 0;
    for (size_t i = 0;
         value[i] && !(value[i] == '#' && (!i || isblank((unsigned char)value[i - 1]))); i++)
        length = isblank((unsigned char)value[i]) ? length : i + 1;
    bool quoted = length >= 2 && strchr("'\"", value[0]) && value[length - 1] == value[0];
    value[length - quoted] = '\0';
    return value + quoted;
}

static void read_option(struct policy *policy, const char *name, char *value)
{
    const struct option_spec *specs[MOST_OPTIONS], *spec = NULL;
    struct suggestion suggestion = {.typed = name};
    offer(&suggestion, "waive");
    for (size_t i = all_options(settings.command, specs); i--;) {
        offer(&suggestion, specs[i]->name);
        spec = strcmp(specs[i]->name, name) ? spec : specs[i];
    }
    if (!spec)
        reject(policy, "unknown option '%s'%s", name, did_you_mean(&suggestion));
    if (is_for_command_line_only(name))
        reject(policy, "%s belongs on the command line", name);
    value = bare_value(value);
    if (!*value == !!spec->argument && !spec->implied)
        reject(policy, spec->argument ? "%s needs a value" : "%s takes no value", name);
    if ((spec->take || !was_given(spec)) && !store_option(spec, *value ? value : NULL))
        reject(policy, "%s needs a whole number above 0, not '%s'", name, value);
}

static void read_line(struct policy *policy, char *line)
{
    line += strspn(line, BLANKS);
    if (!*line || *line == '#')
        return;
    line += strncmp(line, "--", 2) ? 0 : 2;
    const char *name = next_word(&line, BLANKS "=");
    if (!strcmp(name, "waive"))
        read_waiver(policy, line);
    else
        read_option(policy, name, line);
}

void read_policy(struct policy *policy)
{
    char *rest = policy->text = read_whole_file(policy->path);
    if (!rest) {
        complain(policy->path, "%s",
                 errno == EILSEQ ? "is not a policy; it must be UTF-8 text" : strerror(errno));
        exit(EXIT_TROUBLE);
    }
    rest += strncmp(rest, "\xef\xbb\xbf", 3) ? 0 : 3;
    for (policy->line = 1; *rest; policy->line++) {
        char *line = rest, *end = rest + strcspn(rest, "\r\n");
        rest = end + (*end == '\r');
        rest += *rest == '\n';
        *end = '\0';
        read_line(policy, line);
    }
    policy->line = 0;
}

static const char *without_dot(const char *path)
{
    while (!strncmp(path, "./", 2))
        path += 2;
    return path;
}

bool is_waived(struct policy *policy, const struct eltool_finding *finding)
{
    bool waived = false;
    for (size_t i = 0; i < policy->waiver_count; i++) {
        struct waiver *waiver = &policy->waivers[i];
        if (!strcmp(waiver->rule, finding->rule->name) &&
            fnmatch(waiver->subject, finding->subject, FNM_NOESCAPE) == 0 &&
            fnmatch(without_dot(waiver->file), without_dot(finding->file), FNM_NOESCAPE) == 0)
            waived = waiver->used = true;
    }
    return waived;
}

/* A glob that matches just this text. */
static void put_literal(struct buffer *out, const char *text)
{
    put(out, *text ? " " : " *");
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (strchr("*?[", *byte))
            put_format(out, "[%c]", *byte);
        else
            put_format(out, isgraph(*byte) && *byte != '\\' ? "%c" : "\\x%02x", *byte);
    }
}

void put_waiver(struct buffer *out, const struct eltool_finding *finding)
{
    put_format(out, "waive %s", finding->rule->name);
    put_literal(out, finding->file);
    put_literal(out, finding->subject);
    put(out, " known when the gate was adopted\n");
}
