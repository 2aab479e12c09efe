/* Changing a few bytes of a loaded object, while no page is both writable and executable. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/span.h"
#include "exec/hook/hook.h"

enum {
    REACH = INT32_MAX,
    SEARCH_STRIDE = 256 * 1024
};

/* The start of a page. The code finds the other members relative to itself. */
struct trampoline {
    unsigned char code[24];
    uint64_t target;
    struct guard guard;
    uint64_t guard_entry;
};

/* Trampolines are reused and never unmapped: a thread may be on one when its hook is removed. */
static struct arena arena;
static LIST(const struct trampoline *) trampolines;

static uint64_t page_of(uint64_t address)
{
    return round_down(address, (uint64_t)getpagesize());
}

uint64_t read_patch(const struct patch *patch)
{
    return load_sized((const unsigned char *)patch->address, patch->in_code ? 4 : 8, false);
}

static int write_slot(const struct patch *patch, uint64_t value)
{
    void *page = (void *)page_of(patch->address);
    if (patch->read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return errno;
    __atomic_store_n((uint64_t *)patch->address, value, __ATOMIC_RELEASE);
    return patch->read_only && mprotect(page, 1, PROT_READ) != 0 ? errno : 0;
}

/*
 * The pages are changed elsewhere and then moved into place, so a thread that runs in them, even
 * the caller, sees all of the old instruction or all of the new. The pages are mapped from the file
 * so that profilers still know them.
 */
static int write_code(const struct patch *patch, uint32_t value, int descriptor)
{
    char *page = (char *)page_of(patch->address);
    size_t offset = patch->address - (uintptr_t)page;
    size_t size = round_up(offset + sizeof value, (uint64_t)getpagesize());
    char *twin = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor,
                      (off_t)(patch->file_offset - offset));
    if (twin == MAP_FAILED)
        return errno;
    memcpy(twin, page, size);
    memcpy(twin + offset, &value, sizeof value);
    if (mprotect(twin, size, PROT_READ | PROT_EXEC) == 0 &&
        mremap(twin, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page) != MAP_FAILED)
        return 0;
    int failure = errno;
    munmap(twin, size);
    return failure;
}

int write_patch(const struct patch *patch, bool hooked, int descriptor)
{
    uint64_t value = patch->values[hooked];
    return patch->in_code ? write_code(patch, (uint32_t)value, descriptor)
                          : write_slot(patch, value);
}

static bool is_in_reach(uint64_t address, uint64_t from)
{
    return llabs((int64_t)(address - from)) < REACH;
}

static void *map_page_at(uint64_t address)
{
    void *page =
        mmap((void *)address, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED && page != (void *)address)
        munmap(page, 1);
    return page == (void *)address ? page : NULL;
}

/* Below first, for a program's heap grows into what lies above it. */
static void *map_page_near(uint64_t from)
{
    void *page = NULL;
    for (uint64_t at = page_of(from);
         !page && at > SEARCH_STRIDE && is_in_reach(at - SEARCH_STRIDE, from);)
        page = map_page_at(at -= SEARCH_STRIDE);
    for (uint64_t at = page_of(from); !page && is_in_reach(at + SEARCH_STRIDE, from);)
        page = map_page_at(at += SEARCH_STRIDE);
    return page;
}

static struct trampoline trampoline_to(uint64_t target, const struct guard *guard)
{
    static const unsigned char plain[] = {
        0xf3, 0x0f, 0x1e, 0xfa,       /* endbr64 */
        0xff, 0x25, 14,   0,    0, 0, /* jmp *target */
    };
    static const unsigned char guarded[] = {
        0xf3, 0x0f, 0x1e, 0xfa,       /* endbr64 */
        0xff, 0x35, 14,   0,    0, 0, /* push target */
        0xff, 0x35, 16,   0,    0, 0, /* push guard */
        0xff, 0x25, 18,   0,    0, 0, /* jmp *guard_entry */
    };
    struct trampoline trampoline = {.target = target};
    memcpy(trampoline.code, guard ? guarded : plain, guard ? sizeof guarded : sizeof plain);
    if (guard) {
        trampoline.guard = *guard;
        trampoline.guard_entry = guard_entry();
    }
    return trampoline;
}

int find_destination(uint64_t target, const struct guard *guard, uint64_t from,
                     uint64_t *destination)
{
    struct trampoline wanted = trampoline_to(target, guard);
    *destination = target;
    if (!guard && is_in_reach(target, from))
        return 0;
    list_each (known, trampolines) {
        *destination = (uintptr_t)*known;
        if (is_in_reach(*destination, from) && !memcmp(*known, &wanted, sizeof wanted))
            return 0;
    }
    struct trampoline *page = map_page_near(from);
    if (!page)
        return ENOMEM;
    *page = wanted;
    if (mprotect(page, 1, PROT_READ | PROT_EXEC) != 0) {
        int failure = errno;
        munmap(page, 1);
        return failure;
    }
    list_add(&arena, &trampolines, page);
    *destination = (uintptr_t)page;
    return 0;
}

uint64_t past_trampoline(uint64_t address)
{
    list_each (known, trampolines)
        if (address == (uintptr_t)*known)
            return (*known)->target;
    return address;
}
