/* The routes without a lookup: an object's calls of its own definition. */
#include "calls/names.h"
#include "calls/routes/routes.h"

/*
 * Whether only static functions have the name. The link editor makes hidden symbols local too, but
 * leaves them their visibility, or lists them under a file without a name.
 */
static bool is_file_static(struct routing *routing, struct object *object)
{
    const struct section *section = section_of_type(object, SHT_SYMTAB);
    struct eltool_error error = {0};
    struct symbols symbols;
    bool in_file = false, found = false;
    if (!section || !section_symbols(object, section, &symbols, &error)) {
        keep_lack_of_memory(&routing->process->arena, &error);
        return false;
    }
    for (size_t i = 1; i < symbols.count; i++) {
        const Elf64_Sym *symbol = &symbols.entries[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FILE)
            in_file = *symbol_name(&symbols, i);
        if (symbol->st_shndx == SHN_UNDEF || !symbol_is_function(symbol) ||
            !is_piece_of(symbol_name(&symbols, i), routing->name))
            continue;
        if (!in_file || ELF64_ST_BIND(symbol->st_info) != STB_LOCAL || symbol_is_hidden(symbol))
            return false;
        found = true;
    }
    return found;
}

/* An indirect function's own slot is filled without a lookup too. */
static bool is_direct(const struct call_search *search, const struct site *site)
{
    if (site->public.kind == ELTOOL_GOT_SLOT)
        return !site->symbol;
    if (site->public.kind != ELTOOL_DIRECT_CALL)
        return false;
    /* The function itself runs only after the hook has had its turn. */
    const struct function *caller =
        function_holding(search->object->functions, site->public.address);
    return !caller || !(has_address(search->definitions, caller->address) ||
                        is_piece_of(caller->name, search->name));
}

static const char *word_calls(struct eltool_process *process, const struct eltool_call *first,
                              size_t count)
{
    return say(process, "%s %s straight to %s%s%s%s",
               count > 1 ? say(process, "%zu calls", count) : "a call", count > 1 ? "go" : "goes",
               first->clone ? say(process, "the clone %s", first->clone)
                            : "the object's own definition",
               first->caller ? (count > 1 ? ", such as the call in " : ", in ") : "",
               first->caller ? first->caller : "", ", so the loader has no say");
}

static const char *advice_for(const struct module *user)
{
    if (user->object->kind != ELTOOL_KIND_LIBRARY)
        return "patch the calls with eltool_hook_install and ELTOOL_HOOK_DIRECT_CALLS, or link the "
               "program with a shared library that has the function";
    return "patch the calls with eltool_hook_install and ELTOOL_HOOK_DIRECT_CALLS, or build the "
           "library with the function visible, and without -Bsymbolic, -Bsymbolic-functions or "
           "-fno-semantic-interposition";
}

void add_direct_calls(struct routing *routing, struct module *user)
{
    struct call_search search = search_module(routing, user, routing->wanted);
    struct eltool_route route = {ELTOOL_ROUTE_DIRECT, &user->public, &user->public,
                                 .symbol = routing->name};
    const struct eltool_call *first = NULL;
    size_t count = 0;
    list_each (site, search.sites)
        if (is_direct(&search, site) && !count++)
            first = &site->public;
    if (!count && (search.result.decoded || !search.result.defined))
        return;
    if (!count) {
        route.message = "the object defines the function, and may call it directly: calls are "
                        "decoded for x86-64 and AArch64 only";
    } else if (routing->original && is_file_static(routing, user->object)) {
        route.message = "the object calls a static function, which only shares the name";
    } else {
        route.counts = true;
        route.message = word_calls(routing->process, first, count);
        route.advice = advice_for(user);
    }
    add_route(routing, route);
}
