//! The instruction sets of this host.

use pulp::Arch;

use super::dispatch::run;
use super::{Simd, WithSimd};

/// An instruction set that this host can run.
#[derive(Debug, Clone, Copy)]
pub struct Width {
    name: &'static str,
    arch: Arch,
}

impl Width {
    /// Every instruction set of this host, the widest first.
    pub fn available() -> Vec<Width> {
        let candidates = [
            #[cfg(all(target_arch = "x86_64", feature = "avx512"))]
            ("avx512", pulp::x86::V4::try_new().map(Arch::V4)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", pulp::x86::V3::try_new().map(Arch::V3)),
            #[cfg(target_arch = "aarch64")]
            ("neon", pulp::aarch64::Neon::try_new().map(Arch::Neon)),
            ("scalar", Some(Arch::Scalar)),
        ];
        candidates
            .into_iter()
            .filter_map(|(name, arch)| Some(Width { name, arch: arch? }))
            .collect()
    }

    pub fn widest() -> Width {
        Self::available()[0]
    }

    pub fn named(name: &str) -> Option<Width> {
        Self::available().into_iter().find(|w| w.name == name)
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// How many `f64` one vector holds.
    pub fn lanes(self) -> usize {
        struct Lanes;
        impl WithSimd for Lanes {
            type Output = usize;
            fn with_simd<S: Simd>(self, _: S) -> usize {
                S::F64_LANES
            }
        }
        self.dispatch(Lanes)
    }

    /// Runs `kernel`, compiled for this instruction set.
    #[inline(always)]
    pub fn dispatch<K: WithSimd>(self, kernel: K) -> K::Output {
        match self.arch {
            #[cfg(all(target_arch = "x86_64", feature = "avx512"))]
            Arch::V4(simd) => run(simd, kernel),
            #[cfg(target_arch = "x86_64")]
            Arch::V3(simd) => run(simd, kernel),
            #[cfg(target_arch = "aarch64")]
            Arch::Neon(simd) => run(simd, kernel),
            _ => run(pulp::Scalar, kernel),
        }
    }

    pub(crate) fn arch(self) -> Arch {
        self.arch
    }
}

/// The bound makes the closure `FnOnce`; any other kind is called through a shim, not inlined.
#[inline(always)]
pub(crate) fn call_on<S: Simd, T>(simd: S, kernel: impl FnOnce() -> T) -> T {
    simd.vectorize(kernel)
}

/// `vectorised!(width, |simd| expression)`: [`Width::dispatch`] without a struct for the kernel.
macro_rules! vectorised {
    ($width:expr, |$simd:ident| $body:expr) => {
        match $width.arch() {
            #[cfg(all(target_arch = "x86_64", feature = "avx512"))]
            pulp::Arch::V4($simd) => $crate::simd::vectorised!(@on $simd, $body),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => $crate::simd::vectorised!(@on $simd, $body),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => $crate::simd::vectorised!(@on $simd, $body),
            _ => {
                let $simd = pulp::Scalar::new();
                $crate::simd::vectorised!(@on $simd, $body)
            }
        }
    };
    (@on $simd:ident, $body:expr) => {
        $crate::simd::call_on($simd, #[inline(always)] || $body)
    };
}
pub(crate) use vectorised;
