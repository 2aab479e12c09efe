/* The folders of search lists. Which folders exist is asked once for all processes. */
#ifndef SYSTEM_FOLDERS_H
#define SYSTEM_FOLDERS_H

#include "system/loader.h"

enum {
    SEARCHES_BEFORE_LISTING = 64
};

/* One element of a search list. */
struct folder {
    const char *path; /* ends with a slash, or is empty for the working directory */
    bool examined;
    text_list places; /* the existing subfolders that the loader tries, and then the folder */
    uint64_t steps, examination_steps; /* to find the folder, and all its places */
    uint64_t searches;
    const struct listing *listing;
};

/* `path` is this machine's. */
void add_folder(struct loader *loader, struct arena *arena, folder_list *list, const char *path);
/* The same for the target's own names, in a list that lives as long as the loader. */
void add_default_folders(struct loader *loader, const char *names, const char *separators);
bool is_in_default_folder(const struct loader *loader, const char *path);
/* Fills in the folder's places, once. */
void examine_folder(struct loader *loader, struct folder *folder);
/* A folder that is searched often is listed once, which then answers most searches. */
bool folder_lacks(struct loader *loader, struct folder *folder, const char *name);

#endif
