/* What a package needs, beside what it declares. */
#include "check/rules/rules.h"
#include "elf/linkage.h"
#include "platform/versions.h"

static const struct package_format *format_of(const struct check *check)
{
    return check->platform.dependencies->own.format;
}

static bool is_own(const struct check *check, const struct module *library)
{
    const struct package *package = check->platform.dependencies->own.package;
    if (library->object)
        return library->binary->id.words[0] == package_device(package);
    return map_get(&check->survey->shipped, library->public.name);
}

/* What the user has named counts without a declaration. */
static bool must_be_declared(const struct check *check, const struct eltool_need *need)
{
    const struct module *library = module_of(need->object);
    return need->kind <= ELTOOL_NEED_FILTER && !is_own(check, library) &&
           library->public.found_by != ELTOOL_FOUND_BY_LIBRARY_PATH &&
           library->public.found_by != ELTOOL_FOUND_BY_PRELOAD &&
           !needs_no_declaration(format_of(check), check->process->loader, need->name) &&
           !platform_provides(&check->platform, need->name);
}

static struct supplier supplier_of_need(const struct check *check, const struct eltool_need *need)
{
    return supplier_of(check->platform.dependencies, check->process->target, need->name,
                       need->object->path);
}

/* ---- undeclared-library ---- */

static const char *advice_to_declare(struct check *check, struct supplier supplier)
{
    const char *field = format_of(check)->dependency_field;
    return supplier.package ? words(check, "add %s to %s", supplier.package->declared.name, field)
                            : words(check, "ship it, or add the package that has it to %s", field);
}

const char *advice_on_undeclared(struct check *check, const char *library)
{
    struct dependencies *dependencies = check->platform.dependencies;
    if (!dependencies || format_of(check)->read_name ||
        is_part_of_libc(check->process->loader, library) ||
        same_text(library, check->process->loader->name))
        return NULL;
    struct supplier supplier = supplier_of(dependencies, NULL, library, NULL);
    return supplier.reach
               ? NULL
               : words(check, "no dependency brings it: %s", advice_to_declare(check, supplier));
}

static const char *how_it_comes(struct check *check, struct supplier supplier, enum reach reach)
{
    if (reach == OPTIONALLY)
        return "comes only with a package that is recommended or suggested";
    if (reach == AS_ESSENTIAL)
        return "comes only with the essential packages";
    if (reach == INDIRECTLY && supplier.via)
        return words(check, "comes only by way of %s", supplier.via->declared.name);
    return reach ? "can come only by way of another dependency" : "no dependency brings";
}

/* For a library that is there. The answer may still lie with a dependency that is not. */
static enum reach reach_of_found(const struct check *check, const struct eltool_need *need,
                                 struct supplier supplier)
{
    const struct dependencies *dependencies = check->platform.dependencies;
    bool is_users =
        !supplier.package && is_added_to_root(&check->process->target->root, need->object->path);
    if (is_users || dependencies->lacks[DIRECTLY] || declares_soname(dependencies, need->name))
        return DIRECTLY;
    if (supplier.reach < OPTIONALLY && dependencies->lacks[OPTIONALLY] && check->platform.is_plugin)
        return OPTIONALLY;
    return supplier.reach || !dependencies->lacks[INDIRECTLY] ? supplier.reach : INDIRECTLY;
}

/* A library that is not found, and that no dependency can bring, is a missing-library. */
static void check_declaration(struct check *check, const struct module *user,
                              const struct eltool_need *need)
{
    struct dependencies *dependencies = check->platform.dependencies;
    struct supplier supplier = supplier_of_need(check, need);
    enum reach reach = need->object->path ? reach_of_found(check, need, supplier)
                                          : absent_supplier_of(dependencies, need->name,
                                                               check->platform.is_plugin);
    if (reach == DIRECTLY || (reach == OPTIONALLY && check->platform.is_plugin) ||
        (!reach && !need->object->path))
        return;
    /* Without a database, what is essential on the target is not known. */
    bool is_certain =
        !reach && (supplier.package || format_of(check)->installation != LAID_OVER_TARGET ||
                   (format_of(check)->has_database && dependencies->catalogs[INSTALLED].all.count));
    report(check, need->name, advice_to_declare(check, supplier), "%s %s, which %s",
           with_actor(check, user, "needs"), need->name, how_it_comes(check, supplier, reach))
        ->is_error |= is_certain;
}

/* Only a tag such as linux_x86_64 lets a wheel take a library from this machine. */
static void check_promise(struct check *check, const struct eltool_need *need)
{
    const struct eltool_target *target = check->process->target;
    if (target->stand_in && need->object->path &&
        !is_added_to_root(&target->root, need->object->path))
        report(check, need->name,
               "ship it, as `auditwheel repair` does, or name the target with --root",
               "needs %s, which this machine has, but its tag does not promise", need->name);
}

/* The libraries of an npm package can only be shipped. */
void check_undeclared_libraries(struct check *check)
{
    const struct module *file = check->process->file;
    for (const struct eltool_need *need = file->public.needs; need; need = need->next) {
        if (!check->platform.dependencies || !must_be_declared(check, need))
            continue;
        if (format_of(check)->reaches_dependencies_by_path)
            check_promise(check, need);
        else
            check_declaration(check, file, need);
    }
}

/* ---- dependency-version ---- */

static void check_symbol_versions(struct check *check)
{
    text_list ceilings = check->platform.dependencies->ceilings;
    struct map newest = {0};
    list_each (version, check->object->versions.needed)
        if (!(version->flags & VER_FLG_WEAK) && !strstr(version->name, "PRIVATE"))
            note_newest(&check->arena, &newest, version->name);
    list_each (version, check->object->versions.needed) {
        const char *ceiling = ceiling_among(ceilings, version->name);
        const struct module *library = map_get(&check->process->by_name, version->library);
        if (!ceiling ||
            !same_text(version->name, newest_like(&check->arena, &newest, version->name)) ||
            !advice_if_above(version->name, ceiling) || (library && is_own(check, library)))
            continue;
        const char *symbol = first_user_of_version(check->object, version);
        const char *package =
            starts_with(ceiling, "GLIBC_") ? format_of(check)->libc_packages : version->library;
        report(check, version->name,
               words(check, "raise the bound on %.*s in %s", (int)strcspn(package, " "), package,
                     format_of(check)->dependency_field),
               "needs %s%s%s, but the package can be installed with %s", version->name,
               symbol ? " for " : "", symbol ? symbol : "", ceiling)
            ->cause = ceiling;
    }
}

/* The record of the newest symbol that the file takes from a library, and that symbol. */
static const struct symbol_record *
newest_use(struct check *check, const struct library_terms *terms, const char **symbol)
{
    const struct symbols *symbols = check->object->symbols;
    const struct symbol_record *newest = NULL;
    for (uint32_t i = 0; (i = next_import(check->object, i));) {
        const struct symbol_record *record = record_of_import(terms, symbols, i);
        if (record && !record->template && !is_weak(&symbols->entries[i]) &&
            (!newest || compare_as_dpkg(record->least_version, newest->least_version) > 0)) {
            newest = record;
            *symbol = symbol_name(symbols, i);
        }
    }
    return newest;
}

/* Distributions number the revisions of one release differently, so only the release counts. */
static void check_bound(struct check *check, const struct eltool_need *need)
{
    struct supplier supplier = supplier_of_need(check, need);
    if (supplier.reach != DIRECTLY || supplier.is_refused || !supplier.is_called_by_name)
        return;
    const char *name = supplier.package->declared.name, *symbol = NULL;
    const struct library_terms *terms =
        terms_of_supplier(check->platform.dependencies, supplier, need->name);
    const struct symbol_record *newest =
        terms && terms->symbols.count ? newest_use(check, terms, &symbol) : NULL;
    if (!newest || !starts_with(terms->templates.items[0], words(check, "%s #MINVER#", name)))
        return;
    const char *wanted = newest->least_version, *dash = strrchr(wanted, '-');
    const char *release =
        dash ? arena_copy(&check->arena, wanted, (size_t)(dash - wanted)) : wanted;
    if (compare_as_dpkg(supplier.bound ? supplier.bound : terms->least_version, release) >= 0)
        return;
    report_symbol(check, (struct about_symbol){"uses ", .name = symbol},
                  words(check, "depend on %s (>= %s)", name, wanted),
                  ", which %s promises only from %s, but the package accepts %s", name, wanted,
                  supplier.bound ? supplier.bound : "any release")
        ->cause = name;
}

void check_lower_bounds(struct check *check)
{
    const struct module *file = check->process->file;
    if (!check->platform.dependencies)
        return;
    check_symbol_versions(check);
    if (format_of(check)->kind != ELTOOL_PACKAGE_DEB || !open_scopes(check->process) ||
        !file->provider)
        return;
    for (const struct eltool_need *need = file->public.needs; need; need = need->next)
        if (need->object->path && must_be_declared(check, need))
            check_bound(check, need);
}

/* This machine's releases say nothing of the target's, so its database is not read for this. */
void check_releases_in_target(struct check *check)
{
    struct dependencies *dependencies = check->platform.dependencies;
    const struct artifact *artifact = check->survey->artifact;
    if (!dependencies || !artifact->whole_package ||
        !dependencies->own.declared.dependencies.count ||
        !(dependencies->has_root || dependencies->catalogs[OVERLAID].all.count))
        return;
    lock_resolved(dependencies);
    pthread_mutex_unlock(&dependencies->lock);
    check->path = artifact->whole_package;
    list_each (unmet, dependencies->unmet) {
        const struct declarations *release = &unmet->release->declared;
        report(check, release->name,
               "install a release that it accepts, or build it for this target",
               "depends on %s, but the target has %s %s", unmet->dependency->text, release->name,
               release->version ? release->version : "without a version")
            ->is_error = true;
    }
}

/* ---- wrong-machine ---- */

/* Beside files that fit, a file for another system may be firmware, a test's input or a prebuild.
 */
static void check_fit(struct check *check, const struct member *member, bool has_fitting_file)
{
    const struct fit *fit = &member->fit;
    bool is_certain = fit->is_certain || (fit->built_for && !has_fitting_file);
    if (!is_certain && (fit->may_be_meant || member->kind == ELTOOL_KIND_STATIC_PROGRAM))
        return;
    const char *built_for = fit->built_for ? fit->built_for : member->machine->name;
    check->path = member->path;
    report(check, built_for, "build it for that, or correct what the package declares",
           "is built for %s, but %s", built_for, fit->claim)
        ->is_error &= is_certain;
}

/* A cross compiler's archive may be named for its target, so this is not certain. */
static void check_archive_names(struct check *check)
{
    struct map has_fitting_file = {0};
    list_each (member, check->survey->members) {
        const char *archive = (*member)->input.archive;
        if (archive && machine_named_in(archive, (*member)->machine) != NAMES_ANOTHER_MACHINE)
            map_add(&check->arena, &has_fitting_file, archive, archive);
    }
    list_each (each, check->survey->members) {
        const struct member *member = *each;
        check->path = member->path;
        if (member->input.archive && member->machine &&
            !map_get(&has_fitting_file, member->input.archive))
            report(check, member->machine->name,
                   "build it for that machine, or correct the archive's name or metadata",
                   "is built for %s, but its archive says that it is for another machine",
                   member->machine->name)
                ->is_error = false;
    }
}

void check_declared_system(struct check *check)
{
    bool has_fitting_file = false;
    list_each (member, check->survey->members)
        has_fitting_file |= !(*member)->fit.built_for && !(*member)->input.is_of_another_package;
    list_each (member, check->survey->members)
        if ((*member)->fit.claim)
            check_fit(check, *member, has_fitting_file);
    check_archive_names(check);
    check_tag_is_known(check);
    check_tag_is_for_linux(check);
}
