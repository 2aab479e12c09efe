/* What a file probably is, before it has been read. */
#ifndef FS_KINDS_H
#define FS_KINDS_H

#include "base/span.h"

/* By .so, perhaps with a version, or by .node. */
bool is_named_as_library(const char *path);
bool is_named_as_archive(const char *path);
/* By a suffix such as .py or .h, or a folder such as terminfo, which no program, library or
 * launcher has. */
bool is_named_as_data(const char *path);

enum {
    LONGEST_LAUNCHER = 256 * 1024
};

/* By its first line or its name: a script of a shell, or a list of libraries. */
bool may_be_launcher(const char *path, struct span start);

#endif
