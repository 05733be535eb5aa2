// Response curves for utility AI. Each maps a number to a score from 0.0 to 1.0.

fn clamp(x, low, high) { min(max(x.to_float(), low.to_float()), high.to_float()) }

// A straight line from 0.0 at `from` to 1.0 at `to`. It falls if `to` is the lower.
fn linear(x, from, to) { clamp((x.to_float() - from.to_float()) / (to.to_float() - from.to_float()), 0.0, 1.0) }

fn power(x, from, to, exponent) { linear(x, from, to) ** exponent.to_float() }

fn smoothstep(x, from, to) {
    let t = linear(x, from, to);
    t * t * (3.0 - 2.0 * t)
}

// 0.5 at `middle`. It falls if `steepness` is negative.
fn logistic(x, middle, steepness) { 1.0 / (1.0 + exp(steepness.to_float() * (middle.to_float() - x.to_float()))) }

// 1.0 at `middle`, and about 0.37 at `width` from there.
fn bell(x, middle, width) {
    let t = (x.to_float() - middle.to_float()) / width.to_float();
    exp(-t * t)
}
