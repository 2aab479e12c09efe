/* The files and folders of the source that the programs name, and that only --add would take. */
#include "bundle/items.h"
#include "bundle/paths.h"
#include "bundle/steps.h"
#include "bundle/take.h"
#include "elf/linkage.h"
#include "elf/mentions.h"
#include "path/walk.h"
#include "system/folders.h"

enum {
    DEEPEST_BELOW_PREFIX = 3 /* as lib/x86_64-linux-gnu/libpython3.so is */
};

/* These do not start without a library of their own, which they look for relative to themselves. */
static const struct {
    const char *name, *export;
    const char *stem;     /* of the library's folder, if that has the interpreter's version */
    const char *landmark; /* in that folder */
} interpreters[] = {
    {"Python", "Py_Initialize", "python", "os.py"},
    {"Java", "JLI_Launch", NULL, "modules"},
};

static bool is_held(struct bundle *bundle, const char *real)
{
    if (bundle->options.relocatable)
        return map_get(&bundle->copies, real);
    const struct item *item = item_at(bundle, own_path(bundle, real));
    return item && !item->is_supplied;
}

/* As a shell would take it. */
static const char *add_option(struct bundle *bundle, const char *path)
{
    if (!strpbrk(path, " \t\n!\"#$&'()*;<>?[\\]^`{|}~"))
        return text_of(bundle, "--add=%s", path);
    text_list parts = split_text(&bundle->arena, path, "'", true);
    const char *quoted = NULL;
    list_each (part, parts)
        quoted = quoted ? arena_join(&bundle->arena, quoted, "'\\''", *part) : *part;
    return text_of(bundle, "--add='%s'", quoted ? quoted : "");
}

/* python3.11 for that program, and for libpython3.11.so.1.0. A host that embeds it may take any. */
static const char *versioned_folder(struct bundle *bundle, const char *stem, const char *path)
{
    const char *name = strstr(base_name(path), stem);
    size_t length = name ? strlen(stem) + strspn(name + strlen(stem), DIGITS ".") : 0;
    length -= length && name[length - 1] == '.';
    return text_of(bundle, "%.*s*", (int)(name ? length : strlen(stem)), name ? name : stem);
}

static const char *find_landmark(struct bundle *bundle, const char *path, const char *glob)
{
    for (int depth = 0; depth < DEEPEST_BELOW_PREFIX; depth++) {
        path = folder_of(&bundle->arena, path);
        text_list candidates = root_glob(&bundle->source->root, &bundle->arena, path, glob);
        list_each (candidate, candidates)
            if (target_real_path(bundle->source, *candidate))
                return target_real_path(bundle->source, *candidate);
    }
    return NULL;
}

static bool was_added(const struct bundle *bundle, const char *name)
{
    list_each (item, bundle->items.all)
        if (same_text(base_name((*item)->path), name))
            return true;
    return false;
}

static void warn_of_own_library(struct bundle *bundle, const struct module *module)
{
    const char *real = target_real_path(bundle->source, module->public.path);
    for (size_t i = 0; real && i < COUNT_OF(interpreters); i++) {
        if (!object_exports(module->object, interpreters[i].export, &bundle->arena))
            continue;
        const char *stem = interpreters[i].stem,
                   *folder = stem ? versioned_folder(bundle, stem, real) : ".",
                   *landmark = find_landmark(
                       bundle, real,
                       text_of(bundle, "lib*/%s/%s", folder, interpreters[i].landmark));
        const char *advice = landmark
                                 ? text_of(bundle, "take it with %s",
                                           add_option(bundle, folder_of(&bundle->arena, landmark)))
                                 : "none lies near the program, so name its folder with --add";
        if (landmark ? !is_held(bundle, landmark)
                     : stem && starts_with(base_name(real), stem) &&
                           !was_added(bundle, interpreters[i].landmark))
            add_warning(bundle, real, advice,
                        "is %s, which does not start without its standard library",
                        interpreters[i].name);
    }
}

/* What belongs to a whole system, to this one machine, or to people who read. */
static bool is_no_programs_data(const char *path)
{
    static const char *const shared =
        "/usr/local /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/bin /usr/sbin /usr/share "
        "/usr/include /usr/src /usr/games /usr/tmp /usr/local/bin /usr/local/sbin /usr/local/lib "
        "/usr/local/etc /usr/local/share /usr/local/include /usr/lib/debug* */share/doc* "
        "*/share/man* */share/info* */share/locale* /etc/ld.so.* /etc/passwd /etc/group /etc/hosts "
        "/etc/hostname /etc/resolv.conf /etc/machine-id /etc/mtab /etc/fstab /etc/localtime "
        "/etc/xdg */systemd */systemd/* /usr/lib/*.d /usr/include/* "
        "/proc/* /sys/* /dev/* /run/* /var/* /boot/*";
    return !strchr(path + 1, '/') || is_word_of(shared, path);
}

static bool is_library_folder(const struct loader *loader, const char *path)
{
    list_each (folder, loader->defaults)
        if (lies_in((*folder)->path, path))
            return true;
    return false;
}

/* A folder is there as soon as a library in it is, so only an added folder counts as held. */
static bool is_worth_adding(struct bundle *bundle, const struct loader *loader,
                            const struct file *file)
{
    mode_t mode = file->status.mode;
    if (!(mode & S_IROTH) || is_no_programs_data(own_path(bundle, file->path)) ||
        is_excluded(bundle, file->path))
        return false;
    if (!S_ISDIR(mode))
        return S_ISREG(mode) && !strstr(base_name(file->path), ".so") &&
               !is_held(bundle, file->path);
    list_each (added, bundle->added_paths)
        if (lies_in(file->path, *added))
            return false;
    if (map_get(&bundle->added_folders, file->path))
        return false;
    return !is_library_folder(loader, file->path) && file_names(file, &bundle->arena, "*").count;
}

static void note_paths(struct bundle *bundle, const struct loader *loader,
                       const struct module *module)
{
    const struct root *root = &bundle->source->root;
    struct arena arena = {0};
    struct eltool_error ignored;
    text_list paths = {0};
    const char *prefix =
        own_path(bundle, folder_of(&arena, folder_of(&arena, module->public.path)));
    read_paths_named(module->object, &arena, &paths, &ignored);
    list_each (each, paths) {
        struct found found;
        const char *own = without_last_slashes(
                       &arena, **each == '/' ? *each : path_in(&arena, prefix, *each)),
                   *path = root_join(root, &arena, own);
        if (is_word_of("/dev/null /dev/urandom /dev/random", own))
            add_hint(bundle, "/dev", "%s names %s", base_name(module->public.name), own);
        if (strstr(own, "/.") || strstr(own, "//") || is_no_programs_data(own) ||
            root_find_real(root, path, &found) || !is_worth_adding(bundle, loader, &found.file))
            continue;
        list_add(&bundle->arena, &bundle->named_paths,
                 (struct named_path){arena_text(&bundle->arena, path),
                                     arena_text(&bundle->arena, base_name(module->public.name))});
    }
    bundle->arena.exhausted |= arena.exhausted;
    arena_release(&arena);
}

/* In a folder that moves, an absolute path would not lead to the copy. */
void collect_named_paths(const struct selection *selection, const struct module *module)
{
    struct bundle *bundle = selection->bundle;
    const struct eltool_process *process = selection->process;
    const char *key = text_of(bundle, "paths of %s", module->public.path);
    if (!map_add(&bundle->arena, &bundle->noted, key, key) || module == process->interpreter ||
        comes_with_libc(process->traits, module->object->dynamic.soname) ||
        starts_with(base_name(module->public.name), "libnss_"))
        return;
    warn_of_own_library(bundle, module);
    if (!bundle->options.relocatable)
        note_paths(bundle, process->loader, module);
}

static int compare_paths(const void *left, const void *right)
{
    const struct named_path *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->user, b->user);
}

struct privacy {
    const struct root *root;
    bool has_private;
};

static void note_private(const struct eltool_path *entry, void *data)
{
    struct privacy *privacy = data;
    struct found found;
    privacy->has_private |=
        !root_find(privacy->root, entry->path, &found) && !(found.file.status.mode & S_IROTH);
}

/* --add copies all that is in a folder, and keys lie among settings. */
static bool holds_private_files(const struct bundle *bundle, const char *path)
{
    struct privacy privacy = {.root = &bundle->source->root};
    struct eltool_error ignored;
    if (!is_word_of("/usr/lib/* /usr/share/*", own_path(bundle, path)))
        walk_tree(privacy.root, path, note_private, NULL, &privacy, &ignored);
    return privacy.has_private;
}

void hint_at_named_paths(struct bundle *bundle)
{
    text_list told = {0};
    list_sort(bundle->named_paths, compare_paths);
    list_each (named, bundle->named_paths) {
        bool is_covered = false;
        list_each (folder, told)
            is_covered |= lies_in(named->path, *folder);
        if (is_covered)
            continue;
        list_add(&bundle->arena, &told, named->path);
        add_note(bundle, ELTOOL_BUNDLE_HINT, own_path(bundle, named->path),
                 add_option(bundle, named->path), "named in %s%s", named->user,
                 holds_private_files(bundle, named->path) ? "; holds private files" : "");
    }
}
