#include "package/formats/formats.h"

static bool is_apk(const struct members *members, const char *path)
{
    (void)path;
    return members->container != CONTAINER_ZIP && member_like(members, ".PKGINFO");
}

/* ---- apk-package(5) ---- */

/* NAME[OPERATOR VERSION], where so:NAME stands for a library. */
static struct relation read_relation(struct arena *arena, const char *text)
{
    size_t length = strcspn(text, "<=>~");
    const char *rest = text + length;
    unsigned accepts = read_operator(&rest);
    if (*rest == '~')
        accepts |= SAME_START | EQUAL;
    /* >< gives a checksum, and no version. */
    struct bound bound = {*rest == '<' ? 0 : accepts, rest + strspn(rest, "~=")};
    struct relation relation = new_relation(arena, arena_copy(arena, text, length), bound);
    relation.soname = starts_with(relation.name, "so:") ? relation.name + strlen("so:") : NULL;
    return relation;
}

static bool read_relations(const struct declaring *to, const char *key, const char *value)
{
    text_list items = split_text(to->arena, value, " ", false);
    list_each (item, items) {
        struct relation relation = read_relation(to->arena, *item);
        if (!*relation.name)
            return bad_field(to, key, *item, "does not start with the name of a package");
        if (same_text(key, "provides"))
            list_add(to->arena, &to->declared->provides, relation);
        else if (!strchr("!/", **item) && !declare_relation(to, key, relation, *item, false))
            return false;
    }
    return true;
}

bool read_apk_field(const struct declaring *to, const char *key, const char *value)
{
    struct declarations *declared = to->declared;
    if (same_text(key, "pkgname"))
        declared->name = arena_text(to->arena, value);
    else if (same_text(key, "pkgver"))
        declared->version = arena_text(to->arena, value);
    else if (same_text(key, "arch") && same_text(value, "noarch"))
        declared->is_for_any_machine = true;
    else if (same_text(key, "arch"))
        list_add(to->arena, &declared->machines, arena_text(to->arena, value));
    else if (same_text(key, "depend") || same_text(key, "provides"))
        return read_relations(to, key, value);
    return true;
}

static bool read_description(const struct declaring *to, const struct members *members)
{
    const char *text;
    to->declared->may_have_scripts = member_like(members, ".post-install");
    if (!read_metadata(to, members, ".PKGINFO", &text))
        return false;
    text_list lines = split_text(to->arena, text, "\r\n", false);
    list_each (line, lines) {
        size_t length = strcspn(*line, "=");
        const char *key = trimmed(to->arena, arena_copy(to->arena, *line, length), SPACES);
        if (!*key || *key == '#')
            continue;
        if (!(*line)[length])
            return bad_field(to, key, *line, "is not of the form 'name = value'");
        if (!read_apk_field(to, key, trimmed(to->arena, *line + length + 1, SPACES)))
            return false;
    }
    return true;
}

/* The signature, description and scripts of an apk come first, and are not installed. */
static bool unpack_apk(struct reading *reading, struct members *members, struct package *package)
{
    const struct package_member *first;
    if (!declare(reading, members, package, read_description))
        return false;
    while ((first = STAILQ_FIRST(&members->all)) && *first->name == '.' &&
           !strchr(first->name, '/'))
        STAILQ_REMOVE_HEAD(&members->all, order);
    return unpack_archive(reading, members, package);
}

/* Android's packages have the same suffix as Alpine's. */
const struct package_format apk_format = {
    .kind = ELTOOL_PACKAGE_APK,
    .installation = LAID_OVER_TARGET,
    .possible_glob = "*.apk",
    .matches = is_apk,
    .unpack = unpack_apk,
    .compare_versions = compare_as_apk,
    .dependency_field = "depends",
    .has_database = true,
    .libc_packages = "musl glibc", /* Wolfi has the second */
};
