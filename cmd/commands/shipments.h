/* Which operands are judged together, and on which target. */
#ifndef COMMANDS_SHIPMENTS_H
#define COMMANDS_SHIPMENTS_H

#include "commands/commands.h"

/*
 * Files, folders and plain archives are one shipment. So is each wheel, conda package and image,
 * and so are system packages that can be installed together.
 */
struct shipment {
    enum eltool_package_kind kind;
    struct operands operands;
    struct strings packages; /* the real paths of those that the operands lie in */
    bool was_found;          /* in a folder, and not named */
    struct name_set files;   /* that its packages install */
    struct strings file_names;
};

struct shipments {
    struct eltool_target *target; /* keeps the packages open */
    struct shipment **items;
    size_t count;
    size_t started; /* those that take no more operands */
};

void add_to_shipments(struct shipments *shipments, const struct input *operand);
/* For a file in a folder that is named, if it is a package that is usually shipped by itself. */
void add_if_package(struct shipments *shipments, const char *path);
void release_shipments(struct shipments *shipments);

#endif
