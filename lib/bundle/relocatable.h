/* Where each file goes in a folder that runs from anywhere. */
#ifndef BUNDLE_RELOCATABLE_H
#define BUNDLE_RELOCATABLE_H

#include "bundle/scenario.h"

struct item *place_program(struct bundle *bundle, const char *name, const struct file *file);
/* An added file that lies near the first program keeps its place relative to the program. */
const char *place_for_added(struct bundle *bundle, const char *source);
/* The item that a module of the source has been given, or NULL. */
struct item *copy_of(struct bundle *bundle, const struct module *module);
void place_library(struct bundle *bundle, const struct request *request);
/* Once all libraries of the process have their places: notes who has to find the module. */
void want_library(struct bundle *bundle, const struct request *request);

#endif
