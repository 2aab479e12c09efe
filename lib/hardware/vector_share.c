/*
 * Code that chooses at run time keeps legacy SSE beside its VEX, and code built with -march does
 * not. Almost every file shows legacy SSE in its first few vector functions, so only the rest is
 * read whole.
 */
#include <sys/param.h>

#include "elf/linkage.h"
#include "hardware/code_reader.h"

enum {
    MOST_SAMPLED = 256,    /* functions of any kind */
    ENOUGH_SAMPLED = 32,   /* vector functions */
    SAMPLED_BYTES = 512,   /* of each function */
    ENOUGH_LEGACY = 4,     /* in the sample */
    LEAST_PERCENT = 90,    /* the highest share in a library that chooses was 75 */
    LEAST_FUNCTIONS = 4,   /* fewer may be the only vector code of a file that chooses */
    LEAST_IF_IT_ASKS = 64, /* the same, if the file can tell which processor it has */
    STRIDE = 1000003       /* a prime, to spread the sample over the file */
};

struct tally {
    struct code_reader *reader;
    struct unwind_index index;
    size_t legacy, vex;
    bool asks_processor;
    struct level_need first_vex, first_evex;
};

static bool is_legacy_sse(const ZydisDecodedInstruction *instruction)
{
    ZydisISAExt extension = instruction->meta.isa_ext;
    bool is_sse = extension == ZYDIS_ISA_EXT_SSE || extension == ZYDIS_ISA_EXT_SSE2 ||
                  extension == ZYDIS_ISA_EXT_SSE3 || extension == ZYDIS_ISA_EXT_SSSE3 ||
                  extension == ZYDIS_ISA_EXT_SSE4;
    return is_sse && instruction->meta.exception_class != ZYDIS_EXCEPTION_CLASS_NONE;
}

static bool is_vex_vector(const ZydisDecodedInstruction *instruction)
{
    ZydisISAExt extension = instruction->meta.isa_ext;
    return level_of(instruction) > 2 && extension != ZYDIS_ISA_EXT_BMI1 &&
           extension != ZYDIS_ISA_EXT_BMI2 && extension != ZYDIS_ISA_EXT_MOVBE;
}

/* In a sample, the first vector instruction tells a function's kind. */
static void count_function(struct tally *tally, size_t entry, bool is_sample)
{
    const struct object *object = tally->reader->object;
    ZydisDecodedInstruction instruction;
    uint64_t start = unwind_start(object, &tally->index, entry);
    uint64_t end = entry + 1 < tally->index.count ? unwind_start(object, &tally->index, entry + 1)
                                                  : start + SAMPLED_BYTES;
    struct span code = object_bytes_at(object, start);
    size_t size = (size_t)MIN(code.size, end < start ? 0
                                         : is_sample ? MIN(end - start, SAMPLED_BYTES)
                                                     : end - start);
    bool has_legacy = false, has_vex = false;
    for (size_t at = 0;
         !(is_sample && (has_legacy || has_vex)) && at < size &&
         decode_at(tally->reader, (struct span){code.data + at, size - at}, &instruction);
         at += instruction.length) {
        has_legacy |= is_legacy_sse(&instruction);
        tally->asks_processor |= instruction.mnemonic == ZYDIS_MNEMONIC_CPUID;
        if (!is_vex_vector(&instruction))
            continue;
        has_vex = true;
        struct level_need *first =
            level_of(&instruction) == HIGHEST_LEVEL ? &tally->first_evex : &tally->first_vex;
        if (!first->level)
            *first = need_of(tally->reader, &instruction, start + at);
    }
    tally->vex += has_vex;
    tally->legacy += has_legacy && !has_vex;
}

static bool seems_all_vex(struct tally tally)
{
    size_t count = tally.index.count;
    for (size_t i = 0; i < MIN(count, MOST_SAMPLED) && tally.legacy < ENOUGH_LEGACY &&
                       tally.legacy + tally.vex < ENOUGH_SAMPLED;
         i++)
        count_function(&tally, (size_t)((uint64_t)i * STRIDE % count), true);
    return tally.vex > tally.legacy && tally.legacy < ENOUGH_LEGACY;
}

static bool has_other_ways_to_ask(const struct object *object)
{
    for (uint32_t i = 0; object->hash && (i = next_import(object, i));)
        if (is_word_of(PROCESSOR_QUERIES, symbol_name(object->symbols, i)))
            return true;
    for (size_t i = 0; object->symbols && i < object->symbols->count; i++)
        if (ELF64_ST_TYPE(object->symbols->entries[i].st_info) == STT_GNU_IFUNC &&
            object->symbols->entries[i].st_shndx != SHN_UNDEF)
            return true;
    return false;
}

/* A bad index could name the same bytes for every function, but not in rising order. */
static bool is_sorted(const struct object *object, const struct unwind_index *index)
{
    for (size_t i = 1; i < index->count; i++)
        if (unwind_start(object, index, i) < unwind_start(object, index, i - 1))
            return false;
    return true;
}

struct level_need need_by_most_functions(struct code_reader *reader)
{
    struct tally tally = {reader, .index = object_unwind_index(reader->object)};
    if (!seems_all_vex(tally) || !is_sorted(reader->object, &tally.index))
        return (struct level_need){0};
    for (size_t i = 0; i < tally.index.count; i++)
        count_function(&tally, i, false);
    bool can_choose = tally.asks_processor || has_other_ways_to_ask(reader->object);
    if (tally.vex < (can_choose ? LEAST_IF_IT_ASKS : LEAST_FUNCTIONS) ||
        100 * tally.vex < LEAST_PERCENT * (tally.vex + tally.legacy))
        return (struct level_need){0};
    return tally.first_evex.level && !can_choose ? tally.first_evex : tally.first_vex;
}
