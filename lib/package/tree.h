/* A file system in memory: what unpacking some lists of members would leave. */
#ifndef PACKAGE_TREE_H
#define PACKAGE_TREE_H

#include "base/map.h"
#include "package/members.h"

struct inode {
    struct attributes attributes;
    const char *link;
    struct inode *parent;       /* of a folder */
    struct tree_entry *entries; /* likewise */
    unsigned depth;             /* 0 for the top */
};

struct tree_entry {
    struct tree_entry *next;
    struct inode *inode; /* NULL once the entry has been removed */
    /* The folder and the name are the entry's key. */
    const struct inode *folder;
    char name[];
};

/* A file system whose paths start at one folder of the tree. */
struct tree_fs {
    struct fs fs; /* first, so that a pointer to the fs converts to the tree_fs */
    const struct tree *tree;
    const struct inode *top;
};

struct tree {
    struct arena arena;
    struct map entries;
    struct inode top;
    struct tree_fs fs;
    uint64_t device;
    bool borrows_extent; /* some files are read from the package's own file */
};

void start_tree(struct tree *tree);
struct tree_entry *entry_in(const struct tree *tree, const struct inode *folder, const char *name,
                            size_t length);

/* Going along a path. No link and no `..` leads above the top. */
struct descent {
    const struct tree *tree;
    bool follows_links;
    /* Makes a folder that is not there. May be NULL. */
    struct inode *(*make_folder)(struct descent *descent, struct inode *parent, const char *name,
                                 size_t length);
    void *data;
    unsigned links;
    uint64_t steps;
};

/* Moves `*inode` along the first bytes of a path. Gives 0 or an errno value. */
int descend(struct descent *descent, struct inode **inode, const char *path, size_t length);

/* The folder must be there. */
struct tree_fs subtree_as_fs(const struct tree *tree, const char *path);

/* A later member replaces an earlier member of the same name. */
bool unpack_members(struct reading *reading, struct tree *tree, const struct members *members);
/* Unpacks a layer of an image, whose whiteouts remove files of the layers below. */
bool apply_layer(struct reading *reading, struct tree *tree, const struct members *layer);

#endif
