/* The steps that make a bundle. make.c has their order. */
#ifndef BUNDLE_STEPS_H
#define BUNDLE_STEPS_H

#include "bundle/selection.h"

/* added.c. The files and folders of --add, and what their links lead to. */
void take_added(struct bundle *bundle);

/* programs.c. After what is added, since a program that is among that stays there. */
void take_programs(struct bundle *bundle);
/* Judges each program, and makes its scenario. */
void add_program_scenarios(struct bundle *bundle);
/* plugins.c. The same for the ELF files that were added. */
void add_plugin_scenarios(struct bundle *bundle);
/* runtime.c. Adds a call for each library that is probably opened, loads, and is not left out. */
void add_runtime_calls(struct bundle *bundle, struct scenario *scenario);

/* libraries.c. Puts the libraries of each scenario into the bundle. */
void take_libraries(struct bundle *bundle);
/* hints.c. What a module may need and a bundle cannot hold. The scopes must be open. */
void collect_hints(const struct selection *selection, struct module *module);
void finish_hints(struct bundle *bundle);

/* edit.c. Sets the search paths of the copies in a relocatable folder. */
void edit_copies(struct bundle *bundle);
/* patchelf.c. One edit, since some releases spoil a file with two. NULL ends the options. */
void run_patchelf(struct bundle *bundle, struct item *item, const char *const *options);

/* proof.c. Models the bundle as it will be written, and compares that with the source. */
void prove(struct bundle *bundle);
/* unchanged.c. What an edit has changed in code or data, in words that follow a name; or NULL. */
const char *damage_by_edit(struct bundle *bundle, struct object *before, struct object *after);

/* output.c. Before the work: refuses an output that is in use, and finds its real path. */
bool claim_output(struct bundle *bundle);
/* The folder or tar appears whole or not at all. */
void write_output(struct bundle *bundle, item_list items);

#endif
