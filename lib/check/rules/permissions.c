/* What keeps others from running the files of a tree, although each would load. */
#include "check/rules/rules.h"
#include "elf/script.h"
#include "survey/file_names.h"

#define EXECUTE_BITS (S_IXUSR | S_IXGRP | S_IXOTH)

static const struct member *user_of(const struct member *library)
{
    const struct member *program = library->library->program;
    return program ? program : library->placement.lead.opener;
}

/* The library's own folder, if that is closed to others and does not hold the user; or NULL. */
static const char *private_folder(struct check *check, const struct member *library,
                                  const struct member *user)
{
    struct found found;
    const char *folder = arena_copy(&check->arena, library->path, folder_length(library));
    bool is_closed = !starts_with(user->path, folder) &&
                     !root_find_typed(&check->survey->target->root, folder, &found) &&
                     !(found.file.status.mode & S_IXOTH);
    return is_closed ? folder : NULL;
}

void check_private_libraries(struct check *check)
{
    list_each (each, check->survey->members) {
        const struct member *library = *each, *user = user_of(library);
        if (library->kind != ELTOOL_KIND_LIBRARY || !user || !(user->mode & S_IXOTH))
            continue;
        check->path = library->path;
        const char *folder = private_folder(check, library, user);
        if (!(library->mode & S_IROTH))
            report(check, library->name, "chmod a+r it",
                   "has mode %03o, so that not all who may run %s can read it",
                   library->mode & ACCESSPERMS, user->path);
        else if (folder)
            report(check, library->name, "chmod a+x that",
                   "lies in %s, which not all who may run %s can enter", folder, user->path)
                ->cause = folder;
    }
}

struct program_folder {
    struct check *check;
    const struct root *root;
    const struct map *members;  /* by their paths */
    const struct map *programs; /* by their names */
    const struct member *model; /* a program there whose loader the target has */
};

static bool may_come_with_dependency(const struct check *check)
{
    return check->platform.dependencies && has_absent_dependency(check->platform.dependencies);
}

static void check_link(const struct program_folder *folder, const struct file *link)
{
    struct found found;
    char text[PATH_MAX];
    int failure = root_follow_link(folder->root, link->path, &found);
    if ((failure != ENOENT && failure != ELOOP && failure != ENOTDIR) ||
        link->fs->read_link(link->fs, link->fs_path, text))
        return;
    /* Without a root, an absolute link may be meant for where the tree will be installed. */
    if (!may_come_with_dependency(folder->check) &&
        (*text != '/' ||
         (folder->root->length && !starts_with(text, "/proc/") && !starts_with(text, "/run/"))))
        report(folder->check, text, "install what it leads to, or remove it",
               "is a link to %s, which leads nowhere", text);
}

/* The tree may bring its own interpreter, to where the tree will be installed. */
static bool has_own_interpreter(const struct program_folder *folder, const struct file *script,
                                const char *interpreter)
{
    struct found found;
    const char *name = base_name(interpreter);
    const char *beside = words(folder->check, "%.*s%s",
                               (int)(base_name(script->path) - script->path), script->path, name);
    const struct package_format *format = folder->check->survey->artifact->format;
    bool has_fixed_place = !format || format->installation != UNPACKED_WITH_DEPENDENCIES;
    return !folder->root->length && has_fixed_place &&
           (map_get(folder->programs, name) || !root_find_real(folder->root, beside, &found));
}

/* NULL if the interpreter can be run. */
static const char *why_no_interpreter(const struct program_folder *folder, const char *interpreter)
{
    struct found found;
    if (root_find(folder->root, interpreter, &found))
        return "is not there";
    mode_t mode = found.file.status.mode;
    return S_ISREG(mode) && mode & EXECUTE_BITS ? NULL : "cannot be executed";
}

static void check_script(const struct program_folder *folder, const struct file *file)
{
    struct check *check = folder->check;
    struct script script = read_script(file, &check->arena);
    const char *interpreter = script.interpreter;
    if (!interpreter)
        return;
    if (strchr(script.argument ? script.argument : interpreter, '\r')) {
        report(check, "#!", "give it Unix line ends",
               "has a #! line that ends in a carriage return");
        return;
    }
    const char *installed = with_real_prefix(folder->root, &check->arena, file->path, interpreter);
    /* conda gives a script that is too long for the kernel a line with env. */
    if (installed && strlen(interpreter) >= LONGEST_INTERPRETER)
        return;
    const char *why =
        *interpreter != '/'
            ? NULL
            : why_no_interpreter(folder, installed
                                             ? installed
                                             : root_join(folder->root, &check->arena, interpreter));
    if (why && !has_own_interpreter(folder, file, interpreter) && !may_come_with_dependency(check))
        report(check, interpreter, "install that, or correct the #! line",
               "is a script for %s, which %s", interpreter, why);
}

/* A dynamic program for another machine has been told that its loader is missing. */
static void check_program(const struct program_folder *folder, const struct member *program)
{
    const struct member *model = folder->model;

    if (model && program->kind == ELTOOL_KIND_STATIC_PROGRAM &&
        program->machine->number != model->machine->number &&
        !can_run_beside(program->machine, model->machine->name))
        report(folder->check, program->machine->name, "build it for the same machine",
               "is built for %s, and %s beside it for %s", program->machine->name, model->name,
               model->machine->name);
}

static void check_entry(const struct program_folder *folder, struct file file, mode_t type)
{
    const struct member *member = map_get(folder->members, file.path);
    folder->check->path = file.path;
    if (member)
        check_program(folder, member);
    else if (S_ISLNK(type))
        check_link(folder, &file);
    else if (S_ISREG(type) && !file.fs->look_up(file.fs, file.fs_path, &file.status) &&
             file.status.mode & EXECUTE_BITS)
        check_script(folder, &file);
}

static void check_folder(struct program_folder folder, const char *path)
{
    struct arena *arena = &folder.check->arena;
    struct found found;
    entry_list entries = {0};
    if (root_find_real(folder.root, path, &found))
        return;
    /* The files of a dependency that is unpacked beside the package are not the package's. */
    found.file.fs = found.mount ? package_at(found.mount)->fs : found.file.fs;
    if (!lies_in_named_folder(folder.check->survey->artifact,
                              arena_join(arena, found.file.path, "/", "")) ||
        file_list(&found.file, arena, &entries))
        return;
    list_each (entry, entries) {
        const struct member *member =
            map_get(folder.members, arena_join(arena, path, "", entry->name));
        if (member && !folder.model && member->kind == ELTOOL_KIND_PROGRAM &&
            !member->lacking_libraries.count)
            folder.model = member;
    }
    list_each (entry, entries)
        check_entry(
            &folder,
            (struct file){arena_join(arena, path, "", entry->name), found.file.fs,
                          .fs_path = arena_join(arena, found.file.fs_path, "/", entry->name)},
            entry->type);
}

/* A folder or a zip may have lost all modes on its way, and then says nothing about the real modes.
 */
static bool has_modes(const struct survey *survey)
{
    list_each (member, survey->members)
        if ((*member)->mode & EXECUTE_BITS)
            return true;
    return survey->artifact->format;
}

/* A script of the package may set a helper's mode, and a jar's programs are copied out to be run.
 */
static bool is_meant_to_be_run(const struct check *check, const struct member *program)
{
    const struct dependencies *dependencies = check->platform.dependencies;
    return is_in_program_folder(program->path) ||
           (program->input.is_found &&
            !(dependencies && dependencies->own.declared.may_have_scripts) &&
            !is_word_of("*.jar/* *.[Aa]pp[Ii]mage */test/* */tests/* */test[-_d]*/* */fixture*/* "
                        "*/example*/* */doc/* */debug/*",
                        path_below_operand(check->survey->artifact, program->path)));
}

void check_program_folders(struct check *check)
{
    const struct survey *survey = check->survey;
    struct map members = {0}, programs = {0};
    struct program_folder folder = {check, &survey->target->root, &members, .programs = &programs};
    bool knows_modes = has_modes(survey);
    list_each (each, survey->members) {
        const struct member *member = *each;
        if (!member->has_process)
            continue;
        map_add(&check->arena, &members, member->path, member);
        if (member->kind == ELTOOL_KIND_LIBRARY)
            continue;
        map_add(&check->arena, &programs, member->name, member);
        check->path = member->path;
        if ((knows_modes || is_word_of("*.t*", member->input.archive)) &&
            !(member->mode & EXECUTE_BITS) && is_meant_to_be_run(check, member))
            report(check, member->name, "chmod +x it", "is a program without an execute bit");
    }
    list_each (path, survey->artifact->folders)
        if (is_in_program_folder(*path))
            check_folder(folder, *path);
}
