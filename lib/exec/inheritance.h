/* What a child has from fork, and would not have after exec. */
#ifndef EXEC_INHERITANCE_H
#define EXEC_INHERITANCE_H

/* Gives up the parent's signal handlers, exit handlers and buffered output. */
void drop_inheritance(void);
/* As fflush(NULL), but passes over a stream that another thread has locked. */
void flush_streams(void);

#endif
