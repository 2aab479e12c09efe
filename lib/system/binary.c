#include "system/binary.h"

bool read_binary(struct binary *binary, const struct file *file, struct arena *arena,
                 struct eltool_error *error)
{
    struct advice advice;
    binary->id = file->status.id;
    binary->mode = file->status.mode;
    binary->object = object_read(file, &binary->head, &advice, error);
    if (binary->object)
        return true;
    binary->rejection = arena_text(arena, error->message);
    binary->advice = arena_text(arena, advice.text);
    return false;
}
