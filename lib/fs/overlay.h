/* A file system with files of others laid over it. Nothing is written. */
#ifndef FS_OVERLAY_H
#define FS_OVERLAY_H

#include "base/map.h"
#include "fs/file.h"

/* The entry that stands at one path in place of the lower file. */
struct upper_file {
    struct file source;
    const char *link; /* the text of a link that has no source */
    bool is_removed;
};

struct overlay {
    struct fs fs; /* first, so that each converts to the other */
    struct arena *arena;
    const struct fs *lower; /* is closed with the overlay */
    struct map files;       /* by their paths */
    struct map listings;    /* the files' entries, by the paths of their folders */
};

/* NULL if memory has run out. */
struct overlay *new_overlay(struct arena *arena, const struct fs *lower);
/* The path has no links, and its folder is there. The source's paths must last. */
void lay_over(struct overlay *overlay, const char *path, struct upper_file file);
/* The entries that have been laid directly into a folder. */
entry_list upper_entries(const struct overlay *overlay, const char *folder);
/* NULL if the path is left to the lower file system. */
const struct upper_file *upper_file_at(const struct overlay *overlay, const char *path);

/* layers.c. Folders that are read as one, in which the first folder wins. NULL without memory. */
typedef LIST(struct file) folder_stack;
const struct fs *new_layers(struct arena *arena, folder_stack folders);

#endif
