#include "commands/shim_build.h"

#include <ctype.h>

#include "commands/shim_names.h"

/* Any other path is spelt in octal, which means nothing to the shell or in a comment. */
static void put_path(struct buffer *out, const char *path)
{
    if (is_plain_name(path, "/.+-")) {
        put(out, path);
        return;
    }
    put(out, "\"$(printf '");
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        put_format(out, isalnum(*byte) || strchr("/._", *byte) ? "%c" : "\\%03o", *byte);
    put(out, "')\"");
}

/*
 * The link editor makes a DT_NEEDED entry from a library's SONAME. So an empty library stands for
 * each need, and nothing else has to be present where the shim is built.
 */
static void put_empty_libraries(struct buffer *out, const struct shim *shim)
{
    for (size_t i = 0; i < shim->needs.count; i++) {
        put_format(out, "cc -shared -nostdlib -xc /dev/null -o %s.need%zu -Xlinker -soname=",
                   shim->source_name, i + 1);
        put_path(out, shim->needs.items[i]);
        put(out, " && ");
    }
}

void put_build_command(struct buffer *out, const struct shim *shim)
{
    const char *source = shim->source_name;
    if (shim->versions.count)
        put_format(out, "cc -E -P -undef -DSHIM_VERSION_SCRIPT %s -o %s.map && ", source, source);
    put_empty_libraries(out, shim);
    put_format(out, "cc -shared -fPIC -O2 -o %s %s%s -Wl,-soname,%s", shim->built_name, source,
               shim->has_hooks ? " hooks.c" : "", shim->soname);
    if (shim->versions.count)
        put_format(out, " -Wl,--version-script=%s.map", source);
    put(out, shim->counts ? " -ldl -lpthread" : " -ldl");
    /* Last, since of two libraries with one SONAME the link editor reads only the first. */
    if (shim->needs.count)
        put(out, " -Wl,--no-as-needed");
    for (size_t i = 0; i < shim->needs.count; i++)
        put_format(out, " %s.need%zu", source, i + 1);
}
