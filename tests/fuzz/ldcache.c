#include "system/ldcache.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint32_t flags[] = {0x303, 3};
    static const char *levels[] = {"x86-64-v3", "x86-64-v2"};
    const struct ldcache_wish wish = {flags, {levels, 2, 2}, 2, UINT64_C(1) << 63};
    for (int swapped = 0; swapped <= 1; swapped++) {
        struct ldcache cache;
        ldcache_open(&cache, (struct span){data, size}, swapped);
        touch(ldcache_find(&cache, "libx.so.1", &wish));
        touch(ldcache_find(&cache, "libc.so.6", &wish));
    }
    return 0;
}
