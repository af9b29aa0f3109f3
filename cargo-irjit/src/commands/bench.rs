//! `cargo irjit bench`

use crate::output;
use crate::runner::call;
use crate::subject::Invocation;
use anyhow::Result;
use std::time::{Duration, Instant};

/// Calls are timed in batches that last this long, so that reading the clock costs nothing.
const BATCH_TIME: Duration = Duration::from_micros(100);

/// However slow the kernel, the median is of at least this many batches.
const MIN_BATCHES: usize = 3;

#[derive(clap::Args)]
pub struct Bench {
    #[command(flatten)]
    invocation: Invocation,
    /// How long to keep calling
    #[arg(long, value_name = "SECONDS", default_value = "0.5", value_parser = seconds)]
    time: Duration,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Bench {
    pub fn execute(self) -> Result<()> {
        let (source, name) = self.invocation.subject.read()?;
        let start = Instant::now();
        let (entry, kernel) = self.invocation.load(&source, name.as_deref())?;
        let loading = start.elapsed();
        let mut arguments = call::lend(&kernel, &entry, self.invocation.arguments(&entry, false)?)?;
        let mut prepared = kernel.prepare(&mut arguments)?;
        let mut time_batch = |calls: u32| {
            let start = Instant::now();
            (0..calls).try_for_each(|_| prepared.call()).map(|()| start.elapsed())
        };

        let first_call = loading + time_batch(1)?;
        let mut batch = 1;
        while time_batch(batch)? < BATCH_TIME {
            batch *= 2;
        }
        let (start, mut times) = (Instant::now(), Vec::new());
        while times.len() < MIN_BATCHES || start.elapsed() < self.time {
            times.push(time_batch(batch)?.as_secs_f64() / f64::from(batch));
        }
        times.sort_by(f64::total_cmp);
        output::print(format_args!(
            "{}: min {}, median {} per call ({} calls; the first, with compiling, took {})",
            entry.symbol,
            with_unit(times[0]),
            with_unit(times[times.len() / 2]),
            times.len() * batch as usize,
            with_unit(first_call.as_secs_f64())
        ))
    }
}

/// A time in the unit that suits it.
fn with_unit(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
    format!("{:.2} {unit}", seconds / scale)
}
