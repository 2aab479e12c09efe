/* What is compiled into a glibc loader, read from the constants in its file. */
#ifndef SYSTEM_GLIBC_H
#define SYSTEM_GLIBC_H

#include "system/loader.h"

bool is_glibc_loader(const struct loader *loader);
/* Fills in its traits and settings. If its file is absent they are the usual ones. */
void read_glibc_loader(struct loader *loader);

#endif
