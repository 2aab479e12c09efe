#include "commands/check_policy.h"

#include <bsd/vis.h>
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define BLANKS " \t"
#include "commands/check_written.h"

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

/* ---- Quotes ---- */

struct quotes {
    const char *opening, *closing;
};

/* NULL unless the text starts with a quote, as it is typed or as a word processor sets it. */
static const struct quotes *quotes_at(const char *text)
{
    static const struct quotes pairs[] = {{"\"", "\""}, {"'", "'"}, {"`", "`"}, {"“", "”"},
                                          {"‘", "’"},   {"„", "“"}, {"”", "”"}, {"«", "»"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (!strncmp(text, pairs[i].opening, strlen(pairs[i].opening)))
            return &pairs[i];
    return NULL;
}

static char *without_quotes(char *text)
{
    const struct quotes *quotes = quotes_at(text);
    if (!quotes)
        return text;
    char *inside = text + strlen(quotes->opening);
    size_t length = strlen(inside), closing = strlen(quotes->closing);
    if (length < closing || strcmp(inside + length - closing, quotes->closing) != 0)
        return text;
    inside[length - closing] = '\0';
    return inside;
}

/* ---- Waivers ---- */

static const char *skip_word(const char *text)
{
    text += strcspn(text, BLANKS);
    return text + strspn(text, BLANKS);
}

/*
 * A word as a shell reads it: a space in quotes or after a backslash is part of it. Gives NULL if
 * a quote is not closed, and otherwise memory that the caller frees.
 */
static char *next_shell_word(const char **rest)
{
    const struct quotes *quotes = quotes_at(*rest);
    const char *at = *rest;
    struct buffer word = {0};
    if (quotes) {
        at += strlen(quotes->opening);
        const char *end = strstr(at, quotes->closing);
        if (!end)
            return NULL;
        put_bytes(&word, at, (size_t)(end - at));
        at = end + strlen(quotes->closing);
    }
    for (; *at && !isblank((unsigned char)*at); at++) {
        if (*at == '\\' && at[1] == '\\')
            put_char(&word, *at++);
        else if (*at == '\\' && at[1] == ' ')
            at++;
        put_char(&word, *at);
    }
    *rest = at + strspn(at, BLANKS);
    char *text = copy_or_exit(buffer_text(&word));
    buffer_release(&word);
    return text;
}

static bool decode_globs(struct globs globs)
{
    return strunvis(globs.file, globs.file) >= 0 && strunvis(globs.subject, globs.subject) >= 0;
}

static bool is_reason(const char *text)
{
    return text[strspn(text, "#" BLANKS)];
}

/* What eltool writes is never quoted, but a name in it may start with a quote. */
static bool seems_quoted(const char *file)
{
    const char *subject = skip_word(file), *reason = skip_word(subject);
    bool escapes_space = memmem(file, (size_t)(reason - file), "\\ ", 2);
    if (!strncmp(reason, WRITTEN_REASON, strlen(WRITTEN_REASON)))
        return false;
    return quotes_at(file) || quotes_at(subject) || escapes_space;
}

/* The verbatim reading may still be the right one, so a fault here only changes the advice. */
static void read_quoted_globs(struct waiver *waiver, const char *rest)
{
    struct globs globs = {.file = next_shell_word(&rest)};
    globs.subject = globs.file ? next_shell_word(&rest) : NULL;
    if (!globs.subject) {
        waiver->advice = "close its quote, or remove it";
    } else if (!is_reason(rest)) {
        waiver->advice = "give a reason after its two globs";
    } else if (!decode_globs(globs)) {
        waiver->advice = "a backslash starts \\t, \\n, \\\\ or \\xNN";
    } else {
        waiver->unquoted = globs;
        return;
    }
    free(globs.file);
    free(globs.subject);
}

static const char *advice_on(struct globs globs)
{
    if (quotes_at(globs.file) || quotes_at(globs.subject))
        return "remove it, or the quotes if they are not part of a name";
    if (strpbrk(globs.file, "\"'") || strpbrk(globs.subject, "\"'"))
        return "put quotes around a whole glob, or remove it";
    if (strpbrk(globs.file, ",|") || strpbrk(globs.subject, ",|"))
        return "a glob is not a list, so write a waiver for each name, or remove it";
    return "remove it";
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
    const char *rule = without_quotes(next_word(&rest, BLANKS));
    if (*rule && !is_rule(rule))
        reject(policy, "unknown rule '%s'%s", rule,
               suggest_rule(&(struct suggestion){.typed = rule}));
    if (!is_reason(skip_word(skip_word(rest))))
        reject(policy, "a waiver needs a reason: waive RULE FILE-GLOB SUBJECT-GLOB REASON");
    struct waivers *waivers = &policy->waivers;
    waivers->items = room_for_one_more(waivers->items, waivers->count, sizeof *waivers->items);
    struct waiver *waiver = &waivers->items[waivers->count++];
    *waiver = (struct waiver){.rule = rule, .line = policy->line};
    if (seems_quoted(rest))
        read_quoted_globs(waiver, rest);
    waiver->verbatim.file = next_word(&rest, BLANKS);
    waiver->verbatim.subject = next_word(&rest, BLANKS);
    if (!decode_globs(waiver->verbatim))
        reject(policy, "a backslash starts \\t, \\n, \\\\ or \\xNN");
    if (!waiver->advice)
        waiver->advice = advice_on(waiver->unquoted.file ? waiver->unquoted : waiver->verbatim);
}

/* ---- Options ---- */

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

/* A policy comes with the tree that it judges, so it may not write files or start other work. */
static bool is_for_command_line_only(const char *name)
{
    return is_among(name, (const char *const[]){"policy", "write-waivers", "list-rules",
                                                "files-from", "help", "version", NULL});
}

/* A value may be followed by a comment, and may keep the quotes that a shell needed. */
static char *bare_value(char *value)
{
    size_t length = 0;
    for (size_t i = 0;
         value[i] && !(value[i] == '#' && (!i || isblank((unsigned char)value[i - 1]))); i++)
        length = isblank((unsigned char)value[i]) ? length : i + 1;
    value[length] = '\0';
    return without_quotes(value);
}

/* As in `name += value` and `name : value`, where it would become part of the value. */
static bool starts_with_operator(const char *value)
{
    return value[strspn(value, "+:?")] == '=' || !strncmp(value, ": ", 2);
}

static bool takes_one_value(const struct option_spec *spec)
{
    return (spec->text && !spec->list) || spec->number ||
           is_among(spec->name,
                    (const char *const[]){"baseline", "fail-on", "page-size", "profile", NULL});
}

/* A folder that is absent is no fault, but one such as "a, b" was meant to be two. */
static bool seems_another_kind_of_list(const char *path_list)
{
    char *folders = copy_or_exit(path_list), *rest = folders;
    bool seems = false;
    for (const char *folder; (folder = strsep(&rest, ":;"));)
        seems |= strpbrk(folder, ", \"'[") && access(folder, F_OK) != 0;
    free(folders);
    return seems;
}

/* What is allowed, but would have no effect and give no sign of it. */
static void doubt_option(const struct policy *policy, const struct option_spec *spec,
                         const char *value, size_t earlier_line)
{
    if (earlier_line && takes_one_value(spec))
        complain_of_setting(policy, "%s takes one value, so this replaces that of line %zu",
                            spec->name, earlier_line);
    if (!strcmp(spec->name, "library-path") && seems_another_kind_of_list(value))
        complain_of_setting(policy, "library-path is split at colons only, and its commas, spaces "
                                    "and quotes are part of a folder's name");
}

static size_t find_option(const struct policy *policy, const char *name,
                          const struct option_spec *specs[MOST_OPTIONS])
{
    struct suggestion suggestion = {.typed = name};
    offer(&suggestion, "waive");
    for (size_t i = all_options(settings.command, specs); i--;) {
        if (!strcmp(specs[i]->name, name))
            return i;
        offer(&suggestion, specs[i]->name);
    }
    reject(policy, "unknown option '%s'%s", name, did_you_mean(&suggestion));
}

static void read_option(struct policy *policy, const char *name, char *value)
{
    const struct option_spec *specs[MOST_OPTIONS];
    size_t index = find_option(policy, name, specs);
    const struct option_spec *spec = specs[index];
    if (is_for_command_line_only(name))
        reject(policy, "%s belongs on the command line", name);
    if (starts_with_operator(value))
        reject(policy, "only = may stand between %s and its value", name);
    value = bare_value(value);
    if (!*value == !!spec->argument && !spec->implied)
        reject(policy, spec->argument ? "%s needs a value" : "%s takes no value", name);
    if ((spec->take || !was_given(spec)) && !store_option(spec, *value ? value : NULL))
        reject(policy, "%s needs a whole number above 0, not '%s'", name, value);
    doubt_option(policy, spec, value, policy->option_lines[index]);
    policy->option_lines[index] = policy->line;
}

/* ---- The file ---- */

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

void release_policy(struct policy *policy)
{
    for (size_t i = 0; i < policy->waivers.count; i++) {
        free(policy->waivers.items[i].unquoted.file);
        free(policy->waivers.items[i].unquoted.subject);
    }
    free(policy->waivers.items);
    free(policy->text);
}
