/* A package, as the folder that it stands for. */
#ifndef PACKAGE_PACKAGE_H
#define PACKAGE_PACKAGE_H

#include "fs/file.h"
#include "package/declarations.h"

struct members;
struct package;
struct reading;

struct package_options {
    const char *platform; /* of an image */
    eltool_progress_visitor *progress;
    void *progress_data;
    bool keeps_all; /* or else only the start of a member that no loader reads */
};

struct image_settings {
    const char *architecture;
    text_list command; /* Entrypoint and then Cmd */
    text_list environment;
    const char *user, *working_folder;
};

#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* The value of a variable, or NULL. */
const char *image_variable(const struct image_settings *settings, const char *name);

/*
 * A wheel's top is site-packages. The prefix around that folder is not listed, and has a link back
 * to the top.
 */
#define WHEEL_PREFIX ".prefix"
#define ABOVE_WHEEL WHEEL_PREFIX "/lib/python3"

enum installation {
    UNPACKED_WITH_OTHERS, /* a plain archive: one more folder among the files that are named */
    UNPACKED_ALONE,       /* npm, AppImage, snap, gem */
    UNPACKED_WITH_DEPENDENCIES, /* wheel, conda: all in one folder */
    LAID_OVER_TARGET,           /* deb, rpm, apk */
    TAKEN_FOR_ROOT,             /* image */
};

/* Each file in formats/ defines one row. */
struct package_format {
    enum eltool_package_kind kind;
    enum installation installation;
    /* May be NULL. Leaves the declarations alone if the name is not of the format's form. */
    void (*read_name)(const char *file_name, struct arena *arena,
                      struct declarations *declarations);
    /*
     * File names that only this format has, and names that other archives have too; or NULL.
     * A format without a certain glob is not looked for in folders.
     */
    const char *certain_glob, *possible_glob;
    /* Asked of the outermost archive, once the rows before this row have said no. */
    bool (*matches)(const struct members *members, const char *path);
    /* Fills the package from the members of the outermost archive, and may change those members. */
    bool (*unpack)(struct reading *reading, struct members *members, struct package *package);

    /* The rest is for a format that declares dependencies. A list has spaces between its words. */
    const char *dependency_field;
    version_order *compare_versions;
    bool has_database;                     /* of what is installed, that eltool reads */
    const char *libc_name, *libc_packages; /* NULL if the format is for any C library */
    const char *system_libraries;          /* globs of what else needs no declaration */
    /* Most dependencies have no libraries, so only those count that a search path leads to. */
    bool reaches_dependencies_by_path;
};

struct package {
    struct arena arena;
    const struct package_format *format;
    struct declarations declared;
    struct kept_error bad_metadata;
    bool has_elf_files;
    struct image_settings image;
    const struct fs *fs;
    struct tree *tree;
    struct extent file; /* stays open only if some members are read in place */
};

/* A file is told by its first bytes, and a folder by the marks of an OCI layout. */
bool is_package(const struct file *file);
/* The format that a file found in a named folder is taken for by its name, or NULL. */
const struct package_format *format_by_name(const char *file_name, bool *is_certain);
/* The same for any format that has such names, as an overlay's packages may have. */
const struct package_format *format_of_name(const char *file_name, bool *is_certain);

/* NULL if the reading has been given up. */
struct package *read_package(struct reading *reading, const struct file *file);
void free_package(struct package *package);

/* The file system of a folder in the package. NULL if memory has run out. */
const struct fs *part_of_package(const struct package *package, struct arena *arena,
                                 const char *folder);
/* Of its files and links, each with a slash in front. */
text_list paths_in_package(const struct package *package, struct arena *arena);

static inline bool is_member_of_a_package(struct file_id id)
{
    return id.words[0] >> 63;
}

/* words[0] of the file_id of each member. No other package, open or closed, has this number. */
uint64_t package_device(const struct package *package);

#endif
