//! `cargo irjit bench`

use crate::output;
use crate::runner::call;
use crate::subject::Invocation;
use anyhow::Result;
use irjit_abi::trap::Position;
use irjit_ir::Source;
use irjit_runtime::__private::sample_lines;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Calls are timed in batches that last this long, so that reading the clock costs nothing.
const BATCH_TIME: Duration = Duration::from_micros(100);

/// However slow the kernel, the median is of at least this many batches.
const MIN_BATCHES: usize = 3;

/// The most lines that a profile lists.
const MOST_LINES: usize = 40;

#[derive(clap::Args)]
pub struct Bench {
    #[command(flatten)]
    invocation: Invocation,
    /// How long to keep calling
    #[arg(long, value_name = "SECONDS", default_value = "0.5", value_parser = seconds)]
    time: Duration,
    /// List the lines of the source that take the time
    #[arg(long)]
    profile: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Bench {
    pub fn execute(mut self) -> Result<()> {
        self.invocation.subject.codegen.is_profiled = self.profile;
        let (source, name) = self.invocation.subject.read()?;
        let start = Instant::now();
        let (entry, kernel) = self.invocation.load(&source, name.as_deref())?;
        let loading = start.elapsed();
        let mut arguments = call::lend(&kernel, &entry, self.invocation.arguments(&entry, false)?)?;
        let start = Instant::now();
        call::compile(&kernel)?;
        let loading = loading + start.elapsed();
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
        let mut time_batches = || -> Result<Vec<f64>> {
            let (start, mut times) = (Instant::now(), Vec::new());
            while times.len() < MIN_BATCHES || start.elapsed() < self.time {
                times.push(time_batch(batch)?.as_secs_f64() / f64::from(batch));
            }
            Ok(times)
        };
        let (times, samples) = if self.profile {
            sample_lines(time_batches)?
        } else {
            (time_batches(), BTreeMap::new())
        };
        let mut times = times?;
        times.sort_by(f64::total_cmp);
        output::print(format_args!(
            "{}: min {}, median {} per call ({} calls; the first, with compiling, took {})",
            entry.symbol,
            with_unit(times[0]),
            with_unit(times[times.len() / 2]),
            times.len() * batch as usize,
            with_unit(first_call.as_secs_f64())
        ))?;
        if self.profile {
            print_profile(&source, samples, times.iter().sum::<f64>() / times.len() as f64)?;
        }
        Ok(())
    }
}

/// Lists the lines with the most samples, and their parts of a call that takes `seconds`.
fn print_profile(source: &Source, samples: BTreeMap<u32, usize>, seconds: f64) -> Result<()> {
    let total: usize = samples.values().sum();
    if total == 0 {
        return output::print("no sample fell in a loop, a call or an allocation");
    }
    let texts: Vec<&str> = source.text().lines().collect();
    let (origin, mut lines) = (source.origin(), Vec::from_iter(samples));
    lines.sort_by_key(|&(_, count)| Reverse(count));
    let (listed, rest) = lines.split_at(lines.len().min(MOST_LINES));
    let share = |count: usize| {
        let share = count as f64 / total as f64;
        format!("{:>5.1}% {:>10}", 100.0 * share, with_unit(seconds * share))
    };
    output::print_with(|out| {
        writeln!(
            out,
            "\n share   per call   line  ({} of {})",
            output::count(total, "sample"),
            source.name()
        )?;
        for &(line, count) in listed {
            let text = texts.get(line as usize - 1).map_or(String::new(), |text| abridged(text));
            let (_, written) = origin.locate(Position { line, column: 1 });
            writeln!(out, "{} {:>6}  {text}", share(count), written.line)?;
        }
        if !rest.is_empty() {
            let count = rest.iter().map(|&(_, count)| count).sum();
            writeln!(
                out,
                "{} {:>6}  {}",
                share(count),
                "",
                output::count(rest.len(), "other line")
            )?;
        }
        Ok(())
    })
}

/// The start of a line, which names its op, and the end, which has its types.
fn abridged(line: &str) -> String {
    const KEPT: usize = 44;
    let letters: Vec<char> = line.trim().chars().collect();
    if letters.len() <= 2 * KEPT + 3 {
        return String::from_iter(letters);
    }
    let [start, end] = [&letters[..KEPT], &letters[letters.len() - KEPT..]].map(String::from_iter);
    format!("{start} … {end}")
}

/// A time in the unit that suits it.
fn with_unit(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
    format!("{:.2} {unit}", seconds / scale)
}
