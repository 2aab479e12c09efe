/* Trying paths for a library. The rules say which lists come in what order, and what to make of a
 * file. */
#include <bsd/string.h>

#include "loader/rules.h"

/* A folder that is known to lack the name costs a test, and a path that is tried a system call. */
enum {
    FOLDER_COST = 1,
    PATH_COST = 40,
    MOST_PROBE_COST = 500000 * PATH_COST,
    MOST_ROOT_STEPS = 5000000
};

static bool may_probe(struct search *search, unsigned cost)
{
    struct eltool_process *process = search->process;
    if ((process->probes += cost) > MOST_PROBE_COST)
        (void)fail(&process->failure, ELTOOL_LIMIT, process->program->public.path,
                   "its libraries and search paths are too many: more than %d paths to try, or %d "
                   "folders to pass",
                   MOST_PROBE_COST / PATH_COST, MOST_PROBE_COST);
    else if (*process->target->root.steps - process->earlier_root_steps > MOST_ROOT_STEPS)
        (void)fail(&process->failure, ELTOOL_LIMIT, process->program->public.path,
                   "its search paths are too long: more than %d names to follow under the root",
                   MOST_ROOT_STEPS);
    search->ended |= process_failed(process);
    return !search->ended;
}

void note_attempt(const struct search *search, const char *path, enum eltool_found_by list,
                  const struct module *owner, enum verdict verdict, const char *reason)
{
    static const enum eltool_outcome outcomes[] = {
        [VERDICT_TAKE] = ELTOOL_OUTCOME_TAKEN,       [VERDICT_ABSENT] = ELTOOL_OUTCOME_ABSENT,
        [VERDICT_PASS] = ELTOOL_OUTCOME_PASSED_OVER, [VERDICT_ABANDON] = ELTOOL_OUTCOME_PASSED_OVER,
        [VERDICT_FATAL] = ELTOOL_OUTCOME_FATAL,
    };
    struct eltool_attempt attempt = {path, list, public_of(owner), outcomes[verdict], reason};
    if (search->visit)
        search->visit(&attempt, search->data);
}

static void end_search(struct search *search, const struct candidate *found, const char *path,
                       enum eltool_found_by list)
{
    search->ended = true;
    search->found = *found;
    search->opened_as =
        same_text(path, found->path) ? found->path : arena_text(&search->process->arena, path);
    search->found_by = list;
}

enum verdict try_path(struct search *search, const char *path, enum eltool_found_by list,
                      const struct module *owner)
{
    struct eltool_process *process = search->process;
    struct candidate candidate;
    const char *reason = NULL;
    if (!may_probe(search, PATH_COST) ||
        !target_probe(process->target, path,
                      list == ELTOOL_FOUND_BY_CACHE && process->loader->has_own_cache, &candidate,
                      &process->failure))
        return VERDICT_ABANDON;
    enum verdict verdict = process->loader->rules->judge(process, &candidate, &reason);
    note_attempt(search, candidate.path ? candidate.path : path, list, owner, verdict, reason);
    if (verdict == VERDICT_TAKE || verdict == VERDICT_FATAL) {
        end_search(search, &candidate, path, list);
        search->refusal = verdict == VERDICT_FATAL ? reason : NULL;
    }
    return verdict;
}

/* A name too long for the buffer is still too long for the kernel once it is cut. */
static const char *joined(char path[PATH_MAX + 1], const char *folder, const char *name)
{
    size_t length = strlcpy(path, folder, PATH_MAX + 1);
    if (length < PATH_MAX)
        strlcpy(path + length, name, PATH_MAX + 1 - length);
    return path;
}

struct folder_visits {
    const struct folder *folder;
    uint64_t count;
};

/* How often the process has searched the folder, this time included. */
static uint64_t count_visit(struct eltool_process *process, const struct folder *folder)
{
    struct folder_visits *visits = map_get_bytes(&process->folder_visits, &folder, sizeof folder);
    if (!visits) {
        visits = arena_new(&process->arena, struct folder_visits, 1);
        if (!visits)
            return 1;
        visits->folder = folder;
        map_add_bytes(&process->arena, &process->folder_visits, &visits->folder, sizeof folder,
                      visits);
    }
    return ++visits->count;
}

/* It costs as if no other process had listed the folder, so the limit does not depend on them. */
static bool passes_by_listing(struct search *search, struct folder *folder)
{
    struct eltool_process *process = search->process;
    uint64_t visits = count_visit(process, folder);
    if (!folder_lacks(process->loader, folder, search->name))
        return false;
    if (visits < SEARCHES_BEFORE_LISTING)
        may_probe(search, PATH_COST);
    return true;
}

void try_each_folder(struct search *search, folder_list folders, enum eltool_found_by list,
                     const struct module *owner)
{
    char path[PATH_MAX + 1];
    list_each (folder, folders) {
        if (!may_probe(search, FOLDER_COST))
            return;
        text_list places = folder_places(search->process->loader, *folder);
        if (!search->visit && passes_by_listing(search, *folder))
            continue;
        enum verdict verdict = VERDICT_ABSENT;
        if (!places.count && search->visit)
            note_attempt(search, joined(path, (*folder)->path, search->name), list, owner, verdict,
                         "no such folder");
        for (size_t i = 0; i < places.count && !search->ended; i++)
            verdict = try_path(search, joined(path, places.items[i], search->name), list, owner);
        if (verdict == VERDICT_ABANDON)
            return;
    }
}

struct module *with_paths(struct eltool_process *process, struct module *module)
{
    const struct dynamic *dynamic = &module->object->dynamic;
    if (!module->paths_read && (dynamic->rpath || dynamic->runpath))
        process->loader->rules->read_paths(process, module);
    module->paths_read = true;
    return module;
}

void run_search(struct search *search)
{
    struct eltool_process *process = search->process;
    const struct rules *rules = process->loader->rules;
    if (!(search->name = rules->expand_name(process, search->requester, search->name)))
        return;
    if (strchr(search->name, '/'))
        try_path(search, search->name, ELTOOL_FOUND_BY_DIRECT, NULL);
    else
        rules->search(search);
}

const char *why_foreign(struct eltool_process *process, const struct binary *binary)
{
    const struct object *program = process->program->object;
    const unsigned char *head = binary->head.bytes;
    if (head[EI_CLASS] != program->header.e_ident[EI_CLASS])
        return program->word == 8 ? "is 32-bit, and the process 64-bit"
                                  : "is 64-bit, and the process 32-bit";
    size_t flags =
        program->word == 8 ? offsetof(Elf64_Ehdr, e_flags) : offsetof(Elf32_Ehdr, e_flags);
    if (machine_accepts(program->machine,
                        load16(head + offsetof(Elf64_Ehdr, e_machine), program->swapped),
                        load32(head + flags, program->swapped)))
        return NULL;
    const struct machine *other = binary->object ? binary->object->machine : NULL;
    return say(process, "is built for %s, and the process for %s",
               other ? other->name : "another machine", program->machine->name);
}

const char *why_unusable(struct eltool_process *process, const struct binary *binary)
{
    struct eltool_error error;
    const struct object *object = binary->object;
    if (!object)
        return binary->failure.message;
    if (!object_is_loadable(object, &error))
        return arena_copy(&process->arena, error.message, strcspn(error.message, ";"));
    return object->dynamic.present ? NULL : "has no dynamic table";
}

bool eltool_process_attempts(struct eltool_process *process, const struct eltool_object *object,
                             eltool_attempt_visitor *visit, void *data, struct eltool_error *error)
{
    struct search search = {.process = process,
                            .name = object->name,
                            .requester = module_of(object->needed_by),
                            .kind = object->need_kind,
                            .visit = visit,
                            .data = data};
    if (object->needed_by && module_of(object) != process->interpreter)
        run_search(&search);
    return process_sound(process, error);
}
