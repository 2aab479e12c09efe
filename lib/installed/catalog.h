/* A list of packages: those that a system or a conda environment has, or those that were named. */
#ifndef INSTALLED_CATALOG_H
#define INSTALLED_CATALOG_H

#include "path/root.h"

#define APK_DATABASE "/lib/apk/db/installed"
#define PACKAGES_WITHOUT_CODE "*-doc *-docs *-dbg *-examples *-l10n fonts-*"

struct known_package {
    const struct package_format *format;
    struct declarations declared;
    const char *top; /* what its paths start at: its own file, an environment, or the root */

    /* A package has a file of its own, or else a database knows of it. */
    const struct package *package; /* NULL until its file has been read */
    bool is_in_database;
    const char *info;     /* dpkg's files about the package, less their suffixes */
    const char *record;   /* the path of conda's, if that is read in parts */
    text_list files;      /* of the other databases */
    struct map checksums; /* apk's, by the paths of files */
};

typedef LIST(struct known_package *) known_list;

struct owned_file {
    struct known_package *owner;
    const char *path;
};

typedef LIST(struct owned_file) owned_list;

struct catalog {
    struct arena arena;
    const struct root *root;
    bool is_read;
    struct eltool_error *failure; /* why a database could not be read, or NULL */
    known_list all;
    struct map by_name; /* by their own names and the names that they provide */
    size_t indexed;     /* the packages whose libraries are in `owners` */
    struct map owners;
};

/* ---- catalog.c ---- */

/* NULL if memory has run out. */
struct known_package *add_known(struct catalog *catalog, struct known_package package);
/* A package that a root has open. Its name counts too, which a link's may give better. */
struct known_package known_by_mount(struct arena *arena, const struct mount *mount);
/* For a package that was known only by its name. */
void add_contents(struct catalog *catalog, struct known_package *known,
                  const struct package *package);
known_list packages_called(const struct catalog *catalog, const char *name);
/* NULL if the file is not there. Any other trouble fills in the error too. */
const char *database_text(const struct root *root, const char *path, struct arena *arena,
                          struct eltool_error *error);
/* The text of a file such as "symbols" that goes with a deb, or NULL. */
const char *control_file_of(const struct catalog *catalog, const struct known_package *package,
                            const char *name, struct arena *arena);
/* Its files and links, and for dpkg its folders, each with a slash in front. */
text_list files_in(const struct catalog *catalog, const struct known_package *package,
                   struct arena *arena);
/* The files with that name, which must have ".so" in it. The first call reads all lists of files.
 */
owned_list owners_of(struct catalog *catalog, const char *name);
/* Whether two packages with one name could not be installed side by side. */
bool are_for_one_machine(const struct declarations *a, const struct declarations *b);

/* ---- databases.c ---- */

/* dpkg's or else apk's, of the catalog's root. A second call does nothing. */
void read_database(struct catalog *catalog);
bool is_conda_environment(const struct root *root, const char *folder);
void read_conda_environment(struct catalog *catalog, const char *folder);
/* The files of the release of a package that the root has. dpkg's status is not read for this. */
text_list files_of_installed_release(const struct root *root, const struct package *package,
                                     struct arena *arena);

/* ---- symbols.c: deb-symbols(5) and deb-shlibs(5) ---- */

struct symbol_record {
    const char *least_version; /* of the package */
    size_t template;
};

/* What a package asks of the users of one of its libraries. */
struct library_terms {
    bool is_known;
    text_list templates; /* lists of dependencies, with #MINVER# in place of the bound */
    const char *least_version;
    struct map symbols; /* by NAME@VERSION; none if the terms are those of shlibs */
};

struct library_terms terms_of(const struct catalog *catalog, const struct known_package *package,
                              const char *soname, struct arena *arena);

#endif
