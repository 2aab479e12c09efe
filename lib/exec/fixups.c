/* The plan's writes: recorded once, and made for each copy. */
#include <inttypes.h>

#include "exec/exec.h"

struct recorder {
    struct eltool_plan *plan;
    const Elf64_Phdr *segment; /* a writable one, which held the last write */
};

static bool lies_in(const Elf64_Phdr *segment, const struct eltool_write *write)
{
    return segment && segment->p_flags & PF_W &&
           fits(write->relocation->offset - segment->p_vaddr, write->size, segment->p_memsz);
}

static bool can_be_written(struct recorder *recorder, const struct eltool_write *write)
{
    const struct eltool_plan *plan = recorder->plan;
    const struct module *file = plan->process->file;
    const struct eltool_relocation *relocation = write->relocation;
    const struct planned_write *details = planned(write);
    struct eltool_error *error = &plan->process->failure;
    bool own = !details->symbol || plan->imports.items[details->reference].is_own;
    if (!lies_in(recorder->segment, write) &&
        !lies_in(recorder->segment = segment_holding(file->object, relocation->offset), write))
        return refuse(error, plan->path,
                      "has text relocations (%s at %#" PRIx64 "); build all its code with -fPIC",
                      relocation->type, relocation->offset);
    if (write->action == ELTOOL_ACTION_TLS_STATIC && own)
        return refuse(error, plan->path,
                      "has initial-exec TLS of its own (%s), for which only the system's loader "
                      "has room; build it with -ftls-model=global-dynamic",
                      relocation->symbol ? relocation->symbol : relocation->type);
    if (write->size < sizeof(uint64_t) || write->action == ELTOOL_ACTION_COPY ||
        (details->type->formula == FORMULA_SIZE && !own && details->definition.module == file))
        return refuse(error, plan->path,
                      "has a relocation of type %s at %#" PRIx64
                      ", which a copy cannot satisfy; build all its code with -fPIC",
                      relocation->type, relocation->offset);
    return true;
}

/* What the model made of a symbol is dropped, for each copy finds its own. */
static void record_write(const struct eltool_write *write, void *data)
{
    struct recorder *recorder = data;
    struct eltool_plan *plan = recorder->plan;
    const struct planned_write *details = planned(write);
    struct fixup fixup = {write->relocation->offset, write->value, PLACE_BIAS, write->action};
    if (write->action == ELTOOL_ACTION_NONE || process_failed(plan->process) ||
        !can_be_written(recorder, write))
        return;
    if (write->action != ELTOOL_ACTION_ADDRESS && write->action != ELTOOL_ACTION_IFUNC)
        fixup.place = PLACE_ZERO;
    if (details->symbol && details->type->formula != FORMULA_SIZE) {
        fixup.place = PLACE_OF_FIRST_IMPORT + (uint32_t)details->reference;
        fixup.addend = details->addend;
        if (write->action == ELTOOL_ACTION_IFUNC)
            fixup.action = ELTOOL_ACTION_ADDRESS;
    }
    list_add(&plan->arena, &plan->fixups, fixup);
}

bool record_fixups(struct eltool_plan *plan, struct eltool_error *error)
{
    struct recorder recorder = {.plan = plan};
    struct reloc_tables tables;
    size_t expected = 0;
    if (!object_reloc_tables(plan->process->file->object, &tables, error))
        return false;
    list_each (table, tables)
        expected += table->bytes.size / sizeof(Elf64_Rela);
    list_reserve(&plan->arena, &plan->fixups, expected);
    plan_writes(plan->process, plan->process->file, record_write, &recorder);
    return process_sound(plan->process, error) && arena_held(&plan->arena, plan->path, error);
}

static void store(const struct eltool_copy *copy, uint64_t offset, uint64_t word)
{
    memcpy((void *)(copy->bias + offset), &word, sizeof word);
}

static void store_descriptor(struct eltool_copy *copy, uint64_t offset, struct tls_index index)
{
    struct tls_index *kept = arena_new(&copy->arena, struct tls_index, 1);
    if (!kept)
        return;
    *kept = index;
    store(copy, offset, tls_descriptor_function());
    store(copy, offset + sizeof(uint64_t), (uintptr_t)kept);
}

/* False if it has to wait for a resolver. */
static bool apply_plain(struct eltool_copy *copy, const struct fixup *fixup,
                        const struct place *place)
{
    uint64_t sum = place->value + fixup->addend;
    if (fixup->action == ELTOOL_ACTION_TLS_MODULE)
        store(copy, fixup->offset, place->tls_module);
    else if (fixup->action == ELTOOL_ACTION_TLS_DESCRIPTOR)
        store_descriptor(copy, fixup->offset, (struct tls_index){place->tls_module, sum});
    else
        store(copy, fixup->offset,
              fixup->action == ELTOOL_ACTION_TLS_STATIC ? place->tls_block + sum : sum);
    return fixup->action != ELTOOL_ACTION_IFUNC && !place->indirect;
}

static void apply_indirect(struct eltool_copy *copy, const struct fixup *fixup,
                           const struct place *place)
{
    uint64_t before = place->indirect ? 0 : fixup->addend;
    note_progress(copy, ELTOOL_STAGE_RELOCATE, copy->plan->process->file,
                  place->value + before - copy->bias);
    store(copy, fixup->offset, run_resolver(place->value + before) + fixup->addend - before);
}

/* Resolvers run last, since they may call through any slot. */
bool apply_fixups(struct eltool_copy *copy, const struct place *places, struct eltool_error *error)
{
    bool done = true;
    list_each (fixup, copy->plan->fixups)
        done &= apply_plain(copy, fixup, &places[fixup->place]);
    if (!arena_held(&copy->arena, copy->plan->path, error))
        return false;
    if (!done)
        list_each (fixup, copy->plan->fixups)
            if (fixup->action == ELTOOL_ACTION_IFUNC || places[fixup->place].indirect)
                apply_indirect(copy, fixup, &places[fixup->place]);
    return true;
}
