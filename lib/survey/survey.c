#include "survey/survey.h"

#include <stdlib.h>

#include "process/undefined.h"

void open_survey(struct survey *survey)
{
    pthread_mutex_init(&survey->lock, NULL);
    survey->conventions = read_conventions(&survey->arena);
}

void close_survey(struct survey *survey)
{
    list_each (member, survey->members)
        arena_release(&(*member)->arena);
    pthread_mutex_destroy(&survey->lock);
    arena_release(&survey->arena);
}

/* The first path in sorted order stays, so that nothing depends on the order of the threads. */
static struct library *find_library(struct survey *survey, const struct module *module)
{
    struct arena *arena = &survey->arena;
    const struct file_id *id = &module->binary->id;
    struct library *library = map_get_bytes(&survey->libraries, id, sizeof *id);
    if (!library && (library = arena_new(arena, struct library, 1))) {
        library->id = *id;
        library->soname = arena_text(arena, module->object->dynamic.soname);
        map_add_bytes(arena, &survey->libraries, &library->id, sizeof *id, library);
    }
    if (library && (!library->path || strcmp(module->public.path, library->path) < 0))
        library->path = arena_text(arena, module->public.path);
    return library;
}

struct library *library_of(struct survey *survey, const struct module *module)
{
    pthread_mutex_lock(&survey->lock);
    struct library *library = find_library(survey, module);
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

static bool join_tree(struct survey *survey, struct member *member, const struct module *file)
{
    struct library *library = member->library = find_library(survey, file);
    size_t count = survey->members.count;
    if (library)
        list_add(&survey->arena, &survey->members, member);
    if (!library || survey->members.count == count)
        return false;
    if (!library->member || strcmp(member->path, library->member->path) < 0)
        library->member = member;
    return true;
}

struct member *new_member(struct survey *survey, const struct eltool_process *process,
                          const char *path)
{
    struct member *member = arena_bootstrap(sizeof *member);
    if (!member)
        return NULL;
    member->path = arena_text(&member->arena, path);
    member->name = base_name(member->path);
    member->kind = process->file->object->kind;
    member->mode = process->file->binary->mode;
    member->machine = process->file->object->machine;
    pthread_mutex_lock(&survey->lock);
    bool joined = join_tree(survey, member, process->file);
    pthread_mutex_unlock(&survey->lock);
    if (joined)
        return member;
    arena_release(&member->arena);
    return NULL;
}

static void add_library(struct survey *survey, struct member *member, library_list *list,
                        const struct module *module)
{
    struct library *library = find_library(survey, module);
    if (library)
        list_add(&member->arena, list, library);
}

void note_loads(struct survey *survey, struct member *member, const struct eltool_process *process)
{
    member->needs.count = member->loads.count = member->static_tls.count = 0;
    pthread_mutex_lock(&survey->lock);
    list_each (module, process->file->dependencies)
        add_library(survey, member, &member->needs, *module);
    list_each (module, last_load(process)->local_scope) {
        if (*module != process->file && is_bound_for_file(process, *module))
            add_library(survey, member, &member->loads, *module);
        if ((*module)->load->by_dlopen && (*module)->tls_is_static)
            add_library(survey, member, &member->static_tls, *module);
    }
    pthread_mutex_unlock(&survey->lock);
}

static int compare_members(const void *left, const void *right)
{
    return strcmp((*(struct member *const *)left)->path, (*(struct member *const *)right)->path);
}

static void add_name(struct survey *survey, const char *name, struct member *member)
{
    member_list *members = map_get(&survey->by_name, name);
    if (!members && (members = arena_new(&survey->arena, member_list, 1)))
        map_add(&survey->arena, &survey->by_name, name, members);
    if (!members)
        return;
    if (members->count)
        members->items[0]->has_namesake = member->has_namesake = true;
    list_add(&survey->arena, members, member);
}

static void add_names(struct survey *survey, struct member *member)
{
    const char *soname = member->library->soname;
    add_name(survey, member->name, member);
    if (soname && !same_text(soname, member->name))
        add_name(survey, soname, member);
}

static void note_needer(struct member *needer, library_list libraries)
{
    list_each (library, libraries)
        if (!(*library)->needer && *library != needer->library)
            (*library)->needer = needer;
}

static void note_program(struct member *program)
{
    list_each (library, program->loads)
        if (!(*library)->program)
            (*library)->program = program;
}

void link_members(struct survey *survey)
{
    if (survey->members.count)
        qsort(survey->members.items, survey->members.count, sizeof(struct member *),
              compare_members);
    list_each (member, survey->members) {
        if ((*member)->kind == ELTOOL_KIND_LIBRARY)
            add_names(survey, *member);
        else
            note_program(*member);
        note_needer(*member, (*member)->needs);
    }
    /* A library of the system may stand between two of the tree. */
    list_each (member, survey->members)
        note_needer(*member, (*member)->loads);
}

member_list members_called(const struct survey *survey, const char *name)
{
    const member_list *members = map_get(&survey->by_name, name);
    return members ? *members : (member_list){0};
}

struct object *reopen_member(struct survey *survey, const struct member *member)
{
    struct eltool_error error;
    struct found found;
    if (root_find_typed(&survey->target->root, member->path, &found))
        return NULL;
    struct object *object = object_open(&found.file, &error);
    if (!object)
        keep_lack_of_memory(&survey->arena, &error);
    return object;
}

bool survey_held(const struct survey *survey, struct eltool_error *error)
{
    list_each (member, survey->members)
        if (!arena_held(&(*member)->arena, (*member)->path, error))
            return false;
    return arena_held(&survey->arena, NULL, error);
}
