/*
 * Finding the symbol tables. No dynamic entry gives the number of dynamic symbols: it follows
 * from the hash table, and failing that from the section headers or from where the next table
 * starts.
 */
#include "elf/symbols.h"

#include <inttypes.h>
#include <stdalign.h>
#include <sys/param.h>

#include "elf/hash.h"

static size_t entry_size(const struct object *object)
{
    return object->word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

/* A native table is used where it lies; libelf converts the others. */
static bool adopt_entries(struct object *object, struct span bytes, struct symbols *symbols,
                          struct eltool_error *error)
{
    symbols->object = object;
    symbols->count = bytes.size / entry_size(object);
    if (symbols->count > INT32_MAX)
        return fail(error, ELTOOL_LIMIT, object->path, "has more than 2^31 symbols");
    if (!symbols->count || (object->word == 8 && !object->swapped &&
                            (uintptr_t)bytes.data % alignof(Elf64_Sym) == 0)) {
        symbols->entries = (const void *)bytes.data;
        return true;
    }
    if (!object_elf(object, error))
        return false;
    Elf64_Sym *entries = arena_new(&object->arena, Elf64_Sym, symbols->count);
    Elf_Data *data = elf_getdata_rawchunk(object->elf, bytes.data - object->image.data,
                                          symbols->count * entry_size(object), ELF_T_SYM);
    if (!entries || !data)
        return fail_memory(error, object->path);
    for (size_t i = 0; i < symbols->count; i++)
        gelf_getsym(data, (int)i, &entries[i]);
    symbols->entries = entries;
    return true;
}

static void index_version(struct symbols *symbols, const struct version *version)
{
    if (version->hash && (version->library || !(version->flags & VER_FLG_BASE)))
        symbols->versions[version->index & VERSION_INDEX] = version;
}

static bool index_versions(struct object *object, struct symbols *symbols,
                           struct eltool_error *error)
{
    const struct versions *versions = &object->versions;
    const Elf64_Dyn *table = dynamic_entry(object, DT_VERSYM);
    unsigned highest = 0;
    list_each (version, versions->needed)
        highest = MAX(highest, version->index & (unsigned)VERSION_INDEX);
    list_each (version, versions->defined)
        highest = MAX(highest, version->index);
    if (!table || !highest)
        return true;

    struct span bytes = object_bytes_at(object, table->d_un.d_ptr);
    if (bytes.size / 2 < symbols->count)
        return malformed(error, object, "DT_VERSYM is too short for the symbols");
    symbols->versions = arena_new(&object->arena, const struct version *, highest + 1);
    if (!symbols->versions)
        return fail_memory(error, object->path);
    symbols->version_indexes = bytes.data;
    symbols->version_count = highest + 1;
    list_each (version, versions->needed)
        index_version(symbols, version);
    list_each (version, versions->defined)
        index_version(symbols, version);
    return true;
}

static uint64_t count_by_section(struct object *object, uint64_t address)
{
    struct eltool_error error;
    if (!object_read_sections(object, &error)) {
        keep_lack_of_memory(&object->arena, &error);
        return 0;
    }
    const struct section *section = section_of_type(object, SHT_DYNSYM);
    if (!section || section->header.sh_addr != address)
        return 0;
    return section->header.sh_size / entry_size(object);
}

static uint64_t count_by_gap(const struct object *object, uint64_t address, uint64_t room)
{
    static const int64_t tables[] = {DT_STRTAB,  DT_HASH, DT_GNU_HASH, DT_VERSYM, DT_VERDEF,
                                     DT_VERNEED, DT_REL,  DT_RELA,     DT_JMPREL, DT_INIT};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        uint64_t next = dynamic_value(object, tables[i]);
        if (next > address)
            room = MIN(room, next - address);
    }
    return room / entry_size(object);
}

static uint64_t count_symbols(struct object *object, uint64_t address, bool all)
{
    uint64_t room = object_bytes_at(object, address).size;
    uint64_t most = room / entry_size(object), count = hashed_symbol_count(object);
    if (object->header.e_machine == EM_MIPS)
        count = MAX(count, dynamic_value(object, DT_MIPS_SYMTABNO));
    if (count > most)
        count = 0;
    if (!count || all) {
        uint64_t listed = count_by_section(object, address);
        count = listed <= most ? MAX(count, listed) : count;
    }
    return count ? count : count_by_gap(object, address, room);
}

static bool read_dynamic_symbols(struct object *object, bool all, struct symbols *symbols,
                                 struct eltool_error *error)
{
    const struct dynamic *dynamic = &object->dynamic;
    *symbols = (struct symbols){.object = object};
    if (!no_kept_error(&dynamic->damage, object->path, error) ||
        !no_kept_error(&object->versions.damage, object->path, error) || !object_map(object, error))
        return false;
    const Elf64_Dyn *table = dynamic_entry(object, DT_SYMTAB);
    if (!table)
        return true;
    struct span bytes = object_bytes_at(object, table->d_un.d_ptr);
    if (!bytes.size)
        return malformed(error, object, "DT_SYMTAB lies outside the loaded part of the file");
    bytes.size = count_symbols(object, table->d_un.d_ptr, all) * entry_size(object);
    span_slice(object->image, dynamic->strings_offset, dynamic->strings_size, &symbols->strings);
    symbols->strings = span_of_strings(symbols->strings);
    return arena_held(&object->arena, object->path, error) &&
           adopt_entries(object, bytes, symbols, error) && index_versions(object, symbols, error);
}

const struct symbols *object_symbols(struct object *object, struct eltool_error *error)
{
    struct symbols symbols;
    if (object->symbols || !read_dynamic_symbols(object, false, &symbols, error))
        return object->symbols;
    object->symbols = arena_new(&object->arena, struct symbols, 1);
    if (object->symbols)
        *object->symbols = symbols;
    else
        (void)fail_memory(error, object->path);
    return object->symbols;
}

bool object_all_symbols(struct object *object, struct symbols *symbols, struct eltool_error *error)
{
    return read_dynamic_symbols(object, true, symbols, error);
}

bool section_symbols(struct object *object, const struct section *section, struct symbols *symbols,
                     struct eltool_error *error)
{
    const struct section *sections = object->sections.items;
    struct span bytes;
    *symbols = (struct symbols){0};
    if (section->header.sh_link >= object->sections.count)
        return malformed(error, object, "a symbol table names no string table");
    if (!section_bytes(object, section, &bytes, error) ||
        !section_bytes(object, &sections[section->header.sh_link], &symbols->strings, error))
        return false;
    symbols->strings = span_of_strings(symbols->strings);
    const struct section *extra = section_of_type(object, SHT_SYMTAB_SHNDX);
    if (extra && extra->header.sh_link == section - sections &&
        !section_bytes(object, extra, &symbols->section_indexes, error))
        return false;
    return adopt_entries(object, bytes, symbols, error);
}

bool symbol_is_version_marker(const struct symbols *symbols, size_t index)
{
    return symbols->entries[index].st_shndx == SHN_ABS &&
           same_text(symbol_name(symbols, index), symbol_version_name(symbols, index));
}

bool has_long_names(struct span strings)
{
    enum {
        STRIDE = 2048
    };
    for (size_t at = 0; fits(at, STRIDE, strings.size); at += STRIDE)
        if (!memchr(strings.data + at, 0, STRIDE))
            return true;
    return false;
}

bool is_linker_symbol(const char *name)
{
    static const char *const names[] = {"_init",          "_fini",
                                        "_end",           "_edata",
                                        "_etext",         "__bss_start",
                                        "__bss_start__",  "__bss_end__",
                                        "_bss_end__",     "__end__",
                                        "__data_start",   "_start",
                                        "_DYNAMIC",       "_GLOBAL_OFFSET_TABLE_",
                                        "_IO_stdin_used", "__dso_handle",
                                        "__TMC_END__"};
    for (size_t i = 0; *name == '_' && i < COUNT_OF(names); i++)
        if (same_text(name, names[i]))
            return true;
    return starts_with(name, "__start_") || starts_with(name, "__stop_");
}

static bool read_used_table(struct object *object, struct hash_table *table,
                            struct eltool_error *error)
{
    const struct symbols *symbols = object_symbols(object, error);
    if (!symbols || !read_hash_table(object, dynamic_entry(object, DT_GNU_HASH), table, error))
        return false;
    if (table->symbol_count > symbols->count)
        return malformed(error, object, "the hash table covers more symbols than there are");
    return hash_chains_end(table) || malformed(error, object, "a chain of DT_HASH has no end");
}

const struct hash_table *object_hash_table(struct object *object, struct eltool_error *error)
{
    if (object->hash)
        return object->hash;
    struct hash_table *table = arena_new(&object->arena, struct hash_table, 1);
    if (!table)
        (void)fail_memory(error, object->path);
    else if (read_used_table(object, table, error))
        object->hash = table;
    return object->hash;
}
