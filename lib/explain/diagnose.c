/* Why a library was not found. Each guess looks for the library where the loader did not. */
#include "explain/problems.h"
#include "process/search.h"
#include "process/tokens.h"
#include "system/ldconfig.h"

struct inquiry {
    struct eltool_process *process;
    struct module *requester;
    const char *name;
    text_list folders; /* that were searched */
    bool by_dlopen;
    const char *passed_over; /* the first such file */
    struct reason passed_why;
};

const char *path_with_reason(struct eltool_process *process, const char *path, struct reason reason)
{
    return arena_join(&process->arena, path, reason.is_sentence ? ": " : " ", reason.text);
}

static void note(const struct eltool_attempt *attempt, void *data)
{
    enum {
        MOST_FOLDERS = 64
    };
    struct inquiry *inquiry = data;
    struct arena *arena = &inquiry->process->arena;
    if (attempt->outcome == ELTOOL_OUTCOME_PASSED_OVER && !inquiry->passed_over) {
        inquiry->passed_over = arena_text(arena, attempt->path);
        inquiry->passed_why = ((const struct attempt *)attempt)->reason;
    }
    if (attempt->list != ELTOOL_FOUND_BY_CACHE && inquiry->folders.count < MOST_FOLDERS)
        list_add(
            arena, &inquiry->folders,
            arena_copy(arena, attempt->path, (size_t)(base_name(attempt->path) - attempt->path)));
}

/* The path of a usable library of that name in the folder, or NULL. */
static const char *found_in(const struct inquiry *inquiry, const char *folder)
{
    struct eltool_process *process = inquiry->process;
    struct search search = {
        .process = process, .name = inquiry->name, .by_dlopen = inquiry->by_dlopen};
    bool slashed = !*folder || folder[strlen(folder) - 1] == '/';
    const char *path = say(process, "%s%s%s", folder, slashed ? "" : "/", inquiry->name);
    return try_path(&search, path, ELTOOL_FOUND_BY_DIRECT, NULL) == VERDICT_TAKE ? path : NULL;
}

static const char *found_among(const struct inquiry *inquiry, folder_list folders)
{
    struct search search = {
        .process = inquiry->process, .name = inquiry->name, .by_dlopen = inquiry->by_dlopen};
    try_folders(&search, folders, ELTOOL_FOUND_BY_DIRECT, NULL);
    return search.refusal.text ? NULL : search.opened_as;
}

static const char *short_name(const struct module *module)
{
    return base_name(module->public.name);
}

static bool has_soname(struct eltool_process *process, const char *path, const char *soname)
{
    struct candidate file;
    return target_probe(process->target, path, &file, &process->failure) && file.binary &&
           file.binary->object && same_text(file.binary->object->dynamic.soname, soname);
}

static text_list usual_folders(struct eltool_process *process)
{
    static const char *const tops[] = {"/usr/lib64", "/lib64", "/usr/lib", "/lib"};
    const struct root *root = &process->target->root;
    text_list folders = {0};
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        text_list multiarch = root_names(root, &process->arena,
                                         root_join(root, &process->arena, tops[i]), "*-linux-*");
        list_add(&process->arena, &folders, tops[i]);
        list_each (name, multiarch)
            list_add(&process->arena, &folders, say(process, "%s/%s", tops[i], *name));
    }
    return folders;
}

const char *advise_on_stray_loader(struct eltool_process *process)
{
    const char *wanted = process->loader->name;
    text_list folders = usual_folders(process);
    list_each (folder, folders) {
        const char *path = say(process, "%s/%s", *folder, base_name(wanted));
        const char *in_root = root_join(&process->target->root, &process->arena, path);
        if (has_soname(process, in_root, base_name(wanted)))
            return say(process, "the loader is at %s, but the link to it is missing: add %s", path,
                       wanted);
    }
    return NULL;
}

static const char *guess_other_system(const struct inquiry *inquiry)
{
    const struct loader *loader = inquiry->process->loader;
    if (loader_object(loader))
        return NULL;
    const char *advice = advise_on_stray_loader(inquiry->process);
    if (advice)
        return advice;
    return say(inquiry->process, "name a system with %s for %s: %s", loader->traits.libc_name,
               loader->machine->name,
               loader->target->root.length ? "this root has none, or is not the top of its image"
                                           : "--root=DIR");
}

static const char *guess_other_libc(const struct inquiry *inquiry)
{
    const struct traits *traits = inquiry->process->traits;
    if (!starts_with(inquiry->name, "libc.musl-") || !traits->checks_versions)
        return NULL;
    return say(inquiry->process, "that is musl, and the process has %s: build it for %s",
               traits->libc_name, traits->libc_name);
}

static const char *guess_secure_mode(const struct inquiry *inquiry)
{
    struct eltool_process *process = inquiry->process;
    const char *path = found_among(inquiry, process->distrusted);
    if (!path && !(strchr(inquiry->name, '$') && process->privilege))
        return NULL;
    return say(process,
               "%s is not taken, because %s %s, and the loader then distrusts $ORIGIN and "
               "LD_LIBRARY_PATH: give it an absolute RUNPATH",
               path ? path : inquiry->name, short_name(process->program), process->privilege);
}

static const char *guess_inheritance(const struct inquiry *inquiry)
{
    struct eltool_process *process = inquiry->process;
    const char *requester = short_name(inquiry->requester), *path;
    for (struct module *owner = inquiry->requester->parent; owner; owner = owner->parent) {
        if ((path = found_among(inquiry, with_paths(process, owner)->runpath)))
            return say(process,
                       "%s is in the RUNPATH of %s, but RUNPATH is not inherited: give %s its own, "
                       "or link %s with --disable-new-dtags",
                       path, short_name(owner), requester, short_name(owner));
        if (inquiry->requester->object->dynamic.runpath &&
            (path = found_among(inquiry, owner->rpath)))
            return say(process,
                       "%s is in the RPATH of %s, but %s has a RUNPATH, which hides every RPATH: "
                       "add the folder to that RUNPATH",
                       path, short_name(owner), requester);
    }
    return NULL;
}

static const char *guess_passed_over(const struct inquiry *inquiry)
{
    if (!inquiry->passed_over)
        return NULL;
    return say(inquiry->process, "%s: put a usable library there, or earlier in the search",
               path_with_reason(inquiry->process, inquiry->passed_over, inquiry->passed_why));
}

static const char *guess_void_list(const struct inquiry *inquiry)
{
    const struct module *requester = inquiry->requester;
    const struct dynamic *dynamic = &requester->object->dynamic;
    const char *list = dynamic->runpath ? dynamic->runpath : dynamic->rpath;
    if (!inquiry->process->traits->knows_only_origin || !list || !strchr(list, '$') ||
        requester->rpath.count || requester->runpath.count)
        return NULL;
    return say(inquiry->process,
               "%s ignores all of %s, because it has a token other than $ORIGIN: remove that",
               inquiry->process->traits->libc_name, list);
}

static const char *guess_no_defaults(const struct inquiry *inquiry)
{
    const char *path = inquiry->requester->object->dynamic.flags_1 & DF_1_NODEFLIB
                           ? found_among(inquiry, inquiry->process->loader->defaults)
                           : NULL;
    return path ? say(inquiry->process,
                      "%s exists, but %s was linked with -z nodefaultlib: link it without", path,
                      short_name(inquiry->requester))
                : NULL;
}

static const char *guess_stale_cache(const struct inquiry *inquiry)
{
    struct eltool_process *process = inquiry->process;
    const struct root *root = &process->target->root;
    if (!process->loader->cache_name)
        return NULL;
    text_list folders = configured_folders(process->loader);
    list_each (folder, folders) {
        const char *path = found_in(inquiry, *folder);
        if (path)
            return say(process,
                       "%s is in a folder that ld.so.conf lists, but the loader reads only "
                       "ld.so.cache, which %s: run ldconfig%s%s",
                       path, process->loader->cache.entries ? "does not have it" : "is absent",
                       root->length ? " -r " : "", root->path);
    }
    return NULL;
}

static const char *guess_loaded_later(const struct inquiry *inquiry)
{
    const struct module *later = map_get(&inquiry->process->by_name, inquiry->name);
    if (!later || !later->public.needed_by)
        return NULL;
    return say(inquiry->process,
               "%s finds it at %s, but too late: add that folder to the RUNPATH of %s",
               short_name(module_of(later->public.needed_by)), later->public.path,
               short_name(inquiry->requester));
}

static const char *guess_nearby(const struct inquiry *inquiry)
{
    static const char *const places[] = {"", "/../lib", "/../lib64", "/lib", "/.."};
    struct eltool_process *process = inquiry->process;
    const char *origin = module_origin(process, inquiry->requester);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = found_in(inquiry, say(process, "%s%s", origin, places[i]));
        if (path)
            return say(process, "%s is not searched: link %s with -Wl,-rpath,'$ORIGIN%s'", path,
                       short_name(inquiry->requester), places[i]);
    }
    return NULL;
}

static const char *guess_other_version(const struct inquiry *inquiry)
{
    struct eltool_process *process = inquiry->process;
    const char *suffix = strstr(inquiry->name, ".so");
    if (!suffix || strpbrk(inquiry->name, "*?[\\"))
        return NULL;
    const char *pattern = say(process, "%.*s.so*", (int)(suffix - inquiry->name), inquiry->name);
    list_each (folder, inquiry->folders) {
        text_list names = root_names(&process->target->root, &process->arena, *folder, pattern);
        list_each (name, names)
            if (same_text(*name, inquiry->name))
                return say(process, "%s%s is a link that leads nowhere: repair it", *folder, *name);
        list_each (name, names)
            if (has_soname(process, say(process, "%s%s", *folder, *name), inquiry->name))
                return say(process,
                           "%s%s is that library, but the link to it is missing: ln -s %s %s%s",
                           *folder, *name, *name, *folder, inquiry->name);
        if (names.count)
            return say(process, "%s has %s, but not %s: install that version, or link %s again",
                       **folder ? *folder : "./", join_texts(&process->arena, names, 3),
                       inquiry->name, short_name(inquiry->requester));
    }
    return NULL;
}

static struct inquiry inquire(struct eltool_process *process, struct module *missing)
{
    struct inquiry inquiry = {.process = process,
                              .requester = missing->parent,
                              .name = missing->public.name,
                              .by_dlopen = missing->load->by_dlopen};
    struct eltool_error ignored;
    eltool_process_attempts(process, &missing->public, note, &inquiry, &ignored);
    return inquiry;
}

const char *first_passed_over(struct eltool_process *process, struct module *missing)
{
    struct inquiry inquiry = inquire(process, missing);
    return inquiry.passed_over ? path_with_reason(process, inquiry.passed_over, inquiry.passed_why)
                               : NULL;
}

const char *advise_on_missing_library(struct eltool_process *process, struct module *missing)
{
    static const char *(*const guesses[])(const struct inquiry *) = {
        guess_other_system, guess_other_libc,  guess_secure_mode,   guess_void_list,
        guess_inheritance,  guess_no_defaults, guess_passed_over,   guess_stale_cache,
        guess_loaded_later, guess_nearby,      guess_other_version,
    };
    struct inquiry inquiry = inquire(process, missing);
    bool is_path = strchr(inquiry.name, '/');
    if (is_path && process->privilege && strchr(inquiry.name, '$'))
        return guess_secure_mode(&inquiry);
    if (is_path && inquiry.passed_over)
        return guess_passed_over(&inquiry);
    if (is_path && missing->public.need_kind == ELTOOL_NEED_DLOPEN)
        return "name a file that exists, as the shell sees it";
    if (is_path)
        return "a name with a slash is opened as it is: give the library a SONAME "
               "(-Wl,-soname) and link again";
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        const char *advice = guesses[i](&inquiry);
        if (advice)
            return advice;
    }
    return NULL;
}
