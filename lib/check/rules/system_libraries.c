/* Where what is shipped meets the target's own libraries, and the two may not fit. */
#include <sys/param.h>

#include "check/rules/rules.h"
#include "explain/symbols.h"
#include "platform/lacks.h"
#include "process/build.h"
#include "survey/file_names.h"
#include "system/folders.h"

/* ---- private-version ---- */

/* A library that is meant for linking, and is not installed as one of the system's own. */
static bool is_part_of_toolkit(const struct check *check, const struct module *module)
{
    const char *soname = module->object->dynamic.soname;
    return is_word_of("lib*.so.*", soname) &&
           !is_in_default_folder(check->process->loader, module->public.path);
}

static void check_private_versions_of(struct check *check, const struct module *user)
{
    list_each (version, user->object->versions.needed) {
        const struct module *source =
            strstr(version->name, "PRIVATE") && !starts_with(version->name, "GLIBC_")
                ? map_get(&check->process->by_name, version->library)
                : NULL;
        if (!source || !source->object || is_guessed(source) ||
            is_brought_along(check, source) == is_brought_along(check, user))
            continue;
        bool is_user_shipped = is_brought_along(check, user);
        const struct module *outsider = is_user_shipped ? source : user,
                            *shipped = is_user_shipped ? user : source;
        if (!is_part_of_toolkit(check, shipped) || is_in_artifact(check, outsider) ||
            platform_provides(&check->platform, name_of(outsider)))
            continue;
        report(check, name_of(outsider), "ship both or neither",
               "takes %s from the system and ships %s, though %s binds the two to one release",
               name_of(outsider), name_of(shipped), version->name);
    }
}

/* A package's dependencies see to it that the releases fit. A library gets what its user finds. */
void check_private_versions(struct check *check)
{
    const struct dependencies *dependencies = check->platform.dependencies;
    if ((is_made_for_linking(check->member) && check->member->input.is_found) ||
        (dependencies && !dependencies->own.format->reaches_dependencies_by_path))
        return;
    list_each (module, check->process->modules)
        if (!is_guessed(*module))
            check_private_versions_of(check, *module);
}

/* ---- graphics-driver ---- */

enum {
    MOST_USERS = 8,  /* of one dispatcher that are tried */
    MOST_SYMBOLS = 8 /* whose library is sought */
};

/* Each of these libraries opens a vendor's driver that lies in its folder. */
static const struct dispatcher {
    const char *soname, *drivers;
} dispatchers[] = {
    {"libEGL.so.1", "libEGL_*.so.0 dri/swrast_dri.so"},
    {"libGLX.so.0", "libGLX_*.so.0 dri/swrast_dri.so"},
    {"libvulkan.so.1", "libvulkan_*.so"},
    {"libva.so.2", "dri/*_drv_video.so"},
};

static bool is_shipped_module(const struct check *check, const struct module *module)
{
    const struct library *library =
        module && module->object ? library_of(check->survey, module) : NULL;
    return library && library->member;
}

/* The shipped library that a driver has got in place of the system's, and what the driver lacks
 * there. */
static void report_starvation(struct check *check, struct eltool_process *process)
{
    const struct module *shipped = NULL;
    const char *lack = NULL;
    list_each (problem, process->problems) {
        if (!lack && problem->fatal && is_judged(process, problem->object) &&
            is_shipped_module(check, problem->library)) {
            shipped = problem->library;
            lack = problem->subject;
        }
    }
    undefined_list undefined =
        lack ? (undefined_list){0} : missing_symbols(&check->platform, process);
    for (size_t i = 0; i < MIN(undefined.count, MOST_SYMBOLS) && !shipped; i++) {
        const struct undefined *each = &undefined.items[i];
        struct absence absence = {
            process, each->user, lack = each->reference->name,
            symbol_version(each->user->object->symbols, each->reference->symbol)};
        const struct module *culprit = explain_by_libraries(&absence).culprit;
        culprit = culprit ? culprit : explain_by_source(&absence).culprit;
        shipped = is_shipped_module(check, culprit) ? culprit : NULL;
    }
    if (shipped)
        report(check, name_of(shipped), "leave it out, since every system with a driver has it",
               "ships %s, which the system's graphics driver %s then gets too, and lacks %s",
               name_of(shipped), base_name(process->file->public.path), lack);
}

static bool needs_shipped_name(const struct check *check, const struct eltool_process *process)
{
    list_each (module, process->modules)
        if (map_get(&check->survey->shipped, name_of(*module)))
            return true;
    return false;
}

static void try_driver(struct check *check, const char *driver, member_list users)
{
    struct eltool_process *alone = build_hosted(check->target, &(struct hosting){0}, driver);
    bool matters = alone && !process_failed(alone) && needs_shipped_name(check, alone) &&
                   !count_faults(&check->platform, alone);
    close_trial(alone, &check->arena);
    for (size_t i = 0; matters && i < users.count; i++) {
        const struct member *user = users.items[i];
        struct hosting hosting = user->placement.hosting;
        if (hosting.host)
            hosting = with_assumed_call(&check->arena, hosting, user->path, false);
        hosting.host = hosting.host ? hosting.host : user->path;
        hosting.is_assumed = true;
        struct eltool_process *process = build_hosted(check->target, &hosting, driver);
        check->path = user->path;
        if (process && !process_failed(process))
            report_starvation(check, process);
        close_trial(process, &check->arena);
    }
}

static void check_dispatcher(struct check *check, const struct dispatcher *dispatcher)
{
    const char *path = NULL;
    member_list users = {0};
    list_each (member, check->survey->members) {
        list_each (library, (*member)->placement.loads) {
            if ((*library)->member || (*member)->library->needer || users.count == MOST_USERS ||
                !same_text((*library)->soname, dispatcher->soname))
                continue;
            path = (*library)->path;
            list_add(&check->arena, &users, *member);
        }
    }
    if (!path)
        return;
    text_list globs = split_text(&check->arena, dispatcher->drivers, " ", false);
    list_each (glob, globs) {
        text_list drivers =
            root_glob(&check->target->root, &check->arena,
                      arena_copy(&check->arena, path, (size_t)(base_name(path) - 1 - path)), *glob);
        list_each (driver, drivers)
            try_driver(check, *driver, users);
    }
}

void check_graphics_drivers(struct check *check)
{
    for (size_t i = 0; i < COUNT_OF(dispatchers) && check->survey->shipped.count; i++)
        check_dispatcher(check, &dispatchers[i]);
}

/* ---- static-nss ---- */

enum {
    ROOM_FOR_GLIBC = 1 << 20
};

/* In a program of Go, the constants of glibc come after many megabytes of its own. */
static bool has_name_service(struct check *check)
{
    struct object *object = check->object;
    struct eltool_error error = {0};
    bool is_read = object->notes.has_abi_tag && object_read_sections(object, &error);
    struct span constants = object->image;
    keep_lack_of_memory(&check->arena, &error);
    list_each (section, object->sections) {
        uint64_t skipped = object->notes.go && section->header.sh_size > ROOM_FOR_GLIBC
                               ? section->header.sh_size - ROOM_FOR_GLIBC
                               : 0;
        if (is_read && same_text(section->name, ".rodata"))
            span_slice(object->image, section->header.sh_offset + skipped,
                       section->header.sh_size - skipped, &constants);
    }
    return is_read && constants.size &&
           memmem(constants.data, constants.size, "libnss_%s.so", strlen("libnss_%s.so"));
}

/* With a root, it is known whether there is any module to open. */
static bool may_have_modules(struct check *check)
{
    const struct root *root = &check->target->root;
    static const char *const globs[] = {"lib*/libnss_*", "lib/*/libnss_*", "usr/lib*/libnss_*",
                                        "usr/lib/*/libnss_*"};
    for (size_t i = 0; root->length && i < COUNT_OF(globs); i++)
        if (root_glob(root, &check->arena, root->path, globs[i]).count)
            return true;
    return !root->length;
}

void check_static_name_service(struct check *check)
{
    if (check->object->kind == ELTOOL_KIND_STATIC_PROGRAM && has_name_service(check) &&
        may_have_modules(check))
        report(check, "NSS", "link it dynamically, or with musl",
               "is static, but getpwnam and its kin open the target's name service modules, which "
               "need the glibc that it was built with")
            ->is_for_builder = true;
}
