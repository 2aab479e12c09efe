/* Where a file's instructions are and start, and which of them reach a function. */
#include "calls/calls.h"
#include "calls/names.h"

void sort_addresses(address_list addresses)
{
    list_sort(addresses, compare_numbers);
}

uint64_t last_up_to(address_list addresses, uint64_t address)
{
    size_t low = 0, high = addresses.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (addresses.items[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? addresses.items[low - 1] : 0;
}

/* Sections may overlap without end in a bad file, so no more is taken than the file holds. */
static void add_code(struct call_search *search, uint64_t *room, uint64_t address, uint64_t size,
                     const char *section)
{
    struct code code = {.address = address,
                        .is_plt = section &&
                                  (starts_with(section, ".plt") || same_text(section, ".iplt"))};
    if (size && size <= *room &&
        span_slice(object_bytes_at(search->object, address), 0, size, &code.bytes)) {
        *room -= size;
        list_add(search->arena, &search->code, code);
    }
}

void find_code(struct call_search *search)
{
    const struct object *object = search->object;
    uint64_t room = object->size;
    list_each (section, object->sections)
        if (section->header.sh_flags & SHF_EXECINSTR && section->header.sh_type == SHT_PROGBITS)
            add_code(search, &room, section->header.sh_addr, section->header.sh_size,
                     section->name);
    if (!search->code.count)
        list_each (segment, object->segments)
            if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
                add_code(search, &room, segment->p_vaddr, segment->p_filesz, NULL);
    list_each (function, object->functions->sorted)
        list_add(search->arena, &search->starts, function->address);
    struct unwind_index index = object_unwind_index(object);
    for (size_t i = 0; i < index.count; i++)
        list_add(search->arena, &search->starts, unwind_start(object, &index, i));
    if (!search->name)
        list_add(search->arena, &search->starts, search->address);
    sort_addresses(search->starts);
}

struct site *add_site(struct call_search *search, enum eltool_call_kind kind, uint64_t address)
{
    static _Thread_local struct site lost;
    const struct function *caller =
        is_instruction(kind) ? function_holding(search->object->functions, address) : NULL;
    list_add(
        search->arena, &search->sites,
        (struct site){
            .public = {.kind = kind, .address = address, .caller = caller ? caller->name : NULL}});
    return search->arena->exhausted ? &lost : &search->sites.items[search->sites.count - 1];
}

/* From one piece of a function to another there is no new call. */
static struct site *add_clone_call(struct call_search *search, uint64_t address, uint64_t target,
                                   bool tail)
{
    const struct functions *functions = search->object->functions;
    const struct function *caller = function_holding(functions, address),
                          *clone = function_holding(functions, target);
    if (!clone || (caller && is_piece_of(caller->name, search->name)))
        return NULL;
    struct site *site = add_site(search, ELTOOL_DIRECT_CALL, address);
    site->public.tail = tail;
    site->public.clone = clone->name;
    return site;
}

struct site *add_branch(struct call_search *search, uint64_t address, uint64_t target, bool tail,
                        bool conditional)
{
    if (has_address(search->clones, target))
        return add_clone_call(search, address, target, tail);
    bool direct = has_address(search->definitions, target);
    if (!direct && !has_address(search->stubs, target))
        return NULL;
    /* A conditional jump to the start of its own function is a loop. */
    if (direct && conditional && last_up_to(search->starts, address) == target)
        return NULL;
    struct site *site = add_site(search, direct ? ELTOOL_DIRECT_CALL : ELTOOL_PLT_CALL, address);
    site->public.tail = tail;
    return site;
}
