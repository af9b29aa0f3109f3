//! The flags that name a kernel and its inputs, which `run`, `bench` and `explain` share.

use crate::cli::Codegen;
use crate::failure::usage;
use crate::report::MessageFormat;
use crate::runner::call;
use crate::runner::entry::{self, Entry, Layout};
use crate::value::Value;
use crate::workspace::Selection;
use crate::{input, output};
use anyhow::Result;
use irjit_abi::platform::Platform;
use irjit_compiler::Options;
use irjit_ir::Source;
use irjit_runtime::__private::{DeviceChoice, choose_device, describe_device};
use irjit_runtime::Weights;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

/// The IR to work on.
#[derive(clap::Args)]
pub struct Subject {
    /// An MLIR file, `-` for standard input, or the name of a kernel in the workspace
    #[arg(value_name = "FILE|KERNEL")]
    place: Option<PathBuf>,
    /// The function to start from [default: `main`, or the only public one]
    #[arg(short, long, value_name = "NAME")]
    entry: Option<String>,
    /// A safetensors file that gives, once, the arguments with `irjit.weight` and those that it names
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    pub codegen: Codegen,
    #[command(flatten)]
    selection: Selection,
}

impl Subject {
    /// The IR's text, and the name of the function if one was given.
    pub fn read(&self) -> Result<(Source, Option<String>)> {
        let source = match &self.place {
            Some(path) => match kernel_name(path) {
                Some(name) => {
                    let (source, symbol) = self.selection.find(name)?;
                    return Ok((source, self.entry.clone().or(Some(symbol))));
                }
                None => input::read(path)?,
            },
            None if std::io::stdin().is_terminal() => return Err(usage("name a file or a kernel")),
            None => input::read("-".as_ref())?,
        };
        Ok((source, self.entry.clone()))
    }

    /// The weights, if a file was named.
    pub fn weights(&self) -> Result<Option<Weights>> {
        Ok(self.weights.as_ref().map(Weights::open).transpose()?)
    }
}

/// The word as the name of a kernel, unless it is a file or looks like one.
fn kernel_name(word: &Path) -> Option<&str> {
    let name = word.to_str()?.split('@').next()?;
    let is_file = word == "-" || (word.exists() && !word.is_dir());
    word.to_str()
        .filter(|_| !is_file && !name.contains(std::path::is_separator) && !name.ends_with(".mlir"))
}

/// A call of a [`Subject`].
#[derive(clap::Args)]
pub struct Invocation {
    #[command(flatten)]
    pub subject: Subject,
    /// The next argument: `3`, `2x2xf32=1,2,3,4`, `64x64xf32=0`, `64x64xf32=random` or `@file.npy`
    #[arg(long = "input", value_name = "VALUE", allow_hyphen_values = true)]
    pub inputs: Vec<String>,
    /// Without `--input`, fill statically shaped arguments with this [default: 0]
    #[arg(long, value_name = "X", allow_hyphen_values = true, conflicts_with = "inputs")]
    init_value: Option<String>,
    /// Libraries that define the IR's declarations; MLIR's runner utilities are built in
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    shared_libs: Vec<String>,
    /// Where `gpu` launches run [default: IRJIT_DEVICE, else CUDA if it is there]
    #[arg(long)]
    device: Option<Device>,
    /// Compile for another platform and CPU, which leaves the code in the cache and then fails
    #[arg(long, value_name = "TRIPLE,CPU", value_parser = platform_and_cpu, hide = true)]
    cache_for: Option<(Platform, String)>,
}

fn platform_and_cpu(text: &str) -> Result<(Platform, String), String> {
    let (triple, cpu) = text.split_once(',').ok_or("it has no comma")?;
    Ok((irjit_build::targets::platform_of(triple)?, cpu.to_owned()))
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Device {
    Cpu,
    Cuda,
}

impl Device {
    /// Fails if the device is not there.
    fn choose(self) -> Result<()> {
        choose_device(match self {
            Self::Cpu => DeviceChoice::Cpu,
            Self::Cuda => DeviceChoice::Cuda,
        });
        Ok(describe_device().map(drop)?)
    }
}

impl Invocation {
    /// Checks `source` and finds the function to call. Its weights or its first call compile it.
    pub fn load(
        &self,
        source: &Source,
        name: Option<&str>,
    ) -> Result<(Entry, irjit_runtime::Kernel)> {
        let program = MessageFormat::Human.load(source)?;
        self.device.map_or(Ok(()), Device::choose)?;
        let (function, weights) = (entry::choose(&program, name)?, self.subject.weights()?);
        let given_once = weights.as_ref().map(|it| function.weights_among(|key| it.contains(key)));
        let entry = Entry::of(&program, function, &given_once.unwrap_or_default())?;
        let libraries: Vec<PathBuf> = self.shared_libs.iter().map(PathBuf::from).collect();
        let (platform, cpu) = self.cache_for.clone().unzip();
        let options = Options { platform, cpu, ..self.subject.codegen.options() };
        let kernel = call::load(program, &entry, options, &libraries)?;
        match weights {
            Some(weights) => {
                Ok((entry, output::with_progress("Compiling", || kernel.with_weights(&weights))?))
            }
            None => Ok((entry, kernel)),
        }
    }

    /// The arguments. Without `--input`, arrays are filled if their shapes allow; anything else is
    /// filled only when the user asks for it, as `must_fill` may say.
    pub fn arguments(&self, entry: &Entry, must_fill: bool) -> Result<Vec<Value>> {
        let can_fill = (entry.params.iter())
            .all(|param| param.layout != Layout::Scalar && param.static_shape().is_some());
        if self.inputs.is_empty() && (can_fill || must_fill || self.init_value.is_some()) {
            return entry.filled_inputs(self.init_value.as_deref().unwrap_or("0"));
        }
        entry.inputs(&self.inputs)
    }
}
