/* Libraries without code, made in memory for the system's loader. They need /proc. */
#ifndef EXEC_COPY_MEMFD_LIBRARY_H
#define EXEC_COPY_MEMFD_LIBRARY_H

#include "exec/exec.h"

struct stub_contents {
    struct arena arena;
    LIST(Elf64_Dyn) entries;
    LIST(char) strings;
    const struct eltool_step *tls; /* a block to be placed in the static TLS, or NULL */
    const void *tls_image;
};

void add_stub_text(struct stub_contents *contents, int64_t tag, const char *text);
/* Releases the contents. If it fails, dlerror may tell why. */
bool open_stub(struct stub *stub, struct stub_contents *contents);
void close_stub(struct stub *stub);
/* The offset of its TLS block from the thread pointer. */
uint64_t tls_block_of_stub(const struct stub *stub);
/* Whether a message of dlerror is about a stub itself. */
bool is_about_stub(const char *message);

#endif
