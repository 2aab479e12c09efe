#include "process/search.h"

#include <bsd/string.h>
#include <errno.h>

#include "elf/linkage.h"
#include "system/folders.h"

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
    else if (process->root_steps > MOST_ROOT_STEPS)
        (void)fail(&process->failure, ELTOOL_LIMIT, process->program->public.path,
                   "its search paths are too long: more than %d names to follow under the root",
                   MOST_ROOT_STEPS);
    search->ended |= process_failed(process);
    return !search->ended;
}

void note_attempt(const struct search *search, const char *path, enum eltool_found_by list,
                  const struct module *owner, enum verdict verdict, struct reason reason)
{
    static const enum eltool_outcome outcomes[] = {
        [VERDICT_TAKE] = ELTOOL_OUTCOME_TAKEN,       [VERDICT_ABSENT] = ELTOOL_OUTCOME_ABSENT,
        [VERDICT_PASS] = ELTOOL_OUTCOME_PASSED_OVER, [VERDICT_ABANDON] = ELTOOL_OUTCOME_PASSED_OVER,
        [VERDICT_FATAL] = ELTOOL_OUTCOME_FATAL,
    };
    if (!search->visit)
        return;
    struct attempt attempt = {
        {path, list, public_of(owner), outcomes[verdict], reason_in_full(search->process, reason)},
        reason};
    search->visit(&attempt.public, search->data);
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

static bool is_wanted(const struct search *search, struct object *object)
{
    if (search->wanted_version && !object_defines_version(object, search->wanted_version))
        return false;
    return !search->wanted_symbol ||
           object_exports(object, search->wanted_symbol, &search->process->arena);
}

/* What the user has put into the process, such as a host, has its libraries from this machine. */
static bool is_asked_by_package(const struct search *search, enum eltool_found_by list)
{
    if (list == ELTOOL_FOUND_BY_LIBRARY_PATH || search->kind == ELTOOL_NEED_PRELOAD ||
        search->kind == ELTOOL_NEED_DLOPEN)
        return false;
    for (const struct module *user = search->requester; user; user = user->parent) {
        if (user->binary && is_member_of_a_package(user->binary->id))
            return true;
        if (user->public.found_by == ELTOOL_FOUND_BY_LIBRARY_PATH ||
            user->public.need_kind == ELTOOL_NEED_PRELOAD)
            return false;
    }
    return false;
}

static bool is_only_on_this_machine(const struct search *search, const struct candidate *candidate,
                                    enum eltool_found_by list)
{
    const struct eltool_process *process = search->process;
    const struct stand_in *stand_in = process->target->stand_in;
    return stand_in && candidate->binary && !is_member_of_a_package(candidate->binary->id) &&
           is_asked_by_package(search, list) &&
           !stand_in->has_library(stand_in->data, process->loader, candidate->binary,
                                  candidate->path);
}

enum verdict try_path(struct search *search, const char *path, enum eltool_found_by list,
                      const struct module *owner)
{
    struct eltool_process *process = search->process;
    struct candidate candidate;
    struct reason reason = {0};
    if (!may_probe(search, PATH_COST) ||
        !target_probe(process->target, path, &candidate, &process->failure))
        return VERDICT_ABANDON;
    process->root_steps += candidate.steps;
    if (is_only_on_this_machine(search, &candidate, list))
        candidate = (struct candidate){.failure = ENOENT};
    enum verdict verdict = process->rules->judge(process, &candidate, search->by_dlopen, &reason);
    if (verdict == VERDICT_TAKE && !is_wanted(search, candidate.binary->object))
        verdict = VERDICT_PASS;
    note_attempt(search, candidate.path ? candidate.path : path, list, owner, verdict, reason);
    if (verdict == VERDICT_TAKE || verdict == VERDICT_FATAL)
        end_search(search, &candidate, path, list);
    if (verdict == VERDICT_FATAL)
        search->refusal = reason;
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
    const char *first_name; /* that the folder was searched for */
};

/* The count includes this visit. NULL if memory has run out. */
static const struct folder_visits *count_visit(const struct search *search,
                                               const struct folder *folder)
{
    struct eltool_process *process = search->process;
    struct folder_visits *visits = map_get_bytes(&process->folder_visits, &folder, sizeof folder);
    if (!visits && (visits = arena_new(&process->arena, struct folder_visits, 1))) {
        *visits = (struct folder_visits){folder, .first_name = search->name};
        map_add_bytes(&process->arena, &process->folder_visits, &visits->folder, sizeof folder,
                      visits);
    }
    if (visits)
        visits->count++;
    return visits;
}

/* After a miss glibc tests the folder by its path less the last slash, which for / is empty. */
static bool is_lost(struct search *search, const struct folder_visits *visits)
{
    struct eltool_process *process = search->process;
    const struct root *root = &process->target->root;
    const char *folder = visits->folder->path;
    struct found found;
    if (!process->traits->loses_top_folder || !same_text(root_strip(root, folder), "/") ||
        same_text(visits->first_name, search->name))
        return false;
    return root_find(root, say(process, "%s%s", folder, visits->first_name), &found) != 0;
}

static void pass_over_lost(struct search *search, const char *path, enum eltool_found_by list,
                           const struct module *owner)
{
    struct found found;
    if (search->visit && !root_find(&search->process->target->root, path, &found))
        note_attempt(
            search, path, list, owner, VERDICT_PASS,
            (struct reason){
                .text = "lies in /, which glibc before 2.38 takes for absent after one miss"});
}

static enum verdict try_places(struct search *search, const struct folder_visits *visits,
                               enum eltool_found_by list, const struct module *owner)
{
    const struct folder *folder = visits->folder;
    char path[PATH_MAX + 1];
    enum verdict verdict = VERDICT_ABSENT;
    if (!folder->places.count && search->visit)
        note_attempt(search, joined(path, folder->path, search->name), list, owner, verdict,
                     (struct reason){"no such folder", .is_sentence = true});
    for (size_t i = 0; i < folder->places.count && !search->ended; i++) {
        joined(path, folder->places.items[i], search->name);
        if (i + 1 == folder->places.count && is_lost(search, visits))
            pass_over_lost(search, path, list, owner);
        else
            verdict = try_path(search, path, list, owner);
    }
    return verdict;
}

/* A process pays as if it were first in the folder, so that no limit depends on other processes. */
static enum verdict try_folder(struct search *search, struct folder *folder,
                               enum eltool_found_by list, const struct module *owner)
{
    struct eltool_process *process = search->process;
    const struct folder_visits *visits = count_visit(search, folder);
    if (!visits)
        return VERDICT_ABANDON;
    examine_folder(process->loader, folder);
    if (visits->count == 1)
        process->root_steps += folder->examination_steps;
    if (search->visit || !folder_lacks(process->loader, folder, search->name))
        return try_places(search, visits, list, owner);
    if (visits->count < SEARCHES_BEFORE_LISTING && may_probe(search, PATH_COST) && folder->steps)
        process->root_steps += folder->steps + 1;
    return VERDICT_ABSENT;
}

void try_folders(struct search *search, folder_list folders, enum eltool_found_by list,
                 const struct module *owner)
{
    list_each (folder, folders)
        if (!may_probe(search, FOLDER_COST) ||
            try_folder(search, *folder, list, owner) == VERDICT_ABANDON)
            return;
}

struct module *with_paths(struct eltool_process *process, struct module *module)
{
    const struct dynamic *dynamic = &module->object->dynamic;
    if (!module->paths_read && (dynamic->rpath || dynamic->runpath))
        process->rules->read_paths(process, module);
    module->paths_read = true;
    return module;
}

bool is_typed_path(const char *name, enum eltool_need_kind kind)
{
    return kind == ELTOOL_NEED_DLOPEN && strchr(name, '/') && *name != '$';
}

/* Under a root the folder is resolved, so that the typed `..` is not taken for the target's. */
const char *path_as_opened(struct eltool_process *process, const char *typed)
{
    const struct root *root = &process->target->root;
    const char *name = base_name(typed);
    struct found folder;
    if (!root->length ||
        root_find_typed(root, say(process, "%.*s.", (int)(name - typed), typed), &folder))
        return typed;
    return arena_join(&process->arena, folder.file.path, "/", name);
}

static void try_typed_path(struct search *search)
{
    struct found found;
    int failure = root_find_typed(&search->process->target->root, search->name, &found);
    try_path(search, failure ? search->name : found.file.path, ELTOOL_FOUND_BY_DIRECT, NULL);
    if (search->opened_as)
        search->opened_as = path_as_opened(search->process, search->name);
}

static void try_folders_of_package(struct search *search)
{
    struct eltool_process *process = search->process;
    folder_list folders = {0};
    if (search->ended || !process->target->stand_in)
        return;
    list_each (path, process->target->stand_in->folders)
        add_folder(process->loader, &process->arena, &folders, *path);
    try_folders(search, folders, ELTOOL_FOUND_BY_DEFAULT, NULL);
}

void run_search(struct search *search)
{
    const struct rules *rules = search->process->rules;
    if (is_typed_path(search->name, search->kind)) {
        try_typed_path(search);
        return;
    }
    search->name = rules->expand_name(search->process, search->requester, search->name);
    if (search->name && strchr(search->name, '/')) {
        try_path(search, search->name, ELTOOL_FOUND_BY_DIRECT, NULL);
    } else if (search->name) {
        rules->search(search);
        try_folders_of_package(search);
    }
}

struct found_library find_for_dlopen(struct eltool_process *process, struct module *caller,
                                     const char *name)
{
    const struct module *loaded = process->rules->find_loaded(process, name);
    if (loaded)
        return (struct found_library){loaded->public.path, loaded->object, loaded->public.found_by};
    struct search search = {.process = process,
                            .name = name,
                            .requester = searcher_for(process, caller),
                            .by_dlopen = true};
    run_search(&search);
    if (!search.found.binary || search.refusal.text)
        return (struct found_library){0};
    return (struct found_library){search.found.path, search.found.binary->object, search.found_by};
}

struct reason why_foreign(struct eltool_process *process, const struct binary *binary)
{
    const struct object *program = process->program->object;
    const unsigned char *head = binary->head.bytes;
    bool wide = program->word == 8;
    if (head[EI_CLASS] != program->header.e_ident[EI_CLASS])
        return (struct reason){.text = wide ? "is 32-bit, and the process 64-bit"
                                            : "is 64-bit, and the process 32-bit"};
    size_t flags = wide ? offsetof(Elf64_Ehdr, e_flags) : offsetof(Elf32_Ehdr, e_flags);
    if (machine_accepts(program->machine,
                        load16(head + offsetof(Elf64_Ehdr, e_machine), program->swapped),
                        load32(head + flags, program->swapped)))
        return (struct reason){0};
    const struct machine *other = binary->object ? binary->object->machine : NULL;
    return (struct reason){.text = say(process, "is built for %s, and the process for %s",
                                       other ? other->name : "another machine",
                                       program->machine->name)};
}

struct reason why_unusable(const struct binary *binary)
{
    const struct object *object = binary->object;
    if (!object)
        return (struct reason){binary->rejection, .advice = binary->advice};
    if (object_other_kind(object))
        return (struct reason){.text = object_other_kind(object)};
    if (object->dynamic.damage.status)
        return (struct reason){object->dynamic.damage.message, .is_sentence = true};
    return (struct reason){.text = object->dynamic.present ? NULL : "has no dynamic table"};
}

bool eltool_process_attempts(struct eltool_process *process, const struct eltool_object *object,
                             eltool_attempt_visitor *visit, void *data, struct eltool_error *error)
{
    struct search search = {.process = process,
                            .name = object->name,
                            .requester = module_of(object->needed_by),
                            .kind = object->need_kind,
                            .by_dlopen = module_of(object)->load->by_dlopen,
                            .visit = visit,
                            .data = data};
    if (object->needed_by && module_of(object) != process->interpreter &&
        !(process->running && object->need_kind == ELTOOL_NEED_DLOPEN))
        run_search(&search);
    return process_sound(process, error);
}
