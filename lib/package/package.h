/* A package, as the folder that it stands for. */
#ifndef PACKAGE_PACKAGE_H
#define PACKAGE_PACKAGE_H

#include "fs/file.h"
#include "package/settings.h"

struct reading;

struct package {
    struct arena arena;
    enum eltool_package_kind kind;
    struct image_settings image;
    const struct fs *fs;
    struct tree *tree;
    struct extent file; /* is borrowed unless some members are read from it */
};

/* By its first bytes, or for a folder by what marks an OCI layout. */
bool is_package(const struct file *file);

/* NULL if the reading has been given up. */
struct package *read_package(struct reading *reading, const struct file *file);
void free_package(struct package *package);

/* The file system of one of its folders. NULL if memory has run out. */
const struct fs *part_of_package(const struct package *package, struct arena *arena,
                                 const char *folder);
bool package_holds(const struct package *package, struct file_id id);

#endif
