/* TLS descriptors for the copies. */
#ifndef EXEC_DESCRIPTOR_H
#define EXEC_DESCRIPTOR_H

#include <stdint.h>

/* The first word of one whose second points to a struct tls_index. */
uint64_t tls_descriptor_function(void);

#endif
