/* libarchive is opened only for a package, since loading its fifteen libraries takes time. */
#ifndef PACKAGE_LIBARCHIVE_H
#define PACKAGE_LIBARCHIVE_H

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"

/* clang-format off */
#define EACH_LIBARCHIVE_FUNCTION(F) \
    F(read_new) F(read_free) F(read_open1) F(read_next_header) F(read_data) \
    F(read_data_skip) F(entry_is_encrypted) \
    F(read_set_callback_data) F(read_set_read_callback) F(read_set_skip_callback) \
    F(read_set_seek_callback) F(read_header_position) F(filter_bytes) F(format) F(error_string) \
    F(read_support_filter_lzip) F(read_support_filter_xz) F(read_support_filter_lzma) \
    F(read_support_filter_bzip2) F(read_support_filter_zstd) F(read_support_filter_lz4) \
    F(read_support_format_raw) F(read_support_filter_compress) F(read_support_format_tar) \
    F(read_support_format_cpio) F(read_support_format_ar) F(read_support_format_zip_seekable) \
    F(entry_pathname) F(entry_symlink) F(entry_hardlink) F(entry_mode) F(entry_uid) F(entry_gid) \
    F(entry_size) F(entry_sparse_count) F(entry_xattr_reset) F(entry_xattr_next) \
    F(write_new) F(write_fail) F(write_free) F(write_set_format_gnutar) F(write_add_filter_by_name) \
    F(write_set_options) F(write_open_fd) F(write_header) F(write_data) F(write_close) \
    F(entry_new) F(entry_free) F(entry_copy_pathname) F(entry_copy_symlink) \
    F(entry_copy_hardlink) F(entry_set_mode) F(entry_set_size) F(entry_set_mtime)
/* clang-format on */

/* Each member is the function of the same name with the prefix archive_. */
struct libarchive {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define DECLARE(name) __typeof__(archive_##name) *name;
    EACH_LIBARCHIVE_FUNCTION(DECLARE)
#undef DECLARE
};

bool open_libarchive(struct libarchive *functions, struct eltool_error *error);

#endif
