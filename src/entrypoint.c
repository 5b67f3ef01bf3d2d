#include <setjmp.h>

#include <R_ext/Rdynload.h>
#include <R_ext/Utils.h>
#include <Rinternals.h>

void R_init_coevrs_extendr(DllInfo *dll);
void register_extendr_panic_hook(void);

/* R leaves a call by a jump: on Ctrl-C, at a time limit, or to a handler. No jump may cross Rust's
   frames, so coevrs_poll() holds it back, and coevrs_resume() lets it go on once Rust has ended. */
static SEXP jump;
static int jump_is_held = 0;

struct progress {
  SEXP show;
  double done, total;
};

static SEXP show_progress(void *data) {
  struct progress *progress = data;
  R_CheckUserInterrupt();
  SEXP done = PROTECT(Rf_ScalarReal(progress->done));
  SEXP total = PROTECT(Rf_ScalarReal(progress->total));
  Rf_eval(PROTECT(Rf_lang3(progress->show, done, total)), R_BaseEnv);
  UNPROTECT(3);
  return R_NilValue;
}

static void hold_jump(void *back, Rboolean jumping) {
  if (jumping) longjmp(*(jmp_buf *)back, 1);
}

/* Calls show(done, total), and returns whether R wants to leave. */
int coevrs_poll(SEXP show, double done, double total) {
  struct progress progress = {show, done, total};
  jmp_buf back;
  if (setjmp(back)) return jump_is_held = 1;
  R_UnwindProtect(show_progress, &progress, hold_jump, &back, jump);
  return jump_is_held = 0;
}

static SEXP coevrs_resume(SEXP unused) {
  if (jump_is_held) {
    jump_is_held = 0;
    R_ContinueUnwind(jump);
  }
  return R_NilValue;
}

void R_init_coevrs(DllInfo *dll) {
  /* extendr fills the table for .Call(), so this goes in the one for .External(). */
  static const R_ExternalMethodDef routines[] = {
      {"coevrs_resume", (DL_FUNC)&coevrs_resume, 0}, {NULL, NULL, 0}};
  R_registerRoutines(dll, NULL, NULL, NULL, routines);
  jump = R_MakeUnwindCont();
  R_PreserveObject(jump);
  register_extendr_panic_hook();
  R_init_coevrs_extendr(dll);
}
