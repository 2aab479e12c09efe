#include <ctype.h>

#include "package/formats/formats.h"

#define DATA "data.tar*"

static bool is_deb(const struct members *members, const char *path)
{
    (void)path;
    return members->container == CONTAINER_DEB;
}

/* ---- deb-control(5) ---- */

static const char *take_word(struct arena *arena, const char **text, const char *ends)
{
    *text += strspn(*text, " ");
    size_t length = strcspn(*text, ends);
    const char *word = arena_copy(arena, *text, length);
    *text += length + strspn(*text + length, " ");
    return word;
}

/* dpkg still takes < and > for <= and >=, and a version by itself for =. */
static unsigned read_deb_operator(const char **text)
{
    const char *start = *text += strspn(*text, " ");
    unsigned accepts = read_operator(text);
    return *text - start < 2 ? accepts | EQUAL : accepts;
}

/* NAME[:ARCH] [(OPERATOR VERSION)]. Gives why the text is not that, or NULL. */
static const char *read_relation(struct arena *arena, const char *text, relation_list *relations)
{
    struct bound bound = {0};
    const char *name = lower_case(arena, take_word(arena, &text, " (:"));
    if (!isalnum((unsigned char)*name) || name[strspn(name, LOWER_CASE DIGITS "+-._")])
        return "does not start with the name of a package";
    bool has_machine = *text == ':';
    text += has_machine;
    const char *machine = has_machine ? take_word(arena, &text, " (") : NULL;
    if (*text == '(') {
        text++;
        bound.accepts = read_deb_operator(&text);
        bound.version = take_word(arena, &text, " ()");
        if (!isalnum((unsigned char)*bound.version) || *text++ != ')')
            return "has no operator and version between ( and )";
    }
    struct relation relation = new_relation(arena, name, bound);
    relation.machine = machine;
    list_add(arena, relations, relation);
    return text[strspn(text, " ")] ? "goes on after a package; a comma may be missing" : NULL;
}

static bool read_choices(const struct declaring *to, const char *field, const char *text,
                         relation_list *relations)
{
    text_list choices = split_text(to->arena, text, "|", true);
    list_each (choice, choices) {
        const char *cause = read_relation(to->arena, *choice, relations);
        if (cause)
            return bad_field(to, field, text + strspn(text, " "), cause);
    }
    return true;
}

static bool read_deb_relations(const struct declaring *to, const char *field, const char *text,
                               bool is_optional)
{
    text_list items = split_text(to->arena, text, ",", false);
    list_each (item, items) {
        struct dependency dependency = {.text = trimmed(to->arena, *item, SPACES),
                                        .is_optional = is_optional};
        if (!read_choices(to, field, *item, &dependency.choices) ||
            !declare_dependency(to, field, dependency))
            return false;
    }
    return true;
}

bool read_deb_fields(const struct declaring *to, field_list fields)
{
    static const struct {
        const char *name;
        bool is_optional;
    } lists[] = {
        {"Pre-Depends", false}, {"Depends", false}, {"Recommends", true}, {"Suggests", true}};
    struct declarations *declared = to->declared;
    const char *machine = arena_text(to->arena, field_value(fields, "Architecture"));
    const char *essential = field_value(fields, "Essential");
    declared->name = lower_case(to->arena, field_value(fields, "Package"));
    declared->version = arena_text(to->arena, field_value(fields, "Version"));
    declared->is_essential = essential && !strcasecmp(essential, "yes");
    declared->is_for_any_machine = same_text(machine, "all");
    if (machine && !declared->is_for_any_machine)
        list_add(to->arena, &declared->machines, machine);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!read_deb_relations(to, lists[i].name, field_value(fields, lists[i].name),
                                lists[i].is_optional))
            return false;
    text_list provided = split_text(to->arena, field_value(fields, "Provides"), ",", false);
    list_each (item, provided)
        if (!read_choices(to, "Provides", *item, &declared->provides))
            return false;
    return true;
}

static bool has_each_field_once(const struct declaring *to, field_list fields)
{
    struct map seen = {0};
    list_each (field, fields)
        if (!map_add(to->arena, &seen, lower_case(to->arena, field->name), field))
            return to->arena->exhausted ||
                   bad_field(to, field->name, field->value, "is a second value");
    return true;
}

static bool read_control(const struct declaring *to, const struct members *control)
{
    field_list fields = {0};
    const char *text;
    to->declared->may_have_scripts = member_like(control, "postinst");
    return read_metadata(to, control, "symbols", &to->declared->symbols) &&
           read_metadata(to, control, "shlibs", &to->declared->shlibs) &&
           read_metadata(to, control, "control", &text) &&
           (!text || (read_paragraph(to, &text, &fields) && has_each_field_once(to, fields) &&
                      read_deb_fields(to, fields)));
}

/* Each line has a digest, two marks and a name. */
struct file_digests read_md5sums(struct arena *arena, const char *text)
{
    struct file_digests digests = {.algorithm = "md5"};
    text_list lines = split_text(arena, text, "\n", false);
    list_each (line, lines) {
        size_t length = strcspn(*line, " ");
        const char *name = *line + length + strspn(*line + length, " *");
        map_add(arena, &digests.by_name, name + (starts_with(name, "./") ? strlen("./") : 0),
                arena_copy(arena, *line, length));
    }
    return digests;
}

/* dpkg installs a package whose md5sums are stale, so those count only in place of a checksum. */
static bool read_data(struct reading *reading, const struct members *members,
                      struct members *control, struct members *data)
{
    const struct package_member *archive = member_like(members, DATA);
    struct file_digests digests;
    struct eltool_error ignored;
    const char *text = NULL;
    if (archive && !has_own_checksum(archive->attributes.kept))
        read_metadata(&(struct declaring){NULL, &control->arena, &ignored}, control, "md5sums",
                      &text);
    digests = read_md5sums(&control->arena, text);
    data->digests = &digests;
    bool is_read = (!control->arena.exhausted || give_up_for_memory(reading)) &&
                   read_inner(reading, members, DATA, data);
    data->digests = NULL;
    return is_read;
}

static bool unpack_deb(struct reading *reading, struct members *members, struct package *package)
{
    struct members control = {0}, data = {0};
    bool done = read_inner(reading, members, "control.tar*", &control) &&
                declare(reading, &control, package, read_control) &&
                read_data(reading, members, &control, &data) &&
                unpack_archive(reading, &data, package);
    if (done && (control.has_pax_headers || data.has_pax_headers))
        package->bad_metadata = (struct kept_error){
            ELTOOL_MALFORMED, ELTOOL_NO_OFFSET,
            "has pax headers, which dpkg refuses; make its tars with --format=gnu"};
    arena_release(&control.arena);
    arena_release(&data.arena);
    return done;
}

const struct package_format deb_format = {
    .kind = ELTOOL_PACKAGE_DEB,
    .installation = LAID_OVER_TARGET,
    .certain_glob = "*.deb",
    .matches = is_deb,
    .unpack = unpack_deb,
    .compare_versions = compare_as_dpkg,
    .dependency_field = "Depends",
    .has_database = true,
    .libc_name = "glibc",
    .libc_packages = "libc6 libc6.1 libc6-i386 libc6-x32",
};
