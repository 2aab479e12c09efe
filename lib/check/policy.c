/* Policy files: settings, one a line, and waivers. eltool-policy(5) has the format. */
#include <bsd/vis.h>
#include <ctype.h>

#include "check/checker.h"

#define BLANKS " \t"

struct policy {
    struct eltool_checker *checker;
    struct arena *arena;
    const char *path;
    size_t line;
    struct eltool_error *error;
};

#define reject(policy, ...) fail((policy)->error, ELTOOL_INVALID, NULL, __VA_ARGS__)

/* ---- Words ---- */

static const char *next_word(struct arena *arena, const char **rest, const char *ends)
{
    size_t length = strcspn(*rest, ends);
    const char *word = arena_copy(arena, *rest, length);
    *rest += length + strspn(*rest + length, BLANKS);
    return word;
}

struct quotes {
    const char *opening, *closing;
};

/* NULL unless the text starts with a quote, as it is typed or as a word processor sets it. */
static const struct quotes *quotes_at(const char *text)
{
    static const struct quotes pairs[] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (starts_with(text, pairs[i].opening))
            return &pairs[i];
    return NULL;
}

/* A word whose start may be in quotes, and then hold spaces. NULL if the quote is not closed. */
static const char *next_quoted_word(struct arena *arena, const char **rest)
{
    const struct quotes *quotes = quotes_at(*rest);
    if (!quotes)
        return next_word(arena, rest, BLANKS);
    const char *start = *rest + strlen(quotes->opening), *end = strstr(start, quotes->closing);
    if (!end)
        return NULL;
    const char *quoted = arena_copy(arena, start, (size_t)(end - start));
    *rest = end + strlen(quotes->closing);
    return arena_join(arena, quoted, "", next_word(arena, rest, BLANKS));
}

static const char *without_quotes(struct arena *arena, const char *text)
{
    const struct quotes *quotes = quotes_at(text);
    const char *start = quotes ? text + strlen(quotes->opening) : NULL;
    const char *end = start ? strstr(start, quotes->closing) : NULL;
    return end && same_text(end, quotes->closing) ? arena_copy(arena, start, (size_t)(end - start))
                                                  : text;
}

/* ---- Waivers ---- */

static bool decode_globs(struct arena *arena, struct globs *globs)
{
    char *file = arena_new(arena, char, strlen(globs->file) + 1);
    char *subject = arena_new(arena, char, strlen(globs->subject) + 1);
    if (!file || !subject)
        return true;
    bool is_sound = strunvis(file, globs->file) >= 0 && strunvis(subject, globs->subject) >= 0;
    *globs = (struct globs){file, subject};
    return is_sound;
}

static bool is_reason(const char *text)
{
    return text[strspn(text, "#" BLANKS)];
}

/* The verbatim reading may still be right, so a fault here only gives the advice. Or else NULL. */
static const char *read_quoted_globs(struct arena *arena, struct waiver *waiver, const char *rest)
{
    struct globs globs = {.file = next_quoted_word(arena, &rest)};
    if (!globs.file || !(globs.subject = next_quoted_word(arena, &rest)))
        return "close its quote, or remove it";
    if (!is_reason(rest))
        return "give a reason after its two globs";
    if (decode_globs(arena, &globs))
        waiver->unquoted = globs;
    return NULL;
}

static const char *advice_on(struct arena *arena, struct globs globs)
{
    const char *both = arena_join(arena, globs.file, "", globs.subject);
    if (strpbrk(both, "\"'`") || strstr(both, "«") || strstr(both, "„"))
        return "put straight quotes around a whole glob, or remove it";
    if (strpbrk(both, ",|"))
        return "a glob is not a list, so write a waiver for each name, or remove it";
    return "remove it";
}

static struct eltool_finding unused_waiver(const struct policy *policy, const struct rule *rule,
                                           struct globs globs, const char *advice)
{
    static const struct eltool_rule unused = {
        .name = "unused-waiver", .explanation = "A waiver in the policy matches nothing."};
    struct arena *arena = policy->arena;
    struct eltool_finding finding = {
        &unused,
        policy->path,
        globs.subject,
        .statement = arena_printf(arena, "the waiver of %s on line %zu matches nothing",
                                  rule->public.name, policy->line),
        .advice = advice ? advice : advice_on(arena, globs),
        .cause = arena_printf(arena, "%s:%zu", unused.name, policy->line)};
    finding.message = arena_join(arena, finding.statement, "; ", finding.advice);
    return finding;
}

static bool read_waiver(const struct policy *policy, const char *rest)
{
    struct arena *arena = policy->arena;
    const char *name = without_quotes(arena, next_word(arena, &rest, BLANKS)), *globs = rest;
    struct waiver waiver = {rule_named(name), .verbatim.file = next_word(arena, &rest, BLANKS)};
    waiver.verbatim.subject = next_word(arena, &rest, BLANKS);
    if (*name && !waiver.rule)
        return reject_rule("rule", name, policy->error);
    if (!is_reason(rest))
        return reject(policy, "a waiver needs a reason: waive RULE FILE-GLOB SUBJECT-GLOB REASON");
    /* What eltool has written is never quoted, but a name there may start with a quote. */
    bool is_quoted = (quotes_at(waiver.verbatim.file) || quotes_at(waiver.verbatim.subject)) &&
                     !starts_with(rest, WRITTEN_REASON);
    const char *advice = is_quoted ? read_quoted_globs(arena, &waiver, globs) : NULL;
    if (matches_glob("*[!\\\\]\\\\", waiver.verbatim.file) ||
        !decode_globs(arena, &waiver.verbatim))
        return reject(policy, "a backslash starts \\t, \\n, \\\\ or \\xNN; a space is \\x20");
    waiver.if_unused = unused_waiver(
        policy, waiver.rule, waiver.unquoted.file ? waiver.unquoted : waiver.verbatim, advice);
    list_add(arena, &policy->checker->waivers, waiver);
    return true;
}

/* ---- Settings ---- */

/* A value may be followed by a comment, and may keep the quotes that a shell needed. */
static const char *bare_value(struct arena *arena, const char *value)
{
    size_t length = 0;
    for (size_t i = 0;
         value[i] && !(value[i] == '#' && (!i || isblank((unsigned char)value[i - 1]))); i++)
        length = isblank((unsigned char)value[i]) ? length : i + 1;
    return without_quotes(arena, arena_copy(arena, value, length));
}

static bool read_line(const struct policy *policy, const char *rest, eltool_setting_visitor *visit,
                      void *data)
{
    rest += strspn(rest, BLANKS);
    if (!*rest || *rest == '#')
        return true;
    rest += starts_with(rest, "--") ? strlen("--") : 0;
    const char *name = next_word(policy->arena, &rest, BLANKS "=");
    rest += *rest == '=' ? 1 + strspn(rest + 1, BLANKS) : 0;
    if (same_text(name, "waive"))
        return read_waiver(policy, rest);
    /* As in `name += value` and `name : value`, where the operator would join the value. */
    if (rest[strspn(rest, "+:?")] == '=' || starts_with(rest, ": "))
        return reject(policy, "only = may stand between %s and its value", name);
    struct eltool_setting setting = {name, bare_value(policy->arena, rest), policy->line};
    if (!arena_held(policy->arena, NULL, policy->error))
        return false;
    return visit ? visit(&setting, data, policy->error)
                 : eltool_checker_set(policy->checker, name, setting.value, policy->error);
}

bool eltool_checker_read_policy(struct eltool_checker *checker, struct eltool_target *target,
                                const char *path, eltool_setting_visitor *visit, void *data,
                                struct eltool_error *error)
{
    struct arena *arena = &checker->arena;
    struct policy policy = {checker, arena, arena_text(arena, path), .error = error};
    const char *text = root_read_text(&target->root, arena, path, error);
    if (!text && error->status == ELTOOL_WRONG_KIND)
        return fail(error, ELTOOL_WRONG_KIND, path, "is not a policy; it must be UTF-8 text");
    if (!text)
        return false;
    text_list lines = split_lines(arena, text);
    checker->has_report = false;
    for (policy.line = 1; policy.line <= lines.count; policy.line++)
        if (!read_line(&policy, lines.items[policy.line - 1], visit, data))
            return arena_held(arena, path, error) &&
                   fail(error, error->status, path, "line %zu: %s", policy.line, error->message);
    return arena_held(arena, path, error);
}
