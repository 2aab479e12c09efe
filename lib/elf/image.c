/* The whole file in memory, for its larger tables. */
#include "elf/object.h"

enum {
    SMALL_FILE = 120 * 1024 /* malloc would map a larger one itself */
};

static bool read_whole(struct object *object, struct eltool_error *error)
{
    unsigned char *bytes = arena_alloc(&object->arena, object->size, 1);
    if (!bytes)
        return fail_memory(error, object->path);
    if (!file_read_all(&object->file, bytes, error))
        return false;
    object->image = (struct span){bytes, object->size};
    return true;
}

bool object_map(struct object *object, struct eltool_error *error)
{
    if (object->image.data)
        return true;
    /* The end of a mapping interrupts all other threads, which costs more than this. */
    if (object->short_lived && object->size <= SMALL_FILE)
        return read_whole(object, error);
    object->is_mapped = file_map(&object->file, &object->image, error);
    return object->is_mapped;
}

bool object_is_intact(const struct object *object, struct eltool_error *error)
{
    return !object->is_mapped || file_is_intact(&object->file, error);
}
