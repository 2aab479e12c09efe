/* Running the rules on a file, and gathering the findings of all files. */
#include <errno.h>
#include <stdlib.h>

#include "check/baseline.h"
#include "process/build.h"

enum {
    MOST_FINDING_BYTES = 256 << 20
};

struct eltool_checker *eltool_checker_open(struct eltool_error *error)
{
    struct eltool_checker *checker = arena_bootstrap(sizeof *checker);
    if (checker)
        pthread_mutex_init(&checker->lock, NULL);
    else
        set_system_error(error, NULL, ENOMEM);
    return checker;
}

void eltool_checker_close(struct eltool_checker *checker)
{
    if (!checker)
        return;
    pthread_mutex_destroy(&checker->lock);
    arena_release(&checker->results);
    arena_release(&checker->arena);
}

bool rule_is_on(const struct eltool_checker *checker, enum rule_id id)
{
    const struct eltool_rule *rule = &rules[id].public;
    if (checker->choices[id] == RULE_DISABLED || rule->option)
        return checker->choices[id] != RULE_DISABLED && checker->has_setting[id];
    return checker->choices[id] != RULE_AS_USUAL || same_text(rule->group, "default");
}

struct finding *report(struct check *check, const char *subject, const char *format, ...)
{
    static _Thread_local struct finding lost;
    const struct eltool_rule *rule = &rules[check->rule].public;
    if (check->finding_bytes > MOST_FINDING_BYTES) {
        check->failed = !fail(check->error, ELTOOL_LIMIT, check->path,
                              "its findings take more than %d MiB", MOST_FINDING_BYTES >> 20);
        check->findings.count = 0;
        return &lost;
    }
    va_list values;
    va_start(values, format);
    struct eltool_finding finding = {
        .rule = rule,
        .file = check->path,
        .subject = arena_text(&check->arena, subject),
        .message = arena_vprintf(&check->arena, format, values),
        .is_error = rule->is_error || check->checker->choices[check->rule] == RULE_ENABLED_BY_NAME};
    va_end(values);
    check->finding_bytes +=
        sizeof(struct finding) + strlen(finding.subject) + strlen(finding.message);
    list_add(&check->arena, &check->findings, (struct finding){.public = finding});
    return check->arena.exhausted ? &lost : &check->findings.items[check->findings.count - 1];
}

const char *versioned(struct check *check, const char *name, const char *version)
{
    return version ? arena_printf(&check->arena, "%s@%s", name, version) : name;
}

const char *actor(struct check *check, const struct module *module)
{
    if (module == check->process->file)
        return "";
    const char *role = module->public.in_host ? "the host's library" : "its library";
    return arena_printf(&check->arena, "%s %s ",
                        module == check->process->program ? "the host" : role, name_of(module));
}

/* Damage that stops the analysis is what the check is there to find. */
static bool report_damage(struct check *check, const struct eltool_process *process)
{
    const struct eltool_error *error = &process->failure;
    if (error->status != ELTOOL_MALFORMED)
        return false;
    const char *path = failure_path(process);
    bool own =
        same_text(path, process->file_operand.candidate.path) || same_text(path, check->path);
    check->rule = own ? RULE_MALFORMED : RULE_BAD_LIBRARY;
    if (!rule_is_on(check->checker, check->rule))
        return false;
    const char *advice = process->failure_advice;
    report(check, base_name(own ? check->path : path), "%s%s%s; %s", own ? "" : path,
           own ? "" : ": ", error->message, advice && *advice ? advice : "link it again");
    return true;
}

static bool run_rules(struct check *check)
{
    struct eltool_process *process = check->process;
    if (process)
        read_standings(check);
    for (check->rule = 0; check->rule < RULE_COUNT && !check->failed && !check->arena.exhausted;
         check->rule++) {
        const struct rule *rule = &rules[check->rule];
        if (rule_is_on(check->checker, check->rule) &&
            (!rule->needs_process || (process && !process_failed(process))))
            rule->run(check);
    }
    return !check->failed;
}

/* Where no process can be modelled, the rules about the file alone still apply. */
static bool check_alone(struct check *check, struct eltool_process *process)
{
    const struct binary *file = process->file_operand.candidate.binary;
    struct object *object = file ? file->object : NULL;
    if (object && object->kind == ELTOOL_KIND_DEBUG_INFO)
        return true;
    check->object = object;
    bool loadable = object && !object_other_kind(object) && !object->dynamic.damage.status;
    if (loadable && !run_rules(check))
        fail_process(process, check->error);
    else if (loadable && !object->dynamic.needs.count &&
             process->failure.status == ELTOOL_UNSUPPORTED)
        return true;
    return report_damage(check, process) || process_sound(process, check->error);
}

static bool misses_nothing(const struct check *check)
{
    list_each (finding, check->findings)
        if (((const struct rule *)finding->public.rule)->finds_missing_part)
            return false;
    return true;
}

static const char *excuse_for(struct check *check, const struct object *object, const char *library)
{
    return arena_printf(&check->arena, "%jx %jx %s", (uintmax_t)object->file.status.id.words[0],
                        (uintmax_t)object->file.status.id.words[1], library);
}

void depends_on_loader(struct check *check, struct finding *finding, const char *library)
{
    if (check->in_folder && check->object->kind == ELTOOL_KIND_LIBRARY)
        finding->excuse = excuse_for(check, check->object, library);
}

static void vouch(struct check *check, const struct module *module, const char *library)
{
    struct eltool_checker *checker = check->checker;
    const char *excuse = excuse_for(check, module->object, library);
    if (!map_get(&checker->excuses, excuse))
        map_add(&checker->results, &checker->excuses, arena_text(&checker->results, excuse),
                checker);
}

static void vouch_for_libraries(struct check *check)
{
    bool by_name = rule_is_on(check->checker, RULE_ALLOWED_LIBRARIES);
    list_each (module, check->process->modules) {
        if (standing_of(check, *module) != STANDING_IN_TREE)
            continue;
        vouch(check, *module, "");
        for (const struct eltool_need *need = (*module)->public.needs; by_name && need;
             need = need->next)
            if (is_allowed(check, need))
                vouch(check, *module, need->name);
    }
}

static bool hand_in(struct check *check)
{
    struct eltool_checker *checker = check->checker;
    struct arena *results = &checker->results;
    pthread_mutex_lock(&checker->lock);
    list_each (finding, check->findings) {
        struct finding *kept = arena_new(results, struct finding, 1);
        if (!kept)
            break;
        *kept = *finding;
        kept->public.file = arena_text(results, finding->public.file);
        kept->public.subject = arena_text(results, finding->public.subject);
        kept->public.message = arena_text(results, finding->public.message);
        kept->excuse = arena_text(results, finding->excuse);
        list_add(results, &checker->findings, kept);
    }
    if (check->standings && !check->failed && misses_nothing(check))
        vouch_for_libraries(check);
    bool held = !results->exhausted && !check->arena.exhausted;
    pthread_mutex_unlock(&checker->lock);
    return held || fail_memory(check->error, check->path);
}

static bool has_its_settings(const struct eltool_checker *checker, struct eltool_error *error)
{
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (checker->choices[i] == RULE_ENABLED_BY_NAME && rules[i].public.option &&
            !checker->has_setting[i])
            return fail(error, ELTOOL_INVALID, NULL, "the rule %s needs --%s", rules[i].public.name,
                        rules[i].public.option);
    return true;
}

static bool check_process(struct check *check, struct eltool_process *process)
{
    check->process = process;
    check->object = process->file->object;
    if (!run_rules(check))
        fail_process(process, check->error);
    if (!process_failed(process) && !check->findings.count)
        return true;
    if (process_answered(process, check->error))
        return true;
    /* What is found in a file that is being written is no answer. */
    if (process->target->known.is_stale)
        check->findings.count = 0;
    check->failed = true;
    return report_damage(check, process);
}

bool eltool_checker_check(struct eltool_checker *checker, struct eltool_target *target,
                          const char *path, struct eltool_error *error)
{
    struct check check = {.checker = checker, .path = path, .error = error};
    struct eltool_process *process = build_process(target, path);
    if (!process)
        return fail_memory(error, path);
    bool done =
        process_failed(process) ? check_alone(&check, process) : check_process(&check, process);
    done = hand_in(&check) && done;
    eltool_process_close(process);
    arena_release(&check.arena);
    return done;
}

static int compare_findings(const void *left, const void *right)
{
    const struct eltool_finding *a = &(*(struct finding *const *)left)->public,
                                *b = &(*(struct finding *const *)right)->public;
    int order = strcmp(a->file, b->file);
    if (!order)
        order = strcmp(a->rule->name, b->rule->name);
    if (!order)
        order = strcmp(a->subject, b->subject);
    return order ? order : strcmp(a->message, b->message);
}

static bool still_stands(const struct eltool_checker *checker, const struct finding *finding)
{
    return !(finding->excuse && map_get(&checker->excuses, finding->excuse)) &&
           !(finding->predecessor && finding->closeness < finding->predecessor->best_closeness);
}

bool eltool_checker_findings(struct eltool_checker *checker, eltool_finding_visitor *visit,
                             void *data, struct eltool_error *error)
{
    struct check rest = {.checker = checker, .error = error, .rule = RULE_EXPORTS};
    if (!has_its_settings(checker, error))
        return false;
    if (rule_is_on(checker, RULE_EXPORTS))
        report_vanished_libraries(&rest);
    bool held = hand_in(&rest);
    arena_release(&rest.arena);
    if (!held)
        return false;
    if (checker->findings.count)
        qsort(checker->findings.items, checker->findings.count, sizeof(struct finding *),
              compare_findings);
    list_each (finding, checker->findings) {
        bool repeated =
            finding > checker->findings.items && compare_findings(finding - 1, finding) == 0;
        if (!repeated && still_stands(checker, *finding))
            visit(&(*finding)->public, data);
    }
    return true;
}
