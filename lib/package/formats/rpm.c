/* What an rpm declares. */
#include "package/formats/rpm.h"

enum tag {
    NAME = 1000,
    VERSION = 1001,
    RELEASE = 1002,
    EPOCH = 1003,
    ARCH = 1022,
    AFTER_INSTALLING = 1024,
    AFTER_TRANSACTION = 1152
};

/* Each list of relations has a tag for the names, the flags and the versions. */
static const struct relation_tags {
    const char *field;
    uint32_t names, flags, versions;
} requires = {"Requires", 1049, 1048, 1050}, provides = {"Provides", 1047, 1112, 1113},
  recommends = {"Recommends", 5046, 5048, 5047}, suggests = {"Suggests", 5049, 5051, 5050};

static const char *string_of(const struct declaring *to, struct rpm_header *header, enum tag tag)
{
    struct rpm_values values = values_of(header, tag);
    return arena_text(to->arena, take_string(&values));
}

/* ---- Relations ---- */

/* libc.so.6(GLIBC_2.34)(64bit) stands for a library and a version of its symbols. */
static struct relation relation_for(struct arena *arena, const char *name, struct bound bound)
{
    struct relation relation = new_relation(arena, name, bound);
    text_list parts = split_text(arena, name, "()", true);
    if (parts.count && *name != '/' && strstr(parts.items[0], ".so"))
        relation.soname = parts.items[0];
    if (relation.soname && parts.count > 1 && *parts.items[1])
        relation.symbol_version = parts.items[1];
    return relation;
}

/* Any package of a rich dependency, such as (a >= 1 or b), may be the package that is installed. */
static relation_list choices_in(struct arena *arena, const char *rich)
{
    relation_list choices = {0};
    text_list words = split_text(arena, rich, " ", false);
    bool is_version = false;
    list_each (each, words) {
        const char *word = *each + strspn(*each, "(");
        bool is_operator = strchr("<=>", *word);
        size_t length = strlen(word), kept = strchr(word, '(') ? 1 : 0;
        while (length > kept && word[length - 1 - kept] == ')' && word[length - 1] == ')')
            length--;
        if (!is_operator && !is_version && !is_word_of("and or if else unless with without", word))
            list_add(arena, &choices,
                     relation_for(arena, arena_copy(arena, word, length), (struct bound){0}));
        is_version = is_operator;
    }
    return choices;
}

/* These are features of rpm and of the loader, a package's own settings, and what runs scripts. */
static bool brings_no_library(const char *name)
{
    return starts_with(name, "rpmlib(") || starts_with(name, "rtld(") ||
           starts_with(name, "config(") ||
           is_word_of("/*bin/sh /*bin/bash /*bin/env /*bin/ldconfig", name);
}

static bool add_entry(const struct declaring *to, const struct relation_tags *tags,
                      const char *name, struct bound bound)
{
    static const char *const operators[] = {"", "<", "=", "<=", ">", "!=", ">=", ""};
    struct relation relation = relation_for(to->arena, name, bound);
    struct dependency dependency = {.text = name, .is_optional = tags != &requires};
    if (tags == &provides)
        list_add(to->arena, &to->declared->provides, relation);
    if (tags == &provides || brings_no_library(name))
        return true;
    if (relation.bounds.count)
        dependency.text =
            arena_printf(to->arena, "%s %s %s", name, operators[bound.accepts], bound.version);
    if (*name == '(')
        dependency.choices = choices_in(to->arena, name);
    else
        list_add(to->arena, &dependency.choices, relation);
    return declare_dependency(to, tags->field, dependency);
}

static bool read_relations(const struct declaring *to, struct rpm_header *header,
                           const struct relation_tags *tags)
{
    struct rpm_values names = values_of(header, tags->names),
                      flags = values_of(header, tags->flags),
                      versions = values_of(header, tags->versions);
    if (names.count > MOST_RELATIONS)
        return fail(to->error, ELTOOL_LIMIT, NULL, "its field %s names more than %d packages",
                    tags->field, MOST_RELATIONS);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = arena_text(to->arena, take_string(&names));
        uint64_t sense = take_number(&flags, 4);
        unsigned accepts =
            (sense & 2 ? LOWER : 0) | (sense & 4 ? HIGHER : 0) | (sense & 8 ? EQUAL : 0);
        if (!name)
            return fail(to->error, ELTOOL_MALFORMED, NULL,
                        "its field %s cannot be read: the header is damaged", tags->field);
        if (!add_entry(to, tags, name,
                       (struct bound){accepts, arena_text(to->arena, take_string(&versions))}))
            return false;
    }
    return true;
}

static void read_identity(const struct declaring *to, struct rpm_header *header)
{
    struct declarations *declared = to->declared;
    struct arena *arena = to->arena;
    struct rpm_values epoch = values_of(header, EPOCH);
    const char *machine = string_of(to, header, ARCH), *version = string_of(to, header, VERSION);
    const char *release = string_of(to, header, RELEASE);
    declared->name = string_of(to, header, NAME);
    declared->may_have_scripts =
        values_of(header, AFTER_INSTALLING).count || values_of(header, AFTER_TRANSACTION).count;
    declared->version = version && release ? arena_join(arena, version, "-", release) : version;
    if (version && epoch.count)
        declared->version =
            arena_printf(arena, "%u:%s", (unsigned)take_number(&epoch, 4), declared->version);
    declared->is_for_any_machine = same_text(machine, "noarch");
    if (machine && !declared->is_for_any_machine)
        list_add(arena, &declared->machines, machine);
}

/* Bad metadata is kept with the package, whose files can still be listed. */
static void read_declarations(struct rpm_header *header, struct package *package)
{
    struct eltool_error error;
    const struct declaring *to = &(struct declaring){&package->declared, &package->arena, &error};
    read_identity(to, header);
    if (!read_relations(to, header, &requires) || !read_relations(to, header, &provides) ||
        !read_relations(to, header, &recommends) || !read_relations(to, header, &suggests))
        package->bad_metadata = keep_error(&package->arena, &error);
}

static bool is_rpm(const struct members *members, const char *path)
{
    (void)path;
    return members->container == CONTAINER_RPM;
}

static bool unpack_rpm(struct reading *reading, struct members *members, struct package *package)
{
    struct rpm_header header = {0};
    if (open_rpm_header(reading, members->archive, &header) &&
        read_rpm_payload(reading, &header, members))
        read_declarations(&header, package);
    if (header.scratch.exhausted || package->arena.exhausted)
        give_up_for_memory(reading);
    arena_release(&header.scratch);
    return !reading->has_failed && unpack_archive(reading, members, package);
}

const struct package_format rpm_format = {
    .kind = ELTOOL_PACKAGE_RPM,
    .installation = LAID_OVER_TARGET,
    .certain_glob = "*.rpm",
    .matches = is_rpm,
    .unpack = unpack_rpm,
    .compare_versions = compare_as_rpm,
    .dependency_field = "Requires",
    .libc_name = "glibc",
    .libc_packages = "glibc glibc(x86-64) glibc(aarch-64)",
};
