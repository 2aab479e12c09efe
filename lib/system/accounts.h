/* A user of the target, and what the modes of its files allow that user. */
#ifndef SYSTEM_ACCOUNTS_H
#define SYSTEM_ACCOUNTS_H

#include "system/target.h"

struct account {
    uid_t user;
    LIST(gid_t) groups;
};

/*
 * From USER[:GROUP], each a name or a number, as an image gives it. Gives NULL, or else the name
 * that the target does not know.
 */
const char *find_account(struct eltool_target *target, struct arena *arena, const char *text,
                         struct account *account);

/* `right` is S_IROTH or S_IXOTH. */
bool has_right(const struct account *account, const struct file_status *status, mode_t right);
/*
 * The first folder on the way to a file that the user may not enter, or NULL. The way may start at
 * the real path of a folder that has been entered, or that is NULL.
 */
const char *closed_folder(struct eltool_target *target, struct arena *arena,
                          const struct account *account, const char *entered, const char *path);

#endif
