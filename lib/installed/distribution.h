/* What the packages of a system or of a conda environment have installed, and whether that is
 * intact. */
#ifndef INSTALLED_DISTRIBUTION_H
#define INSTALLED_DISTRIBUTION_H

#include "installed/catalog.h"

struct distribution {
    struct catalog catalog; /* has the arena */
    const char *top;
    struct map by_name;  /* the files that are not plainly data */
    struct map digests;  /* by package */
    struct map verdicts; /* by the paths of files, and the names of packages */
};

/* For the root, or for a conda environment if the folder is not NULL. The caller releases the
 * arena. */
void open_distribution(struct distribution *distribution, const struct root *root,
                       const char *environment);

/* NULL if no package has installed the file. */
const struct owned_file *origin_of(struct distribution *distribution, const char *path);
/* A file whose package has noted no digest counts as unchanged. */
bool is_unchanged(struct distribution *distribution, const struct owned_file *file);
/* Reading a whole process would take seconds, so this reads a file only if it is newer than its
 * record. */
bool seems_unchanged(struct distribution *distribution, const struct owned_file *file);
/* Whether a package has installed a file of this name that is no longer there. */
bool has_lost_file(struct distribution *distribution, const char *name);
/* Whether the programs and libraries of a package and of its dependencies are there, and seem
 * unchanged.
 */
bool is_intact_with_dependencies(struct distribution *distribution, struct known_package *package);
bool lacks_dependency(struct distribution *distribution, const struct known_package *package);
/* A suggestion counts too. */
bool lacks_recommendation(struct distribution *distribution, const struct known_package *package);

#endif
