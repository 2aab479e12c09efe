/* Where output ends up. A failed write ends the program with status 2. */
#ifndef OUTPUT_SINK_H
#define OUTPUT_SINK_H

#include "output/buffer.h"
#include "output/descriptor.h"

/* Both empty the buffer. */
void write_to_stdout(struct buffer *buffer);
void write_to_stderr(struct buffer *buffer);

/*
 * For every option that names a file to write; NULL or "-" is standard output. The file is replaced
 * whole or not at all, and never if it is an ELF file or a static archive. Ask output_is_allowed
 * before the work, and call save_output when no other thread runs. Both report their own failure.
 */
bool output_is_allowed(const char *path);
bool save_output(const char *path, struct buffer *contents);
/* Whether saving would put an end to a file that exists. */
bool output_is_replaced(const char *path);

/* A line for standard error: "eltool: PATH: MESSAGE". The path may be NULL. */
void put_message(struct buffer *buffer, const char *path, const char *message);
__attribute__((format(printf, 2, 3))) void complain(const char *path, const char *format, ...);

#endif
