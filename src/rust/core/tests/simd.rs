//! Vector functions against the standard library's, at every width of the host.

use coevrs_core::rng::stream;
use coevrs_core::simd::{Simd, Width, WithSimd, V};
use rand::Rng;

struct Compare;

impl WithSimd for Compare {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let rng = &mut stream(1, 0);
        for _ in 0..2000 {
            let draw = |_| rng.gen_range(-7.0..7.0) * 10f64.powi(rng.gen_range(-12..3));
            let values: Vec<f64> = (0..V::<S>::LANES).map(draw).collect();
            let x = V::load(simd, &values);
            let y = x.exp();
            for (lane, (a, b)) in values.iter().zip(y.lanes()).enumerate() {
                let close = |got: V<S>, want: f64| {
                    let got = got.lanes()[lane];
                    assert!((got - want).abs() <= 1e-15 * want.abs(), "{got} {want}");
                };
                close(y, a.exp());
                close((-x.abs()).exp_m1(), (-a.abs()).exp_m1());
                close(y.ln(), b.ln());
                assert!((1.0..2.0).contains(&(y * y.unit_scale()).lanes()[lane]));
                close(y.unit_scale(), (-y.exponent().lanes()[lane]).exp2());
            }
        }
    }
}

#[test]
fn functions_match_the_standard_library() {
    for width in Width::available() {
        width.dispatch(Compare);
    }
}
