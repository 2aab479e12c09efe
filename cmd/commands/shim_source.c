#include "commands/shim_source.h"

#include <ctype.h>

#include "commands/shim_build.h"
#include "output/template.h"

static const unsigned char template[] = {
#include "cmd/templates/shim.c.in.inc"
    0};

struct forwarded *find_forwarded(const struct shim *shim, const char *name)
{
    for (size_t i = 0; i < shim->count; i++)
        if (shim->functions[i].is_default && !strcmp(shim->functions[i].name, name))
            return &shim->functions[i];
    return NULL;
}

bool is_shims_own_name(const char *name)
{
    const char *place = strncmp(name, "shim_", 5) ? NULL : (const char *)template;
    while (place && (place = strstr(place, name))) {
        place += strlen(name);
        if (!islower((unsigned char)*place) && *place != '_')
            return true;
    }
    return false;
}

static void fill_soname(struct buffer *out, const void *shim)
{
    put(out, ((const struct shim *)shim)->soname);
}

static void fill_path(struct buffer *out, const void *shim)
{
    put_escaped(out, ((const struct shim *)shim)->path, SYNTAX_C);
}

/* libz.so.1 gives SHIM_REAL_LIBZ. */
static void fill_variable(struct buffer *out, const void *shim)
{
    put(out, "SHIM_REAL_");
    for (const char *letter = ((const struct shim *)shim)->soname; *letter && *letter != '.';
         letter++)
        put_char(out, (char)(isalnum((unsigned char)*letter) ? toupper(*letter) : '_'));
}

static void fill_command(struct buffer *out, const void *shim)
{
    put_build_command(out, shim);
}

static void fill_need_notes(struct buffer *out, const void *shim)
{
    if (((const struct shim *)shim)->needs_path)
        put(out, " * Keep the real library at the first path, even if you set the variable.\n");
}

static void fill_hook_notes(struct buffer *out, const void *data)
{
    const struct shim *shim = data;
    if (shim->has_hooks)
        put(out, " *\n * hooks.c defines each hook, with the function's own prototype, and may "
                 "call the real one:\n *\n");
    for (size_t i = 0; i < shim->count; i++)
        if (shim->functions[i].hooked)
            put_format(out, " *     hook_%s, real_%s\n", shim->functions[i].name,
                       shim->functions[i].name);
}

static void fill_versions(struct buffer *out, const void *data)
{
    const struct shim *shim = data;
    for (size_t i = 0; i < shim->versions.count; i++)
        put_format(out, "%s {};\n", shim->versions.items[i]);
}

static void fill_trace(struct buffer *out, const void *shim)
{
    put_decimal(out, ((const struct shim *)shim)->traces);
}

static void fill_counts(struct buffer *out, const void *shim)
{
    put_decimal(out, ((const struct shim *)shim)->counts);
}

static void fill_has_data(struct buffer *out, const void *shim)
{
    put_decimal(out, ((const struct shim *)shim)->has_data);
}

static void fill_functions(struct buffer *out, const void *data)
{
    const struct shim *shim = data;
    for (size_t i = 0; i < shim->count; i++) {
        const struct forwarded *function = &shim->functions[i];
        put_format(out, " \\\n    X(%zu, ", i);
        put_quoted(out, function->name, SYNTAX_C);
        put_format(out, ", \"%s\", \"%s\", %d)",
                   !function->version     ? ""
                   : function->is_default ? "@@"
                                          : "@",
                   function->version ? function->version : "", function->watched);
    }
}

static void fill_hooks(struct buffer *out, const void *data)
{
    const struct shim *shim = data;
    for (size_t i = 0; i < shim->count; i++)
        if (shim->functions[i].hooked)
            put_format(out, " \\\n    X(%zu, %s)", i, shim->functions[i].name);
}

static void fill_proc_address(struct buffer *out, const void *data)
{
    const struct shim *shim = data;
    const struct forwarded *first = find_forwarded(shim, "cuGetProcAddress"),
                           *second = find_forwarded(shim, "cuGetProcAddress_v2");
    if (first)
        put_format(out, "#define SHIM_GET_PROC_ADDRESS %td\n", first - shim->functions);
    if (second)
        put_format(out, "#define SHIM_GET_PROC_ADDRESS_V2 %td\n", second - shim->functions);
}

void put_shim(struct buffer *out, const struct shim *shim)
{
    static const struct blank blanks[] = {{"SONAME", fill_soname},
                                          {"PATH", fill_path},
                                          {"VARIABLE", fill_variable},
                                          {"COMMAND", fill_command},
                                          {"HOOK_NOTES", fill_hook_notes},
                                          {"VERSIONS", fill_versions},
                                          {"NEED_NOTES", fill_need_notes},
                                          {"TRACE", fill_trace},
                                          {"COUNTS", fill_counts},
                                          {"HAS_DATA", fill_has_data},
                                          {"FUNCTIONS", fill_functions},
                                          {"HOOKS", fill_hooks},
                                          {"PROC_ADDRESS", fill_proc_address},
                                          {0}};
    put_template(out, template, blanks, shim);
}
