/* The folder or package that stands for /, and finding files with it. */
#ifndef PATH_ROOT_H
#define PATH_ROOT_H

#include "path/resolve.h"

/* This machine's own, without packages. */
extern const struct root no_root;

/* The folder may be NULL. */
bool root_open(struct root *root, struct arena *arena, const char *folder,
               const struct package_options *options, struct eltool_error *error);
void root_close(const struct root *root);
/* NULL unless the root is an image. */
const struct image_settings *image_of_root(const struct root *root);

/* The target's name for a path of this machine, which is the same if it lies outside the root. */
const char *root_strip(const struct root *root, const char *path);
/* This machine's name for a path of the target. */
const char *root_join(const struct root *root, struct arena *arena, const char *path);

/* These give 0 or an errno value. The first is for a path that the loader would open. */
int root_find(const struct root *root, const char *path, struct found *found);
/* For a path that the user typed, which may lead into a package. */
int root_find_typed(const struct root *root, const char *path, struct found *found);
/* The same for packages that are open. The file's path is absolute and without links. */
int root_find_real(const struct root *root, const char *path, struct found *found);
/* For a typed path of a link, whose text is followed as the loader would. */
int root_follow_link(const struct root *root, const char *path, struct found *found);
/* These two take a package at the end of a typed path for a folder too. */
int root_find_as_folder(const struct root *root, const char *path, struct found *found);
int root_find_real_folder(const struct root *root, const char *path, struct found *found);
/* Fills in the error for what one of them gave, and is false. */
bool fail_to_find(struct eltool_error *error, const char *path, int failure,
                  const struct found *found);

/* The package that a found file lies in, which may be the root; or NULL. */
const struct mount *package_holding(const struct root *root, const struct found *found);
/* The package that a path names or leads into, or NULL. Gives 0 or an errno value. */
int find_package(const struct root *root, const char *path, struct found *found,
                 const struct mount **package);

/* The same, with NULL for a path that leads nowhere. */
const struct mount *package_with(const struct root *root, const char *path);

/*
 * For a path that the file holds: what that is on this machine, if it starts with a placeholder
 * that conda replaces in the file. Or else NULL.
 */
const char *with_real_prefix(const struct root *root, struct arena *arena, const char *file,
                             const char *path);

/* text.c. For a typed path, which may also name a pipe. */
const char *root_read_text(const struct root *root, struct arena *arena, const char *path,
                           struct eltool_error *error);

/* The names in a folder that match a glob, sorted. There are none if it cannot be read. */
text_list root_names(const struct root *root, struct arena *arena, const char *folder,
                     const char *glob);

/* As glob(3), below a folder. A path whose last name is no glob need not be there. */
text_list root_glob(const struct root *root, struct arena *arena, const char *top,
                    const char *glob);

/* ---- install.c. The arena is the root's, and the overlay must have been started. ---- */

bool start_overlay(struct root *root, struct arena *arena, struct eltool_error *error);
/* Lays a folder or a package over the root. */
bool install_over(struct root *root, struct arena *arena, const char *path,
                  struct eltool_error *error);
/* By the target's own path, if the file is from that overlay, or for NULL from none. */
void remove_from(struct root *root, struct arena *arena, const char *path, const struct fs *source);
/* Whether a path leads into an overlay or a package, and not to a file of the root itself. */
bool is_added_to_root(const struct root *root, const char *path);

#endif
