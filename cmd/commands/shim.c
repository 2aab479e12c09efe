/* eltool shim: one C file for a library that stands in for another and forwards to it. */
#include "commands/shim.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_NAMES = 4,
    LONGEST_NAME = 40
};

static struct strings hooks, patterns;
static const char *output;
static bool traces, counts;

/* Names for a warning: the first few, and how many there are. */
struct sample {
    struct buffer text;
    size_t count;
};

struct reading {
    struct shim *shim;
    struct name_set versions;
    struct sample unspellable;
    bool has_search_path, has_odd_need;
};

static void list_name(struct sample *sample, const char *name)
{
    if (++sample->count > MOST_NAMES)
        return;
    size_t length = strnlen(name, LONGEST_NAME);
    put(&sample->text, sample->count > 1 ? ", " : "");
    put_bytes(&sample->text, name, length);
    put(&sample->text, name[length] ? "..." : "");
}

static const char *end_list(struct sample *sample)
{
    if (sample->count > MOST_NAMES)
        put_format(&sample->text, " and %zu more", sample->count - MOST_NAMES);
    return buffer_text(&sample->text);
}

static bool is_function(const struct eltool_symbol *symbol)
{
    return !strcmp(symbol->type, "FUNC") || !strcmp(symbol->type, "IFUNC") ||
           (!strcmp(symbol->type, "NOTYPE") && !strncmp(symbol->section, ".text", 5));
}

static bool is_from_linker(const struct eltool_symbol *symbol)
{
    const char *name = symbol->name;
    static const char *const names[] = {"_init",  "_fini",       "_end",
                                        "_edata", "__bss_start", "_etext"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(names[i], name))
            return true;
    return !strcmp(symbol->type, "NOTYPE") &&
           (!strncmp(name, "__start_", 8) || !strncmp(name, "__stop_", 7));
}

/* The name and the version are private copies. */
static void take_symbol(struct reading *reading, const struct eltool_symbol *symbol,
                        const char *name, const char *version)
{
    struct shim *shim = reading->shim;
    if (version && !is_plain_name(version, ".")) {
        list_name(&reading->unspellable, name);
        return;
    }
    /* Programs ask even for a version without functions. */
    if (version && !name_set_has(&reading->versions, version)) {
        char *kept = copy_or_exit(version);
        name_set_add(&reading->versions, kept);
        strings_add(&shim->versions, kept);
    }
    if (version && !strcmp(name, version))
        return;
    if (!is_function(symbol)) {
        shim->has_data = true;
        return;
    }
    if (!is_plain_name(name, ".$") || is_shims_own_name(name)) {
        list_name(&reading->unspellable, name);
        return;
    }
    shim->functions = room_for_one_more(shim->functions, shim->count, sizeof *shim->functions);
    shim->functions[shim->count++] =
        (struct forwarded){.name = copy_or_exit(name),
                           .version = version ? copy_or_exit(version) : NULL,
                           .is_default = !version || symbol->default_version};
}

static void read_symbol(const struct eltool_symbol *symbol, void *reading)
{
    if (!symbol->defined || !strcmp(symbol->bind, "LOCAL") ||
        !strcmp(symbol->visibility, "HIDDEN") || is_from_linker(symbol))
        return;
    /* The name and version go into C unescaped, so they must not change after the test. */
    char *name = copy_or_exit(symbol->name);
    char *version = symbol->version ? copy_or_exit(symbol->version) : NULL;
    take_symbol(reading, symbol, name, version);
    free(name);
    free(version);
}

/* Every shim has the C library and the loader, which an empty library must not hide. */
static bool comes_anyway(const char *need)
{
    return !strncmp(need, "libc.so", 7) || !strncmp(need, "libc.musl-", 10) ||
           !strncmp(need, "ld-linux", 8);
}

static void read_entry(const struct eltool_entry *entry, void *data)
{
    struct reading *reading = data;
    struct shim *shim = reading->shim;
    if (entry->kind == ELTOOL_ENTRY_SONAME) {
        shim->soname = copy_or_exit(entry->value);
    } else if (entry->kind == ELTOOL_ENTRY_NEEDED && !comes_anyway(entry->value)) {
        char *need = copy_or_exit(entry->value);
        reading->has_odd_need |= !is_plain_name(need, ".+-");
        strings_add(&shim->needs, need);
    } else if (entry->kind == ELTOOL_ENTRY_RPATH || entry->kind == ELTOOL_ENTRY_RUNPATH) {
        reading->has_search_path = true;
    } else if (entry->kind == ELTOOL_ENTRY_FILTER || entry->kind == ELTOOL_ENTRY_AUXILIARY) {
        reading->has_odd_need = true;
    }
}

/*
 * The symbols that the shim lacks must be in scope before anything is relocated, and only DT_NEEDED
 * does that. But then the real library cannot move, so its dependencies are named instead where
 * they will do.
 */
static void choose_needs(const struct reading *reading)
{
    struct shim *shim = reading->shim;
    shim->needs_path = shim->has_data || reading->unspellable.count || reading->has_odd_need ||
                       (reading->has_search_path && shim->needs.count);
    if (!shim->needs_path)
        return;
    while (shim->needs.count)
        free((char *)shim->needs.items[--shim->needs.count]);
    strings_add(&shim->needs, shim->path);
}

static int compare_functions(const void *left, const void *right)
{
    const struct forwarded *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strverscmp(a->version ? a->version : "", b->version ? b->version : "");
}

static const char *why_no_shim(const struct shim *shim, enum eltool_kind kind)
{
    if (kind != ELTOOL_KIND_LIBRARY)
        return "is a program; a shim stands in for a shared library";
    if (!shim->count)
        return "exports no function, so there is nothing to forward";
    if (find_forwarded(shim, "dlopen") && find_forwarded(shim, "dlsym"))
        return "has the dlopen that a shim itself needs; use LD_PRELOAD for it";
    if (find_forwarded(shim, "malloc"))
        return "has the malloc that dlopen calls while a shim starts; use LD_PRELOAD for it";
    return is_plain_name(shim->soname, ".+-") ? NULL
                                              : "has a name that cannot be put in a command line";
}

static bool read_library(struct shim *shim, const char *path)
{
    struct eltool_error error;
    struct reading reading = {.shim = shim};
    struct eltool_file *file = eltool_file_open(NULL, path, &error);
    bool read = file && eltool_file_entries(file, read_entry, &reading, &error) &&
                eltool_file_symbols(file, ELTOOL_DYNAMIC_SYMBOLS, read_symbol, &reading, &error);
    shim->soname = shim->soname ? shim->soname : copy_or_exit(last_name(path));
    const char *refusal = read ? why_no_shim(shim, eltool_file_kind(file)) : NULL;
    if (read && !refusal && !(shim->path = realpath(path, NULL)))
        refusal = strerror(errno);
    if (!read)
        report_error(&error);
    else if (refusal)
        complain(path, "%s", refusal);
    if (shim->path)
        choose_needs(&reading);
    if (shim->path && reading.unspellable.count)
        complain(path, "calls go straight to the library for names that the shim lacks: %s",
                 end_list(&reading.unspellable));
    name_set_release(&reading.versions);
    buffer_release(&reading.unspellable.text);
    eltool_file_close(file);
    return shim->path;
}

/* The driver answers one name with _v2 and _ptsz variants, whose prototypes can differ. */
static void tell_of_variants(const struct shim *shim, const char *path, const char *name)
{
    struct sample others = {0};
    size_t stem = strcspn(name, "_");
    for (const struct forwarded *function = shim->functions;
         function < shim->functions + shim->count; function++)
        if (!function->hooked && !strncmp(function->name, name, stem) &&
            strcspn(function->name, "_") == stem)
            list_name(&others, function->name);
    if (others.count)
        complain(path,
                 "a program may get a variant of %s in its place, with another prototype; hook "
                 "these too: %s",
                 name, end_list(&others));
    buffer_release(&others.text);
}

static bool add_hook(struct shim *shim, const char *path, const char *name)
{
    struct forwarded *function = find_forwarded(shim, name);
    struct suggestion suggestion = {.typed = name};
    if (function && is_plain_name(name, ""))
        return shim->has_hooks = function->hooked = true;
    for (size_t i = 0; !function && i < shim->count; i++)
        offer(&suggestion, shim->functions[i].name);
    complain(path, "exports no function %s that C can name%s", name, did_you_mean(&suggestion));
    return false;
}

static bool watch(struct shim *shim, const char *path, const char *pattern)
{
    bool matched = false;
    for (size_t i = 0; i < shim->count; i++)
        if (fnmatch(pattern, shim->functions[i].name, 0) == 0)
            matched = shim->functions[i].watched = true;
    if (!matched)
        complain(path, "exports no function that matches --only=%s", pattern);
    return matched;
}

static void look_for_mark(const struct eltool_symbol *symbol, void *is_marked)
{
    *(bool *)is_marked |= !strcmp(symbol->name, "shim_slow_path") && !strcmp(symbol->bind, "LOCAL");
}

static bool is_shim(const char *path)
{
    struct eltool_error error;
    struct eltool_file *file = eltool_file_open(NULL, path, &error);
    bool is_marked = false;
    if (file)
        eltool_file_symbols(file, ELTOOL_STATIC_SYMBOLS, look_for_mark, &is_marked, &error);
    eltool_file_close(file);
    return is_marked;
}

/* Whether the folder holds a file under the SONAME that is more than an earlier build. */
static bool is_name_taken(const struct shim *shim, const char *folder, size_t length)
{
    char real[PATH_MAX];
    struct buffer path = {0};
    put_bytes(&path, folder, length);
    put(&path, shim->soname);
    bool is_taken =
        realpath(buffer_text(&path), real) && (!strcmp(real, shim->path) || !is_shim(real));
    buffer_release(&path);
    return is_taken;
}

/* Building the shim under the library's own name must not overwrite a library. */
static void choose_names(struct shim *shim, struct buffer *other_name)
{
    const char *source = output ? last_name(output) : "";
    const char *typed = last_name(settings.operands.items[0]);
    shim->source_name = is_plain_name(source, ".+-") && strstr(source, ".c") ? source : "shim.c";
    shim->built_name = shim->soname;
    if (is_plain_name(typed, ".+-") && strcmp(typed, shim->soname) != 0)
        shim->link_name = typed;
    if (is_name_taken(shim, "", 0) ||
        (output && is_name_taken(shim, output, (size_t)(source - output)))) {
        put_format(other_name, "%s.shim", shim->soname);
        shim->built_name = buffer_text(other_name);
    }
}

static bool write_shim(struct shim *shim, const char *path)
{
    struct buffer out = {0}, other_name = {0};
    qsort(shim->functions, shim->count, sizeof *shim->functions, compare_functions);
    for (size_t i = 0; i < hooks.count; i++)
        if (!add_hook(shim, path, hooks.items[i]))
            return false;
    for (size_t i = 0; i < patterns.count; i++)
        if (!watch(shim, path, patterns.items[i]))
            return false;
    for (size_t i = 0; i < hooks.count && find_forwarded(shim, "cuGetProcAddress"); i++)
        tell_of_variants(shim, path, hooks.items[i]);
    choose_names(shim, &other_name);
    put_shim(&out, shim);
    bool saved = save_output(output, &out);
    buffer_release(&out);
    buffer_release(&other_name);
    return saved;
}

/* A file in the working directory comes first, unless it is the shim that an earlier run built. */
static const char *find_library(const char *name)
{
    static char *path;
    struct eltool_error error;
    if (strchr(name, '/') || (access(name, F_OK) == 0 && !is_shim(name)))
        return name;
    struct eltool_target *target = open_first_target();
    path = eltool_target_library(target, name, &error);
    eltool_target_close(target);
    if (!path && error.status == ELTOOL_NOT_FOUND)
        complain(name, "%s; give a path, or a name that `ldconfig -p` shows", error.message);
    else if (!path)
        report_error(&error);
    else if (is_shim(path))
        complain(name, "leads to the shim %s; give the real library's path", path);
    else
        return path;
    return NULL;
}

static int run(void)
{
    /* The shim lives as long as the program. */
    static struct shim shim;
    if (settings.operands.count != 1)
        usage_error("name one library");
    if (patterns.count && !traces && !counts)
        usage_error("--only needs --trace or --count");
    if (!output_is_allowed(output))
        return EXIT_TROUBLE;
    if (!patterns.count && (traces || counts))
        strings_add(&patterns, "*");
    shim.traces = traces;
    shim.counts = counts;
    const char *path = find_library(settings.operands.items[0]);
    return path && read_library(&shim, path) && write_shim(&shim, path) ? EXIT_YES : EXIT_TROUBLE;
}

const struct command shim_command = {
    .name = "shim",
    .operands = "LIBRARY",
    .summary = "C for a library that stands in for another",
    .examples = "  eltool shim --trace libz.so.1 -o shim.c && sh shim.c git status\n"
                "  eltool shim --count --only='cuMem*' libcuda.so.1 -o shim.c\n"
                "  eltool shim --hook=foo_open dist/lib/libfoo.so.1 -o shim.c\n",
    .options =
        (const struct option_spec[]){
            {"hook", "NAME", "call your hook_NAME in its place; may be repeated", .list = &hooks},
            {"trace", NULL, "log each call's name on standard error", .flag = &traces},
            {"count", NULL, "at exit, print call counts on standard error", .flag = &counts},
            {"only", "GLOB", "trace or count only these; may be repeated", .list = &patterns},
            {"output", "FILE", "write the C there, whole or not at all", .text = &output,
             .letter = 'o'},
            {0}},
    .main = run,
};
