/* musl's rules. Its loader is also its libc, and knows no cache, SONAME, filter or version. */
#include <errno.h>

#include "process/lookup.h"
#include "process/search.h"
#include "process/tokens.h"
#include "system/folders.h"

static size_t origin_length(const char *text)
{
    if (starts_with(text, "ORIGIN"))
        return strlen("ORIGIN");
    return starts_with(text, "{ORIGIN}") ? strlen("{ORIGIN}") : 0;
}

static size_t read_token(struct eltool_process *process, struct module *owner, const char *text,
                         const char **value)
{
    *value = module_origin(process, owner);
    return origin_length(text);
}

static bool has_other_token(const char *text)
{
    while (text && (text = strchr(text, '$')))
        if (!origin_length(++text))
            return true;
    return false;
}

static folder_list read_list(struct eltool_process *process, struct module *owner, const char *text)
{
    folder_list folders = {0};
    text_list elements = split_text(&process->arena, text, ":\n", false);
    list_each (element, elements) {
        const char *path = owner ? expand_path(process, owner, *element, read_token)
                                 : root_join(&process->target->root, &process->arena, *element);
        if (path)
            add_folder(process->loader, &process->arena, &folders, path);
    }
    return folders;
}

static void read_paths(struct eltool_process *process, struct module *module)
{
    if (!module) {
        set_library_path(process, read_list(process, NULL, process->target->library_path));
        return;
    }
    const struct dynamic *dynamic = &module->object->dynamic;
    const char *text = dynamic->runpath ? dynamic->runpath : dynamic->rpath;
    if (has_other_token(text))
        return;
    folder_list folders = read_list(process, module, text);
    if (module == process->program && strchr(text, '$'))
        folders = unless_secure(process, folders);
    *(dynamic->runpath ? &module->runpath : &module->rpath) = folders;
}

static const char *expand_name(struct eltool_process *process, struct module *requester,
                               const char *name)
{
    (void)requester;
    return strchr(name, '/') ? root_join(&process->target->root, &process->arena, name) : name;
}

static struct module *find_loaded(struct eltool_process *process, const char *name)
{
    static const char *const own_names[] = {"libc.",  "libpthread.", "librt.",  "libm.",
                                            "libdl.", "libutil.",    "libxnet."};
    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        if (starts_with(name, own_names[i]))
            return process->interpreter && process->interpreter->object ? process->interpreter
                                                                        : NULL;
    return map_get(&process->by_name, name);
}

/* A preload has no requester, so neither it nor its libraries see the program's paths. */
static void search_lists(struct search *search)
{
    struct eltool_process *process = search->process;
    try_folders(search, process->library_path, ELTOOL_FOUND_BY_LIBRARY_PATH, NULL);
    struct module *owner = search->kind == ELTOOL_NEED_PRELOAD ? NULL : search->requester;
    while (owner && !search->ended) {
        with_paths(process, owner);
        try_folders(search, owner->rpath, ELTOOL_FOUND_BY_RPATH, owner);
        try_folders(search, owner->runpath, ELTOOL_FOUND_BY_RUNPATH, owner);
        owner = owner->public.need_kind == ELTOOL_NEED_PRELOAD ? NULL : owner->parent;
    }
    try_folders(search, process->loader->defaults, ELTOOL_FOUND_BY_DEFAULT, NULL);
}

/* The first file that opens is the answer, whatever it holds. */
static enum verdict judge(struct eltool_process *process, const struct candidate *candidate,
                          bool by_dlopen, struct reason *reason)
{
    int failure = candidate->failure;
    (void)by_dlopen;
    if (failure) {
        *reason = (struct reason){strerror(failure), .is_sentence = true};
        if (failure == ENOENT || failure == ENOTDIR || failure == ENAMETOOLONG)
            return VERDICT_ABSENT;
        return failure == EACCES ? VERDICT_PASS : VERDICT_FATAL;
    }
    *reason = why_unusable(candidate->binary);
    if (!reason->text)
        *reason = why_foreign(process, candidate->binary);
    return reason->text ? VERDICT_FATAL : VERDICT_TAKE;
}

static enum match match(const struct symbols *symbols, uint32_t index, const struct query *query)
{
    const Elf64_Sym *symbol = &symbols->entries[index];
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    if (symbol_version_index(symbols, index) & VERSION_HIDDEN)
        return MATCH_NONE;
    if ((symbol->st_shndx == SHN_UNDEF && (query->class == LOOKUP_PLT || type == STT_TLS)) ||
        (!symbol->st_value && type != STT_TLS) || !is_plain_symbol_type(type) ||
        !is_shared_binding(symbol))
        return MATCH_REFUSED;
    return MATCH_FOUND;
}

static bool defines(struct eltool_process *process, const struct provider *provider,
                    const char *name)
{
    struct query query = query_for(name, NULL, LOOKUP_PLT);
    return find_in_provider(process, provider, &query);
}

/* musl takes any libc for itself, and knows a libc by these two symbols. */
static bool is_the_loader(struct eltool_process *process, struct binary *binary)
{
    struct provider provider;
    return loader_object(process->loader) && read_provider(process, binary->object, &provider) &&
           defines(process, &provider, "__libc_start_main") && defines(process, &provider, "stdin");
}

/* The functions of the large file interface, which glibc has twice: as stat and as stat64. */
static const char *plain_file_function(const char *name)
{
    static const char *const functions[] = {
        "__fxstat",   "__fxstatat",  "__lxstat",      "__xstat",
        "aio_cancel", "aio_error",   "aio_fsync",     "aio_read",
        "aio_return", "aio_suspend", "aio_write",     "alphasort",
        "creat",      "fallocate",   "fgetpos",       "fopen",
        "freopen",    "fseeko",      "fsetpos",       "fstat",
        "fstatat",    "fstatfs",     "fstatvfs",      "ftello",
        "ftruncate",  "ftw",         "getdents",      "getrlimit",
        "glob",       "globfree",    "lio_listio",    "lockf",
        "lseek",      "lstat",       "mkostemp",      "mkostemps",
        "mkstemp",    "mkstemps",    "mmap",          "nftw",
        "open",       "openat",      "posix_fadvise", "posix_fallocate",
        "pread",      "preadv",      "prlimit",       "pwrite",
        "pwritev",    "readdir",     "scandir",       "sendfile",
        "setrlimit",  "stat",        "statfs",        "statvfs",
        "tmpfile",    "truncate",    "versionsort"};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (starts_with(name, functions[i]) && same_text(name + strlen(functions[i]), "64"))
            return functions[i];
    return same_text(name, "readdir64_r") ? "readdir_r" : NULL;
}

static struct definition find_substitute(struct eltool_process *process, const struct query *wanted)
{
    struct module *libc = process->interpreter;
    const char *name =
        process->traits->renames_large_file_functions ? plain_file_function(wanted->name) : NULL;
    if (!name || !libc || !libc->provider)
        return (struct definition){0};
    struct query query = query_for(name, NULL, LOOKUP_PLT);
    uint32_t index = find_in_provider(process, libc->provider, &query);
    return (struct definition){index ? libc : NULL, index};
}

/* The program is relocated last, so that its copy relocations see finished data. */
static void order(struct eltool_process *process, struct load *load)
{
    list_each (module, load->added) {
        (*module)->marked = true;
        if (*module != process->program)
            list_add(&process->arena, &load->relocation_order, *module);
    }
    if (!load->by_dlopen)
        list_add(&process->arena, &load->relocation_order, process->program);
    add_after_dependencies(process, load->root, &load->constructor_order);
}

static module_list destructor_order(struct eltool_process *process)
{
    module_list constructed = {0};
    list_each (load, process->loads)
        list_each (module, (*load)->constructor_order)
            list_add(&process->arena, &constructed, *module);
    return reversed(process, constructed);
}

const struct rules musl_rules = {
    .read_paths = read_paths,
    .expand_name = expand_name,
    .find_loaded = find_loaded,
    .search = search_lists,
    .judge = judge,
    .is_the_loader = is_the_loader,
    .match = match,
    .find_substitute = find_substitute,
    .order = order,
    .destructor_order = destructor_order,
};
