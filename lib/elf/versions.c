/*
 * The versions that an object needs and defines. Both are chains of records that are laid out alike
 * in either class. The loader follows the links and ignores the counts, as does this code.
 */
#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "elf/reader.h"

enum {
    LONGEST_VERSION = 1024, /* a version is written beside each of its symbols */
    USUAL_LIBRARIES = 16,
    USUAL_VERSIONS = 4 /* that are needed from one library */
};

#define HALF(bytes, type, field) load16((bytes) + offsetof(type, field), object->swapped)
#define WORD(bytes, type, field) load32((bytes) + offsetof(type, field), object->swapped)

/* A chain is read within the segment that it starts in. */
struct chain {
    struct reader *reader;
    uint64_t offset, size;
};

static inline const unsigned char *read_record(struct chain chain, uint64_t at, size_t size,
                                               struct eltool_error *error)
{
    const struct object *object = chain.reader->object;
    const unsigned char *bytes =
        fits(at, size, chain.size) ? reader_bytes(chain.reader, chain.offset + at, size) : NULL;
    if (!bytes)
        (void)malformed(error, object, "a version record lies outside the loaded part of the file");
    else if (object->versions.needed.count + object->versions.defined.count > VERSION_INDEX)
        (void)malformed(error, object, "has more version records than can be numbered");
    else if (arena_held(&object->arena, object->path, error))
        return bytes;
    return NULL;
}

static bool read_version_name(struct chain chain, uint64_t index, struct version *version,
                              struct eltool_error *error)
{
    return read_dynamic_string(chain.reader, index, &version->name, error) &&
           (strnlen(version->name, LONGEST_VERSION + 1) <= LONGEST_VERSION ||
            fail(error, ELTOOL_LIMIT, chain.reader->object->path,
                 "has a version name of more than %d bytes", LONGEST_VERSION));
}

static struct chain chain_at(struct reader *reader, const Elf64_Dyn *entry)
{
    struct chain chain = {.reader = reader};
    object_locate(reader->object, entry->d_un.d_ptr, &chain.offset, &chain.size);
    return chain;
}

static bool read_needs_of(struct chain chain, const char *library, uint64_t at,
                          struct eltool_error *error)
{
    struct object *object = chain.reader->object;
    for (uint32_t next = 1; next; at += next) {
        const unsigned char *bytes = read_record(chain, at, sizeof(Elf64_Vernaux), error);
        if (!bytes)
            return false;
        struct version version = {.library = library,
                                  .hash = WORD(bytes, Elf64_Vernaux, vna_hash),
                                  .index = HALF(bytes, Elf64_Vernaux, vna_other),
                                  .flags = HALF(bytes, Elf64_Vernaux, vna_flags)};
        next = WORD(bytes, Elf64_Vernaux, vna_next);
        if (!read_version_name(chain, WORD(bytes, Elf64_Vernaux, vna_name), &version, error))
            return false;
        list_add(&object->arena, &object->versions.needed, version);
    }
    return true;
}

static bool read_needs(struct chain chain, struct eltool_error *error)
{
    const struct object *object = chain.reader->object;
    for (uint64_t at = 0, next = 1; next; at += next) {
        const unsigned char *bytes = read_record(chain, at, sizeof(Elf64_Verneed), error);
        if (!bytes)
            return false;
        if (HALF(bytes, Elf64_Verneed, vn_version) != VER_NEED_CURRENT)
            return malformed(error, object, "DT_VERNEED holds a record of an unknown format");
        const char *library;
        uint64_t first = at + WORD(bytes, Elf64_Verneed, vn_aux);
        next = WORD(bytes, Elf64_Verneed, vn_next);
        if (!read_dynamic_string(chain.reader, WORD(bytes, Elf64_Verneed, vn_file), &library,
                                 error) ||
            !read_needs_of(chain, library, first, error))
            return false;
    }
    return true;
}

static int compare_versions(const void *left, const void *right)
{
    const struct version *a = *(const struct version *const *)left;
    const struct version *b = *(const struct version *const *)right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return strcmp(a->name, b->name);
}

static bool sort_definitions(struct object *object, struct eltool_error *error)
{
    struct versions *versions = &object->versions;
    versions->sorted = arena_new(&object->arena, const struct version *, versions->defined.count);
    if (!arena_held(&object->arena, object->path, error))
        return false;
    for (size_t i = 0; i < versions->defined.count; i++)
        versions->sorted[i] = &versions->defined.items[i];
    qsort(versions->sorted, versions->defined.count, sizeof *versions->sorted, compare_versions);
    return true;
}

static bool read_definitions(struct chain chain, struct eltool_error *error)
{
    struct object *object = chain.reader->object;
    for (uint64_t at = 0, next = 1; next; at += next) {
        const unsigned char *bytes = read_record(chain, at, sizeof(Elf64_Verdef), error);
        if (!bytes)
            return false;
        if (HALF(bytes, Elf64_Verdef, vd_version) != VER_DEF_CURRENT)
            return malformed(error, object, "DT_VERDEF holds a record of an unknown format");
        struct version version = {.hash = WORD(bytes, Elf64_Verdef, vd_hash),
                                  .index = HALF(bytes, Elf64_Verdef, vd_ndx) & VERSION_INDEX,
                                  .flags = HALF(bytes, Elf64_Verdef, vd_flags)};
        next = WORD(bytes, Elf64_Verdef, vd_next);
        bytes = read_record(chain, at + WORD(bytes, Elf64_Verdef, vd_aux), sizeof(Elf64_Verdaux),
                            error);
        if (!bytes ||
            !read_version_name(chain, WORD(bytes, Elf64_Verdaux, vda_name), &version, error))
            return false;
        list_add(&object->arena, &object->versions.defined, version);
    }
    return sort_definitions(object, error);
}

bool read_versions(struct reader *reader, struct eltool_error *error)
{
    struct object *object = reader->object;
    const Elf64_Dyn *defined = dynamic_entry(object, DT_VERDEF);
    const Elf64_Dyn *needed = dynamic_entry(object, DT_VERNEED);
    list_reserve(&object->arena, &object->versions.defined,
                 MIN(dynamic_value(object, DT_VERDEFNUM), VERSION_INDEX));
    list_reserve(&object->arena, &object->versions.needed,
                 MIN(dynamic_value(object, DT_VERNEEDNUM), USUAL_LIBRARIES) * USUAL_VERSIONS);
    return (!defined || read_definitions(chain_at(reader, defined), error)) &&
           (!needed || read_needs(chain_at(reader, needed), error));
}

bool object_defines_version(const struct object *object, const struct version *needed)
{
    const struct versions *versions = &object->versions;
    return versions->sorted && bsearch(&needed, versions->sorted, versions->defined.count,
                                       sizeof *versions->sorted, compare_versions);
}

const char *version_number(const char *name)
{
    const char *last = strrchr(name, '_');
    return last && isdigit((unsigned char)last[1]) ? last + 1 : NULL;
}

bool same_version_family(const char *a, const char *b)
{
    const char *a_number = version_number(a), *b_number = version_number(b);
    return a_number && b_number && a_number - a == b_number - b &&
           !memcmp(a, b, (size_t)(a_number - a));
}

const char *newest_version(const struct object *object, const char *like)
{
    const char *newest = NULL;
    list_each (version, object->versions.defined)
        if (same_version_family(version->name, like) &&
            (!newest || strverscmp(version->name, newest) > 0))
            newest = version->name;
    return newest;
}
