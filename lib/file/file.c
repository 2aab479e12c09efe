#include "file/file.h"

#include <errno.h>

#include "system/target.h"

static struct eltool_file *open_in(const struct root *root, const char *path,
                                   struct eltool_error *error)
{
    struct found found;
    int failure = root_find_typed(root, path, &found);
    if (failure) {
        fail_to_find(error, path, failure, &found);
        return NULL;
    }
    struct object *object = object_open(&found.file, error);
    if (!object)
        return NULL;
    struct eltool_file *file = arena_new(&object->arena, struct eltool_file, 1);
    if (file) {
        file->object = object;
        object->short_lived = true;
    } else {
        set_system_error(error, path, ENOMEM);
        object_close(object);
    }
    return file;
}

struct eltool_file *eltool_file_open(struct eltool_target *target, const char *path,
                                     struct eltool_error *error)
{
    struct eltool_target *own = target ? NULL : eltool_target_open(NULL, error);
    if (!target && !own)
        return NULL;
    struct eltool_file *file = open_in(target ? &target->root : &own->root, path, error);
    if (file)
        file->own_target = own;
    else
        eltool_target_close(own);
    return file;
}

void eltool_file_close(struct eltool_file *file)
{
    if (!file)
        return;
    struct eltool_target *own = file->own_target;
    object_close(file->object);
    eltool_target_close(own);
}

enum eltool_kind eltool_file_kind(const struct eltool_file *file)
{
    return file->object->kind;
}

bool eltool_file_entries(struct eltool_file *file, eltool_entry_visitor *visit, void *data,
                         struct eltool_error *error)
{
    const struct object *object = file->object;
    const struct eltool_entry settings[] = {
        {ELTOOL_ENTRY_INTERPRETER, object->interpreter},
        {ELTOOL_ENTRY_SONAME, object->dynamic.soname},
        {ELTOOL_ENTRY_RPATH, object->dynamic.rpath},
        {ELTOOL_ENTRY_RUNPATH, object->dynamic.runpath},
    };
    if (!object_is_loadable(object, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].value)
            visit(&settings[i], data);
    list_each (need, object->dynamic.needs)
        visit(need, data);
    return true;
}
