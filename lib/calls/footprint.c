/*
 * Every path from a function's entry is followed. That finds again what gcc knew when it compiled
 * the callers (-fipa-ra): which registers the function and its callees leave alone.
 */
#include "calls/footprint.h"

#include <sys/param.h>

#include "hardware/decoder.h"

enum {
    WORD = 8
};

struct instruction {
    uint64_t address, end;
    ZydisDecodedInstruction is;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* The state at one address. Depths count down from the return address. */
struct path {
    uint64_t address;
    bool in_callee; /* whose arguments are not the function's */
    bool has_frame;
    int64_t depth, frame_depth; /* of rsp and rbp */
    unsigned sums, elements; /* the registers that were last set by an addition, or from an array */
    bool has_descriptor;     /* rax was last set to an address in the file */
    bool has_return_address; /* the last instruction wrote to the top of the stack */
    bool may_be_over;        /* there has been only padding since a call or a label */
};

/* Indirect jumps of one kind. */
struct jumps {
    LIST(struct path) waiting;
    struct map inward; /* the functions in which such jumps are known to lead to labels */
};

struct walk {
    const struct call_search *search;
    struct decoder decoder;
    struct arena arena;
    struct map seen; /* instructions, by address */
    struct jumps table_jumps, pointer_jumps;
    LIST(struct path) paths, callees;
    struct footprint *footprint;
};

static bool decode(const struct walk *walk, uint64_t address, struct instruction *instruction)
{
    struct span bytes = object_bytes_at(walk->search->object, address);
    const struct decoder *decoder = &walk->decoder;
    if (!bytes.size ||
        !ZYAN_SUCCESS(decoder->zydis.decode_with_operands(&decoder->state, bytes.data, bytes.size,
                                                          &instruction->is, instruction->operands)))
        return false;
    instruction->address = address;
    instruction->end = address + instruction->is.length;
    return true;
}

static bool is_marked(const struct map *map, uint64_t address)
{
    return map_get_bytes(map, &address, sizeof address);
}

/* False if the address was marked already. */
static bool mark(struct walk *walk, struct map *map, uint64_t address)
{
    uint64_t *key = is_marked(map, address) ? NULL : arena_new(&walk->arena, uint64_t, 1);
    if (!key)
        return false;
    *key = address;
    return map_add_bytes(&walk->arena, map, key, sizeof *key, key);
}

static ZydisRegister register_of(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.value : ZYDIS_REGISTER_NONE;
}

static bool is_based_on(const ZydisDecodedOperand *operand, ZydisRegister base)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == base;
}

static bool is_element(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.index != ZYDIS_REGISTER_NONE;
}

/* A bit for each general register of 64 bits. */
static unsigned bit_of(ZydisRegister name)
{
    bool is_general = name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15;
    return is_general ? 1U << (name - ZYDIS_REGISTER_RAX) : 0;
}

static unsigned result_of(ZydisRegister name)
{
    switch (name) {
    case ZYDIS_REGISTER_AL:
    case ZYDIS_REGISTER_AH:
    case ZYDIS_REGISTER_AX:
    case ZYDIS_REGISTER_EAX:
    case ZYDIS_REGISTER_RAX:
        return RESULT_RAX;
    case ZYDIS_REGISTER_DL:
    case ZYDIS_REGISTER_DH:
    case ZYDIS_REGISTER_DX:
    case ZYDIS_REGISTER_EDX:
    case ZYDIS_REGISTER_RDX:
        return RESULT_RDX;
    case ZYDIS_REGISTER_XMM0:
    case ZYDIS_REGISTER_YMM0:
    case ZYDIS_REGISTER_ZMM0:
        return RESULT_XMM0;
    case ZYDIS_REGISTER_XMM1:
    case ZYDIS_REGISTER_YMM1:
    case ZYDIS_REGISTER_ZMM1:
        return RESULT_XMM1;
    default:
        return 0;
    }
}

static void note_write(struct walk *walk, struct path *path, const struct instruction *instruction,
                       ZydisRegister written)
{
    const ZydisDecodedOperand *source = &instruction->operands[1];
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    unsigned bit = bit_of(written);
    walk->footprint->results |= result_of(written);
    path->sums &= ~bit;
    path->elements &= ~bit;
    if (mnemonic == ZYDIS_MNEMONIC_ADD && source->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        path->sums |= bit;
    if (mnemonic == ZYDIS_MNEMONIC_MOV && is_element(source))
        path->elements |= bit;
    if (result_of(written) == RESULT_RAX)
        path->has_descriptor =
            mnemonic == ZYDIS_MNEMONIC_LEA && is_based_on(source, ZYDIS_REGISTER_RIP);
}

static void note_argument(struct walk *walk, const struct path *path,
                          const ZydisDecodedOperand *operand)
{
    struct footprint *footprint = walk->footprint;
    bool from_frame = path->has_frame && is_based_on(operand, ZYDIS_REGISTER_RBP);
    if (path->in_callee || (!from_frame && !is_based_on(operand, ZYDIS_REGISTER_RSP)))
        return;
    int64_t offset = operand->mem.disp.value - (from_frame ? path->frame_depth : path->depth);
    if (offset < 0)
        return;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN || is_element(operand))
        footprint->points_at_arguments = true;
    uint64_t end = (uint64_t)offset + operand->size / 8U;
    if (end > footprint->argument_size + WORD)
        footprint->argument_size = end - WORD;
}

static void note_operands(struct walk *walk, struct path *path,
                          const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    bool moves_stack = register_of(&instruction->operands[0]) == ZYDIS_REGISTER_RSP;
    for (size_t i = 0; i < instruction->is.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (register_of(operand) && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            note_write(walk, path, instruction, operand->reg.value);
        else if (!moves_stack)
            note_argument(walk, path, operand);
    }
    /* These instructions write registers that are not among their operands. */
    if (mnemonic == ZYDIS_MNEMONIC_SYSCALL || mnemonic == ZYDIS_MNEMONIC_INT)
        walk->footprint->results |= RESULT_RAX;
    if (mnemonic == ZYDIS_MNEMONIC_VZEROALL)
        walk->footprint->results |= RESULT_XMM0 | RESULT_XMM1;
}

/* By how much the instruction lowers rsp, if that is a constant. */
static int64_t growth_of(const struct instruction *instruction)
{
    const ZydisDecodedOperand *source = &instruction->operands[1];
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP)
        return mnemonic == ZYDIS_MNEMONIC_PUSH ? WORD : -WORD;
    if (register_of(&instruction->operands[0]) != ZYDIS_REGISTER_RSP)
        return 0;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && is_based_on(source, ZYDIS_REGISTER_RSP))
        return -source->mem.disp.value;
    if (mnemonic != ZYDIS_MNEMONIC_SUB && mnemonic != ZYDIS_MNEMONIC_ADD)
        return 0;
    int64_t amount = source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? source->imm.value.s : 0;
    return mnemonic == ZYDIS_MNEMONIC_SUB ? amount : -amount;
}

/* A depth that is too small only makes a local variable pass for an argument. */
static void track_stack(struct path *path, const struct instruction *instruction)
{
    const ZydisDecodedOperand *target = &instruction->operands[0], *source = target + 1;
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    bool moves = mnemonic == ZYDIS_MNEMONIC_MOV;
    path->depth += growth_of(instruction);
    if (moves && register_of(target) == ZYDIS_REGISTER_RBP &&
        register_of(source) == ZYDIS_REGISTER_RSP) {
        path->has_frame = true;
        path->frame_depth = path->depth;
    } else if (mnemonic == ZYDIS_MNEMONIC_LEAVE ||
               (mnemonic == ZYDIS_MNEMONIC_POP && register_of(target) == ZYDIS_REGISTER_RBP &&
                path->has_frame)) {
        path->has_frame = false;
        path->depth = path->frame_depth - WORD;
    }
    path->has_return_address =
        mnemonic == ZYDIS_MNEMONIC_PUSH ||
        (moves && is_based_on(target, ZYDIS_REGISTER_RSP) && !target->mem.disp.value);
}

static void branch(struct walk *walk, const struct path *path,
                   const struct instruction *instruction)
{
    uint64_t target = instruction->end + instruction->is.raw.imm[0].value.u;
    struct path taken = *path;
    taken.address = target;
    if (instruction->is.mnemonic == ZYDIS_MNEMONIC_CALL)
        list_add(&walk->arena, &walk->callees, (struct path){target, .in_callee = true});
    else
        list_add(&walk->arena, &walk->paths, taken);
}

/* Code that is not position-independent has the addresses of a switch's labels in the file. */
static bool is_table_of_labels(const struct walk *walk, const ZydisDecodedOperand *table,
                               uint64_t function)
{
    if (!is_element(table) || !is_based_on(table, ZYDIS_REGISTER_NONE))
        return false;
    uint64_t first =
        (uint64_t)object_stored_value(walk->search->object, (uint64_t)table->mem.disp.value, WORD);
    return first > function && last_up_to(walk->search->starts, first) == function;
}

static void branch_indirectly(struct walk *walk, const struct path *path,
                              const struct instruction *instruction)
{
    const ZydisDecodedOperand *target = &instruction->operands[0];
    unsigned bit = bit_of(register_of(target));
    if (instruction->is.mnemonic == ZYDIS_MNEMONIC_CALL) {
        /* The function of a TLS descriptor changes only rax, and the compiler counts on that. */
        bool is_tls = path->has_descriptor && is_based_on(target, ZYDIS_REGISTER_RAX) &&
                      !is_element(target) && !instruction->is.raw.disp.size;
        walk->footprint->calls_out |= !is_tls;
    } else if (bit & (path->sums | path->elements) || is_element(target)) {
        /* Only a switch adds an offset to a base, while an array may also hold functions. */
        uint64_t function = last_up_to(walk->search->starts, path->address);
        if (bit & path->sums || is_table_of_labels(walk, target, function))
            mark(walk, &walk->table_jumps.inward, function);
        list_add(&walk->arena, &walk->table_jumps.waiting, *path);
    } else if (is_based_on(target, ZYDIS_REGISTER_RIP)) {
        walk->footprint->calls_out = true;
    } else {
        list_add(&walk->arena, &walk->pointer_jumps.waiting, *path);
    }
}

static bool is_trap(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_INT3 ||
           mnemonic == ZYDIS_MNEMONIC_HLT;
}

/* Whether the next instruction can follow. */
static bool step(struct walk *walk, struct path *path, const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_RET) {
        /* A retpoline is a jump through a pointer. */
        walk->footprint->calls_out |= path->has_return_address;
        return false;
    }
    if (mnemonic == ZYDIS_MNEMONIC_NOP)
        return true;
    note_operands(walk, path, instruction);
    track_stack(path, instruction);
    if (instruction->is.raw.imm[0].is_relative)
        branch(walk, path, instruction);
    else if (mnemonic == ZYDIS_MNEMONIC_CALL || mnemonic == ZYDIS_MNEMONIC_JMP)
        branch_indirectly(walk, path, instruction);
    path->may_be_over = mnemonic == ZYDIS_MNEMONIC_CALL;
    return mnemonic != ZYDIS_MNEMONIC_JMP && !is_trap(mnemonic);
}

/* A call that does not return, or a label that is never reached, may be a function's last. */
static void follow(struct walk *walk, struct path path)
{
    struct instruction instruction;
    path.may_be_over = true;
    while (mark(walk, &walk->seen, path.address)) {
        if (!decode(walk, path.address, &instruction)) {
            /* To lose a result would be worse than to change an unused result register. */
            walk->footprint->results = ALL_RESULTS;
            walk->footprint->points_at_arguments = true;
            return;
        }
        if (!step(walk, &path, &instruction))
            return;
        path.address = instruction.end;
        if (path.may_be_over && has_address(walk->search->starts, path.address))
            return;
    }
}

/* The code around an address, from one known start to the next. */
static void find_extent(const struct call_search *search, uint64_t address, uint64_t *start,
                        uint64_t *end)
{
    *start = *end = address;
    list_each (code, search->code)
        if (within(address, code->address, code->bytes.size)) {
            *start = MAX(code->address, last_up_to(search->starts, address));
            *end = code->address + code->bytes.size;
        }
    list_each (next, search->starts)
        if (*next > address)
            *end = MIN(*end, *next);
}

/*
 * An indirect jump leads to whatever of its function is reached in no other way. If there is no
 * such code, it is a tail call.
 */
static void follow_jump(struct walk *walk, struct jumps *jumps)
{
    struct path path = jumps->waiting.items[--jumps->waiting.count];
    struct instruction instruction;
    uint64_t function = last_up_to(walk->search->starts, path.address), end;
    find_extent(walk->search, path.address, &path.address, &end);
    for (; path.address < end && decode(walk, path.address, &instruction);
         path.address = instruction.end) {
        ZydisMnemonic mnemonic = instruction.is.mnemonic;
        if (mnemonic == ZYDIS_MNEMONIC_NOP || is_trap(mnemonic) ||
            is_marked(&walk->seen, path.address))
            continue;
        mark(walk, &jumps->inward, function);
        follow(walk, path);
    }
    walk->footprint->calls_out |= !is_marked(&jumps->inward, function);
}

/*
 * Tables come before pointers, so that the cases of a switch do not pass for the labels of a
 * computed goto. Callees come last, since code that is also jumped to shares the function's
 * arguments.
 */
static bool follow_next(struct walk *walk)
{
    if (walk->paths.count)
        follow(walk, walk->paths.items[--walk->paths.count]);
    else if (walk->table_jumps.waiting.count)
        follow_jump(walk, &walk->table_jumps);
    else if (walk->pointer_jumps.waiting.count)
        follow_jump(walk, &walk->pointer_jumps);
    else if (walk->callees.count)
        follow(walk, walk->callees.items[--walk->callees.count]);
    else
        return false;
    return true;
}

bool find_footprint(const struct call_search *search, uint64_t function,
                    struct footprint *footprint, struct eltool_error *error)
{
    struct walk walk = {.search = search, .footprint = footprint};
    *footprint = (struct footprint){0};
    if (!open_decoder(&walk.decoder, error))
        return false;
    follow(&walk, (struct path){.address = function});
    while (!footprint->calls_out && follow_next(&walk))
        continue;
    bool held = arena_held(&walk.arena, search->object->path, error);
    arena_release(&walk.arena);
    return held;
}

bool find_stack_growth(const struct call_search *search, uint64_t call, uint64_t *growth,
                       struct eltool_error *error)
{
    struct walk walk = {.search = search};
    struct instruction instruction;
    uint64_t address, end;
    if (!open_decoder(&walk.decoder, error))
        return false;
    find_extent(search, call, &address, &end);
    for (*growth = 0; address < call && decode(&walk, address, &instruction);
         address = instruction.end)
        *growth += (uint64_t)MAX(growth_of(&instruction), 0);
    return true;
}
