#include "process/demands.h"

#include <stdlib.h>

#include "elf/relocs.h"
#include "process/lookup.h"
#include "system/references.h"

/* A loader may abort on finding a versioned symbol in a library without any versions. */
static bool aborts_in_lookup(struct eltool_process *process, struct module *module,
                             const struct version *version, const struct module *source)
{
    const struct symbols *symbols =
        source->object->versions.needed.count || !process->traits->aborts_on_lost_versions
            ? NULL
            : object_symbols(module->object, &process->failure);
    struct provider provider;
    if (!symbols || !read_provider(process, source->object, &provider))
        return false;
    process->lookup_work += symbols->count;
    for (size_t i = 1; i < symbols->count; i++) {
        if (process->lookup_work > MOST_LOOKUP_WORK)
            return fail(&process->failure, ELTOOL_LIMIT, module->public.path,
                        "needs too many versions and symbols from a library that has no versions");
        if (symbol_version(symbols, i) != version || !symbol_has_name(symbols, i))
            continue;
        struct query query = query_for(symbol_name(symbols, i), NULL, LOOKUP_PLT);
        process->lookup_work += query.length / 8;
        if (find_in_provider(process, &provider, &query))
            return true;
    }
    return false;
}

static void check_version(struct eltool_process *process, struct module *module,
                          const struct version *version, struct module *source)
{
    const struct object *object = source->object;
    module->has_unversioned_source |=
        !object->versions.defined.count || !dynamic_entry(object, DT_VERSYM);
    if (!no_kept_error(&object->versions.damage, source->public.path, &process->failure) ||
        version->flags & VER_FLG_WEAK)
        return;
    /* A library that defines no versions at all otherwise draws only a warning. */
    if (object->versions.defined.count ? object_defines_version(object, version)
                                       : !aborts_in_lookup(process, module, version, source))
        return;
    add_problem(process, (struct problem){.kind = ELTOOL_PROBLEM_MISSING_VERSION,
                                          .fatal = true,
                                          .object = module,
                                          .library = source,
                                          .subject = version->name,
                                          .version = version});
}

static struct module *version_source(struct eltool_process *process, struct module *module,
                                     const char *library)
{
    const char *name = strchr(library, '/')
                           ? root_join(&process->target->root, &process->arena, library)
                           : library;
    struct module *source = map_get(&process->by_name, name);
    if (!source && process->interpreter && process->interpreter->object &&
        same_text(process->interpreter->object->dynamic.soname, library))
        source = process->interpreter;
    if (source || map_get(&process->missing, library) || starts_with(library, "linux-vdso"))
        return source;
    add_problem(
        process,
        (struct problem){
            .kind = ELTOOL_PROBLEM_UNLOADED_VERSION_SOURCE,
            .fatal = true,
            .object = module,
            .subject = library,
            .message =
                say(process, "needs versions from %s, but no library is loaded under that name",
                    library),
            .advice = "link it again; a patching tool removed or renamed the DT_NEEDED entry"});
    return NULL;
}

static int compare_subjects(const void *a, const void *b)
{
    const struct problem *left = a, *right = b;
    int order = strverscmp(left->subject, right->subject);
    return order ? order : (left->version > right->version) - (left->version < right->version);
}

static void check_versions(struct eltool_process *process, struct module *module)
{
    const char *library = NULL;
    struct module *source = NULL;
    size_t earlier = process->problems.count;
    if (!no_kept_error(&module->object->versions.damage, module->public.path, &process->failure))
        return;
    list_each (version, module->object->versions.needed) {
        if (version->library != library)
            source = version_source(process, module, library = version->library);
        if (source)
            check_version(process, module, version, source);
    }
    if (process->problems.count > earlier)
        qsort(process->problems.items + earlier, process->problems.count - earlier,
              sizeof(struct problem), compare_subjects);
}

static bool needs_relr_version(const struct object *object)
{
    list_each (version, object->versions.needed)
        if (same_text(version->name, "GLIBC_ABI_DT_RELR"))
            return true;
    return false;
}

/* An older loader passes over the table in silence, and the process crashes later. */
static void check_relr(struct eltool_process *process, struct module *module)
{
    const struct object *object = module->object;
    bool by_version = process->traits->demands_relr_version;
    if (!dynamic_entry(object, TAG_RELR) || object->kind == ELTOOL_KIND_STATIC_PROGRAM ||
        (by_version && needs_relr_version(object)))
        return;
    bool too_old = !process->traits->applies_relr;
    bool needs_versioned_glibc =
        object->versions.needed.count && object_needs_prefix(object, "libc.so.");
    if (!too_old && !(by_version && needs_versioned_glibc))
        return;
    add_problem(
        process,
        (struct problem){
            .kind = ELTOOL_PROBLEM_MISSING_VERSION,
            .fatal = true,
            .object = module,
            .subject = "DT_RELR",
            .message = too_old
                           ? "has packed relocations (DT_RELR), which need glibc 2.36 or musl 1.2.4"
                           : "has packed relocations (DT_RELR) but does not ask for "
                             "GLIBC_ABI_DT_RELR, as glibc demands",
            .advice = too_old ? "link it with -Wl,-z,nopack-relative-relocs"
                              : "link it with -Wl,-z,pack-relative-relocs, not --pack-dyn-relocs"});
}

static const char *isa_level_lacking(struct eltool_process *process, const struct module *module)
{
    struct loader *loader = process->loader;
    uint32_t needed = module->object->notes.x86_isa_needed;
    if (loader->machine->number != EM_X86_64 || needed <= 1 ||
        !(needed >> (loader_processor(loader)->level - loader->machine->levels) >> 1))
        return NULL;
    return say(process, "x86-64-v%d", 32 - __builtin_clz(needed));
}

static void check_isa_level(struct eltool_process *process, struct module *module)
{
    const char *level =
        process->traits->checks_isa_level ? isa_level_lacking(process, module) : NULL;
    if (!level)
        return;
    add_problem(
        process,
        (struct problem){
            .kind = ELTOOL_PROBLEM_ISA_LEVEL,
            .fatal = true,
            .object = module,
            .subject = level,
            .message = say(process, "needs an %s processor, and the target's is %s", level,
                           process->loader->processor.level->name),
            .advice = "build it with a lower -march, or name the target's processor with --cpu"});
}

static void check_stack(struct eltool_process *process, struct module *module)
{
    if (!object_wants_executable_stack(module->object) || process->has_executable_stack)
        return;
    process->has_executable_stack =
        !module->load->by_dlopen || !process->traits->refuses_late_executable_stack;
    if (process->has_executable_stack)
        return;
    add_problem(process,
                (struct problem){
                    .kind = ELTOOL_PROBLEM_EXECUTABLE_STACK,
                    .fatal = true,
                    .object = module,
                    .subject = "PT_GNU_STACK",
                    .message = "needs an executable stack, which dlopen refuses since glibc 2.41",
                    .advice = "link it with -Wl,-z,noexecstack"});
}

static void check_resolvers(struct eltool_process *process, struct module *module)
{
    const struct references *references = binary_references(module->binary, &process->failure);
    if (references && references->has_irelative)
        add_problem(process,
                    (struct problem){
                        .kind = ELTOOL_PROBLEM_BAD_LIBRARY,
                        .fatal = true,
                        .object = module,
                        .library = module,
                        .subject = base_name(module->public.name),
                        .message = "has indirect functions (IFUNC), which musl does not support",
                        .advice = "build it without the ifunc and target_clones attributes"});
}

void check_demands(struct eltool_process *process, const struct load *load)
{
    for (size_t i = 0; i < load->added.count && !process_failed(process); i++) {
        struct module *module = load->added.items[i];
        if (process->traits->checks_versions)
            check_versions(process, module);
        if (!process->traits->has_ifunc && module->object->kind != ELTOOL_KIND_STATIC_PROGRAM)
            check_resolvers(process, module);
        check_relr(process, module);
        check_isa_level(process, module);
        check_stack(process, module);
    }
}
