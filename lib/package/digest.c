/* Through Nettle, which comes with libarchive, and is five times as fast as libmd. */
#include "package/digest.h"

#include <nettle/base64.h>
#include <nettle/nettle-meta.h>
#include <stdio.h>
#include <strings.h>

#include "base/lazy.h"
#include "package/source.h"

enum {
    LONGEST_DIGEST = 64
};

bool start_digest(struct digest *digest, struct reading *reading, const char *algorithm)
{
    static const char *const names[] = {"nettle_lookup_hash", NULL};
    __typeof__(nettle_lookup_hash) *look_up;
    struct eltool_error error;
    if (!open_lazily(NETTLE_SONAME, names, (void *)&look_up, &error))
        return give_up(reading, error.status, "%s", error.message);
    const struct nettle_hash *kind = digest->kind = look_up(algorithm);
    if (!kind || kind->context_size > sizeof digest->state || kind->digest_size > LONGEST_DIGEST)
        return give_up(reading, ELTOOL_UNSUPPORTED,
                       "has a digest of the kind %.20s, which eltool cannot test; unpack it",
                       algorithm);
    kind->init(digest->state);
    return true;
}

void add_to_digest(struct digest *digest, const void *bytes, size_t size)
{
    digest->kind->update(digest->state, size, bytes);
}

static void put_hex(char *text, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, sizeof "00", "%02x", bytes[i]);
}

const char *hex_of_base64(struct arena *arena, const char *text)
{
    static const char *const names[] = {"nettle_base64_decode_init", "nettle_base64_decode_update",
                                        NULL};
    struct {
        __typeof__(base64_decode_init) *start;
        __typeof__(base64_decode_update) *decode;
    } base64;
    struct base64_decode_ctx state;
    struct eltool_error ignored;
    uint8_t bytes[LONGEST_DIGEST];
    char hex[2 * LONGEST_DIGEST + 1] = "";
    size_t size = sizeof bytes;
    if (BASE64_DECODE_LENGTH(strlen(text)) > size ||
        !open_lazily(NETTLE_SONAME, names, (void *)&base64, &ignored))
        return NULL;
    base64.start(&state);
    if (!base64.decode(&state, &size, bytes, strlen(text), text))
        return NULL;
    put_hex(hex, bytes, size);
    return arena_text(arena, hex);
}

bool require_digest(struct digest *digest, struct reading *reading, const char *in_hex,
                    const char *part)
{
    uint8_t bytes[LONGEST_DIGEST];
    char found[2 * LONGEST_DIGEST + 1] = "", cause[NAME_MAX + 64];
    digest->kind->digest(digest->state, digest->kind->digest_size, bytes);
    put_hex(found, bytes, digest->kind->digest_size);
    if (!strcasecmp(found, in_hex))
        return true;
    snprintf(cause, sizeof cause, "the %.20s digest of %.255s is wrong", digest->kind->name, part);
    return give_up_for_damage(reading, cause);
}

bool require_digest_of(struct reading *reading, struct extent extent, const char *algorithm,
                       const char *in_hex, const char *part)
{
    unsigned char block[32 * 1024];
    struct digest digest;
    if (!start_digest(&digest, reading, algorithm))
        return false;
    for (uint64_t done = 0; done < extent.size;) {
        ssize_t got = read_extent(reading, extent, block, sizeof block, done);
        if (got < 0)
            return false;
        add_to_digest(&digest, block, (size_t)got);
        done += (uint64_t)got;
    }
    return require_digest(&digest, reading, in_hex, part);
}
