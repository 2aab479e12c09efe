/* The file's own structure. */
#include <inttypes.h>

#include "check/rules/rules.h"
#include "elf/relocs.h"

static const char after_patching[] = "link it again, or patch it with a newer tool";

static bool is_congruent(const Elf64_Phdr *segment, uint64_t alignment)
{
    return !is_power_of_two(alignment) || (segment->p_vaddr - segment->p_offset) % alignment == 0;
}

static const char *fault_of_segment(const Elf64_Phdr *segment, const Elf64_Phdr *previous)
{
    if (!is_congruent(segment, segment->p_align) || !is_congruent(segment, SMALLEST_PAGE))
        return "has an offset and an address that do not agree with its alignment";
    if (segment->p_align > 1 && !is_power_of_two(segment->p_align))
        return "has an alignment that is not a power of two";
    if (segment->p_filesz > segment->p_memsz)
        return "is larger in the file than in memory";
    if (previous && (segment->p_vaddr < previous->p_vaddr ||
                     segment->p_vaddr - previous->p_vaddr < previous->p_memsz))
        return "is out of order, or overlaps the one before it";
    return NULL;
}

static void check_segments(struct check *check)
{
    const Elf64_Phdr *previous = NULL, *headers = object_segment(check->object, PT_PHDR);
    uint64_t offset, left;
    list_each (segment, check->object->segments) {
        const char *fault = segment->p_type == PT_LOAD ? fault_of_segment(segment, previous) : NULL;
        if (fault)
            report(check, "PT_LOAD", after_patching, "the segment at %#" PRIx64 " %s",
                   segment->p_vaddr, fault);
        previous = segment->p_type == PT_LOAD ? segment : previous;
    }
    if (headers && (!object_locate(check->object, headers->p_vaddr, &offset, &left) ||
                    offset != check->object->header.e_phoff))
        report(check, "PT_PHDR", after_patching, "PT_PHDR does not lead to the program headers");
}

struct hash_faults {
    struct check *check;
    const char *table, *first;
    size_t count;
};

/* One broken word can hide every export, so a table gets one finding. */
static void flush_hash_faults(struct hash_faults *faults)
{
    if (faults->count > 1)
        report(faults->check, faults->table, after_patching, "%s, and %zu more", faults->first,
               faults->count - 1);
    else if (faults->count)
        report(faults->check, faults->table, after_patching, "%s", faults->first);
    faults->count = 0;
}

static void note_hash_fault(const struct eltool_hash_fault *fault, void *data)
{
    struct hash_faults *faults = data;
    struct arena *arena = &faults->check->arena;
    if (!same_text(fault->table, faults->table))
        flush_hash_faults(faults);
    faults->table = fault->table;
    if (!faults->count++)
        faults->first =
            fault->symbol ? arena_printf(arena, "%s cannot be found through %s: %s", fault->symbol,
                                         fault->table, fault->message)
                          : arena_printf(arena, "%s is damaged: %s", fault->table, fault->message);
}

static void check_version_numbers(struct check *check, const struct symbols *symbols)
{
    for (size_t i = 1; i < symbols->count; i++) {
        unsigned number = symbol_version_index(symbols, i) & VERSION_INDEX;
        if (number > VER_NDX_GLOBAL && !symbol_version(symbols, i)) {
            report(check, "DT_VERSYM", after_patching,
                   "symbol %zu has version number %u, which is neither needed nor defined", i,
                   number);
            return;
        }
    }
}

void check_malformed(struct check *check)
{
    struct hash_faults faults = {.check = check};
    struct reloc_tables tables;
    check_segments(check);
    if (check->process)
        check_version_sources(check);
    if (!check->object->dynamic.present)
        return;
    const struct symbols *symbols = object_symbols(check->object, check->error);
    check->failed = !symbols || !object_reloc_tables(check->object, &tables, check->error) ||
                    !verify_hash_tables(check->object, note_hash_fault, &faults, check->error);
    flush_hash_faults(&faults);
    if (!check->failed)
        check_version_numbers(check, symbols);
}

/* A plugin is opened by its path, and needs no SONAME. */
void check_soname(struct check *check)
{
    const char *name = base_name(check->path);
    if (check->object->kind == ELTOOL_KIND_LIBRARY && !check->object->dynamic.soname &&
        !check->member->placement.lead.evidence)
        report(check, name, words(check, "link it with -Wl,-soname,%s", name), "has no SONAME");
}
