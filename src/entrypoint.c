#include <R_ext/Rdynload.h>
#include <R_ext/Utils.h>
#include <Rinternals.h>

void R_init_coevrs_extendr(DllInfo *dll);
void register_extendr_panic_hook(void);

void R_init_coevrs(DllInfo *dll) {
  register_extendr_panic_hook();
  R_init_coevrs_extendr(dll);
}

static void check_interrupt(void *unused) { R_CheckUserInterrupt(); }

/* R_CheckUserInterrupt() jumps, and must not jump over Rust's frames. */
int coevrs_interrupt_pending(void) { return !R_ToplevelExec(check_interrupt, NULL); }
