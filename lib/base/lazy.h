/* Libraries that one question needs are opened when it is asked, so that no start pays for them. */
#ifndef BASE_LAZY_H
#define BASE_LAZY_H

#include "base/error.h"

/*
 * The loader takes a library that is open for any other of that name. So those that a portable
 * eltool brings have names of their own, and cannot stand in for the libraries of a user's file.
 */
#ifdef PORTABLE
#define SONAME_OF(rest) "libeltool-" rest
#else
#define SONAME_OF(rest) "lib" rest
#endif

#define NOTE_DLOPEN 0x407c0c0aU /* the type of a note that lists such libraries */

/* Each has an entry in the note of lazy.c. */
#define ISAL_SONAME SONAME_OF("isal.so.2")
#define JANSSON_SONAME SONAME_OF("jansson.so.4")
#define LIBARCHIVE_SONAME SONAME_OF("archive.so.13")
#define LZO_SONAME SONAME_OF("lzo2.so.2")
#define NETTLE_SONAME SONAME_OF("nettle.so.8")
#define SQUASHFS_SONAME SONAME_OF("squashfs.so.1")
#define ZLIB_SONAME SONAME_OF("z.so.1")
#define ZYDIS_SONAME SONAME_OF("Zydis.so." ZYDIS_RELEASE)
#define LIBGCC_SONAME "libgcc_s.so.1" /* always the system's, which the copies unwind with */

/*
 * Fills `functions`, a struct of function pointers, with those in `names`, which ends with NULL.
 * The library stays open.
 */
bool open_lazily(const char *soname, const char *const *names, void *functions,
                 struct eltool_error *error);

#endif
