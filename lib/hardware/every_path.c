/*
 * An instruction that no path avoids, from main, a constructor or a module's init function. The
 * search is for one path that gets through without, so whatever cannot be followed counts as
 * getting through. Code that has asked what the processor has may start another build or throw, so
 * the search ends there.
 */
#include <sys/param.h>

#include "elf/linkage.h"
#include "hardware/code_reader.h"
#include "hardware/pointers.h"

/* After these the caller may not go on, or may go on after a SIGILL. */
#define WAYS_OUT                                                                                  \
    "exit _exit _Exit quick_exit abort exec* fexecve err errx verr verrx error pthread_exit "     \
    "__assert* __stack_chk_fail "                                                                 \
    "__cxa_*throw* __cxa_bad_* _Unwind_Resume _ZSt*__throw_* _ZSt9terminatev *longjmp* *setjmp* " \
    "*signal sigaction Py_Fatal* _Py_Fatal*"

enum {
    MOST_DEPTH = 24,
    MOST_PADDING = 64,
    LEAST_STEPS = 4000,
    BYTES_PER_STEP = 1024,           /* a larger file is given more steps */
    RELOCATION_BYTES_PER_STEP = 512, /* that are searched for a slot */
    STEPS_TO_MAIN = 24,
    REGISTER_RDI = 7
};

enum outcome {
    NOT_YET_KNOWN,
    GOES_ON, /* only of one instruction */
    RETURNS,
    LEAVES, /* the process may end first, or nothing is known */
    BLOCKED
};

struct search {
    struct code_reader *reader;
    struct arena arena;
    unsigned level;
    uint64_t steps_left;
    struct map outcomes; /* of the functions, by their addresses */
    struct level_need first;
    struct unwind_index functions;
    bool has_asked_processor;
};

/* The paths through one function. */
struct walk {
    struct search *search;
    unsigned depth;
    bool only_seeks_end; /* whatever the instructions need */
    bool passes_over_calls;
    struct map seen;
    LIST(uint64_t) waiting;
    bool has_branched, is_blocked_before_branch, may_leave;
};

static enum outcome outcome_of(struct search *search, uint64_t function, unsigned depth);

/* The record at an address, zeroed on first use. */
static enum outcome *record_at(struct search *search, struct map *map, uint64_t address)
{
    enum outcome *record = map_get_bytes(map, &address, sizeof address);
    uint64_t *key = record ? NULL : arena_new(&search->arena, uint64_t, 1);
    if (!key)
        return record;
    *key = address;
    return map_record(&search->arena, map, key, sizeof *key, enum outcome);
}

static bool is_relative_to_rip(const ZydisDecodedInstruction *instruction)
{
    return instruction->raw.disp.size == 32 && instruction->raw.modrm.mod == 0 &&
           instruction->raw.modrm.rm == 5;
}

/* Of a call or a jump. A function of another file is taken to return. */
static enum outcome outcome_through_slot(struct walk *walk,
                                         const ZydisDecodedInstruction *instruction, uint64_t next)
{
    struct search *search = walk->search;
    if (!is_relative_to_rip(instruction))
        return RETURNS;
    search->steps_left -=
        MIN(search->steps_left,
            dynamic_value(search->reader->object, DT_PLTRELSZ) / RELOCATION_BYTES_PER_STEP);
    struct pointer slot =
        follow_slot(search->reader->object, next + (uint64_t)instruction->raw.disp.value);
    search->has_asked_processor |= is_word_of(PROCESSOR_QUERIES, slot.import);
    if (is_word_of(WAYS_OUT, slot.import))
        return LEAVES;
    return !slot.target || walk->passes_over_calls
               ? RETURNS
               : outcome_of(search, slot.target, walk->depth + 1);
}

/* After a call that does not return there is only padding, and then the next function. */
static bool is_end_of_function(const struct search *search, uint64_t address)
{
    const struct object *object = search->reader->object;
    ZydisDecodedInstruction instruction;
    size_t low = 0, high = search->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (unwind_start(object, &search->functions, middle) < address)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t next =
        low < search->functions.count ? unwind_start(object, &search->functions, low) : 0;
    while (address < next && next - address < MOST_PADDING &&
           decode_at(search->reader, object_bytes_at(object, address), &instruction) &&
           instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
        address += instruction.length;
    return address == next;
}

/* Moves the address to the next instruction on this path, and notes where another path starts. */
static enum outcome step(struct walk *walk, uint64_t *address)
{
    struct search *search = walk->search;
    ZydisDecodedInstruction instruction;
    const Elf64_Phdr *segment = segment_holding(search->reader->object, *address);
    if (search->has_asked_processor || !search->steps_left || !segment ||
        !(segment->p_flags & PF_X) ||
        !decode_at(search->reader, object_bytes_at(search->reader->object, *address), &instruction))
        return LEAVES;
    search->steps_left--;
    search->has_asked_processor = instruction.mnemonic == ZYDIS_MNEMONIC_CPUID;
    if (!walk->only_seeks_end && level_of(&instruction) > search->level) {
        struct level_need need = need_of(search->reader, &instruction, *address);
        search->first =
            !search->first.level || need.level < search->first.level ? need : search->first;
        return BLOCKED;
    }
    *address += instruction.length;
    bool is_direct = instruction.raw.imm[0].is_relative;
    uint64_t target = *address + instruction.raw.imm[0].value.u;
    switch (instruction.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        walk->has_branched = true;
        if (is_direct)
            list_add(&search->arena, &walk->waiting, target);
        return GOES_ON;
    case ZYDIS_CATEGORY_UNCOND_BR:
        if (!is_direct)
            return outcome_through_slot(walk, &instruction, *address);
        *address = target;
        return GOES_ON;
    case ZYDIS_CATEGORY_CALL: {
        enum outcome callee = !is_direct ? outcome_through_slot(walk, &instruction, *address)
                              : walk->passes_over_calls
                                  ? RETURNS
                                  : outcome_of(search, target, walk->depth + 1);
        return callee != RETURNS ? callee : is_end_of_function(search, *address) ? LEAVES : GOES_ON;
    }
    case ZYDIS_CATEGORY_RET:
        return RETURNS;
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_INTERRUPT:
        return LEAVES;
    default:
        return instruction.mnemonic == ZYDIS_MNEMONIC_UD2 ||
                       instruction.mnemonic == ZYDIS_MNEMONIC_HLT
                   ? LEAVES
                   : GOES_ON;
    }
}

/* NOT_YET_KNOWN if every path is a loop. */
static enum outcome walk_from(struct walk *walk, uint64_t start)
{
    bool is_blocked = false, returns = false;
    list_add(&walk->search->arena, &walk->waiting, start);
    while (walk->waiting.count) {
        uint64_t address = walk->waiting.items[--walk->waiting.count];
        enum outcome outcome = GOES_ON, *seen;
        while (outcome == GOES_ON && (seen = record_at(walk->search, &walk->seen, address)) &&
               !*seen) {
            *seen = GOES_ON;
            outcome = step(walk, &address);
        }
        /* The other paths of a constructor may ask the processor. */
        returns |= outcome == RETURNS;
        if (returns && (walk->depth || walk->only_seeks_end))
            return RETURNS;
        walk->passes_over_calls |= returns;
        walk->may_leave |= outcome == LEAVES;
        walk->is_blocked_before_branch |= outcome == BLOCKED && !walk->has_branched;
        is_blocked |= outcome == BLOCKED;
    }
    return returns ? RETURNS : walk->may_leave ? LEAVES : is_blocked ? BLOCKED : NOT_YET_KNOWN;
}

/* A loop without an end may keep clear of the instruction for ever. */
static enum outcome outcome_of(struct search *search, uint64_t function, unsigned depth)
{
    enum outcome *known = record_at(search, &search->outcomes, function);
    if (!known || *known || depth > MOST_DEPTH)
        return known && *known ? *known : RETURNS;
    *known = RETURNS; /* for a recursive call */
    struct walk walk = {search, .depth = depth};
    struct level_need earlier = search->first;
    *known = walk_from(&walk, function);
    if (*known == NOT_YET_KNOWN ||
        (*known == BLOCKED && !walk.is_blocked_before_branch &&
         walk_from(&(struct walk){search, .only_seeks_end = true, .passes_over_calls = true},
                   function) == NOT_YET_KNOWN))
        *known = LEAVES;
    if (*known != BLOCKED)
        search->first = earlier;
    return *known;
}

/* ---- Where the paths start ---- */

/* The C library's start-up code passes main as the first argument of a call, for musl one function
 * on. */
static uint64_t main_of(const struct code_reader *reader)
{
    ZydisDecodedInstruction instruction;
    uint64_t address = reader->object->header.e_entry, main = 0;
    for (int i = 0; i < STEPS_TO_MAIN &&
                    decode_at(reader, object_bytes_at(reader->object, address), &instruction);
         i++) {
        address += instruction.length;
        bool is_call = instruction.meta.category == ZYDIS_CATEGORY_CALL ||
                       instruction.meta.category == ZYDIS_CATEGORY_UNCOND_BR;
        if (is_call && (main || !instruction.raw.imm[0].is_relative))
            return main;
        address += is_call ? instruction.raw.imm[0].value.u : 0;
        bool is_to_rdi = instruction.raw.modrm.reg == REGISTER_RDI && !instruction.raw.rex.R;
        if (instruction.mnemonic == ZYDIS_MNEMONIC_LEA && is_to_rdi &&
            is_relative_to_rip(&instruction))
            main = address + (uint64_t)instruction.raw.disp.value;
        if (instruction.mnemonic == ZYDIS_MNEMONIC_MOV && instruction.raw.imm[0].size &&
            !instruction.raw.rex.B &&
            (instruction.opcode == 0xb8 + REGISTER_RDI ||
             (instruction.opcode == 0xc7 && instruction.raw.modrm.rm == REGISTER_RDI)))
            main = instruction.raw.imm[0].value.u;
    }
    return 0;
}

static uint64_t export_called(const struct object *object, const char *name)
{
    for (size_t i = 0; name && object->symbols && i < object->symbols->count; i++)
        if (symbol_is_function(&object->symbols->entries[i]) &&
            same_text(export_name(object->symbols, i), name))
            return object->symbols->entries[i].st_value;
    return 0;
}

/* Each level that is blocked leads to a search at the next. */
static void try_start(struct search *search, uint64_t start, const char *words,
                      struct level_need *need)
{
    while (start && search->level < HIGHEST_LEVEL) {
        search->first = (struct level_need){0};
        if (outcome_of(search, start, 0) != BLOCKED || !search->first.level ||
            search->arena.exhausted)
            return;
        *need = search->first;
        need->start = words;
        search->level = need->level;
        search->outcomes = (struct map){0};
    }
}

bool find_need_on_every_path(struct code_reader *reader, const char *init, struct level_need *need,
                             struct eltool_error *error)
{
    struct object *object = reader->object;
    struct search search = {reader, .level = BASELINE,
                            .steps_left = LEAST_STEPS + object->size / BYTES_PER_STEP,
                            .functions = object_unwind_index(object)};
    pointer_list constructors = {0};
    uint64_t array = dynamic_value(object, DT_INIT_ARRAY),
             size =
                 MIN(dynamic_value(object, DT_INIT_ARRAYSZ), object_bytes_at(object, array).size);
    for (uint64_t at = 0;
         array && fits(at, object->word, size) && constructors.count < search.steps_left;
         at += object->word)
        list_add(&search.arena, &constructors, (struct pointer){.place = array + at});
    bool is_read = follow_pointers(object, constructors, error);
    try_start(&search, dynamic_value(object, DT_INIT), "a constructor", need);
    list_each (constructor, constructors)
        try_start(&search, constructor->target, "a constructor", need);
    try_start(&search, export_called(object, init), init, need);
    if (object->kind != ELTOOL_KIND_LIBRARY) {
        try_start(&search, main_of(reader), "main", need);
        try_start(&search, object->header.e_entry, "its entry point", need);
    }
    is_read = is_read && arena_held(&search.arena, object->path, error);
    arena_release(&search.arena);
    return is_read;
}
