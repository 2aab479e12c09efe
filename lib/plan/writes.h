/* From a relocation's formula and its symbol's binding to the word that is written. */
#ifndef PLAN_WRITES_H
#define PLAN_WRITES_H

#include "elf/relocs.h"
#include "process/bind.h"

/* A write, with what the library's own users need to know besides. */
struct planned_write {
    struct eltool_write public; /* first, so that a visitor can cast back */
    const struct reloc_type *type;
    const struct reloc_table *table;
    uint32_t symbol;
    size_t reference; /* the index in the binary's list, if there is a symbol */
    struct definition definition;
    uint64_t addend; /* 0 if the formula has none */
};

static inline const struct planned_write *planned(const struct eltool_write *write)
{
    return (const struct planned_write *)write;
}

bool plan_ready(struct eltool_process *process);
/* As process_answered. A process that cannot be planned still answers other questions. */
bool plan_sound(struct eltool_process *process, struct eltool_error *error);
void plan_writes(struct eltool_process *process, struct module *module, eltool_write_visitor *visit,
                 void *data);

#endif
