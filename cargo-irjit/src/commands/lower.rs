//! `cargo irjit lower`: one file for C or for reading. [`prelower`] serves a workspace.

use super::prelower;
use crate::cli::Codegen;
use crate::failure::usage;
use crate::report::{MessageFormat, compiler_error};
use crate::workspace::Selection;
use crate::{input, output};
use anyhow::Result;
use clap::ArgGroup;
use irjit_abi::platform::Platform;
use irjit_build::targets::{Request, platform_of};
use irjit_compiler::{Emit, Options, Unit};
use irjit_ir::interface::Interface;
use irjit_ir::syntax::{self, Audience};
use irjit_ir::{Diagnostics, Program, Source};
use std::io::IsTerminal;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(group(
    ArgGroup::new("for_a_file")
        .args(["emit", "output", "generic", "level", "convention", "entry", "after", "only"])
        .multiple(true)
        .requires("file")
))]
pub struct Lower {
    /// An MLIR file, or `-` for standard input; without one, the workspace is pre-lowered
    #[arg(conflicts_with = "Selection")]
    file: Option<PathBuf>,
    /// Write nothing, and fail if the pre-lowered code is missing or stale
    #[arg(long, conflicts_with = "file")]
    check: bool,
    /// What to make of the file
    #[arg(long, default_value = "llvm")]
    emit: Form,
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Print MLIR in the generic form
    #[arg(long)]
    generic: bool,
    /// The target to compile for; a workspace keeps its others [default: the manifest's, else the host]
    #[arg(long, value_name = "TRIPLE", value_parser = platform_of)]
    target: Vec<Platform>,
    /// The CPU to compile for, by LLVM's name [default: the host's for a file, else the manifest's, the folder's or the target's levels]
    #[arg(long, value_name = "NAME")]
    cpu: Vec<String>,
    #[command(flatten)]
    codegen: Codegen,
    /// Compile this function as irjit's runtime would, instead of all of them for C
    #[arg(short, long, value_name = "NAME", hide = true)]
    entry: Option<String>,
    /// Print the MLIR as it stands after this stage or pass
    #[arg(long, value_name = "PASS", hide = true)]
    after: Option<String>,
    /// Run this pass alone, on MLIR that may use the compiler's own ops
    #[arg(long, value_name = "PASS", hide = true, conflicts_with_all = ["after", "entry"])]
    only: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// The verified IR, in today's spellings
    Mlir,
    /// LLVM IR
    Llvm,
    /// Assembly
    Asm,
    /// An object for the target's linker
    Obj,
    /// C declarations of what the object defines
    Header,
    /// What a CUDA device runs of each `gpu` launch
    Ptx,
}

impl Lower {
    pub fn execute(self) -> Result<()> {
        let Some(file) = &self.file else {
            let flags = Request { platforms: self.target, cpus: self.cpu };
            return prelower::execute(&self.selection, &flags, self.check);
        };
        if self.target.len() > 1 || self.cpu.len() > 1 {
            return Err(usage("a file is lowered for one `--target` and one `--cpu`"));
        }
        if self.emit != Form::Mlir && (self.generic || self.after.is_some() || self.only.is_some())
        {
            return Err(usage("`--generic`, `--after` and `--only` need `--emit mlir`"));
        }
        if self.emit == Form::Obj && self.output.is_none() && std::io::stdout().is_terminal() {
            return Err(usage("an object is not text: name a file with `-o`"));
        }
        let source = input::read(file)?;
        let program = match self.only {
            Some(_) => load_compiler_ir(&source)?,
            None => MessageFormat::Human.load(&source)?,
        };
        let bytes = self.compile(&program).map_err(|error| compiler_error(&source, error))?;
        if self.emit == Form::Ptx && bytes.is_empty() {
            return Err(usage("there is no PTX, as nothing here launches a `gpu` kernel"));
        }
        output::write(self.output.as_deref(), &bytes)
    }

    fn compile(&self, program: &Program) -> Result<Vec<u8>, irjit_compiler::Error> {
        let options = Options {
            platform: self.target.first().copied(),
            cpu: self.cpu.first().cloned(),
            ..self.codegen.options()
        };
        let unit = self.entry.as_deref().map_or(Unit::Library, Unit::Entry);
        let emit = match self.emit {
            Form::Mlir => return self.print(program, unit, &options).map(String::into_bytes),
            Form::Llvm => Emit::Llvm,
            Form::Asm => Emit::Assembly,
            Form::Obj => Emit::Object,
            Form::Header => Emit::Header,
            Form::Ptx => Emit::Ptx,
        };
        output::with_progress("Compiling", || irjit_compiler::lower(program, unit, emit, &options))
    }

    fn print(
        &self,
        program: &Program,
        unit: Unit,
        options: &Options,
    ) -> Result<String, irjit_compiler::Error> {
        let print = if self.generic { syntax::print_generic } else { syntax::print };
        Ok(match (&self.after, &self.only) {
            (Some(pass), _) => print(&irjit_compiler::ir_after(program, unit, pass, options)?),
            (_, Some(pass)) => print(&irjit_compiler::ir_after_only(program, pass, options)?),
            _ => print(&program.module),
        })
    }
}

fn load_compiler_ir(source: &Source) -> Result<Program> {
    let mut diagnostics = Diagnostics::default();
    let module = syntax::parse(source, Audience::Compiler, &mut diagnostics);
    if !diagnostics.has_errors() {
        irjit_ir::verify::verify(&module, &mut diagnostics);
    }
    MessageFormat::Human.report(source, &diagnostics)?;
    // The rules for users' interfaces do not bind the compiler.
    let interface = Interface::of(&module, source, &mut Diagnostics::default());
    Ok(Program { source: source.clone(), module, interface, warnings: diagnostics })
}
