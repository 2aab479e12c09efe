/* Following a package's dependencies through the packages that are there. */
#include "platform/dependencies.h"

#include "platform/versions.h"

bool is_libc_package(const struct package_format *format, const char *name)
{
    return is_word_of(format->libc_packages, name);
}

/* To rpm alone, a name that is provided without a version has every version. */
static bool satisfies(const struct known_package *package, const struct relation *relation)
{
    version_order *compare = package->format->compare_versions;
    bool is_rpm = package->format->kind == ELTOOL_PACKAGE_RPM;
    if (same_text(package->declared.name, relation->name))
        return !package->declared.version ||
               is_within_bounds(compare, relation, package->declared.version);
    list_each (provided, package->declared.provides)
        if (same_text(provided->name, relation->name) &&
            (is_within_bounds(compare, relation, lower_bound_of(provided)) ||
             (is_rpm && !provided->bounds.count)))
            return true;
    return false;
}

static bool is_met_by(const struct known_package *package, const struct dependency *dependency)
{
    list_each (choice, dependency->choices)
        if (satisfies(package, choice))
            return true;
    return false;
}

/* The last of a wheel's platform tags ends in the machine, as the others do. */
static bool is_for_same_machine(const struct declarations *a, const struct declarations *b)
{
    for (size_t i = 0; a->platform_tags && b->platform_tags && machine_at(i); i++) {
        enum naming naming = machine_named_in(b->platform_tags, machine_at(i));
        if (machine_named_in(a->platform_tags, machine_at(i)) == NAMES_THIS_MACHINE)
            return naming != NAMES_ANOTHER_MACHINE;
    }
    return are_for_one_machine(a, b);
}

static bool is_for_wanted_machine(const struct known_package *own, const struct relation *relation,
                                  const struct known_package *package)
{
    text_list machines = package->declared.machines;
    if (!relation->machine || same_text(relation->machine, "native"))
        return is_for_same_machine(&own->declared, &package->declared);
    return same_text(relation->machine, "any") || !machines.count ||
           same_text(relation->machine, machines.items[0]);
}

/* ---- Among the packages that were named ---- */

/* A range is written as two dependencies on one name. */
static bool is_accepted_by(const struct known_package *user, const struct known_package *package)
{
    list_each (dependency, user->declared.dependencies)
        if (dependency->choices.count == 1 && !dependency->is_optional &&
            same_text(dependency->choices.items[0].name, package->declared.name) &&
            !is_met_by(package, dependency))
            return false;
    return true;
}

static int likeness(const struct known_package *own, const struct known_package *other)
{
    size_t length = (size_t)(base_name(own->top) - own->top);
    bool is_beside =
        base_name(other->top) == other->top + length && !strncmp(own->top, other->top, length);
    return 2 * same_text(own->declared.abi_tags, other->declared.abi_tags) + is_beside;
}

/* The order of the operands plays no part. */
static bool is_better_choice(const struct known_package *own, const struct known_package *a,
                             const struct known_package *b)
{
    int order = likeness(own, a) - likeness(own, b);
    if (!order && a->declared.version && b->declared.version)
        order = own->format->compare_versions(a->declared.version, b->declared.version);
    return order ? order > 0 : strcmp(a->top, b->top) < 0;
}

static struct known_package *best_named(const struct dependencies *dependencies,
                                        const struct known_package *user,
                                        const struct relation *relation)
{
    const struct known_package *own = &dependencies->own;
    struct known_package *best = NULL;
    known_list candidates = packages_called(&dependencies->catalogs[NAMED], relation->name);
    list_each (each, candidates)
        if ((*each)->format == own->format &&
            !map_get(&dependencies->releases, (*each)->declared.name) &&
            is_for_wanted_machine(own, relation, *each) && satisfies(*each, relation) &&
            (!best || is_better_choice(own, *each, best)) && is_accepted_by(user, *each))
            best = *each;
    return best;
}

static void note_release(struct dependencies *dependencies, const struct known_package *package)
{
    if (package->declared.name)
        map_add(&dependencies->arena, &dependencies->releases, package->declared.name, package);
}

/* A name that has been asked for, or that a chosen package provides, is settled. */
static void choose_for(struct dependencies *dependencies, const struct known_package *user,
                       struct map *settled, package_reader *read)
{
    struct arena *arena = &dependencies->arena;
    list_each (provided, user->declared.provides)
        map_add(arena, settled, provided->name, user);
    list_each (dependency, user->declared.dependencies) {
        if (dependency->is_optional && user != &dependencies->own)
            continue;
        list_each (choice, dependency->choices) {
            struct known_package *best = map_add(arena, settled, choice->name, user)
                                             ? best_named(dependencies, user, choice)
                                             : NULL;
            if (best && read(&dependencies->catalogs[NAMED], best)) {
                note_release(dependencies, best);
                list_add(arena, &dependencies->chosen, best);
            }
            if (map_get(&dependencies->releases, choice->name) || best)
                break;
        }
    }
}

/* libc6 (>= 2.17) and libc.so.6(GLIBC_2.17) both make sure of GLIBC_2.17. */
static void read_ceilings(struct dependencies *dependencies)
{
    struct arena *arena = &dependencies->arena;
    const struct package_format *format = dependencies->own.format;
    struct map newest = {0};
    text_list versions = {0};
    list_each (dependency, dependencies->own.declared.dependencies) {
        const struct relation *relation = &dependency->choices.items[0];
        const char *bound =
            is_libc_package(format, relation->name) ? lower_bound_of(relation) : NULL;
        const char *version =
            bound && starts_with(bound, "2.")
                ? arena_printf(arena, "GLIBC_%.*s", (int)strspn(bound, DIGITS "."), bound)
                : relation->symbol_version;
        if (dependency->choices.count > 1 || dependency->is_optional || !version ||
            !version_number(version))
            continue;
        note_newest(arena, &newest, version);
        list_add(arena, &versions, version);
    }
    list_each (version, versions)
        if (same_text(*version, newest_like(arena, &newest, *version)))
            list_add(arena, &dependencies->ceilings, *version);
}

void choose_among_named(struct dependencies *dependencies, package_reader *read)
{
    struct map settled = {0};
    read_ceilings(dependencies);
    note_release(dependencies, &dependencies->own);
    choose_for(dependencies, &dependencies->own, &settled, read);
    for (size_t i = 0; i < dependencies->chosen.count; i++)
        choose_for(dependencies, dependencies->chosen.items[i], &settled, read);
    known_list overlays = dependencies->catalogs[OVERLAID].all;
    for (size_t i = overlays.count; i--;)
        if (overlays.items[i]->format == dependencies->own.format)
            note_release(dependencies, overlays.items[i]);
}

/* ---- Among all that are there ---- */

static bool is_there(const struct dependencies *dependencies, const struct catalog *catalog,
                     const struct known_package *package)
{
    const struct known_package *release = map_get(&dependencies->releases, package->declared.name);
    if (package->format != dependencies->own.format)
        return false;
    return release == package ||
           (catalog == &dependencies->catalogs[INSTALLED] &&
            (!release || !are_for_one_machine(&release->declared, &package->declared)));
}

struct supplier supplier_for(const struct dependencies *dependencies, const struct catalog *catalog,
                             const struct known_package *package)
{
    const struct supplier *known =
        map_get_bytes(&dependencies->by_package, &package, sizeof package);
    return known ? *known : (struct supplier){package, .catalog = catalog};
}

/* The first way to a package is the nearest, but for what the package in hand says itself. */
static void add_supplier(struct dependencies *dependencies, struct supplier found)
{
    struct arena *arena = &dependencies->arena;
    struct supplier *known =
        map_get_bytes(&dependencies->by_package, &found.package, sizeof found.package);
    dependencies->refuses_any |=
        found.is_refused && found.reach == DIRECTLY &&
        !is_libc_package(found.package->format, found.package->declared.name);
    if (!known && (known = arena_new(arena, struct supplier, 1))) {
        *known = found;
        map_add_bytes(arena, &dependencies->by_package, &known->package, sizeof known->package,
                      known);
        list_add(arena, &dependencies->suppliers, known);
    } else if (known && (found.reach > known->reach ||
                         (found.reach == known->reach && found.via == &dependencies->own))) {
        known->is_refused |= found.is_refused;
        known->is_called_by_name |= found.is_called_by_name;
        known->reach = found.reach;
        if (found.bound && (!known->bound ||
                            found.package->format->compare_versions(found.bound, known->bound) > 0))
            known->bound = found.bound;
    }
}

/* Adds the packages that the relation accepts, or else those that it refuses. Gives one of them. */
static const struct known_package *add_matches(struct dependencies *dependencies,
                                               const struct relation *relation, struct supplier way,
                                               bool of_refused)
{
    const struct known_package *match = NULL;
    for (const struct catalog *catalog = dependencies->catalogs;
         catalog < dependencies->catalogs + CATALOG_COUNT; catalog++) {
        known_list candidates = packages_called(catalog, relation->name);
        list_each (each, candidates) {
            bool has_name = same_text(relation->name, (*each)->declared.name),
                 is_enough = satisfies(*each, relation);
            bool is_accepted =
                is_enough && is_for_wanted_machine(&dependencies->own, relation, *each);
            if (!is_there(dependencies, catalog, *each) || is_accepted == of_refused ||
                !(has_name || is_enough))
                continue;
            bool is_called = way.via == &dependencies->own && has_name;
            add_supplier(dependencies,
                         (struct supplier){match = *each, catalog, way.reach, way.via,
                                           way.is_refused || of_refused, is_called,
                                           is_called ? lower_bound_of(relation) : NULL});
        }
    }
    return match;
}

/* A requirement by SONAME or path says what it brings. A manual brings no library at all. */
static void note_absence(struct dependencies *dependencies, const struct relation *relation,
                         enum reach reach)
{
    bool is_libc = is_libc_package(dependencies->own.format, relation->name) ||
                   is_word_of(LIBC_SONAMES, relation->soname);
    bool names_a_file = relation->soname || *relation->name == '/';
    if (!is_libc && !is_word_of(PACKAGES_WITHOUT_CODE, relation->name))
        dependencies->lacks[names_a_file && reach == DIRECTLY ? INDIRECTLY : reach] = true;
}

/* An rpm requires the libraries that it ships, too. */
static bool is_met_by_own(const struct dependencies *dependencies,
                          const struct dependency *dependency)
{
    list_each (choice, dependency->choices)
        if (map_get(&dependencies->own_names, choice->name))
            return true;
    return false;
}

static void follow_dependency(struct dependencies *dependencies,
                              const struct dependency *dependency, struct supplier way)
{
    const struct known_package *own = &dependencies->own, *refused = NULL;
    bool is_met = false;
    if (is_met_by_own(dependencies, dependency))
        return;
    list_each (choice, dependency->choices)
        is_met |= add_matches(dependencies, choice, way, false) != NULL;
    if (is_met)
        return;
    list_each (choice, dependency->choices) {
        const struct known_package *match = add_matches(dependencies, choice, way, true);
        refused = match ? match : refused;
        if (!match)
            note_absence(dependencies, choice, way.reach);
    }
    if (refused && way.via == own && !dependency->is_optional && dependency->choices.count == 1 &&
        is_for_wanted_machine(own, &dependency->choices.items[0], refused) &&
        (dependencies->has_root || !refused->is_in_database))
        list_add(&dependencies->arena, &dependencies->unmet,
                 (struct unmet_dependency){dependency, refused});
}

/* A package without code of its own, such as conda's libgcc-ng, is there for its dependencies. */
static bool stands_for_its_dependencies(const struct known_package *package)
{
    if (package->package || package->is_in_database)
        return package->package && !package->package->has_elf_files;
    list_each (file, package->files)
        if (strstr(*file, ".so") || starts_with(*file, "/bin/"))
            return false;
    return true;
}

static void follow_suppliers(struct dependencies *dependencies, size_t first)
{
    for (size_t i = first; i < dependencies->suppliers.count; i++) {
        struct supplier way = *dependencies->suppliers.items[i];
        way.via = way.package;
        /* conda's _openmp_mutex picks one library for all that depend on libgcc. */
        if (way.reach == INDIRECTLY && matches_glob("_*_mutex", way.package->declared.name))
            way.reach = DIRECTLY;
        else if (way.reach > INDIRECTLY && !stands_for_its_dependencies(way.package))
            way.reach = INDIRECTLY;
        list_each (dependency, way.via->declared.dependencies)
            if (!dependency->is_optional)
                follow_dependency(dependencies, dependency, way);
    }
}

static void follow_own(struct dependencies *dependencies, enum reach reach)
{
    list_each (dependency, dependencies->own.declared.dependencies)
        if (dependency->is_optional == (reach == OPTIONALLY))
            follow_dependency(dependencies, dependency,
                              (struct supplier){.reach = reach, .via = &dependencies->own});
}

static void resolve(struct dependencies *dependencies)
{
    struct catalog *database = &dependencies->catalogs[INSTALLED];
    if (dependencies->own.format->has_database)
        read_database(database);
    const struct declarations *own = &dependencies->own.declared;
    if (own->name)
        map_add(&dependencies->arena, &dependencies->own_names, own->name, own);
    list_each (provided, own->provides)
        map_add(&dependencies->arena, &dependencies->own_names, provided->name, own);
    follow_own(dependencies, DIRECTLY);
    follow_own(dependencies, OPTIONALLY);
    follow_suppliers(dependencies, 0);
    size_t declared = dependencies->suppliers.count;
    list_each (package, database->all)
        if ((*package)->declared.is_essential && is_there(dependencies, database, *package))
            add_supplier(dependencies, (struct supplier){*package, database, AS_ESSENTIAL,
                                                         .is_refused = !is_for_same_machine(
                                                             &dependencies->own.declared,
                                                             &(*package)->declared)});
    follow_suppliers(dependencies, declared);
}

void lock_resolved(struct dependencies *dependencies)
{
    pthread_mutex_lock(&dependencies->lock);
    if (!dependencies->is_resolved)
        resolve(dependencies);
    dependencies->is_resolved = true;
}
