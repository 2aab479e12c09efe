/* Finding the relocation tables, and reading the tables that are not packed. */
#include "elf/relocs.h"

#include <sys/param.h>

/* In the order that glibc applies them. Not every <elf.h> has the numbers. */
static const struct table_kind {
    const char *name;
    int64_t tag, size_tag, count_tag;
    uint32_t section_type;
    enum reloc_encoding encoding;
    bool has_addends, android;
} kinds[] = {
    {"DT_RELR", TAG_RELR, TAG_RELR_SIZE, 0, 19, ENCODING_RELR, false, false},
    {"DT_ANDROID_RELR", 0x6fffe000, 0x6fffe001, 0, 0x6fffff00, ENCODING_RELR, false, true},
    {"DT_ANDROID_REL", 0x6000000f, 0x60000010, 0, 0x60000001, ENCODING_ANDROID, false, true},
    {"DT_ANDROID_RELA", 0x60000011, 0x60000012, 0, 0x60000002, ENCODING_ANDROID, true, true},
    {"DT_REL", DT_REL, DT_RELSZ, DT_RELCOUNT, SHT_REL, ENCODING_PLAIN, false, false},
    {"DT_RELA", DT_RELA, DT_RELASZ, DT_RELACOUNT, SHT_RELA, ENCODING_PLAIN, true, false},
    {"DT_JMPREL", DT_JMPREL, DT_PLTRELSZ, 0, SHT_NULL, ENCODING_PLAIN, false, false},
};

static struct reloc_table table_of_kind(const struct table_kind *kind)
{
    return (struct reloc_table){.tag = kind->name,
                                .encoding = kind->encoding,
                                .has_addends = kind->has_addends,
                                .plt = kind->tag == DT_JMPREL,
                                .android = kind->android};
}

/* Solaris has given Android's numbers other meanings. */
static bool has_table(const struct object *object, const struct table_kind *kind)
{
    if (kind->android && object->header.e_ident[EI_OSABI] == ELFOSABI_SOLARIS)
        return false;
    return dynamic_value(object, kind->tag) && dynamic_value(object, kind->size_tag);
}

const char *android_table_of(const struct object *object)
{
    for (const struct table_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (kind->android && has_table(object, kind))
            return kind->name;
    return NULL;
}

/* Some linkers count the PLT's entries into the size of the table before them. */
static void leave_out_plt(struct reloc_tables *tables, const struct reloc_table *plt)
{
    for (struct reloc_table *table = tables->items; table < plt; table++)
        if (table->bytes.size >= plt->bytes.size &&
            table->address + table->bytes.size == plt->address + plt->bytes.size)
            table->bytes.size -= plt->bytes.size;
}

bool object_reloc_tables(struct object *object, struct reloc_tables *tables,
                         struct eltool_error *error)
{
    tables->count = 0;
    if (!no_kept_error(&object->dynamic.damage, object->path, error) || !object_map(object, error))
        return false;
    for (const struct table_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        uint64_t address = dynamic_value(object, kind->tag);
        uint64_t size = dynamic_value(object, kind->size_tag);
        if (!has_table(object, kind))
            continue;
        struct reloc_table *table = &tables->items[tables->count++];
        *table = table_of_kind(kind);
        table->address = address;
        table->relative_count = dynamic_value(object, kind->count_tag);
        if (!span_slice(object_bytes_at(object, address), 0, size, &table->bytes))
            return malformed(error, object, "%s lies outside the loaded part of the file",
                             kind->name);
        if (table->plt) {
            table->has_addends = dynamic_value(object, DT_PLTREL) == DT_RELA;
            leave_out_plt(tables, table);
        }
    }
    return true;
}

bool section_reloc_table(const struct section *section, struct reloc_table *table)
{
    for (const struct table_kind *kind = kinds; kind->section_type != SHT_NULL; kind++) {
        if (kind->section_type == section->header.sh_type) {
            *table = table_of_kind(kind);
            table->tag = section->name ? section->name : "(unnamed)";
            return true;
        }
    }
    return false;
}

void reloc_start(struct reloc_cursor *cursor, const struct object *object,
                 const struct reloc_table *table)
{
    size_t words = table->encoding == ENCODING_RELR ? 1 : 2 + table->has_addends;
    size_t entry_size = table->encoding == ENCODING_ANDROID ? 1 : words * object->word;
    size_t spare = table->bytes.size % entry_size;
    *cursor = (struct reloc_cursor){
        .object = object,
        .table = table,
        .next = table->bytes.data,
        .end = table->bytes.data + (table->bytes.size - spare),
        .entry_size = entry_size,
        .fault = spare ? "ends in the middle of an entry" : NULL,
        .allowance = packed_allowance(object),
    };
    bool native =
        entry_size == sizeof(Elf64_Rela) && !object->swapped && object->header.e_machine != EM_MIPS;
    cursor->native_end = native ? cursor->end : cursor->next;
}

bool reloc_next_converted(struct reloc_cursor *cursor, struct reloc *reloc)
{
    const struct object *object = cursor->object;
    const unsigned char *entry = cursor->next;
    if (cursor->table->encoding != ENCODING_PLAIN)
        return reloc_next_packed(cursor, reloc);
    if (entry == cursor->end)
        return false;
    cursor->next += cursor->entry_size;
    reloc->offset = object_word(object, entry);
    reloc_split_info(object, object_word(object, entry + object->word), reloc);
    /* MIPS64 stores a 32-bit symbol and then bytes, the first type last, in either byte order. */
    if (object->header.e_machine == EM_MIPS && object->word == 8) {
        reloc->symbol = load32(entry + 8, object->swapped);
        reloc->type = entry[15];
    }
    entry += 2 * (size_t)object->word;
    reloc->addend =
        cursor->table->has_addends ? sign_extended(object, object_word(object, entry)) : 0;
    return true;
}

void reloc_skip_relative(struct reloc_cursor *cursor)
{
    size_t count = (size_t)(cursor->end - cursor->next) / cursor->entry_size;
    if (cursor->table->encoding != ENCODING_RELR)
        count = MIN(count, cursor->table->relative_count);
    cursor->next += count * cursor->entry_size;
}

bool reloc_finished(const struct reloc_cursor *cursor, struct eltool_error *error)
{
    return !cursor->fault || malformed_at(error, cursor->object,
                                          (uint64_t)(cursor->next - cursor->object->image.data),
                                          "%s %s", cursor->table->tag, cursor->fault);
}
