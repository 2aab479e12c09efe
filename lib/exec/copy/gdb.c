/*
 * Telling gdb of the copies, through the link maps of the system's loader.
 *
 * gdb finds a thread-local variable by the link map of its library. For code without a link map,
 * such as the code that its JIT interface announces, gdb reads the first module's block. So each
 * copy gets a proxy, whose link map is given the copy's path and dynamic section. gdb takes the
 * load bias from the address of that section, and the loader has no further use for the address.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "exec/copy/copy.h"
#include "exec/copy/memfd_library.h"

/*
 * "JIT Interface" in gdb's manual has this record and the two names. The list stays empty: gdb sets
 * a breakpoint in the function, and so shows that it is attached.
 */
__attribute__((used)) static struct {
    uint32_t version, action;
    void *relevant, *first;
} descriptor __asm__("__jit_debug_descriptor") = {.version = 1};

static void watched_by_gdb(void) __asm__("__jit_debug_register_code");

__attribute__((noinline, used)) static void watched_by_gdb(void)
{
    __asm__ volatile("" : : "r"(&descriptor) : "memory");
}

bool is_debugged(void)
{
    const unsigned char breakpoint = 0xcc;
    void (*volatile function)(void) = watched_by_gdb;
    return *(const volatile unsigned char *)function == breakpoint ||
           secure_getenv("ELTOOL_DEBUG_COPIES");
}

/* The path has a spelling of its own, or a dlopen of the library would be given the proxy. */
static void disguise_proxy(struct eltool_copy *copy)
{
    struct memfd_contents contents = {.alignment = alignment_of(copy->plan)};
    const char *path = arena_printf(&copy->set->arena, "/.%s", copy->plan->full_path);
    if (!*path || (!copy->proxy.handle && !open_memfd_library(&copy->proxy, &contents)))
        return;
    struct link_map *map = copy->proxy.handle;
    copy->true_proxy = (struct link_map){.l_name = map->l_name, .l_ld = map->l_ld};
    map->l_ld = copy->link_map.l_ld;
    map->l_name = (char *)path;
}

/* gdb reads the link maps that it already knows only when a library is unloaded. */
static void have_link_maps_read(void)
{
    struct memfd_library library;
    open_memfd_library(&library, &(struct memfd_contents){0});
    close_memfd_library(&library);
}

void show_to_debugger(struct set *set)
{
    if (!is_debugged())
        return;
    list_each (copy, set->copies)
        disguise_proxy(*copy);
    have_link_maps_read();
    dlerror();
}

void hide_from_debugger(struct eltool_copy *copy)
{
    struct link_map *map = copy->proxy.handle;
    if (!copy->true_proxy.l_name)
        return;
    map->l_name = copy->true_proxy.l_name;
    map->l_ld = copy->true_proxy.l_ld;
}
