//! The weights of uniformisation: exp(Qt) = Σ_k Poisson(k; μt) (I + Q/μ)^k (Jensen 1953).

const TAIL: f64 = 1e-11;

/// Fills `weights` with Poisson(k; `mean`) for k = 0, 1, ...
///
/// The series runs `jumps` terms past its tail, so that a transition which needs that many jumps
/// keeps its relative accuracy however improbable it is. `mean` must be under 700.
pub fn poisson_weights(mean: f64, jumps: usize, weights: &mut Vec<f64>) {
    weights.clear();
    let mut weight = (-mean).exp();
    let mut past_tail = 0;
    loop {
        weights.push(weight);
        let k = weights.len() as f64;
        weight *= mean / k;
        if weight < TAIL && k > mean {
            past_tail += 1;
            if past_tail > jumps {
                return;
            }
        }
    }
}
