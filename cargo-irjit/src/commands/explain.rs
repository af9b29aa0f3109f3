//! `cargo irjit explain`

use crate::output;
use crate::report::{MessageFormat, compiler_error, place};
use crate::runner::entry;
use crate::subject::Subject;
use anyhow::Result;
use irjit_compiler::{DeviceCode, Options, Unit};
use irjit_ir::Program;
use irjit_ir::interface::Kernel;

/// The most characters that are quoted from a line of the IR.
const QUOTED_CHARACTERS: usize = 100;

#[derive(clap::Args)]
#[command(mut_arg("entry", |arg| arg.help("The function to explain [default: each public one]")))]
pub struct Explain {
    #[command(flatten)]
    subject: Subject,
    /// The CPU to compile for, by LLVM's name [default: the host's]
    #[arg(long, value_name = "NAME", env = "IRJIT_CPU")]
    cpu: Option<String>,
}

impl Explain {
    pub fn execute(self) -> Result<()> {
        let (source, name) = self.subject.read()?;
        let program = MessageFormat::Human.load(&source)?;
        let cpu = self.cpu.filter(|name| !name.is_empty());
        let options = Options {
            cpu,
            device_code: DeviceCode::WherePossible,
            ..self.subject.codegen.options()
        };
        let weights = self.subject.weights()?;
        let explain = |kernel: &Kernel| {
            let weights = weights.as_ref().map(|it| kernel.weights_among(|key| it.contains(key)));
            explain(&program, kernel, &Options { weights, ..options.clone() })
        };
        if name.is_some() {
            return explain(entry::choose(&program, name.as_deref())?);
        }
        program.interface.kernels.iter().filter(|kernel| kernel.public).try_for_each(explain)
    }
}

fn explain(program: &Program, kernel: &Kernel, options: &Options) -> Result<()> {
    let source = &program.source;
    let mut remarks = irjit_compiler::explain(program, Unit::Entry(&kernel.symbol), options)
        .map_err(|error| compiler_error(source, error))?;
    // Passes that run twice, and ops that were inlined twice, repeat themselves.
    let mut seen = std::collections::HashSet::new();
    remarks.retain(|(span, text)| seen.insert((span.start, text.clone())));
    remarks.sort_by_key(|(span, _)| span.start);
    output::print_with(|out| {
        let verdict = if remarks.is_empty() { ": nothing to remark on" } else { "" };
        writeln!(out, "@{}{verdict}", kernel.symbol)?;
        for group in remarks.chunk_by(|a, b| a.0.start == b.0.start) {
            let span = group[0].0;
            let line = source.text()[source.line_at(span.start)].trim();
            let quoted: String = line.chars().take(QUOTED_CHARACTERS).collect();
            let ellipsis = if quoted.len() < line.len() { "…" } else { "" };
            writeln!(out, "  {}: {quoted}{ellipsis}", place(source, span))?;
            group.iter().try_for_each(|(_, text)| writeln!(out, "    - {text}"))?;
        }
        Ok(())
    })
}
