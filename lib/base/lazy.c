#include "base/lazy.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>

/* eltool starts without any of these, but a package of eltool is to bring them all. */
#define ENTRY(feature, soname) \
    "{\"feature\":\"" feature "\",\"priority\":\"required\",\"soname\":[\"" soname "\"]}"
#ifdef ZYDIS_RELEASE
#define DECODER_ENTRY ENTRY("x86-64", ZYDIS_SONAME) ","
#else
#define DECODER_ENTRY
#endif

/* clang-format off */
#define ENTRIES "[" DECODER_ENTRY \
    ENTRY("json", JANSSON_SONAME) "," \
    ENTRY("packages", LIBARCHIVE_SONAME) "," \
    ENTRY("gzip", ISAL_SONAME) "," \
    ENTRY("gzip", ZLIB_SONAME) "," \
    ENTRY("digests", NETTLE_SONAME) "," \
    ENTRY("squashfs", SQUASHFS_SONAME) "," \
    ENTRY("squashfs", LZO_SONAME) "," \
    ENTRY("copies", LIBGCC_SONAME) "]"
/* clang-format on */

/* From this note `bundle` learns what to take, and `requires` what a package depends on. */
#ifdef SANITIZED
__attribute__((no_sanitize("address"))) /* whose padding would be read as another note */
#endif
__attribute__((used, section(".note.dlopen"), aligned(4))) static const struct {
    Elf32_Nhdr header;
    char owner[sizeof "FDO"], entries[sizeof ENTRIES];
} note = {{sizeof "FDO", sizeof ENTRIES, NOTE_DLOPEN}, "FDO", ENTRIES};

bool open_lazily(const char *soname, const char *const *names, void *functions,
                 struct eltool_error *error)
{
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; names[i]; i++) {
        void *function = library ? dlsym(library, names[i]) : NULL;
        if (!function)
            return fail(error, ELTOOL_UNSUPPORTED, NULL, "this needs %s; install it (%s)", soname,
                        dlerror());
        memcpy((char *)functions + i * sizeof function, &function, sizeof function);
    }
    return true;
}
