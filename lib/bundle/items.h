/* The tree of items, which is a file system to the loader's model. */
#ifndef BUNDLE_ITEMS_H
#define BUNDLE_ITEMS_H

#include "bundle/bundle.h"

/* Where a relocatable folder stands among what its target supplies. */
#define RELOCATABLE_FOLDER "/(anywhere)"

/* Why something is in the bundle. */
struct purpose {
    const char *reason;
    bool is_supplied;
};

void start_items(struct bundle *bundle);

/*
 * These functions add the folders above the path too, and give the item that is there already if
 * that is the same. Another item in the way is a fault, and gives NULL.
 */
struct item *add_folder_item(struct bundle *bundle, const char *path, bool is_supplied);
struct item *add_link_item(struct bundle *bundle, const char *path, const char *link,
                           const char *source, struct purpose purpose);
struct item *add_file_item(struct bundle *bundle, const char *path, const struct file *original,
                           struct purpose purpose);
/* For a file of the work folder that has no original. */
struct item *add_made_item(struct bundle *bundle, const char *path, const struct file *contents,
                           struct purpose purpose);

static inline struct item *item_at(const struct bundle *bundle, const char *path)
{
    return map_get(&bundle->items.by_path, path);
}

/* The same for a path that may lead through links, as the kernel follows them. */
const struct item *item_reached_by(struct bundle *bundle, const char *path);

/* For a file that was found in the tree. */
static inline const struct item *item_with_id(struct file_id id)
{
    return (const struct item *)(uintptr_t)id.words[1];
}

/* The items that are written, without the top, sorted by path. */
item_list written_items(struct bundle *bundle);
/* An item's path from the top of what is written. */
const char *name_in_output(const struct bundle *bundle, const struct item *item);

#endif
