/* libarchive skips the headers of an rpm, so they are read here. */
#include "package/formats/formats.h"

enum {
    LEAD_SIZE = 96,
    INTRO_SIZE = 16,              /* the magic, and the numbers of entries and of bytes */
    ENTRY_SIZE = 16,              /* a tag, a type, an offset and a count */
    MOST_HEADER_BYTES = 256 << 20 /* as in rpm */
};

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

struct header {
    const struct declaring *to;
    struct arena scratch;
    struct extent file;
    uint64_t data_start, data_size;
    struct span entries;
};

static uint32_t number_at(const unsigned char *bytes)
{
    return load32(bytes, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}

static bool is_damaged(const struct header *header, const char *field)
{
    return fail(header->to->error, ELTOOL_MALFORMED, NULL,
                "its %s cannot be read: the header is cut short or damaged", field);
}

/* A NUL follows the bytes. They are empty if the file is too short. */
static struct span read_part(struct header *header, uint64_t position, uint64_t size)
{
    unsigned char *bytes = fits(position, size, header->file.size)
                               ? arena_new(&header->scratch, unsigned char, size + 1)
                               : NULL;
    bool is_read = bytes && extent_read(header->file, bytes, size, position) == (ssize_t)size;
    return (struct span){bytes, is_read ? size : 0};
}

static bool open_header(struct header *header, uint64_t position)
{
    struct span intro = read_part(header, position, INTRO_SIZE);
    if (!has_magic(intro, "\x8e\xad\xe8"))
        return is_damaged(header, "header");
    uint64_t size = (uint64_t)number_at(intro.data + 8) * ENTRY_SIZE;
    header->data_start = position + INTRO_SIZE + size;
    header->data_size = number_at(intro.data + 12);
    if (size > MOST_METADATA_BYTES || header->data_size > MOST_HEADER_BYTES)
        return is_damaged(header, "header");
    header->entries = read_part(header, position + INTRO_SIZE, size);
    return header->entries.size == size || is_damaged(header, "header");
}

/* The bytes of a tag, up to the next value. Most of a header is its list of files. */
static struct span value_of(struct header *header, uint32_t tag, uint32_t *count)
{
    uint64_t start = header->data_size, end = header->data_size;
    *count = 0;
    for (size_t at = 0; at < header->entries.size; at += ENTRY_SIZE) {
        if (number_at(header->entries.data + at) == tag) {
            start = number_at(header->entries.data + at + 8);
            *count = number_at(header->entries.data + at + 12);
        }
    }
    for (size_t at = 0; at < header->entries.size; at += ENTRY_SIZE) {
        uint64_t offset = number_at(header->entries.data + at + 8);
        end = offset > start && offset < end ? offset : end;
    }
    bool is_sound = start < end && end - start <= MOST_METADATA_BYTES;
    return read_part(header, header->data_start + start, is_sound ? end - start : 0);
}

static const char *take_string(struct arena *arena, struct span *rest)
{
    const char *text = span_string(span_of_strings(*rest), 0);
    if (text)
        *rest = (struct span){rest->data + strlen(text) + 1, rest->size - strlen(text) - 1};
    return arena_text(arena, text);
}

static const char *string_of(struct header *header, enum tag tag)
{
    uint32_t count;
    struct span value = value_of(header, tag, &count);
    return take_string(header->to->arena, &value);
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

static bool read_relations(struct header *header, const struct relation_tags *tags)
{
    const struct declaring *to = header->to;
    uint32_t count, ignored;
    struct span names = value_of(header, tags->names, &count);
    struct span flags = value_of(header, tags->flags, &ignored);
    struct span versions = value_of(header, tags->versions, &ignored);
    if (count > MOST_RELATIONS)
        return fail(to->error, ELTOOL_LIMIT, NULL, "its field %s names more than %d packages",
                    tags->field, MOST_RELATIONS);
    for (uint64_t i = 0; i < count; i++) {
        const char *name = take_string(to->arena, &names);
        uint32_t sense = fits(4 * i, 4, flags.size) ? number_at(flags.data + 4 * i) : 0;
        unsigned accepts =
            (sense & 2 ? LOWER : 0) | (sense & 4 ? HIGHER : 0) | (sense & 8 ? EQUAL : 0);
        if (!name)
            return is_damaged(header, arena_join(to->arena, "field", " ", tags->field));
        if (!add_entry(to, tags, name, (struct bound){accepts, take_string(to->arena, &versions)}))
            return false;
    }
    return true;
}

static void read_identity(struct header *header)
{
    struct declarations *declared = header->to->declared;
    struct arena *arena = header->to->arena;
    uint32_t count;
    struct span epoch = value_of(header, EPOCH, &count);
    const char *machine = string_of(header, ARCH), *version = string_of(header, VERSION);
    const char *release = string_of(header, RELEASE);
    declared->name = string_of(header, NAME);
    declared->may_have_scripts =
        string_of(header, AFTER_INSTALLING) || string_of(header, AFTER_TRANSACTION);
    declared->version = version && release ? arena_join(arena, version, "-", release) : version;
    if (version && epoch.size >= 4)
        declared->version = arena_printf(arena, "%u:%s", number_at(epoch.data), declared->version);
    declared->is_for_any_machine = same_text(machine, "noarch");
    if (machine && !declared->is_for_any_machine)
        list_add(arena, &declared->machines, machine);
}

/* The header of the signature comes first, and is padded to eight bytes. */
static bool read_headers(const struct declaring *to, const struct members *members)
{
    struct header header = {to, .file = members->archive};
    bool is_read = open_header(&header, LEAD_SIZE) &&
                   open_header(&header, round_up(header.data_start + header.data_size, 8));
    if (is_read)
        read_identity(&header);
    is_read = is_read && read_relations(&header, &requires) && read_relations(&header, &provides) &&
              read_relations(&header, &recommends) && read_relations(&header, &suggests);
    to->arena->exhausted |= header.scratch.exhausted;
    arena_release(&header.scratch);
    return is_read;
}

static bool is_rpm(const struct members *members, const char *path)
{
    (void)path;
    return members->container == CONTAINER_RPM;
}

static bool unpack_rpm(struct reading *reading, struct members *members, struct package *package)
{
    return declare(reading, members, package, read_headers) &&
           unpack_archive(reading, members, package);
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
