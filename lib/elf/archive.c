/* The members of a static archive. */
#include <ar.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "elf/object.h"

static bool use_member(const struct object *archive, const char *name, struct span image,
                       member_user *use, void *data, struct eltool_error *error)
{
    char label[sizeof error->path];
    if (strnlen(name, PATH_MAX) == PATH_MAX)
        return fail(error, ELTOOL_LIMIT, archive->path,
                    "has a member whose name is longer than any path");
    snprintf(label, sizeof label, "%s(%s)", archive->path, name);
    /* Indexes and metadata, as in Rust's archives, hold no symbols. */
    if (*name == '/' || image.size < SELFMAG)
        return true;
    if (!memcmp(image.data, "BC\xc0\xde", SELFMAG))
        return fail(error, ELTOOL_UNSUPPORTED, label, "is LLVM bitcode, not ELF; try llvm-nm");
    if (memcmp(image.data, ELFMAG, SELFMAG) != 0)
        return true;
    struct object *member = object_borrow(label, image, error);
    bool used = member && use(member, name, data, error);
    object_close(member);
    return used;
}

/* libelf shortens a member that runs past the end without a word, so its header is asked. */
static uint64_t claimed_size(const struct object *archive, uint64_t offset)
{
    struct ar_hdr header;
    memcpy(&header, archive->image.data + offset, sizeof header);
    header.ar_fmag[0] = '\0';
    return strtoull((const char *)&header + offsetof(struct ar_hdr, ar_size), NULL, 10);
}

bool object_each_member(struct object *object, member_user *use, void *data,
                        struct eltool_error *error)
{
    if (object->kind != ELTOOL_KIND_ARCHIVE)
        return use(object, NULL, data, error);
    if (!object_elf(object, error))
        return false;
    for (uint64_t offset = SARMAG; offset < object->size;) {
        Elf *member = NULL;
        errno = 0;
        if (fits(offset, sizeof(struct ar_hdr), object->size) &&
            elf_rand(object->elf, offset) == offset)
            member = elf_begin(-1, ELF_C_READ_MMAP, object->elf);
        const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
        struct span image;
        bool used =
            header && span_slice(object->image, offset + sizeof(struct ar_hdr),
                                 claimed_size(object, offset), &image)
                ? use_member(object, header->ar_name, image, use, data, error)
                : libelf_had_memory(object, error) &&
                      malformed_at(error, object, offset, "a member is truncated or damaged");
        elf_end(member);
        if (!used)
            return false;
        offset += sizeof(struct ar_hdr) + round_up(image.size, 2);
    }
    return true;
}
