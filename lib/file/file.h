/* The public view of one file. */
#ifndef FILE_FILE_H
#define FILE_FILE_H

#include "elf/object.h"

struct eltool_file {
    struct object *object;
    struct eltool_target *own_target; /* if the file was opened without a target */
};

/* Ends a question. If the file was written to meanwhile, that is the cause of any other error. */
static inline bool file_answered(const struct eltool_file *file, bool done,
                                 struct eltool_error *error)
{
    return object_is_intact(file->object, error) && done;
}

#endif
