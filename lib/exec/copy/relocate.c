/* The plan's writes: recorded once, and made for each copy. */
#include <inttypes.h>

#include "exec/copy/copy.h"
#include "exec/copy/tls.h"

struct recorder {
    struct eltool_plan *plan;
    const Elf64_Phdr *segment; /* the writable segment of the last write */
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
    if (write->size < sizeof(uint64_t) || write->action == ELTOOL_ACTION_COPY ||
        (details->type->formula == FORMULA_SIZE && !own && details->definition.module == file))
        return refuse(error, plan->path,
                      "has a relocation of type %s at %#" PRIx64
                      ", which a copy cannot satisfy; build all its code with -fPIC",
                      relocation->type, relocation->offset);
    return true;
}

/* The model's value of a symbol is dropped, for each copy binds the symbol anew. */
static void record_write(const struct eltool_write *write, void *data)
{
    struct recorder *recorder = data;
    struct eltool_plan *plan = recorder->plan;
    const struct planned_write *details = planned(write);
    struct fixup fixup = {write->relocation->offset, write->value, LOCATION_BIAS, write->action};
    if (write->action == ELTOOL_ACTION_NONE || process_failed(plan->process) ||
        !can_be_written(recorder, write))
        return;
    if (write->action != ELTOOL_ACTION_ADDRESS && write->action != ELTOOL_ACTION_IFUNC)
        fixup.location = LOCATION_ZERO;
    if (write->action == ELTOOL_ACTION_TLS_STATIC)
        fixup.addend = details->addend;
    if (details->symbol && details->type->formula != FORMULA_SIZE) {
        fixup.location = LOCATION_OF_FIRST_IMPORT + (uint32_t)details->reference;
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
    struct tls_index *kept = arena_new(&copy->set->arena, struct tls_index, 1);
    if (!kept)
        return;
    *kept = index;
    store(copy, offset, tls_descriptor_function());
    store(copy, offset + sizeof(uint64_t), (uintptr_t)kept);
}

static bool is_for_tls(const struct fixup *fixup)
{
    return fixup->action == ELTOOL_ACTION_TLS_MODULE ||
           fixup->action == ELTOOL_ACTION_TLS_DESCRIPTOR ||
           fixup->action == ELTOOL_ACTION_TLS_STATIC;
}

static bool needs_resolver(const struct fixup *fixup, const struct location *location)
{
    return fixup->action == ELTOOL_ACTION_IFUNC || location->indirect;
}

struct fixups_left write_addresses(struct eltool_copy *copy)
{
    struct fixups_left left = {0};
    list_each (fixup, copy->plan->fixups) {
        const struct location *location = &copy->locations[fixup->location];
        store(copy, fixup->offset, location->value + fixup->addend);
        if (fixup->action == ELTOOL_ACTION_TLS_STATIC && location->tls_owner &&
            location->tls_owner->set == copy->set)
            location->tls_owner->wants_static_tls = true;
        left.for_tls |= is_for_tls(fixup);
        left.for_resolvers |= needs_resolver(fixup, location);
    }
    return left;
}

void write_tls(struct eltool_copy *copy)
{
    list_each (fixup, copy->plan->fixups) {
        const struct location *location = &copy->locations[fixup->location];
        const struct eltool_copy *owner = location->tls_owner;
        struct tls_index index = {owner ? owner->tls_module : location->tls_module,
                                  location->value + fixup->addend};
        if (fixup->action == ELTOOL_ACTION_TLS_MODULE)
            store(copy, fixup->offset, index.module);
        else if (fixup->action == ELTOOL_ACTION_TLS_DESCRIPTOR)
            store_descriptor(copy, fixup->offset, index);
        else if (fixup->action == ELTOOL_ACTION_TLS_STATIC)
            store(copy, fixup->offset,
                  (owner ? owner->tls_block : location->tls_block) + index.offset);
    }
}

void write_resolved(struct eltool_copy *copy)
{
    list_each (fixup, copy->plan->fixups) {
        const struct location *location = &copy->locations[fixup->location];
        if (!needs_resolver(fixup, location))
            continue;
        uint64_t before = location->indirect ? 0 : fixup->addend;
        note_progress(copy->set, ELTOOL_STAGE_RELOCATE, copy->module,
                      location->value + before - copy->bias);
        store(copy, fixup->offset, run_resolver(location->value + before) + fixup->addend - before);
    }
}
