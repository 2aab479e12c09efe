/* dladdr and dlinfo for a copy. They know the copies of all groups. */
#include <bsd/string.h>

#include "exec/copy/copy.h"
#include "exec/dl/dl.h"

static bool covers(const Elf64_Sym *symbol, uint64_t address)
{
    return symbol_is_export(symbol) && !is_tls(symbol) && symbol->st_shndx != SHN_ABS &&
           (address == symbol->st_value || within(address, symbol->st_value, symbol->st_size));
}

/* Of the symbols that cover an address, the last to start; or 0. */
static size_t symbol_at(const struct symbols *symbols, uint64_t address)
{
    size_t best = 0;
    for (size_t i = 1; i < symbols->count; i++)
        if (covers(&symbols->entries[i], address) &&
            (!best || symbols->entries[i].st_value > symbols->entries[best].st_value))
            best = i;
    return best;
}

int dladdr1_in_group(const void *address, Dl_info *info, void **extra, int flags)
{
    struct eltool_copy *copy = copy_holding(address);
    if (!copy)
        return dladdr1(address, info, extra, flags);
    const struct symbols *symbols = object_of(copy->plan)->symbols;
    size_t index = symbol_at(symbols, (uintptr_t)address - copy->bias);
    const Elf64_Sym *symbol = index ? &symbols->entries[index] : NULL;
    *info =
        (Dl_info){copy->plan->full_path, copy->start, symbol ? symbol_name(symbols, index) : NULL,
                  symbol ? (void *)(copy->bias + symbol->st_value) : NULL};
    if (flags == RTLD_DL_SYMENT)
        *extra = (void *)symbol;
    else if (flags == RTLD_DL_LINKMAP)
        *extra = &copy->link_map;
    return 1;
}

int dladdr_in_group(const void *address, Dl_info *info)
{
    return dladdr1_in_group(address, info, NULL, 0);
}

int dlinfo_in_group(void *handle, int request, void *answer)
{
    struct eltool_copy *copy = copy_with_handle(handle);
    clear_dlerror();
    if (!copy)
        return dlinfo(handle, request, answer);
    if (request == RTLD_DI_LINKMAP) {
        *(struct link_map **)answer = &copy->link_map;
    } else if (request == RTLD_DI_ORIGIN) {
        strlcpy(answer, copy->module->origin, PATH_MAX);
    } else {
        set_dlerror(copy->plan->full_path,
                    "is a private copy, and has no answer to that request of dlinfo");
        return -1;
    }
    return 0;
}
