/* Filling in the shim's template. All names but the library's path must be plain. */
#include <ctype.h>
#include <string.h>

#include "commands/shim.h"
#include "output/template.h"

bool is_plain_name(const char *name, const char *others)
{
    for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++)
        if (!isalnum(*letter) && *letter != '_' && !strchr(others, *letter) &&
            (*letter < 0x80 || !strchr(others, '$')))
            return false;
    return *name && *name != '-' && *name != '.';
}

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

static bool fits_in_quotes(const char *word)
{
    for (; *word; word++)
        if (!isprint((unsigned char)*word) || strchr("'*?\\", *word))
            return false;
    return true;
}

/* The last resort is octal, which means nothing to the shell, in a comment or to a terminal. */
void put_shell_word(struct buffer *out, const char *word)
{
    if (fits_in_quotes(word)) {
        const char *start = word + strspn(word, "./");
        put_format(out, is_plain_name(start, "/.+-") ? "%s" : "'%s'", word);
        return;
    }
    put(out, "\"$(printf '");
    for (const unsigned char *byte = (const unsigned char *)word; *byte; byte++)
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
        put_shell_word(out, shim->needs.items[i]);
        put(out, " && ");
    }
}

/* The shell command that builds the shim is one line, and can stand in a C comment. */
static void fill_command(struct buffer *out, const void *data)
{
    const struct shim *shim = data;
    const char *source = shim->source_name;
    if (shim->versions.count)
        put_format(out, "cc -E -P -undef -DSHIM_VERSION_SCRIPT %s -o %s.map && ", source, source);
    put_empty_libraries(out, shim);
    put_format(out, "cc -shared -fPIC -O2 -o %s %s%s -Wl,-soname,%s", shim->built_name, source,
               shim->has_hooks ? " $(ls hooks.c 2>/dev/null || echo -DSHIM_TRACE_HOOKS)" : "",
               shim->soname);
    if (shim->versions.count)
        put_format(out, " -Wl,--version-script=%s.map", source);
    put(out, shim->counts ? " -ldl -lpthread" : " -ldl");
    /* Last, since of two libraries with one SONAME the link editor reads only the first. */
    if (shim->needs.count)
        put(out, " -Wl,--no-as-needed");
    for (size_t i = 0; i < shim->needs.count; i++)
        put_format(out, " %s.need%zu", source, i + 1);
}

static void fill_source(struct buffer *out, const void *shim)
{
    put(out, ((const struct shim *)shim)->source_name);
}

static void put_link(struct buffer *out, const struct shim *shim, const char *name)
{
    put_format(out, " && ln -sf ../%s %s.d/%s", shim->built_name, shim->source_name, name);
}

/* The shim gets a folder to itself, so that the loader finds nothing else there. */
static void fill_links(struct buffer *out, const void *data)
{
    const struct shim *shim = data;
    put_format(out, "mkdir -p %s.d && find %s.d -type l -delete", shim->source_name,
               shim->source_name);
    put_link(out, shim, shim->soname);
    if (shim->link_name)
        put_link(out, shim, shim->link_name);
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
    if (shim->has_hooks)
        put(out, " *\n * Until there is a hooks.c, each call writes its name on standard error.\n");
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
                                          {"SOURCE", fill_source},
                                          {"LINKS", fill_links},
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
