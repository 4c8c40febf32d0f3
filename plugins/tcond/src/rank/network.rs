//! The ranker: two small layers that correct each candidate's prior, under a softmax over the candidates.
//!
//! The kernels use plain loops, since a closure that is not inlined would lose the vector instructions. Sums run in
//! one order and use no fused multiply-add, so the vector width does not change a result.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use multiversion::multiversion;
use noisyn_plugin::{Host, parallel_each};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Random;

/// The rows of the first layer. A feature is a row in eleven bits, and a strength in five.
pub(super) const ROWS: usize = 2048;
const STRONGEST: f32 = 31.0;
const FIRST: usize = 96;
const SECOND: usize = 32;
const EPOCHS: usize = 5;
/// A small corpus is gone through more often, to take about this many steps.
const FEWEST_STEPS: usize = 80;
/// A batch is cut into this many parts, whatever the number of threads.
const PARTS: usize = 4;
const CASES_PER_PART: usize = 48;
const RATE: f32 = 0.006;
const DECAY: f32 = 0.06;

/// The features of one question and its candidates.
#[derive(Clone, Default)]
pub(crate) struct Case {
    features: Vec<u16>,
    /// Where the question's features end, and then each candidate's.
    ends: Vec<u16>,
    log_priors: Vec<f32>,
    answer: usize,
}

impl Case {
    /// Adds strengths from 0 to 1 for the rows from `row` on.
    #[inline]
    pub(super) fn add(&mut self, row: usize, strengths: impl IntoIterator<Item = f32>) {
        for (row, strength) in (row as u16..).zip(strengths) {
            if let steps @ 1.. = (strength * STRONGEST + 0.5) as u16 {
                self.features.push(row << 5 | steps.min(STRONGEST as u16));
            }
        }
    }

    pub(super) fn end_question(&mut self) {
        self.features.reserve(2048);
        self.ends.push(self.features.len() as u16);
    }

    pub(super) fn end_candidate(&mut self, prior: f32) {
        self.ends.push(self.features.len() as u16);
        self.log_priors.push((prior + 1e-5).ln());
    }

    /// Makes it a case to learn from, with this candidate or none of them as the answer.
    pub fn set_answer(&mut self, candidate: Option<usize>) {
        self.answer = candidate.unwrap_or(self.log_priors.len() - 1);
        self.features.shrink_to_fit();
    }

    /// The case with the features of some rows switched off.
    pub fn without(&self, is_dropped: impl Fn(usize) -> bool) -> Self {
        let mask = |&feature: &u16| if is_dropped(usize::from(feature >> 5)) { feature & !31 } else { feature };
        Self { features: self.features.iter().map(mask).collect(), ..self.clone() }
    }

    /// The rows and strengths of the question, for 0, or of a candidate, from 1.
    #[inline(always)]
    fn part(&self, index: usize) -> impl Iterator<Item = (usize, f32)> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        let features = &self.features[start.into()..self.ends[index].into()];
        features.iter().map(|feature| (usize::from(feature >> 5), f32::from(feature & 31) * (1.0 / STRONGEST)))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Network {
    first: [[f32; FIRST]; ROWS],
    second: [[f32; SECOND]; FIRST],
    bias: [f32; SECOND],
    output: [f32; SECOND],
}

#[derive(Clone, Copy)]
struct Activity {
    first: [f32; FIRST],
    second: [f32; SECOND],
    probability: f32,
}

#[inline(always)]
fn add_scaled<const N: usize>(sum: &mut [f32; N], scale: f32, row: &[f32; N]) {
    for lane in 0..N {
        sum[lane] += scale * row[lane];
    }
}

/// `values` where `gates` is above 0, and 0 elsewhere.
#[inline(always)]
fn gated<const N: usize>(mut values: [f32; N], gates: &[f32; N]) -> [f32; N] {
    for lane in 0..N {
        values[lane] = if gates[lane] > 0.0 { values[lane] } else { 0.0 };
    }
    values
}

/// The units above 0, and their number. A loop over all units would be vectorised across them, with slow gathers.
#[inline(always)]
fn active(layer: &[f32; FIRST]) -> ([u8; FIRST], usize) {
    let (mut units, mut count) = ([0; FIRST], 0);
    for (unit, &value) in layer.iter().enumerate() {
        units[count] = unit as u8;
        count += usize::from(value > 0.0);
    }
    (units, count)
}

#[inline(always)]
fn dot(a: &[f32; SECOND], b: &[f32; SECOND]) -> f32 {
    let mut lanes = [0.0; 8];
    for i in 0..8 {
        lanes[i] = (a[i] * b[i] + a[i + 8] * b[i + 8]) + (a[i + 16] * b[i + 16] + a[i + 24] * b[i + 24]);
    }
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn forward(network: &Network, case: &Case, activities: &mut Vec<Activity>) {
    let mut shared = [0.0; FIRST];
    for (row, strength) in case.part(0) {
        add_scaled(&mut shared, strength, &network.first[row]);
    }
    activities.clear();
    for (candidate, log_prior) in case.log_priors.iter().enumerate() {
        let (mut first, mut halves) = (shared, [network.bias, [0.0; SECOND]]);
        for (row, strength) in case.part(candidate + 1) {
            add_scaled(&mut first, strength, &network.first[row]);
        }
        let first = gated(first, &first);
        for unit in (0..FIRST).step_by(2) {
            add_scaled(&mut halves[0], first[unit], &network.second[unit]);
            add_scaled(&mut halves[1], first[unit + 1], &network.second[unit + 1]);
        }
        let [mut second, odd] = halves;
        add_scaled(&mut second, 1.0, &odd);
        let second = gated(second, &second);
        activities.push(Activity { first, second, probability: log_prior + dot(&second, &network.output) });
    }
    let most = activities.iter().map(|activity| activity.probability).fold(f32::MIN, f32::max);
    activities.iter_mut().for_each(|activity| activity.probability = (activity.probability - most).max(-50.0).exp());
    let sum: f32 = activities.iter().map(|activity| activity.probability).sum();
    activities.iter_mut().for_each(|activity| activity.probability /= sum);
}

/// Adds the gradient of the answer's log-loss. Candidates that were all but ruled out are passed over.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn backward(network: &Network, case: &Case, activities: &[Activity], gradient: &mut Network) {
    const NEGLIGIBLE: f32 = 0.004;
    let error = |candidate: usize| activities[candidate].probability - f32::from(u8::from(candidate == case.answer));
    let counts = |candidate: &usize| *candidate != case.answer && error(*candidate) > NEGLIGIBLE;
    // The errors must still add up to 0, or all scores would drift.
    let shortfall: f32 = (0..activities.len()).filter(counts).map(error).sum();
    let errors = (0..activities.len()).filter(counts).map(|candidate| (candidate, error(candidate)));
    let mut shared = [0.0; FIRST];
    for (candidate, error) in errors.chain([(case.answer, -shortfall)]) {
        let Activity { first, second, .. } = &activities[candidate];
        let mut blame = [0.0; SECOND];
        add_scaled(&mut blame, error, &gated(network.output, second));
        add_scaled(&mut gradient.output, error, second);
        add_scaled(&mut gradient.bias, 1.0, &blame);
        let (mut earlier, (units, count)) = ([0.0; FIRST], active(first));
        for unit in units[..count].iter().map(|&unit| usize::from(unit)) {
            add_scaled(&mut gradient.second[unit], first[unit], &blame);
            earlier[unit] = dot(&network.second[unit], &blame);
        }
        for (row, strength) in case.part(candidate + 1) {
            add_scaled(&mut gradient.first[row], strength, &earlier);
        }
        add_scaled(&mut shared, 1.0, &earlier);
    }
    for (row, strength) in case.part(0) {
        add_scaled(&mut gradient.first[row], strength, &shared);
    }
}

/// One step of Adam with weight decay, which also clears the gradients.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn descend(weights: &mut [f32], moments: [&mut [f32]; 2], gradients: [&mut [f32]; PARTS], rate: f32) {
    let ([mean, square], [a, b, c, d]) = (moments, gradients);
    let parts = a.iter_mut().zip(b).zip(c.iter_mut().zip(d));
    for ((weight, (mean, square)), ((a, b), (c, d))) in weights.iter_mut().zip(mean.iter_mut().zip(square)).zip(parts) {
        // The tiny offset keeps idle moments from becoming denormal, which is slow.
        let gradient = (*a + *b) + (*c + *d) + 1e-12;
        (*a, *b, *c, *d) = (0.0, 0.0, 0.0, 0.0);
        *mean += 0.1 * (gradient - *mean);
        *square += 0.01 * (gradient * gradient - *square);
        *weight -= rate * (*mean / (square.sqrt() + 0.01) + DECAY * *weight);
    }
}

impl Network {
    /// The probability of each candidate, and last that of none of them.
    pub fn probabilities(&self, case: &Case) -> Vec<f32> {
        let mut activities = Vec::new();
        forward(self, case, &mut activities);
        activities.iter().map(|activity| activity.probability).collect()
    }

    /// Learns from cases with answers. It starts out ranking by the priors, so few cases do no harm.
    pub fn learn(cases: &[Case], random: &mut Random, host: &dyn Host) -> Vec<Self> {
        let blank = |count: usize| bytemuck::zeroed_vec::<Self>(count);
        let (mut network, mut moments, mut gradients) = (blank(1), blank(2), blank(PARTS));
        let Self { first, second, .. } = &mut network[0];
        first.as_flattened_mut().iter_mut().for_each(|weight| *weight = random.random_range(-0.1..0.1));
        second.as_flattened_mut().iter_mut().for_each(|weight| *weight = random.random_range(-0.25..0.25));

        let mut order: Vec<_> = cases.iter().collect();
        let batches = order.len().div_ceil(PARTS * CASES_PER_PART);
        let epochs = FEWEST_STEPS.div_ceil(batches.max(1)).clamp(EPOCHS, order.len().max(EPOCHS));
        let steps = epochs * batches;
        let mut step = 0;
        for _ in 0..epochs {
            order.shuffle(random);
            for batch in order.chunks(PARTS * CASES_PER_PART).take_while(|_| !host.should_stop()) {
                parallel_each(host, batch.chunks(CASES_PER_PART).zip(&mut gradients), |(cases, gradient)| {
                    let mut activities = Vec::new();
                    for case in cases {
                        forward(&network[0], case, &mut activities);
                        backward(&network[0], case, &activities, gradient);
                    }
                });
                step += 1;
                let rate = RATE * (step as f32 / 40.0).min(1.0) * (1.0 - step as f32 / (steps + 1) as f32);
                descend(cast_slice_mut(&mut network), numbers(&mut moments), numbers(&mut gradients), rate);
            }
        }
        network
    }

    pub fn bytes(networks: &[Self]) -> &[u8] {
        cast_slice(networks)
    }
}

fn numbers<const N: usize>(networks: &mut [Network]) -> [&mut [f32]; N] {
    let mut each = networks.chunks_mut(1).map(cast_slice_mut);
    std::array::from_fn(|_| each.next().unwrap_or_default())
}
