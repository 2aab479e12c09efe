/* A package, as the folder that it stands for. */
#ifndef PACKAGE_PACKAGE_H
#define PACKAGE_PACKAGE_H

#include "fs/file.h"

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

enum installation {
    UNPACKED_WITH_OTHERS, /* a plain archive: one more folder among the files that are named */
    UNPACKED_ALONE,       /* wheel, conda */
    LAID_OVER_TARGET,     /* deb, rpm, apk */
    TAKEN_FOR_ROOT,       /* image */
};

/* What a package says of itself. */
struct declarations {
    const char *platform_tags; /* of a wheel, joined by dots; or NULL */
    const char *python;        /* the 312 of a wheel whose one ABI tag is cp312; or NULL */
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
};

struct package {
    struct arena arena;
    const struct package_format *format;
    struct image_settings image;
    const struct fs *fs;
    struct tree *tree;
    struct extent file; /* stays open only if some members are read in place */
};

/* A file is told by its first bytes, and a folder by the marks of an OCI layout. */
bool is_package(const struct file *file);
/* The format that a file found in a named folder is taken for by its name, or NULL. */
const struct package_format *format_by_name(const char *file_name, bool *is_certain);

/* NULL if the reading has been given up. */
struct package *read_package(struct reading *reading, const struct file *file);
void free_package(struct package *package);

/* The file system of a folder in the package. NULL if memory has run out. */
const struct fs *part_of_package(const struct package *package, struct arena *arena,
                                 const char *folder);
/* words[0] of the file_id of each member. No other package, open or closed, has this number. */
uint64_t package_device(const struct package *package);

#endif
