#include "file/file.h"

#include <errno.h>

#include "system/target.h"

struct eltool_file *eltool_file_open(struct eltool_target *target, const char *path,
                                     struct eltool_error *error)
{
    struct found found;
    int failure = root_find_typed(target ? &target->root : &no_root, path, &found);
    if (failure) {
        set_system_error(error, path, failure);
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

void eltool_file_close(struct eltool_file *file)
{
    if (file)
        object_close(file->object);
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
