#include "platform/versions.h"

#include <stdlib.h>

#include "elf/symbols.h"

/* Versions without a number, and the first release of their family that has each. */
static const struct {
    const char *name, *number, *advice;
} unnumbered[] = {
    {"GLIBC_ABI_DT_RELR", "2.36", "link it with -Wl,-z,nopack-relative-relocs"},
    {"GLIBC_ABI_GNU2_TLS", "2.43", "compile it with -mtls-dialect=gnu"},
    {"GLIBC_ABI_GNU_TLS", "2.43", "link it with -Wl,--no-gnu-tls-tag"},
    {"GLIBC_ABI_DT_X86_64_PLT", "2.43", "link it with -Wl,-z,nomark-plt"},
    {"GLIBC_PRIVATE", NULL, "use only libc's public interface"},
    {"CXXABI_TM_1", "1.3.6", "build it on the oldest target"},
    {"CXXABI_FLOAT128", "1.3.9", "build it on the oldest target"},
};

/* 2.17 is the same as 2.17.0, and newer than 2.9. */
static bool is_newer(const char *number, const char *ceiling)
{
    while (*number) {
        char *number_end, *ceiling_end;
        unsigned long a = strtoul(number, &number_end, 10), b = strtoul(ceiling, &ceiling_end, 10);
        if (a != b || number_end == number)
            return a > b;
        number = number_end + (*number_end == '.');
        ceiling = ceiling_end + (*ceiling_end == '.');
    }
    return false;
}

const char *ceiling_among(text_list ceilings, const char *version)
{
    for (size_t i = ceilings.count; i--;)
        if (!strncasecmp(version, ceilings.items[i],
                         (size_t)(version_number(ceilings.items[i]) - ceilings.items[i])))
            return ceilings.items[i];
    return NULL;
}

const char *advice_if_above(const char *version, const char *ceiling)
{
    const char *number = version_number(version),
               *advice = "build it on the oldest target, or against its sysroot";
    for (size_t i = 0; i < COUNT_OF(unnumbered); i++) {
        if (same_text(unnumbered[i].name, version)) {
            number = unnumbered[i].number;
            advice = unnumbered[i].advice;
        }
    }
    return !number || is_newer(number, version_number(ceiling)) ? advice : NULL;
}

/* GLIBC for GLIBC_2.17 and GLIBC_ABI_DT_RELR. GLIBC_PRIVATE is a family by itself. */
static const char *family_of(struct arena *arena, const char *version)
{
    const char *number = version_number(version);
    for (size_t i = 0; i < COUNT_OF(unnumbered); i++)
        if (unnumbered[i].number && same_text(unnumbered[i].name, version))
            return arena_copy(arena, version, strcspn(version, "_"));
    return number ? arena_copy(arena, version, (size_t)(number - 1 - version))
                  : arena_text(arena, version);
}

static const char *number_of(const char *version)
{
    for (size_t i = 0; i < COUNT_OF(unnumbered); i++)
        if (same_text(unnumbered[i].name, version))
            return unnumbered[i].number;
    return version_number(version);
}

bool is_later_version(const char *version, const char *other)
{
    return number_of(version) && number_of(other) && is_newer(number_of(version), number_of(other));
}

void note_newest(struct arena *arena, struct map *newest, const char *version)
{
    const char *family = family_of(arena, version);
    const char **known = map_record(arena, newest, family, strlen(family), const char *);
    if (known && (!*known || is_later_version(version, *known)))
        *known = arena_text(arena, version);
}

const char *newest_like(struct arena *arena, const struct map *newest, const char *version)
{
    const char *const *known = map_get(newest, family_of(arena, version));
    return known ? *known : NULL;
}
