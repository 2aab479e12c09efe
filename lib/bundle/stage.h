/*
 * The work folder, on the file system of the output. The signals that would end the program wait
 * until the folder has been removed.
 */
#ifndef BUNDLE_STAGE_H
#define BUNDLE_STAGE_H

#include "bundle/bundle.h"

/* The path of a new entry in the folder, or NULL. */
const char *new_staged_path(struct bundle *bundle);
/* For such an entry. Gives a descriptor, or -1. */
int create_staged_file(struct bundle *bundle, const char *path, mode_t mode);
bool find_staged_file(struct bundle *bundle, const char *path, struct file *file);
/* A file with these bytes. */
bool stage_bytes(struct bundle *bundle, struct span bytes, struct file *file);
void remove_stage(struct bundle *bundle);

/* A held signal that has come is a failure. */
bool is_interrupted(struct bundle *bundle);
/* For a call that has failed with errno while the output was made. Gives false. */
bool fail_to_write(struct bundle *bundle);

/* Hands all of a file to `put`, piece by piece. */
typedef bool piece_taker(struct bundle *bundle, void *data, struct span piece);
bool read_pieces(struct bundle *bundle, const struct file *file, piece_taker *put, void *data);
/* To a new file in the work folder. */
bool copy_file(struct bundle *bundle, const struct file *file, const char *path, mode_t mode);

#endif
