/* The file systems that the kernel holds: this machine's, and any folder of it. */
#ifndef FS_FOLDER_H
#define FS_FOLDER_H

#include "fs/fs.h"

/* The paths are absolute, or start at the working directory. */
extern const struct fs *const machine_fs;

/* The paths are relative, and start at that folder. Gives 0 or an errno value. */
int open_folder_fs(struct arena *arena, const char *path, const struct fs **fs);

#endif
