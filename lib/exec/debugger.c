#include "exec/debugger.h"

#include <stdlib.h>

#include "exec/locks.h"
#include "exec/symbol_file.h"

/* These two records and the two names below are those of "JIT Interface" in gdb's manual. */
struct debugger_entry {
    struct debugger_entry *next, *previous;
    const void *file;
    uint64_t size;
};

enum action {
    ACTION_REGISTER = 1,
    ACTION_UNREGISTER
};

__attribute__((used)) static struct {
    uint32_t version, action;
    struct debugger_entry *relevant, *first;
} descriptor __asm__("__jit_debug_descriptor") = {.version = 1};

static void tell_debugger(void) __asm__("__jit_debug_register_code");

__attribute__((noinline, used)) static void tell_debugger(void)
{
    __asm__ volatile("" : : "r"(&descriptor) : "memory");
}

/* A symbol file costs a pass over the library. gdb shows itself by a breakpoint there. */
static bool is_wanted(void)
{
    const unsigned char breakpoint = 0xcc;
    void (*volatile function)(void) = tell_debugger;
    return *(const volatile unsigned char *)function == breakpoint ||
           secure_getenv("ELTOOL_DEBUG_COPIES");
}

static void announce(struct debugger_entry *entry, enum action action)
{
    descriptor.relevant = entry;
    descriptor.action = action;
    tell_debugger();
}

void show_to_debugger(struct eltool_copy *copy)
{
    struct span file = is_wanted() ? make_symbol_file(copy) : (struct span){0};
    struct debugger_entry *entry =
        file.size ? arena_new(&copy->set->arena, struct debugger_entry, 1) : NULL;
    if (!entry)
        return;
    take_lock(LOCK_DEBUGGER);
    *entry = (struct debugger_entry){descriptor.first, NULL, file.data, file.size};
    if (entry->next)
        entry->next->previous = entry;
    descriptor.first = copy->debugger_entry = entry;
    announce(entry, ACTION_REGISTER);
    drop_lock(LOCK_DEBUGGER);
}

void hide_from_debugger(struct eltool_copy *copy)
{
    struct debugger_entry *entry = copy->debugger_entry;
    if (!entry)
        return;
    take_lock(LOCK_DEBUGGER);
    *(entry->previous ? &entry->previous->next : &descriptor.first) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    announce(entry, ACTION_UNREGISTER);
    drop_lock(LOCK_DEBUGGER);
}
