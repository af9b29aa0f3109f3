//! The times of a stage's steps, which `IRJIT_LOG` shows.

use crate::Unit;
use crate::pass::{Job, Outcome};
use std::io::Write;
use std::time::{Duration, Instant};

pub(crate) struct Stopwatch {
    start: Instant,
    steps: Vec<(&'static str, Outcome)>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { start: Instant::now(), steps: Vec::new() }
    }

    pub fn record(&mut self, name: &'static str, outcome: Outcome) {
        self.steps.push((name, outcome));
    }

    /// Ends a step that has had all the time since the one before it.
    pub fn lap(&mut self, name: &'static str) {
        let before: Duration = self.steps.iter().map(|(_, outcome)| outcome.time).sum();
        self.record(name, Outcome { changed: true, time: self.start.elapsed() - before });
    }

    pub fn log(&self, stage: &str, job: &Job) {
        if !job.options.settings.log {
            return;
        }
        let unit = match job.unit {
            Unit::Entry(symbol) => format!("`{symbol}`"),
            Unit::Library => "library".to_owned(),
        };
        let mut text = format!("irjit: {unit}: stage {stage}: {:.1?}\n", self.start.elapsed());
        for (name, Outcome { changed, time }) in &self.steps {
            let (time, note) = (format!("{time:.1?}"), if *changed { "  changed" } else { "" });
            text += &format!("irjit:     {name:<24}{time:>9}{note}\n");
        }
        // One write keeps the lines together among other threads'. A log that fails is no error.
        let _ = std::io::stderr().write_all(text.as_bytes());
    }
}
