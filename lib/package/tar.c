#include "package/tar.h"

#include <errno.h>

#include "base/span.h"

static const struct compression {
    const char *glob, *filter, *options;
} compressions[] = {
    {"*.tar", NULL, NULL},
    {"*.tar.gz", "gzip", "gzip:!timestamp"},
    {"*.tgz", "gzip", "gzip:!timestamp"},
    {"*.tar.bz2", "bzip2", NULL},
    {"*.tar.xz", "xz", NULL},
    {"*.tar.zst", "zstd", NULL},
};

static const struct compression *compression_for(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(compressions); i++)
        if (matches_glob(compressions[i].glob, name))
            return &compressions[i];
    return NULL;
}

bool is_tar_name(const char *name)
{
    return compression_for(name);
}

/* libarchive's own words for a full disk are only "Write error". */
static bool succeeded(struct tar *tar, la_ssize_t result)
{
    if (result >= 0)
        return true;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
        return fail_system(tar->error, tar->name, errno);
    const char *cause = tar->functions.error_string(tar->archive);
    return fail(tar->error, ELTOOL_SYSTEM, tar->name, "cannot be written: %s",
                cause ? cause : strerror(errno));
}

bool start_tar(struct tar *tar, int descriptor)
{
    const struct compression *compression = compression_for(tar->name);
    const struct libarchive *call = &tar->functions;
    if (!open_libarchive(&tar->functions, tar->error))
        return false;
    if (!(tar->archive = call->write_new()))
        return fail_memory(tar->error, tar->name);
    if (compression->filter &&
        !succeeded(tar, call->write_add_filter_by_name(tar->archive, compression->filter)))
        return false;
    return succeeded(tar, call->write_set_format_gnutar(tar->archive)) &&
           succeeded(tar, call->write_set_options(tar->archive, compression->options)) &&
           succeeded(tar, call->write_open_fd(tar->archive, descriptor));
}

bool add_tar_member(struct tar *tar, const struct tar_member *member)
{
    const struct libarchive *call = &tar->functions;
    struct archive_entry *entry = call->entry_new();
    if (!entry)
        return fail_memory(tar->error, tar->name);
    call->entry_copy_pathname(entry, member->name);
    call->entry_set_mode(entry, member->mode);
    call->entry_set_size(entry, (la_int64_t)member->size);
    call->entry_set_mtime(entry, member->modified, 0);
    if (member->link)
        call->entry_copy_symlink(entry, member->link);
    if (member->hard_link)
        call->entry_copy_hardlink(entry, member->hard_link);
    bool added = succeeded(tar, call->write_header(tar->archive, entry));
    call->entry_free(entry);
    return added;
}

bool add_tar_bytes(struct tar *tar, const void *bytes, size_t size)
{
    return succeeded(tar, tar->functions.write_data(tar->archive, bytes, size));
}

bool finish_tar(struct tar *tar)
{
    return succeeded(tar, tar->functions.write_close(tar->archive));
}

void abandon_tar(struct tar *tar)
{
    if (tar->archive)
        tar->functions.write_fail(tar->archive);
}

void release_tar(struct tar *tar)
{
    if (tar->archive)
        tar->functions.write_free(tar->archive);
}
