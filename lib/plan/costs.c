/* What relocating each object costs, and what two linker options would save. */
#include <stdlib.h>
#include <sys/param.h>

#include "plan/steps.h"
#include "plan/writes.h"

typedef LIST(uint64_t) number_list;

struct tally {
    struct arena arena;
    const struct object *object;
    uint64_t page_size;
    uint64_t by_action[ELTOOL_ACTION_MISSING + 1];
    struct eltool_cost cost;
    number_list pages, packable;
    uint64_t packable_bytes;
};

static void count_write(const struct eltool_write *write, void *data)
{
    struct tally *tally = data;
    const struct reloc_table *table = planned(write)->table;
    uint64_t offset = write->relocation->offset, word = tally->object->word;
    tally->by_action[write->action]++;
    tally->cost.relocations++;
    /* Each write is noted as its first page and its last. */
    uint64_t first = offset / tally->page_size,
             last = (offset + write->size - 1) / tally->page_size;
    size_t noted = tally->pages.count;
    bool repeats =
        noted && tally->pages.items[noted - 2] == first && tally->pages.items[noted - 1] == last;
    if (write->size && !repeats) {
        list_add(&tally->arena, &tally->pages, first);
        list_add(&tally->arena, &tally->pages, last);
    }
    if (planned(write)->type->formula == FORMULA_RELATIVE && table->encoding == ENCODING_PLAIN &&
        offset % word == 0) {
        list_add(&tally->arena, &tally->packable, offset);
        tally->packable_bytes += (2U + table->has_addends) * word;
    }
}

static uint64_t count_pages(number_list ranges)
{
    uint64_t count = 0, next = 0;
    if (ranges.count)
        qsort(ranges.items, ranges.count / 2, 2 * sizeof(uint64_t), compare_numbers);
    for (size_t i = 0; i + 1 < ranges.count; i += 2) {
        uint64_t first = MAX(ranges.items[i], next), last = ranges.items[i + 1];
        if (last >= first) {
            count += last - first + 1;
            next = last + 1;
        }
    }
    return count;
}

/* RELR takes a word for an address, and a bitmap for each run of 63 or 31 words in use. */
static uint64_t relr_size(number_list offsets, uint64_t word)
{
    uint64_t words = 0, reach = (8 * word - 1) * word;
    list_sort(offsets, compare_numbers);
    for (size_t i = 0; i < offsets.count;) {
        uint64_t base = offsets.items[i++] + word;
        for (words++; i < offsets.count && within(offsets.items[i], base, reach);
             words++, base += reach)
            while (i < offsets.count && within(offsets.items[i], base, reach))
                i++;
    }
    return words * word;
}

static void count_lookups(const struct eltool_process *process, const struct module *module,
                          struct eltool_cost *cost)
{
    const struct symbols *symbols = module->object->symbols;
    const struct references *references = module->binary->references;
    for (size_t i = 0; i < references->list.count; i++) {
        uint32_t symbol = references->list.items[i].symbol;
        if (binds_without_lookup(process, symbols, symbol))
            continue;
        const Elf64_Sym *entry = &symbols->entries[symbol];
        cost->lookups++;
        cost->own_lookups += module->bindings[i].module == module;
        cost->symbolic_saves_lookups += entry->st_shndx != SHN_UNDEF && symbol_is_function(entry);
    }
}

static void visit_cost(struct eltool_process *process, struct module *module,
                       eltool_cost_visitor *visit, void *data)
{
    struct tally tally = {.object = module->object, .page_size = usual_page_size(process)};
    tally.cost = (struct eltool_cost){.object = &module->public, .by_action = tally.by_action};
    plan_writes(process, module, count_write, &tally);
    process->arena.exhausted |= tally.arena.exhausted;
    if (!process_failed(process)) {
        count_lookups(process, module, &tally.cost);
        tally.cost.dirty_pages = count_pages(tally.pages);
        tally.cost.relr_saves_bytes =
            tally.packable_bytes - relr_size(tally.packable, module->object->word);
        visit(&tally.cost, data);
    }
    arena_release(&tally.arena);
}

bool eltool_process_costs(struct eltool_process *process, eltool_cost_visitor *visit, void *data,
                          struct eltool_error *error)
{
    if (plan_ready(process))
        list_each (module, process->modules)
            visit_cost(process, *module, visit, data);
    return plan_sound(process, error);
}
