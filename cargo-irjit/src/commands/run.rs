//! `cargo irjit run`

use crate::failure::keep_going;
use crate::input;
use crate::runner::call;
use crate::runner::entry::{Entry, Port};
use crate::runner::mode::{EntryResult, Mode};
use crate::subject::Invocation;
use crate::value::file::Destinations;
use crate::value::{Tolerance, Value};
use anyhow::{Context, Result};
use irjit_ir::Source;
use irjit_runtime::__private::printing_through_c;

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    invocation: Invocation,
    /// Save the next result in `@x.npy`, `@x.npz` or `@x.npz:name`; after the results come the written arguments
    #[arg(long = "output", value_name = "@FILE", conflicts_with = "split_input_file")]
    outputs: Vec<String>,
    /// Fail unless the next result has this value; after the results come the written arguments
    #[arg(long = "expect", value_name = "VALUE", allow_hyphen_values = true)]
    expectations: Vec<String>,
    /// How far a float may be from an expected `x`: this times `s + |x|`, where `s` is 1, or the
    /// largest expected magnitude if that is less and not 0
    #[arg(long, value_name = "T", default_value = "1e-5")]
    tolerance: Tolerance,
    /// What to print, as in `mlir-runner` [default: follows from the signature]
    #[arg(long, value_name = "MODE")]
    entry_point_result: Option<EntryResult>,
    /// Run each part between `// -----` lines as a file of its own
    #[arg(long)]
    split_input_file: bool,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let (source, name) = self.invocation.subject.read()?;
        let parts = input::parts(source, self.split_input_file);
        keep_going(parts, |source| self.run(&source, name.as_deref()))
    }

    fn run(&self, source: &Source, name: Option<&str>) -> Result<()> {
        let (entry, kernel) = self.invocation.load(source, name)?;
        let mode = self.mode(&entry)?;
        let must_fill = self.entry_point_result == Some(EntryResult::Memrefs);
        let arguments = self.invocation.arguments(&entry, must_fill)?;
        let expectations = self.read_expectations(&entry)?;
        let destinations = self.destinations(&entry)?;
        let argument_types: Vec<_> = arguments.iter().map(|value| value.ty).collect();
        let result_types = entry.result_types(&arguments);

        let call = || {
            let mut arguments = call::lend(&kernel, &entry, arguments)?;
            call::compile(&kernel)?;
            let results = call::take(&entry.results, &result_types, kernel.call(&mut arguments)?)?;
            let arguments = call::take(&entry.params, &argument_types, arguments)?;
            mode.print(&arguments, &results).map(|()| (arguments, results))
        };
        // Scripts written for `mlir-runner` expect its result ahead of buffered output.
        let is_runners = self.entry_point_result.is_some() && matches!(mode, Mode::Scalar(_));
        let (arguments, results) = if is_runners { printing_through_c(call) } else { call() }?;

        let written = entry.params.iter().zip(&arguments).filter(|(param, _)| param.is_written);
        let outputs: Vec<(&Port, &Value)> =
            entry.results.iter().zip(&results).chain(written).collect();
        destinations.save(outputs.iter().map(|&(_, value)| value))?;
        keep_going(expectations.into_iter().zip(outputs), |(expected, (port, value))| {
            let verdict = value.compare(expected, self.tolerance);
            verdict.with_context(|| format!("{} of `{}` is wrong", port.name, entry.symbol))
        })
    }

    fn mode(&self, entry: &Entry) -> Result<Mode> {
        if let Some(result) = self.entry_point_result {
            return Mode::asked(result, entry);
        }
        // Arrays that are saved or compared are often too large to read.
        let is_taken = !self.outputs.is_empty() || !self.expectations.is_empty();
        Ok(match Mode::inferred(entry, !self.invocation.inputs.is_empty()) {
            Mode::Memrefs if is_taken => Mode::Void,
            mode => mode,
        })
    }

    fn destinations(&self, entry: &Entry) -> Result<Destinations> {
        let mut destinations = Destinations::default();
        for (place, port) in self.outputs.iter().zip(entry.outputs()) {
            destinations.add(place.strip_prefix('@').unwrap_or(place), port.ty).map_err(
                |error| entry.misuse(error.context(format!("wrong `--output` for {}", port.name))),
            )?;
        }
        Ok(destinations)
    }

    /// Also checks the number of `--output`s, so that no mistake shows only after a long run.
    fn read_expectations(&self, entry: &Entry) -> Result<Vec<Value>> {
        let available = entry.outputs().count();
        for (flag, given) in [("output", self.outputs.len()), ("expect", self.expectations.len())] {
            if given > available {
                return Err(entry.misuse(format!(
                    "too many `--{flag}`s: got {given}, but the results and written arguments of \
                     `{}` number {available}",
                    entry.symbol
                )));
            }
        }
        let read = |((text, port), seed): ((&String, &Port), u64)| {
            Value::parse(text, port.ty, seed).map_err(|error| {
                entry.misuse(error.context(format!("wrong `--expect` for {}", port.name)))
            })
        };
        self.expectations.iter().zip(entry.outputs()).zip(0..).map(read).collect()
    }
}
