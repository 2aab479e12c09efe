/* Where glibc looks for a library, and what it makes of each file that it finds. */
#include <ctype.h>
#include <errno.h>

#include "process/search.h"
#include "process/tokens.h"
#include "system/folders.h"
#include "system/ldconfig.h"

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
        *value = loader_processor(process->loader)->platform;
    return length;
}

static bool has_token(const char *text)
{
    while ((text = strchr(text, '$')) && *++text)
        if (token_length(text, "ORIGIN") || token_length(text, "LIB") ||
            token_length(text, "PLATFORM"))
            return true;
    return false;
}

const char *glibc_expand_name(struct eltool_process *process, struct module *requester,
                              const char *name)
{
    if (!strpbrk(name, "$/"))
        return name;
    if (has_token(name) && privilege_of(process))
        return NULL;
    const char *path = expand_path(process, requester, name, read_token);
    /* A token may leave a bare name, which is searched for like any other. */
    if (path && !strchr(name, '/') && !strstr(name, "ORIGIN") &&
        !(strstr(name, "LIB") && strchr(process->loader->lib_token, '/')))
        return base_name(path);
    return path;
}

/* By the text alone, as glibc does. The result ends with a slash. */
static const char *without_dots(struct arena *arena, const char *path)
{
    text_list names = split_text(arena, path, "/", false), kept = {0};
    const char *plain = "/";
    list_each (name, names) {
        if (same_text(*name, ".."))
            kept.count -= kept.count > 0;
        else if (!same_text(*name, "."))
            list_add(arena, &kept, *name);
    }
    list_each (name, kept)
        plain = arena_join(arena, plain, *name, "/");
    return plain;
}

/* A package or a staged tree that has a /usr/lib of its own is taken to be installed at /. */
static bool is_trusted(const struct eltool_process *process, const char *folder)
{
    bool is_staged = !is_inside(&process->target->root, folder) &&
                     (strstr(folder, "/usr/lib/") || strstr(folder, "/usr/lib64/"));
    return is_staged || is_in_default_folder(process->loader, folder);
}

/* In secure mode $ORIGIN must be the first name, and lead a program to a default folder. */
static bool is_distrusted(struct eltool_process *process, const struct module *owner,
                          const char *element, const char *path)
{
    if (!strstr(element, "ORIGIN") || !has_token(element) || !privilege_of(process))
        return false;
    size_t length = *element == '$' ? token_length(element + 1, "ORIGIN") : 0;
    const char *rest = element + 1 + length;
    if (!length || (*rest && *rest != '/') || strstr(rest, "$ORIGIN") || strstr(rest, "${ORIGIN}"))
        return true;
    return owner == process->program && !is_trusted(process, without_dots(&process->arena, path));
}

/* glibc tests whether a folder is there only if its path is absolute. */
static bool abandons_list(struct eltool_process *process, const char *element, const char *path)
{
    struct found found;
    return *element && *element != '/' && *element != '$' &&
           process->traits->stops_at_file_in_path &&
           root_find(&process->target->root, say(process, "%s/", path), &found) == ENOTDIR;
}

static folder_list read_list(struct eltool_process *process, struct module *owner, const char *text,
                             const char *separators)
{
    folder_list folders = {0};
    text_list elements = split_text(&process->arena, text, separators, true);
    list_each (element, elements) {
        const char *path = expand_path(process, owner, *element, read_token);
        if (!path)
            continue;
        if (abandons_list(process, *element, path))
            break;
        add_folder(process->loader, &process->arena,
                   is_distrusted(process, owner, *element, path) ? &process->distrusted : &folders,
                   path);
    }
    return folders;
}

void glibc_read_paths(struct eltool_process *process, struct module *module)
{
    const struct eltool_target *target = process->target;
    if (!module) {
        set_library_path(process, read_list(process, process->program, target->library_path, ":;"));
        process->inherited_rpath =
            read_list(process, process->program, target->inherited_rpath, ":");
    } else if (module->object->dynamic.runpath) {
        module->runpath = read_list(process, module, module->object->dynamic.runpath, ":");
    } else {
        module->rpath = read_list(process, module, module->object->dynamic.rpath, ":");
    }
}

static void try_cache(struct search *search, bool with_defaults)
{
    struct eltool_process *process = search->process;
    const struct loader *loader = process->loader;
    const struct root *root = &process->target->root;
    if (search->ended)
        return;
    const char *listed = ldcache_find(&loader->cache, search->name, &loader->wish);
    const char *path =
        listed ? root_join(root, &process->arena, arena_text(&process->arena, listed)) : NULL;
    if (!path && search->visit)
        note_attempt(search, root_join(root, &process->arena, loader->cache_name),
                     ELTOOL_FOUND_BY_CACHE, NULL, VERDICT_ABSENT,
                     (struct reason){loader->cache.entries ? "not listed" : "no usable cache",
                                     .is_sentence = true});
    else if (path && !with_defaults && is_in_default_folder(loader, path))
        note_attempt(
            search, path, ELTOOL_FOUND_BY_CACHE, NULL, VERDICT_PASS,
            (struct reason){.text = "is in a default folder, which -z nodefaultlib rules out"});
    else if (path)
        try_path(search, path, ELTOOL_FOUND_BY_CACHE, NULL);
}

static void try_new_cache(struct search *search, bool with_defaults)
{
    struct loader *loader = search->process->loader;
    folder_list all = cached_folders(loader), usable = {0};
    if (!is_cached_by_name(search->name))
        return;
    list_each (folder, all)
        if (with_defaults || !is_in_default_folder(loader, (*folder)->path))
            list_add(&search->process->arena, &usable, *folder);
    try_folders(search, usable, ELTOOL_FOUND_BY_CACHE, NULL);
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
    if (!dynamic->runpath)
        try_folders(search, process->inherited_rpath, ELTOOL_FOUND_BY_RPATH, NULL);
    try_folders(search, process->library_path, ELTOOL_FOUND_BY_LIBRARY_PATH, NULL);
    try_folders(search, requester->runpath, ELTOOL_FOUND_BY_RUNPATH, requester);
    if (process->target->root.overlay)
        try_new_cache(search, with_defaults);
    else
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

static const char *why_misaligned(const struct traits *traits, const Elf64_Phdr *segment)
{
    uint64_t distance = segment->p_vaddr - segment->p_offset;
    if (distance % SMALLEST_PAGE)
        return "has a segment whose address and offset do not agree within a page";
    if (traits->checks_segment_alignment && segment->p_align % SMALLEST_PAGE)
        return "has a segment whose alignment is no multiple of the page, which glibc refuses "
               "before 2.35";
    if (traits->checks_segment_alignment && distance & (segment->p_align - 1))
        return "has a segment whose address and offset do not agree with its alignment, which "
               "glibc refuses before 2.35";
    return NULL;
}

static const char *why_unmappable(const struct traits *traits, const struct object *object)
{
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD && why_misaligned(traits, segment))
            return why_misaligned(traits, segment);
    return object_segment(object, PT_LOAD) ? NULL : "has no segment to load";
}

static struct reason why_not_a_library(const struct eltool_process *process,
                                       const struct binary *binary, bool by_dlopen)
{
    struct reason reason = why_unusable(binary);
    const struct object *object = binary->object;
    if (reason.text)
        return reason;
    bool refused_pie =
        object->dynamic.flags_1 & DF_1_PIE && process->traits->refuses_pie_as_library;
    if (object->header.e_type == ET_EXEC || refused_pie)
        reason.text = "is a program, not a library";
    else if (object->dynamic.flags_1 & DF_1_NOOPEN && by_dlopen &&
             !module_of_binary(process, binary))
        reason.text = "was linked with -z nodlopen";
    else
        reason.text = why_unmappable(process->traits, object);
    return reason;
}

/* The verdict from the ELF header alone. */
static enum verdict judge_header(struct eltool_process *process, const struct binary *binary,
                                 struct reason *reason)
{
    const struct object *program = process->program->object;
    const unsigned char *head = binary->head.bytes;
    size_t header_size = program->word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    if (binary->head.size < header_size || memcmp(head, ELFMAG, SELFMAG) != 0)
        return VERDICT_TAKE;
    bool same_class = head[EI_CLASS] == program->header.e_ident[EI_CLASS];
    const char *bad_identity = same_class ? why_bad_identity(program, head) : NULL;
    *reason = why_foreign(process, binary);
    if (reason->text && (!bad_identity || process->traits->tests_machine_first))
        return VERDICT_PASS;
    *reason = (struct reason){.text = bad_identity};
    return bad_identity ? VERDICT_FATAL : VERDICT_TAKE;
}

enum verdict glibc_judge(struct eltool_process *process, const struct candidate *candidate,
                         bool by_dlopen, struct reason *reason)
{
    if (!candidate->binary) {
        *reason = (struct reason){strerror(candidate->failure), .is_sentence = true};
        if (candidate->failure == ENOENT ||
            (candidate->failure == ENOTDIR && !process->traits->stops_at_file_in_path))
            return VERDICT_ABSENT;
        return candidate->failure == EACCES ? VERDICT_PASS : VERDICT_ABANDON;
    }
    enum verdict verdict = judge_header(process, candidate->binary, reason);
    if (verdict != VERDICT_TAKE)
        return verdict;
    *reason = why_not_a_library(process, candidate->binary, by_dlopen);
    return reason->text ? VERDICT_FATAL : VERDICT_TAKE;
}
