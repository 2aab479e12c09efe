/* Comparing the versions of symbols. */
#ifndef PLATFORM_VERSIONS_H
#define PLATFORM_VERSIONS_H

#include "base/map.h"
#include "base/text.h"

/* GLIBCXX_3.4.19 is also that of GLIBCXX_LDBL_3.4.21. Of two for a family the later counts. */
const char *ceiling_among(text_list ceilings, const char *version);
/* The advice if the version is above the ceiling, or NULL. One that is not known is taken to be. */
const char *advice_if_above(const char *version, const char *ceiling);

/* GLIBC for GLIBC_2.17 and GLIBC_ABI_DT_RELR. One like GLIBC_PRIVATE is a family by itself. */
const char *family_of(struct arena *arena, const char *version);
/* Within a family. */
bool is_later_version(const char *version, const char *other);

/* These keep the newest version of each family in a map. The second gives NULL if it has none. */
void note_newest(struct arena *arena, struct map *newest, const char *version);
const char *newest_like(struct arena *arena, const struct map *newest, const char *version);

#endif
