/* Where glibc looks for a library, and what it makes of each file that it finds. */
#include <ctype.h>
#include <errno.h>

#include "loader/rules.h"

enum {

    GNU_ABI_VERSIONS = 4
};

static size_t token_length(const char *text, const char *name)
{
    size_t length = strlen(name);
    if (*text == '{')
        return starts_with(text + 1, name) && text[1 + length] == '}' ? length + 2 : 0;
    if (!starts_with(text, name) || isalnum((unsigned char)text[length]) || text[length] == '_')
        return 0;
    return length;
}

static size_t read_token(struct eltool_process *process, struct module *owner, const char *text,
                         const char **value)
{
    size_t length;
    if ((length = token_length(text, "ORIGIN")))
        *value = module_origin(process, owner);
    else if ((length = token_length(text, "LIB")))
        *value = process->loader->lib_token;
    else if ((length = token_length(text, "PLATFORM")))
        *value = with_processor(process->loader)->platform;
    return length;
}

const char *glibc_expand_name(struct eltool_process *process, struct module *requester,
                              const char *name)
{
    if (!strpbrk(name, "$/"))
        return name;
    const char *path = expand_path(process, requester, name, read_token);
    /* A token may leave a bare name, which is searched for like any other. */
    if (path && !strchr(name, '/') && !strstr(name, "ORIGIN") &&
        !(strstr(name, "LIB") && strchr(process->loader->lib_token, '/')))
        return base_name(path);
    return path;
}

static folder_list read_list(struct eltool_process *process, struct module *owner, const char *text,
                             const char *separators)
{
    folder_list folders = {0};
    text_list elements = split_text(&process->arena, text, separators, true);
    list_each (element, elements) {
        const char *path = expand_path(process, owner, *element, read_token);
        if (path)
            add_folder(process->loader, &process->arena, &folders, path);
    }
    return folders;
}

void glibc_read_paths(struct eltool_process *process, struct module *module)
{
    if (!module)
        process->library_path =
            read_list(process, process->program, process->target->library_path, ":;");
    else if (module->object->dynamic.runpath)
        module->runpath = read_list(process, module, module->object->dynamic.runpath, ":");
    else
        module->rpath = read_list(process, module, module->object->dynamic.rpath, ":");
}

bool is_in_default_folder(const struct loader *loader, const char *path)
{
    list_each (folder, loader->defaults)
        if (starts_with(path, (*folder)->path))
            return true;
    return false;
}

static void try_cache(struct search *search, bool with_defaults)
{
    struct eltool_process *process = search->process;
    const struct loader *loader = process->loader;
    const struct root *root = &process->target->root;
    if (search->ended)
        return;
    const char *listed = ldcache_find(&loader->cache, search->name, &loader->wish);
    const char *path = listed ? root_join(root, &process->arena, listed) : NULL;
    if (!path && search->visit)
        note_attempt(search, root_join(root, &process->arena, loader->cache_name),
                     ELTOOL_FOUND_BY_CACHE, NULL, VERDICT_ABSENT,
                     loader->cache.entries ? "not listed" : "no usable cache");
    else if (path && !with_defaults && is_in_default_folder(loader, path))
        note_attempt(search, path, ELTOOL_FOUND_BY_CACHE, NULL, VERDICT_PASS,
                     "is in a default folder, which -z nodefaultlib rules out");
    else if (path)
        try_path(search, path, ELTOOL_FOUND_BY_CACHE, NULL);
}

void glibc_search(struct search *search)
{
    struct eltool_process *process = search->process;
    struct module *requester = with_paths(process, search->requester);
    const struct dynamic *dynamic = &requester->object->dynamic;
    bool with_defaults = !(dynamic->flags_1 & DF_1_NODEFLIB);
    if (!dynamic->runpath)
        for (struct module *owner = requester; owner && !search->ended; owner = owner->parent)
            try_folders(search, with_paths(process, owner)->rpath, ELTOOL_FOUND_BY_RPATH, owner);
    try_folders(search, process->library_path, ELTOOL_FOUND_BY_LIBRARY_PATH, NULL);
    try_folders(search, requester->runpath, ELTOOL_FOUND_BY_RUNPATH, requester);
    try_cache(search, with_defaults);
    if (with_defaults && !search->ended)
        try_folders(search, process->loader->defaults, ELTOOL_FOUND_BY_DEFAULT, NULL);
}

static const char *why_bad_identity(const struct object *program, const unsigned char *head)
{
    static const unsigned char zeros[EI_NIDENT - EI_PAD];
    unsigned abi = head[EI_OSABI], abi_version = head[EI_ABIVERSION];
    bool arm_abi = abi == ELFOSABI_ARM_AEABI && program->header.e_machine == EM_ARM;
    bool versions_abi = abi == ELFOSABI_GNU || program->header.e_machine == EM_MIPS;
    if (head[EI_DATA] != program->header.e_ident[EI_DATA])
        return "has the other byte order";
    if (head[EI_VERSION] != EV_CURRENT ||
        load32(head + offsetof(Elf64_Ehdr, e_version), program->swapped) != EV_CURRENT)
        return "has an unknown ELF version";
    if (abi != ELFOSABI_SYSV && abi != ELFOSABI_GNU && !arm_abi)
        return "is built for another operating system";
    if (abi_version >= (versions_abi ? GNU_ABI_VERSIONS + 2U * (abi != ELFOSABI_GNU) : 1))
        return "has an unknown ABI version";
    return memcmp(head + EI_PAD, zeros, sizeof zeros) ? "has a header whose padding is not zero"
                                                      : NULL;
}

static const char *why_unmappable(const struct object *object)
{
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD && (segment->p_vaddr - segment->p_offset) % SMALLEST_PAGE)
            return "has a segment whose address and offset do not agree within a page";
    return object_segment(object, PT_LOAD) ? NULL : "has no segment to load";
}

static const char *why_not_a_library(struct eltool_process *process, const struct binary *binary)
{
    const char *reason = why_unusable(process, binary);
    const struct object *object = binary->object;
    if (reason)
        return reason;
    if (object->header.e_type == ET_EXEC ||
        (object->dynamic.flags_1 & DF_1_PIE && process->loader->release >= 30))
        return "is a program, not a library";
    if (object->dynamic.flags_1 & DF_1_NOOPEN && process->opening_plugin)
        return "was linked with -z nodlopen";
    return why_unmappable(object);
}

enum verdict glibc_judge(struct eltool_process *process, const struct candidate *candidate,
                         const char **reason)
{
    const struct object *program = process->program->object;
    const struct binary *binary = candidate->binary;
    if (!binary) {
        *reason = strerror(candidate->failure);
        if (candidate->failure == ENOENT)
            return VERDICT_ABSENT;
        return candidate->failure == EACCES ? VERDICT_PASS : VERDICT_ABANDON;
    }
    const unsigned char *head = binary->head.bytes;
    size_t header_size = program->word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    if (binary->head.size >= header_size && !memcmp(head, ELFMAG, SELFMAG)) {
        bool same_class = head[EI_CLASS] == program->header.e_ident[EI_CLASS];
        if (same_class && (*reason = why_bad_identity(program, head)))
            return VERDICT_FATAL;
        if ((*reason = why_foreign(process, binary)))
            return VERDICT_PASS;
    }
    *reason = why_not_a_library(process, binary);
    return *reason ? VERDICT_FATAL : VERDICT_TAKE;
}
