//! The machine and the R session: threads, vector widths, progress and interrupts.

use std::io::Write;

use coevrs_core::error::Result;
use coevrs_core::run::Run;
use coevrs_core::simd::Width;
use extendr_api::prelude::*;

use crate::convert::field;

extern "C" {
    fn coevrs_interrupt_pending() -> std::ffi::c_int;
}

/// The instruction set that `with_run()` chose.
pub fn width(run: &List) -> Width {
    Width::named(&field::<String>(run, "simd")).expect("R offers only the host's widths")
}

/// Runs `job` as `with_run()` describes, showing progress and cancelling it on Ctrl-C.
pub fn watch<T: Send>(run: &List, job: impl FnOnce(&Run) -> Result<T> + Send) -> Result<T> {
    let show: Function = field(run, "progress");
    Run::watch(field(run, "threads"), job, |run| {
        let (done, total) = run.progress();
        // SAFETY: this is R's own thread, and the C function stops R's jump.
        let interrupted = unsafe { coevrs_interrupt_pending() } != 0;
        // The bar fails only when Ctrl-C arrives while it is being drawn.
        if interrupted || show.call(pairlist!(done as f64, total as f64)).is_err() {
            run.cancel();
        }
    })
}

#[extendr]
fn rs_widths() -> Vec<&'static str> {
    Width::available().into_iter().map(Width::name).collect()
}

#[extendr]
fn rs_cores() -> i32 {
    std::thread::available_parallelism().map_or(1, |n| n.get() as i32)
}

/// Puts `bytes` at `path` by way of `partial`, whole or not at all, even if the power fails.
/// Returns the system's reason for a failure.
#[extendr]
fn rs_write_whole(bytes: &[u8], partial: &str, path: &str) -> Nullable<String> {
    let write = || {
        let mut file = std::fs::File::create(partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(partial, path)
    };
    write().err().map(|error| error.to_string()).into()
}

extendr_module! {
    mod host;
    fn rs_widths;
    fn rs_cores;
    fn rs_write_whole;
}
