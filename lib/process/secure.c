/* Secure-execution mode, in which the loader distrusts the environment and the program's place. */
#include "process/search.h"
#include "system/folders.h"
#include "system/running.h"

static const char *read_privilege(const struct object *program)
{
    const struct file *file = &program->file;
    mode_t mode = file->status.mode;
    if (program->kind != ELTOOL_KIND_PROGRAM || !file->fs)
        return NULL;
    if (mode & S_ISUID)
        return "is setuid";
    if (mode & S_ISGID && mode & S_IXGRP)
        return "is setgid";
    return file->fs->has_capabilities(file->fs, file->fs_path) ? "has file capabilities" : NULL;
}

const char *privilege_of(struct eltool_process *process)
{
    const struct running *running = process->target->running;
    if (!process->knows_privilege && (!running || running->is_secure))
        process->privilege = read_privilege(process->program->object);
    process->knows_privilege = true;
    return process->privilege;
}

folder_list unless_secure(struct eltool_process *process, folder_list folders)
{
    if (!folders.count || !privilege_of(process))
        return folders;
    list_each (folder, folders)
        list_add(&process->arena, &process->distrusted, *folder);
    return (folder_list){0};
}

void set_library_path(struct eltool_process *process, folder_list folders)
{
    list_each (path, process->launcher_folders)
        add_folder(process->loader, &process->arena, &folders, *path);
    process->library_path = unless_secure(process, folders);
}
