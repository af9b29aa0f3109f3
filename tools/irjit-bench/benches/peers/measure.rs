//! Checks what contenders compute, and times them in turns.

use crate::data::{Array, Data, Kind, Number};
use anyhow::{Result, bail};
use irjit::half::{bf16, f16};
use std::time::Instant;

/// Turns that each contender gets, so that a change in the machine's speed reaches them all.
const ROUNDS: usize = 12;
const TURN_SECONDS: f64 = 0.02;
/// Few long calls go undisturbed, so a turn may run this long to get so many samples.
const LONG_TURN_SECONDS: f64 = 0.07;
const SAMPLES: usize = 3;
/// The least time between two readings of the clock.
const BATCH_SECONDS: f64 = 0.0003;
/// A contender that is this many times slower than another gets no further turns.
const HOPELESS: f64 = 10.0;

/// One way to run a case.
pub trait Contender {
    /// The seconds that so many calls take.
    fn time(&mut self, data: &mut Data, calls: usize) -> Result<f64>;

    /// Makes one call, and leaves its result in the data's output.
    fn solve(&mut self, data: &mut Data) -> Result<()> {
        self.time(data, 1).map(drop)
    }
}

impl<F: FnMut(&mut Data)> Contender for F {
    fn time(&mut self, data: &mut Data, calls: usize) -> Result<f64> {
        seconds(calls, || {
            self(data);
            Ok(())
        })
    }
}

pub fn seconds(calls: usize, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    (0..calls).try_for_each(|_| call())?;
    Ok(start.elapsed().as_secs_f64())
}

/// The CPU time of a call, on all of the process's threads.
pub fn cpu_seconds(call: impl FnOnce() -> Result<()>) -> Result<f64> {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it writes only `time`.
        unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
        time.tv_sec as f64 + 1e-9 * time.tv_nsec as f64
    };
    let start = now();
    call()?;
    Ok(now() - start)
}

/// The least seconds per call of each contender.
pub fn race(data: &mut Data, contenders: &mut [&mut dyn Contender]) -> Result<Vec<f64>> {
    let mut best = vec![f64::INFINITY; contenders.len()];
    for round in 0..ROUNDS {
        let leader = best.iter().copied().fold(f64::INFINITY, f64::min);
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            if round > 0 && *best > TURN_SECONDS.max(HOPELESS * leader) {
                continue;
            }
            let (mut spent, mut samples) = (0.0, 0);
            while spent < TURN_SECONDS || (samples < SAMPLES && spent < LONG_TURN_SECONDS) {
                let calls = (BATCH_SECONDS / *best).clamp(1.0, 1e6).ceil() as usize;
                let seconds = contender.time(data, calls)?;
                *best = best.min(seconds / calls as f64);
                spent += seconds;
                samples += 1;
            }
        }
    }
    Ok(best)
}

/// What is forgiven in a result, beyond the rounding errors of its type.
#[derive(Clone, Copy)]
pub struct Slack {
    /// The share of the elements that may be wrong.
    pub wrong_share: f64,
    /// How many times the usual error an element may have.
    pub error_factor: f64,
}

impl Slack {
    pub const NONE: Self = Self { wrong_share: 0.0, error_factor: 1.0 };
}

/// What a case's output holds before a call, and what it must hold after.
pub struct Answer {
    before: Vec<u8>,
    after: Vec<f64>,
}

impl Answer {
    pub fn new(data: &mut Data, reference: crate::plain::Kernel) -> Self {
        let before = data.output.bytes().to_vec();
        reference(data);
        let answer = Self { before, after: numbers(&data.output) };
        answer.reset(data);
        answer
    }

    fn reset(&self, data: &mut Data) {
        data.output.bytes_mut().copy_from_slice(&self.before);
    }

    pub fn check(
        &self,
        data: &mut Data,
        contender: &mut dyn Contender,
        slack: Slack,
    ) -> Result<()> {
        // A peer may have tried its ways on the data.
        self.reset(data);
        contender.solve(data)?;
        let found = numbers(&data.output);
        self.reset(data);
        let largest = self.after.iter().fold(0.0, |largest, it| it.abs().max(largest));
        let error = match data.output.kind() {
            Kind::F32 => 2e-5,
            Kind::F64 => 1e-13,
            _ => 0.0,
        };
        let tolerance = slack.error_factor * error * largest;
        let is_right = |at: usize| (found[at] - self.after[at]).abs() <= tolerance;
        let wrong: Vec<_> = (0..found.len()).filter(|&at| !is_right(at)).collect();
        if wrong.len() as f64 > slack.wrong_share * found.len() as f64 {
            let (count, at) = (wrong.len(), wrong[0]);
            bail!(
                "{count} elements are wrong; number {at} is {}, not {}",
                found[at],
                self.after[at]
            );
        }
        Ok(())
    }
}

fn numbers(array: &Array) -> Vec<f64> {
    fn widened<T: Number + Into<f64>>(array: &Array) -> Vec<f64> {
        array.get::<T>().iter().map(|&it| it.into()).collect()
    }
    match array.kind() {
        Kind::F16 => widened::<f16>(array),
        Kind::Bf16 => widened::<bf16>(array),
        Kind::F32 => widened::<f32>(array),
        Kind::F64 => widened::<f64>(array),
        Kind::I8 => widened::<i8>(array),
        Kind::U8 => widened::<u8>(array),
        Kind::I32 => widened::<i32>(array),
        Kind::I64 => array.get::<i64>().iter().map(|&it| it as f64).collect(),
    }
}
