#include "calls/sites.h"

struct site *add_site(struct call_search *search, enum eltool_call_kind kind, uint64_t address)
{
    static _Thread_local struct site lost;
    bool is_code = kind != ELTOOL_GOT_SLOT && kind != ELTOOL_RUNTIME_LOOKUP;
    const struct function *caller =
        is_code ? function_holding(search->object->functions, address) : NULL;
    list_add(
        search->arena, &search->sites,
        (struct site){
            .public = {.kind = kind, .address = address, .caller = caller ? caller->name : NULL}});
    return search->arena->exhausted ? &lost : &search->sites.items[search->sites.count - 1];
}

struct site *add_branch(struct call_search *search, uint64_t address, uint64_t target, bool tail,
                        bool conditional)
{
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
