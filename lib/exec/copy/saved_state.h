/* Calling C from where the caller expects its registers to stay as they are. */
#ifndef EXEC_COPY_SAVED_STATE_H
#define EXEC_COPY_SAVED_STATE_H

/*
 * For assembly only. Calls the function in rax with the argument in rdi, at any alignment of the
 * stack. The result is in rax, and of the other registers only rcx, rsi and rdi change.
 */
__attribute__((visibility("hidden"))) void call_with_saved_state(void);
/* Must precede the first such call. */
void prepare_to_save_state(void);

#endif
