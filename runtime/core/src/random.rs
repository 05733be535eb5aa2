//! Random numbers without hidden state: each is a hash of who draws it, and when.

use crate::leaves::Call;
use crate::state::Moment;

/// One SplitMix64 step over both words.
#[inline]
pub fn mix(state: u64, word: u64) -> u64 {
    let mut z = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The seed of one agent in a run.
pub fn agent_seed(run_seed: u64, agent: usize) -> u64 {
    mix(mix(0, run_seed), agent as u64)
}

/// The stream of the node instance with this name.
pub fn stream(name: &str) -> u64 {
    name.bytes().fold(0, |state, byte| mix(state, byte.into()))
}

/// The draw number `place` of a call, in `0.0..1.0`.
pub fn draw(moment: Moment, stream: u64, call: Call, index: u32) -> f64 {
    let site = (call as u64) << 32 | u64::from(index);
    unit(mix(mix(mix(moment.seed, stream), moment.tick), site))
}

/// Random bits as a number in `0.0..1.0`.
pub fn unit(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}
