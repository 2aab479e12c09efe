/* Libraries without code, made in memory for the system's loader. They need /proc. */
#ifndef EXEC_COPY_MEMFD_LIBRARY_H
#define EXEC_COPY_MEMFD_LIBRARY_H

#include "exec/exec.h"

struct memfd_contents {
    struct arena arena;
    LIST(Elf64_Dyn) entries;
    LIST(char) strings;
    uint64_t alignment;            /* of the load bias; 0 stands for a page */
    const struct eltool_step *tls; /* may be NULL */
    const void *tls_image;
    bool is_tls_static;
    const char *ifunc_name; /* of the library's only export, or NULL */
    void *(*resolver)(void);
};

void add_dynamic_string(struct memfd_contents *contents, int64_t tag, const char *text);
/* Releases the contents. After a failure dlerror may tell why. */
bool open_memfd_library(struct memfd_library *library, struct memfd_contents *contents);
void close_memfd_library(struct memfd_library *library);
/* The offset of the library's TLS block from the thread pointer. */
uint64_t memfd_tls_offset(const struct memfd_library *library);
/* Whether a message of dlerror is about a memfd library itself. */
bool is_about_memfd_library(const char *message);

#endif
