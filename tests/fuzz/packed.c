/* RELR and Android's packed relocations, in both classes and byte orders. */
#include "elf/relocs.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (unsigned variant = 0; variant < 8; variant++) {
        struct object object = {
            .word = variant & 1 ? 4 : 8, .swapped = variant & 2, .size = 1 << 14};
        struct reloc_table table = {.encoding = variant & 4 ? ENCODING_RELR : ENCODING_ANDROID,
                                    .bytes = {data, size}};
        struct reloc_cursor cursor;
        struct reloc reloc;
        uint64_t count = 0;
        for (reloc_start(&cursor, &object, &table); reloc_next(&cursor, &reloc);)
            if (++count > object.size / object.word)
                abort();
    }
    return 0;
}
