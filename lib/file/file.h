/* The public view of one file. */
#ifndef FILE_FILE_H
#define FILE_FILE_H

#include "elf/object.h"

struct eltool_file {
    struct object *object;
};

#endif
