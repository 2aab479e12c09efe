/* The steps that make a bundle. make.c has their order. */
#ifndef BUNDLE_STEPS_H
#define BUNDLE_STEPS_H

#include "bundle/scenario.h"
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
/* search_lists.c. Whether the new cache, which names one file alone, will find the library. */
bool keep_findable(struct bundle *bundle, const struct loader *loader,
                   const struct request *request);
/* Adds the caches and lists of folders that are needed. */
void make_search_lists(struct bundle *bundle);

/* hints.c. What a module may need and a bundle cannot hold. The scopes must be open. */
void collect_hints(const struct selection *selection, struct module *module);
void finish_hints(struct bundle *bundle);

/* data.c. What --add could take for a module, and at the end the hints at that. */
void collect_named_paths(const struct selection *selection, const struct module *module);
void hint_at_named_paths(struct bundle *bundle);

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

/* ---- judge.c: whether a program or plugin loads at the source, with what may be bundled ---- */

enum {
    MOST_SYMBOLS_NAMED = 6 /* in one note */
};

/* Whether nothing stops the last load of the process. Damage makes the process fail. */
bool last_load_works(struct selection *selection);
/* The same, with a note of that kind for each thing that does. */
bool judge_last_load(struct selection *selection, enum eltool_bundle_note_kind kind);
/* For a program that starts: a fault for the symbols that it will stop at. */
void judge_symbols(struct selection *selection);

#endif
