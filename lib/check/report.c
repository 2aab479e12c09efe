/* How a rule tells what it has found. */
#include "check/check.h"

enum {
    MOST_FINDING_BYTES = 256 << 20
};

static bool has_room(struct check *check)
{
    if (check->finding_bytes <= MOST_FINDING_BYTES)
        return true;
    (void)fail(check->error, ELTOOL_LIMIT, check->path, "its findings take more than %d MiB",
               MOST_FINDING_BYTES >> 20);
    check->failed = true;
    check->findings.count = 0;
    return false;
}

/* What a rule may write to in place of a finding that could not be kept. */
static struct finding *lost_finding(void)
{
    static _Thread_local struct finding lost;
    return &lost;
}

static struct finding *add_finding(struct check *check, struct finding finding)
{
    finding.rule = check->rule;
    finding.file = check->path;
    finding.is_error = check->reports_errors;
    check->finding_bytes +=
        sizeof finding + strlen(finding.name) + strlen(finding.statement) + strlen(finding.advice);
    check->finding_bytes += finding.prefix ? strlen(finding.prefix) : 0;
    check->finding_bytes += finding.version ? strlen(finding.version) : 0;
    list_add(&check->arena, &check->findings, finding);
    return check->arena.exhausted ? lost_finding()
                                  : &check->findings.items[check->findings.count - 1];
}

struct finding *report(struct check *check, const char *subject, const char *advice,
                       const char *format, ...)
{
    if (!has_room(check))
        return lost_finding();
    va_list values;
    va_start(values, format);
    const char *statement = arena_vprintf(&check->arena, format, values);
    va_end(values);
    return add_finding(check, (struct finding){.name = arena_text(&check->arena, subject),
                                               .statement = statement,
                                               .advice = advice});
}

struct finding *report_symbol(struct check *check, struct about_symbol symbol, const char *advice,
                              const char *format, ...)
{
    if (!has_room(check))
        return lost_finding();
    va_list values;
    va_start(values, format);
    const char *rest = arena_vprintf(&check->arena, format, values);
    va_end(values);
    return add_finding(check, (struct finding){.name = arena_text(&check->arena, symbol.name),
                                               .version = arena_text(&check->arena, symbol.version),
                                               .prefix = symbol.prefix,
                                               .statement = rest,
                                               .advice = advice,
                                               .omits_version = symbol.omits_version});
}

const char *versioned(struct arena *arena, const char *name, const char *version)
{
    return version ? arena_join(arena, name, "@", version) : name;
}

static const char *kind_of_actor(const struct eltool_process *process, const struct module *module)
{
    if (module == process->program)
        return "the host";
    if (module->public.need_kind == ELTOOL_NEED_DLOPEN)
        return process->is_restart ? "its plugin" : "the host's plugin";
    return module->public.in_host ? "the host's library" : "its library";
}

const char *with_actor(struct check *check, const struct module *module, const char *verb)
{
    if (!module || module == check->process->file)
        return verb;
    return words(check, "%s %s %s", kind_of_actor(check->process, module), name_of(module), verb);
}

const char *cause_for_pair(struct check *check, const char *one, const char *other)
{
    bool in_order = strcmp(one, other) <= 0;
    return arena_join(&check->arena, in_order ? one : other, "+", in_order ? other : one);
}

static bool same_subject(const struct finding *a, const struct finding *b)
{
    return same_text(a->name, b->name) && same_text(a->version, b->version);
}

void blame_lone_subjects(struct check *check, size_t first)
{
    struct finding *findings = check->findings.items;
    for (size_t start = first, end = first; start < check->findings.count; start = end) {
        bool is_alone = true;
        for (; end < check->findings.count && findings[end].user == findings[start].user; end++)
            is_alone &= same_subject(&findings[end], &findings[start]);
        for (size_t i = start; is_alone && i < end; i++)
            if (findings[i].culprit == findings[i].user && !findings[i].cause)
                findings[i].cause = versioned(&check->arena, findings[i].name, findings[i].version);
    }
}
