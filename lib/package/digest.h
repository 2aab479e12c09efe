/* The digests by which a package vouches for bytes that no checksum of a compression covers. */
#ifndef PACKAGE_DIGEST_H
#define PACKAGE_DIGEST_H

#include "base/map.h"
#include "fs/file.h"
#include "package/reading.h"

struct digest {
    const struct nettle_hash *kind;
    uint64_t state[64];
};

/* The algorithm is such as "md5" or "sha256". False if the reading has been given up. */
bool start_digest(struct digest *digest, struct reading *reading, const char *algorithm);
void add_to_digest(struct digest *digest, const void *bytes, size_t size);
/* Gives the reading up, with the name of the damaged part, unless the digest is as written. */
bool require_digest(struct digest *digest, struct reading *reading, const char *in_hex,
                    const char *part);
/* All three steps. */
bool require_digest_of(struct reading *reading, struct extent extent, const char *algorithm,
                       const char *in_hex, const char *part);

/* NULL if the text is no digest. */
const char *hex_of_base64(struct arena *arena, const char *text);

/* What a deb or an rpm lists for its files. */
struct file_digests {
    const char *algorithm;
    struct map by_name; /* in hex */
};

#endif
