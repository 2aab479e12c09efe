/*
 * Expanding packed relocations.
 *
 * RELR holds words. An even word is an address to relocate. An odd word is a bitmap of the words
 * that follow the last address or bitmap.
 *
 * Android's format holds "APS2" and then signed LEB128 numbers: a count, a starting offset, and
 * groups. A group's flags say which fields its entries share; the others follow entry by entry.
 */
#include "elf/relocs.h"

enum {
    SHARED_INFO = 1,
    SHARED_STRIDE = 2,
    SHARED_ADDEND = 4,
    WITH_ADDEND = 8
};

static bool damaged(struct reloc_cursor *cursor, const char *fault)
{
    if (!cursor->fault)
        cursor->fault = fault;
    return false;
}

static bool next_relr(struct reloc_cursor *cursor, struct reloc *reloc)
{
    const struct object *object = cursor->object;
    while (!cursor->bitmap) {
        if (cursor->next == cursor->end)
            return false;
        uint64_t entry = object_word(object, cursor->next);
        if (entry & 1 && cursor->next == cursor->table->bytes.data)
            return damaged(cursor, "starts with a bitmap, not an address");
        cursor->next += object->word;
        cursor->bitmap = entry & 1 ? entry >> 1 : 1;
        cursor->bitmap_offset = entry & 1 ? cursor->offset : entry;
        uint64_t covered = entry & 1 ? 8 * object->word - 1 : 1;
        cursor->offset = cursor->bitmap_offset + covered * object->word;
    }
    uint64_t position = (uint64_t)__builtin_ctzll(cursor->bitmap);
    cursor->bitmap &= cursor->bitmap - 1;
    *reloc = (struct reloc){.offset = cursor->bitmap_offset + position * object->word,
                            .type = object->machine ? object->machine->relative_type : 0};
    return true;
}

static uint64_t next_number(struct reloc_cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
        unsigned byte = *cursor->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        return byte & 0x40 && shift < 57 ? number | UINT64_MAX << (shift + 7) : number;
    }
    return damaged(cursor, "holds a number that has no end");
}

static bool start_android(struct reloc_cursor *cursor)
{
    if (cursor->end - cursor->next < 4 || memcmp(cursor->next, "APS2", 4) != 0)
        return damaged(cursor, "does not start with APS2");
    cursor->next += 4;
    cursor->left = next_number(cursor);
    cursor->offset = next_number(cursor);
    return !cursor->fault;
}

static bool start_group(struct reloc_cursor *cursor)
{
    cursor->left_in_group = next_number(cursor);
    uint64_t flags = cursor->group_flags = next_number(cursor);
    if (flags & SHARED_STRIDE)
        cursor->stride = next_number(cursor);
    if (flags & SHARED_INFO)
        cursor->info = next_number(cursor);
    if (!(flags & WITH_ADDEND))
        cursor->addend = 0;
    else if (flags & SHARED_ADDEND)
        cursor->addend += next_number(cursor);
    if (cursor->left_in_group > cursor->left)
        return damaged(cursor, "holds a group that is larger than the table");
    return !cursor->fault;
}

static bool next_android(struct reloc_cursor *cursor, struct reloc *reloc)
{
    const struct object *object = cursor->object;
    if ((cursor->next == cursor->table->bytes.data && !start_android(cursor)) || !cursor->left)
        return false;
    while (!cursor->left_in_group)
        if (!start_group(cursor))
            return false;
    uint64_t flags = cursor->group_flags;
    cursor->left--;
    cursor->left_in_group--;
    cursor->offset += flags & SHARED_STRIDE ? cursor->stride : next_number(cursor);
    if (!(flags & SHARED_INFO))
        cursor->info = next_number(cursor);
    if (flags & WITH_ADDEND && !(flags & SHARED_ADDEND))
        cursor->addend += next_number(cursor);
    uint64_t mask = object->word == 8 ? UINT64_MAX : UINT32_MAX;
    reloc->offset = cursor->offset & mask;
    reloc->addend = sign_extended(object, cursor->addend);
    reloc_split_info(object, cursor->info & mask, reloc);
    return !cursor->fault;
}

bool reloc_next_packed(struct reloc_cursor *cursor, struct reloc *reloc)
{
    if (!(cursor->table->encoding == ENCODING_RELR ? next_relr : next_android)(cursor, reloc))
        return false;
    return cursor->allowance-- || damaged(cursor, "expands to more words than the file has");
}
