#include "package/libarchive.h"

#include "base/lazy.h"

#define QUOTE(name) "archive_" #name,

bool open_libarchive(struct libarchive *functions, struct eltool_error *error)
{
    static const char *const names[] = {EACH_LIBARCHIVE_FUNCTION(QUOTE) NULL};
    return open_lazily(LIBARCHIVE_SONAME, names, functions, error);
}
