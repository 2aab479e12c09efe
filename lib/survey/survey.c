/* The members of an artifact, the libraries in their processes, and the links between the two. */
#include <stdlib.h>

#include "platform/lacks.h"
#include "process/build.h"
#include "process/undefined.h"
#include "survey/file_names.h"
#include "survey/steps.h"

/* The first path in sorted order stays, so that nothing depends on the order of the threads. */
static struct library *find_library(struct survey *survey, const struct binary *binary,
                                    const char *path)
{
    struct arena *arena = &survey->arena;
    struct library *library = map_get_bytes(&survey->libraries, &binary->id, sizeof binary->id);
    if (!library && (library = arena_new(arena, struct library, 1))) {
        library->id = binary->id;
        library->soname = arena_text(arena, binary->object->dynamic.soname);
        map_add_bytes(arena, &survey->libraries, &library->id, sizeof library->id, library);
    }
    if (library && (!library->path || strcmp(path, library->path) < 0))
        library->path = arena_text(arena, path);
    return library;
}

struct library *library_of(struct survey *survey, const struct module *module)
{
    pthread_mutex_lock(&survey->lock);
    struct library *library = find_library(survey, module->binary, module->public.path);
    pthread_mutex_unlock(&survey->lock);
    return library;
}

const char *shared_name(struct survey *survey, const char *name)
{
    pthread_mutex_lock(&survey->lock);
    const char *shared = map_get(&survey->names, name);
    if (!shared) {
        shared = arena_text(&survey->arena, name);
        map_add(&survey->arena, &survey->names, shared, shared);
    }
    pthread_mutex_unlock(&survey->lock);
    return shared;
}

static bool join_survey(struct survey *survey, struct member *member, const struct candidate *file)
{
    struct library *library = member->library = find_library(survey, file->binary, file->path);
    size_t count = survey->members.count;
    if (library)
        list_add(&survey->arena, &survey->members, member);
    if (!library || survey->members.count == count)
        return false;
    if (!library->member || strcmp(member->path, library->member->path) < 0)
        library->member = member;
    return true;
}

/* A package's own file name says what the package is for, and not what each file is for. */
static const char *path_in_package(const struct artifact *artifact, const struct member *member)
{
    const char *package =
        artifact->package ? strstr(member->path, base_name(artifact->package)) : NULL;
    if (artifact->whole_package && starts_with(member->path, artifact->whole_package))
        return member->path + strlen(artifact->whole_package);
    return package ? package + strlen(base_name(artifact->package)) : member->name;
}

struct member *add_member(struct survey *survey, struct eltool_process *process, size_t order)
{
    const struct candidate *file = &process->file_operand.candidate;
    struct member *member = arena_bootstrap(sizeof *member);
    process->arena.exhausted |= !member;
    if (!member)
        return NULL;
    member->input = survey->artifact->files.items[order];
    member->order = order;
    member->path = member->input.path = arena_text(&member->arena, member->input.path);
    member->name = base_name(member->path);
    member->kind = file->binary->object->kind;
    member->mode = file->binary->mode;
    member->machine = file->binary->object->machine;
    member->fit =
        fit_of_file(&survey->artifact->platform, path_in_package(survey->artifact, member),
                    file->binary->object, &member->arena);
    if (member->input.is_found && !member->fit.is_certain && !is_in_program_folder(member->path) &&
        is_firmware(path_below_operand(survey->artifact, member->path), file->binary->object,
                    member->mode))
        member->fit = (struct fit){.built_for = "no operating system"};
    if (is_in_android_package(member->path))
        member->fit = (struct fit){"Android", .is_in_android_package = true};
    pthread_mutex_lock(&survey->lock);
    bool has_joined = join_survey(survey, member, file);
    pthread_mutex_unlock(&survey->lock);
    if (has_joined)
        return member;
    process->arena.exhausted = true;
    arena_release(&member->arena);
    return NULL;
}

struct object *reopen_member(const struct member *member, struct eltool_target *target,
                             struct arena *asker)
{
    struct eltool_error error;
    struct found found;
    if (root_find_typed(&target->root, member->path, &found))
        return NULL;
    struct object *object = object_open(&found.file, &error);
    if (!object)
        keep_lack_of_memory(asker, &error);
    return object;
}

/* ---- Links ---- */

static int compare_members(const void *left, const void *right)
{
    return strcmp((*(struct member *const *)left)->path, (*(struct member *const *)right)->path);
}

static void add_name(struct survey *survey, const char *name, struct member *member)
{
    member_list *members =
        map_record(&survey->arena, &survey->by_name, name, strlen(name), member_list);
    if (!members)
        return;
    if (members->count)
        members->items[0]->has_namesake = member->has_namesake = true;
    list_add(&survey->arena, members, member);
}

void index_members(struct survey *survey)
{
    list_sort(survey->members, compare_members);
    list_each (each, survey->members) {
        struct member *member = *each;
        const char *soname = member->library->soname;

        if (member->kind != ELTOOL_KIND_LIBRARY)
            continue;
        add_name(survey, member->name, member);
        if (soname && !same_text(soname, member->name))
            add_name(survey, soname, member);
        if (!member->input.is_of_another_package) {
            map_add(&survey->arena, &survey->shipped, member->name, member);
            map_add(&survey->arena, &survey->shipped, soname ? soname : member->name, member);
        }
    }
}

struct member *member_at(const struct survey *survey, const char *path)
{
    const struct member *key = &(struct member){.path = path};
    struct member **found = !survey->members.count
                                ? NULL
                                : bsearch(&key, survey->members.items, survey->members.count,
                                          sizeof(struct member *), compare_members);
    return found ? *found : NULL;
}

member_list members_called(const struct survey *survey, const char *name)
{
    const member_list *members = map_get(&survey->by_name, name);
    return members ? *members : (member_list){0};
}

bool has_library_called(const struct survey *survey, const struct member *user, const char *name)
{
    member_list members = members_called(survey, name);
    list_each (member, members)
        if ((*member)->machine == user->machine)
            return true;
    return false;
}

void link_programs(struct survey *survey)
{
    list_each (member, survey->members) {
        list_each (library, (*member)->loads) {
            (*library)->program = (*library)->program ? (*library)->program : *member;
            if ((*member)->can_open)
                list_add(&survey->arena, &(*library)->opening_programs, *member);
        }
    }
}

static void note_needer(struct member *needer, library_list libraries)
{
    list_each (library, libraries)
        if (!(*library)->needer && *library != needer->library)
            (*library)->needer = needer;
}

void link_needers(struct survey *survey)
{
    list_each (member, survey->members)
        note_needer(*member, (*member)->placement.needs);
    /* A library of the system may stand between two of the artifact. */
    list_each (member, survey->members)
        note_needer(*member, (*member)->loads);
}

/* ---- What a member's process holds and lacks ---- */

/* A library may get a shipped library through the search path of a host that is not here. */
struct platform platform_of(const struct survey *survey, const struct member *member)
{
    struct platform platform = survey->artifact->platform;
    const char *archive = member->input.archive;
    platform.is_plugin = member->kind == ELTOOL_KIND_LIBRARY && !is_made_for_linking(member);
    platform.leads_to_dependency = member->leads_to_dependency;
    platform.module_for = python_of_module(member->name);
    platform.is_for_another_machine =
        archive && !survey->target->foreign && member->machine &&
        !is_native_machine(member->machine) &&
        (machine_named_in(archive, member->machine) == NAMES_THIS_MACHINE ||
         machine_named_in(path_below_operand(survey->artifact, member->path), member->machine) ==
             NAMES_THIS_MACHINE);
    platform.shipped =
        member->kind == ELTOOL_KIND_LIBRARY && platform.dependencies && !member->leads_to_dependency
            ? NULL
            : &survey->shipped;
    return platform;
}

struct platform platform_for(const struct survey *survey, const struct member *member,
                             const struct placement *placement)
{
    struct platform platform = platform_of(survey, member);
    platform.absent_host = placement->lead.host && !placement->lead.embeds_interpreter
                               ? NULL
                               : placement->lead.convention;
    platform.has_no_host = member->kind == ELTOOL_KIND_LIBRARY && !placement->lead.host;
    platform.lacks_program = placement->lead.evidence == EVIDENCE_EXPORTS &&
                             placement->lead.opener->kind == ELTOOL_KIND_LIBRARY &&
                             same_text(placement->hosting.host, placement->lead.host);
    return platform;
}

static void add_library(struct survey *survey, struct member *member, library_list *list,
                        const struct module *module)
{
    struct library *library = find_library(survey, module->binary, module->public.path);
    if (library)
        list_add(&member->arena, list, library);
}

static int compare_lacks(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct lack));
}

static struct lack lack_of(struct survey *survey, const struct module *user, const char *name)
{
    return (struct lack){shared_name(survey, name), library_of(survey, user)};
}

static void note_lacks(struct survey *survey, struct member *member, struct placement *placement,
                       struct eltool_process *process, const struct platform *platform)
{
    undefined_list missing = missing_symbols(platform, process);
    list_reserve(&member->arena, &placement->lacks, missing.count);
    list_each (each, missing)
        list_add(&member->arena, &placement->lacks,
                 lack_of(survey, each->user, each->reference->name));
    list_each (problem, process->problems)
        if (problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY && is_fault(platform, process, problem))
            list_add(&member->arena, &placement->lacks,
                     lack_of(survey, problem->object, problem->subject));
    list_sort(placement->lacks, compare_lacks);
}

void fill_placement(struct survey *survey, struct member *member, struct placement *placement,
                    struct eltool_process *process)
{
    struct platform platform = platform_for(survey, member, placement);
    if (placement->faults)
        note_lacks(survey, member, placement, process, &platform);
    pthread_mutex_lock(&survey->lock);
    list_each (module, process->file->dependencies)
        add_library(survey, member, &placement->needs, *module);
    list_each (module, last_load(process)->local_scope) {
        if (*module != process->file && is_bound_for_file(process, *module))
            add_library(survey, member, &placement->loads, *module);
        if ((*module)->load->by_dlopen && (*module)->tls_is_static)
            add_library(survey, member, &placement->static_tls, *module);
    }
    pthread_mutex_unlock(&survey->lock);
}

void link_loaders(struct survey *survey)
{
    list_each (member, survey->members)
        list_each (library, (*member)->placement.loads)
            if ((*library)->member)
                list_add(&survey->arena, &(*library)->loaders, *member);
}

bool is_in_named_folder(const struct survey *survey, struct eltool_target *target,
                        const struct member *member)
{
    struct found real;
    if (member->input.is_found || !survey->artifact->named_folders.count)
        return member->input.is_found;
    return !root_find_real(&target->root, member->path, &real) &&
           lies_in_named_folder(survey->artifact, real.file.path);
}

static bool has_lack(const struct member *member, struct lack lack)
{
    const struct placement *placement = &member->placement;
    return placement->lacks.count && bsearch(&lack, placement->lacks.items, placement->lacks.count,
                                             sizeof lack, compare_lacks);
}

static bool has_loader_without(const struct member *member, struct lack lack)
{
    list_each (loader, member->library->loaders)
        if (!has_lack(*loader, lack))
            return member->kind == ELTOOL_KIND_LIBRARY;
    return false;
}

bool is_supplied_by_others(struct survey *survey, const struct member *member,
                           const struct eltool_process *process, const struct module *user,
                           const char *name)
{
    return member->library->loaders.count &&
           has_loader_without(member, lack_of(survey, user, name)) &&
           is_in_named_folder(survey, process->target, member);
}

bool is_shipped_for_others(const struct survey *survey, const struct member *member,
                           struct eltool_target *target, const char *name)
{
    list_each (loader, member->library->loaders)
        list_each (library, (*loader)->placement.loads)
            if ((*library)->member && (same_text((*library)->soname, name) ||
                                       same_text(base_name((*library)->path), name)))
                return is_in_named_folder(survey, target, member);
    return false;
}

text_list symbols_nothing_supplies(const struct member *member, struct arena *arena)
{
    text_list names = {0};
    list_each (name, member->lacking_symbols) {
        struct lack lack = {*name, member->library};
        bool is_repeat = names.count && names.items[names.count - 1] == *name;
        if (!is_repeat && has_lack(member, lack) && !has_loader_without(member, lack))
            list_add(arena, &names, *name);
    }
    return names;
}
