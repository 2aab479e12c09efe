/* What the programs may need and a bundle cannot know or hold, going by their imports. */

#include "bundle/items.h"
#include "bundle/steps.h"
#include "elf/linkage.h"
#include "platform/versions.h"

static const struct {
    const char *path, *functions;
} suggestions[] = {
    {"/proc", "getloadavg pthread_getattr_np ttyname ttyname_r fexecve"},
    {"/dev/pts", "openpty forkpty posix_openpt"},
    {"/dev/shm", "shm_open sem_open"},
    {"/etc/passwd", "getpwuid getpwuid_r getpwnam getpwnam_r getpwent"},
    {"/etc/group", "getgrgid getgrgid_r getgrnam getgrnam_r getgrouplist initgroups"},
    {"/etc/resolv.conf", "getaddrinfo gethostbyname gethostbyname_r gethostbyname2"},
    {"/etc/services", "getservbyname getservbyname_r getservbyport getservbyport_r"},
    {"/etc/ssl/certs",
     "SSL_CTX_set_default_verify_paths SSL_CTX_load_verify_locations SSL_CTX_load_verify_file "
     "X509_STORE_set_default_paths gnutls_certificate_set_x509_system_trust "
     "gnutls_certificate_set_x509_trust_file"},
    {"/usr/lib/locale", "setlocale"},
    {"/usr/share/zoneinfo", "localtime localtime_r tzset"},
    {"/usr/share/terminfo", "setupterm tgetent initscr newterm"},
    {"/bin/sh", "system popen"},
    {"/tmp", "tmpfile tmpfile64 mkstemp mkstemp64 mkostemp mkostemp64 mkdtemp"},
};

static bool has_origin(const char *search_path)
{
    return search_path && strstr(search_path, "ORIGIN");
}

static bool holds(const struct bundle *bundle, const char *path)
{
    const struct item *item = item_at(bundle, path);
    return item && !item->is_supplied;
}

static void hint_at_imports(struct bundle *bundle, const struct module *module)
{
    struct map imports = {0};
    struct arena arena = {0};
    for (uint32_t i = 0; (i = next_import(module->object, i));)
        map_add(&arena, &imports, symbol_name(module->object->symbols, i), module);
    for (size_t i = 0; i < COUNT_OF(suggestions); i++) {
        text_list functions = split_text(&arena, suggestions[i].functions, " ", false);
        list_each (function, functions)
            if (map_get(&imports, *function) && !holds(bundle, suggestions[i].path))
                add_hint(bundle, suggestions[i].path, "%s calls %s", base_name(module->public.name),
                         *function);
    }
    bundle->arena.exhausted |= arena.exhausted;
    arena_release(&arena);
}

static void hint_at_supplied(const struct selection *selection, const struct module *module)
{
    struct bundle *bundle = selection->bundle;
    const struct eltool_process *process = selection->process;
    const char *user = base_name(module->public.name);
    if (module == process->program && module->object->interpreter &&
        is_supplied(selection, process->interpreter))
        add_hint(bundle, module->object->interpreter, "loads %s", user);
    for (const struct eltool_need *need = module->public.needs; need; need = need->next) {
        const struct module *library = module_of(need->object);
        if (need->kind == ELTOOL_NEED_NEEDED && is_supplied(selection, library) &&
            library != process->interpreter && !comes_with_libc(process->traits, need->name))
            add_hint(bundle, need->name, "needed by %s", user);
    }
    list_each (version, module->object->versions.needed) {
        if (!is_supplied_name(selection, version->library) || !version_number(version->name) ||
            version->flags & VER_FLG_WEAK)
            continue;
        note_newest(&bundle->arena, &bundle->newest_versions, version->name);
        list_add(&bundle->arena, &bundle->supplied_versions,
                 (struct version_use){arena_text(&bundle->arena, version->name),
                                      arena_text(&bundle->arena, user)});
    }
}

void collect_hints(const struct selection *selection, struct module *module)
{
    struct bundle *bundle = selection->bundle;
    const struct eltool_process *process = selection->process;
    const struct dynamic *dynamic = &module->object->dynamic;
    hint_at_supplied(selection, module);
    if (bundle->options.relocatable)
        return;
    if (module == process->program && (has_origin(dynamic->rpath) || has_origin(dynamic->runpath)))
        add_hint(bundle, "/proc", "the loader reads $ORIGIN of %s from it",
                 base_name(module->public.name));
    if (!comes_with_libc(process->traits, dynamic->soname))
        hint_at_imports(bundle, module);
}

static bool has_privilege(const struct item *item)
{
    const struct file *file = &item->original;
    return file->fs && item->mode & S_IXUSR &&
           (file->status.mode & (S_ISUID | S_ISGID) ||
            file->fs->has_capabilities(file->fs, file->fs_path));
}

void finish_hints(struct bundle *bundle)
{
    list_each (use, bundle->supplied_versions)
        if (same_text(use->version,
                      newest_like(&bundle->arena, &bundle->newest_versions, use->version)))
            add_hint(bundle, use->version, "needed by %s", use->user);
    if (bundle->source->preload && !bundle->options.relocatable)
        add_hint(bundle, "LD_PRELOAD", "the source sets it to %s", bundle->source->preload);
    list_each (item, bundle->items.all)
        if (!(*item)->is_supplied && has_privilege(*item))
            add_warning(bundle, (*item)->source, "set them again if it needs them",
                        "has a set-ID bit or capabilities, which its copy does not get");
}
