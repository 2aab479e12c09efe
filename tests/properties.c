/* Seeded properties of the decoders, the hash and the escaping. `properties SEED` prints what
 * fails. */
#include <bsd/vis.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "elf/hash.h"
#include "elf/relocs.h"
#include "output/escape.h"
#include "output/numbers.h"

enum {
    ROUNDS = 2000,
    MOST = 200
};

static uint64_t below(uint64_t limit)
{
    return ((uint64_t)random() << 31 ^ (uint64_t)random()) % limit;
}

static bool decodes_to(const struct object *object, enum reloc_encoding encoding,
                       const struct buffer *bytes, const struct reloc *wanted, size_t count)
{
    struct reloc_table table = {.encoding = encoding,
                                .has_addends = true,
                                .bytes = {(unsigned char *)bytes->data, bytes->used}};
    struct reloc_cursor cursor;
    struct reloc got;
    for (reloc_start(&cursor, object, &table); reloc_next(&cursor, &got); wanted++)
        if (!count-- || got.offset != wanted->offset || got.addend != wanted->addend ||
            got.symbol != wanted->symbol || got.type != wanted->type)
            return false;
    return !count && !cursor.fault;
}

static void put_word(struct buffer *out, const struct object *object, uint64_t word)
{
    uint32_t narrow = object->swapped ? __builtin_bswap32((uint32_t)word) : (uint32_t)word;
    word = object->swapped ? __builtin_bswap64(word) : word;
    put_bytes(out, object->word == 8 ? (void *)&word : &narrow, object->word);
}

static bool relr_round_trips(struct buffer *out)
{
    struct object object = {.word = below(2) ? 4 : 8, .swapped = below(2), .size = 1 << 20};
    struct reloc relocs[MOST];
    size_t count = 1 + below(MOST), bits = 8 * object.word - 1;
    for (uint64_t i = 0, offset = 0; i < count; i++)
        relocs[i] =
            (struct reloc){.offset = offset += object.word * (1 + below(below(4) ? 3 : 150))};
    for (size_t i = 0; i < count;) {
        uint64_t base = relocs[i].offset + object.word, bitmap = 1;
        for (put_word(out, &object, relocs[i++].offset); bitmap; base += bits * object.word) {
            for (bitmap = 0; i < count && relocs[i].offset < base + bits * object.word; i++)
                bitmap |= UINT64_C(2) << (relocs[i].offset - base) / object.word;
            if (bitmap)
                put_word(out, &object, bitmap | 1);
        }
    }
    return decodes_to(&object, ENCODING_RELR, out, relocs, count);
}

static void put_leb(struct buffer *out, int64_t number)
{
    for (; number < -64 || number >= 64; number >>= 7)
        put_char(out, (char)(number | 0x80));
    put_char(out, (char)(number & 0x7f));
}

/* A field is written once for the group if it is shared, and otherwise for each entry. */
static void put_group(struct buffer *out, struct reloc *relocs, size_t size, struct reloc last)
{
    int64_t flags = (int64_t)below(16), fields[3] = {0};
    const bool shared[3] = {flags & 2, flags & 1, flags & 4};
    put_leb(out, (int64_t)size);
    put_leb(out, flags);
    for (size_t i = 0; i <= size; i++) {
        for (int field = 0; field < (flags & 8 ? 3 : 2); field++) {
            if (shared[field] == !i)
                put_leb(out, fields[field] = (int64_t)below(UINT64_C(1) << below(50)) -
                                             (field == 1 ? 0 : 1000));
            if (field == 2 && shared[field] == !i)
                last.addend += fields[2];
        }
        if (i)
            relocs[i - 1] =
                (struct reloc){last.offset += (uint64_t)fields[0], flags & 8 ? last.addend : 0,
                               (uint32_t)(fields[1] >> 32), (uint32_t)fields[1]};
    }
}

static bool android_round_trips(struct buffer *out)
{
    struct object object = {.word = 8, .size = 1 << 20};
    struct reloc relocs[MOST], start = {.offset = below(1 << 20)};
    size_t count = 1 + below(MOST);
    put(out, "APS2");
    put_leb(out, (int64_t)count);
    put_leb(out, (int64_t)start.offset);
    for (size_t done = 0, size; done < count; done += size)
        put_group(out, relocs + done, size = 1 + below(count - done),
                  done ? relocs[done - 1] : start);
    return decodes_to(&object, ENCODING_ANDROID, out, relocs, count);
}

/* libbsd's strunvis is the independent reader. */
static bool escaping_round_trips(struct buffer *out)
{
    char name[MOST] = {0}, back[4 * MOST];
    for (uint64_t i = below(MOST), rarity = 1 + below(100); i--;)
        name[i] = (char)(below(rarity) ? 'a' + below(26) : 1 + below(255));
    put_name(out, name);
    const char *text = buffer_text(out);
    for (const char *letter = text; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == 0x7f)
            return false;
    return strunvis(back, text) >= 0 && !strcmp(back, name);
}

static bool numbers_are_as_printf_has_them(struct buffer *out)
{
    uint64_t number = below(UINT64_MAX) * 5 >> below(64);
    char wanted[64], *at = buffer_room(out, sizeof wanted);
    snprintf(wanted, sizeof wanted, "0x%jx%ju", (uintmax_t)number, (uintmax_t)number);
    char *end = at + hex_size(number) + decimal_size(number);
    format_hex(at + hex_size(number), number);
    format_decimal(end, number);
    *end = '\0';
    return !strcmp(at, wanted);
}

/* A name that ends at or shortly before a page that cannot be read, among other bytes. */
static char *name_before_a_hole(size_t length, uint64_t rarity)
{
    static char *hole;
    size_t size = 2 * (size_t)getpagesize();
    if (!hole) {
        hole = (char *)mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + size;
        mprotect(hole - size, size, PROT_READ | PROT_WRITE);
    }
    char *name = hole - 1 - length - (below(2) ? below(3) : below(200));
    for (char *byte = name; byte < hole && byte < name + length + MOST; byte++)
        *byte = (char)(below(rarity) ? 'a' + below(26) : 1 + below(255));
    name[length] = '\0';
    return name;
}

/* XML has no fast path, and escapes as text does but for four characters. */
static bool only_plain_names_are_copied(struct buffer *out)
{
    char *name = name_before_a_hole(below(MOST), 1 + below(1000));
    for (char *markup; (markup = strpbrk(name, "\"&<>"));)
        *markup = '\\';
    size_t width = put_name(out, name), size = out->used;
    if (put_escaped(out, name, SYNTAX_XML) != width || out->used != 2 * size)
        return false;
    return !memcmp(out->data, out->data + size, size);
}

static bool the_gnu_hash_is_as_libelf_has_it(struct buffer *out)
{
    size_t length = below(MOST), measured;
    const char *name = name_before_a_hole(length, 1 + below(3));
    (void)out;
    return gnu_hash(name, &measured) == elf_gnu_hash(name) && measured == length;
}

int main(int count, char **arguments)
{
    static bool (*const properties[])(struct buffer *) = {relr_round_trips,
                                                          android_round_trips,
                                                          escaping_round_trips,
                                                          numbers_are_as_printf_has_them,
                                                          only_plain_names_are_copied,
                                                          the_gnu_hash_is_as_libelf_has_it};
    struct buffer out = {0};
    size_t round = 0, end = ROUNDS * COUNT_OF(properties);
    srandom((unsigned)strtoul(arguments[count - 1], NULL, 10));
    for (; round < end && properties[round / ROUNDS](&out); round++)
        out.used = 0;
    if (round < end)
        printf("property %zu fails in round %zu\n", round / ROUNDS, round % ROUNDS);
    else
        puts("all hold");
    buffer_release(&out);
    return round < end;
}
