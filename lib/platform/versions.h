/* Comparing the versions of symbols. */
#ifndef PLATFORM_VERSIONS_H
#define PLATFORM_VERSIONS_H

#include "base/map.h"
#include "base/text.h"

/* GLIBCXX_3.4.19 is a ceiling for GLIBCXX_LDBL_3.4.21 too. A later ceiling overrides an earlier. */
const char *ceiling_among(text_list ceilings, const char *version);
/* The advice if the version is above the ceiling, or NULL. An unknown version is above. */
const char *advice_if_above(const char *version, const char *ceiling);

/* Within a family. */
bool is_later_version(const char *version, const char *other);

/* These keep the newest version of each family in a map. The second gives NULL for a new family. */
void note_newest(struct arena *arena, struct map *newest, const char *version);
const char *newest_like(struct arena *arena, const struct map *newest, const char *version);

#endif
