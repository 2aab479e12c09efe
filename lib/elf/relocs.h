/* Relocation tables of every encoding, read one entry at a time. */
#ifndef ELF_RELOCS_H
#define ELF_RELOCS_H

#include "elf/object.h"

/* Older <elf.h> lack these tags. */
enum {
    TAG_RELR_SIZE = 35,
    TAG_RELR = 36
};

enum {
    READ_AHEAD = 2048 /* bytes; the processor does not fetch across pages by itself */
};

enum reloc_encoding {
    ENCODING_PLAIN,
    ENCODING_RELR,
    ENCODING_ANDROID
};

struct reloc_table {
    const char *tag;
    enum reloc_encoding encoding;
    bool has_addends;
    bool plt;
    bool android; /* no other loader applies the table */
    uint64_t address;
    struct span bytes;
    uint64_t relative_count; /* how many entries at the start are declared relative */
};

struct reloc_tables {
    struct reloc_table items[7];
    size_t count;
};

struct reloc {
    uint64_t offset;
    int64_t addend;
    uint32_t symbol, type;
};

struct reloc_cursor {
    const struct object *object;
    const struct reloc_table *table;
    const unsigned char *next, *end;
    const unsigned char
        *native_end; /* the end if the entries are Elf64_Rela as they lie, or the start */
    size_t entry_size;
    const char *fault;

    /* What packed entries carry over from one to the next. */
    uint64_t allowance;
    uint64_t offset, bitmap, bitmap_offset;
    uint64_t left, left_in_group, group_flags, stride, info, addend;
};

/* The dynamic tables, in the order that glibc applies them. */
bool object_reloc_tables(struct object *object, struct reloc_tables *tables,
                         struct eltool_error *error);
/* The tag of a table that only Android applies, or NULL. */
const char *android_table_of(const struct object *object);
/* Whether a section holds relocations. If so, all of the table but its bytes is filled in. */
bool section_reloc_table(const struct section *section, struct reloc_table *table);

/* Packing is for words that the file holds, so a table cannot name more words than that. */
static inline uint64_t packed_allowance(const struct object *object)
{
    return object->size / object->word;
}

void reloc_start(struct reloc_cursor *cursor, const struct object *object,
                 const struct reloc_table *table);
/* Passes over the entries that need no symbol, where that takes no reading. */
void reloc_skip_relative(struct reloc_cursor *cursor);
bool reloc_next_converted(struct reloc_cursor *cursor, struct reloc *reloc);
bool reloc_next_packed(struct reloc_cursor *cursor, struct reloc *reloc);
/* Once reloc_next has said no: was that the end, or damage? */
bool reloc_finished(const struct reloc_cursor *cursor, struct eltool_error *error);

static inline void reloc_split_info(const struct object *object, uint64_t info, struct reloc *reloc)
{
    reloc->symbol = (uint32_t)(object->word == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info));
    reloc->type = (uint32_t)(object->word == 8 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info));
}

static inline int64_t sign_extended(const struct object *object, uint64_t word)
{
    return object->word == 8 ? (int64_t)word : (int32_t)word;
}

/* Field by field, and with a copy for the other encodings, so that *reloc can stay in registers. */
static inline bool reloc_next(struct reloc_cursor *cursor, struct reloc *reloc)
{
    const unsigned char *entry = cursor->next;
    if (__builtin_expect(entry >= cursor->native_end, false)) {
        struct reloc converted = {0};
        bool found = reloc_next_converted(cursor, &converted);
        *reloc = converted;
        return found;
    }
    __builtin_prefetch((const char *)((uintptr_t)entry + READ_AHEAD));
    cursor->next += sizeof(Elf64_Rela);
    uint64_t info = load64(entry + offsetof(Elf64_Rela, r_info), false);
    reloc->offset = load64(entry + offsetof(Elf64_Rela, r_offset), false);
    reloc->addend = (int64_t)load64(entry + offsetof(Elf64_Rela, r_addend), false);
    reloc->symbol = (uint32_t)ELF64_R_SYM(info);
    reloc->type = (uint32_t)ELF64_R_TYPE(info);
    return true;
}

/* The symbol of a later entry where that is cheap to tell, or else 0. */
static inline uint32_t reloc_symbol_ahead(const struct reloc_cursor *cursor, ptrdiff_t lead)
{
    ptrdiff_t distance = lead * (ptrdiff_t)sizeof(Elf64_Rela);
    if (cursor->native_end - cursor->next <= distance)
        return 0;
    return (uint32_t)ELF64_R_SYM(
        load64(cursor->next + distance + offsetof(Elf64_Rela, r_info), false));
}

static inline const char *reloc_type_name(const struct object *object, uint32_t type)
{
    const char *name = machine_reloc(object->machine, type)->name;
    return *name ? name : object_number_text(object, type);
}

#endif
