//! A peer in a Python process of its own, which times its calls itself: see `peers/python.py`.

use super::{Entry, Peer};
use crate::cases::Case;
use crate::data::{Data, Kind};
use crate::measure::Contender;
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::rc::Rc;

/// The process ends when its pipes close.
struct Pipes {
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Pipes {
    fn answer(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(self.answers.read_line(&mut line)? > 0, "Python has stopped");
        Ok(line.trim().into())
    }

    fn ask(&mut self, request: &str) -> Result<String> {
        writeln!(self.requests, "{request}")?;
        self.answer()
    }
}

#[derive(Clone)]
pub struct Python {
    pipes: Rc<RefCell<Pipes>>,
    version: String,
}

impl Python {
    /// Starts the peer whose kernels are in `peers/NAME_kernels.py`.
    pub fn start(name: &str) -> Result<Self> {
        let mut command = tools::python();
        command.arg("-B").arg(tools::own_file("peers/python.py")).arg(name);
        command
            .env("NUMBA_CACHE_DIR", tools::scratch_file("numba"))
            .env("OPENBLAS_NUM_THREADS", "1");
        // The other peers' arrays are on ordinary pages too.
        command.env("NUMPY_MADVISE_HUGEPAGE", "0");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot run Python")?;
        let (requests, answers) =
            child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let mut pipes = Pipes { requests, answers: BufReader::new(answers) };
        let version = pipes.answer()?;
        Ok(Self { pipes: Rc::new(RefCell::new(pipes)), version })
    }
}

impl Peer for Python {
    fn version(&self) -> String {
        self.version.clone()
    }

    fn enter(&self, case: &Case, data: &Data) -> Result<Entry> {
        let mut pipes = self.pipes.borrow_mut();
        if pipes.ask(&format!("has {}", case.kernel))? != "True" {
            return Ok(None);
        }
        writeln!(pipes.requests, "prepare {} {}", case.kernel, data.arrays().count())?;
        for array in data.arrays() {
            let dtype = match array.kind() {
                Kind::F16 => "float16",
                // NumPy has no such type, so a peer gets the bits.
                Kind::Bf16 => "uint16",
                Kind::F32 => "float32",
                Kind::F64 => "float64",
                Kind::I8 => "int8",
                Kind::U8 => "uint8",
                Kind::I32 => "int32",
                Kind::I64 => "int64",
            };
            let sizes: Vec<_> = array.shape().iter().map(usize::to_string).collect();
            writeln!(pipes.requests, "{dtype} {}", sizes.join(" "))?;
            pipes.requests.write_all(array.bytes())?;
        }
        pipes.answer()?;
        Ok(Some(Box::new(self.clone())))
    }
}

impl Contender for Python {
    fn time(&mut self, _: &mut Data, calls: usize) -> Result<f64> {
        Ok(self.pipes.borrow_mut().ask(&format!("time {calls}"))?.parse()?)
    }

    fn solve(&mut self, data: &mut Data) -> Result<()> {
        let mut pipes = self.pipes.borrow_mut();
        writeln!(pipes.requests, "solve")?;
        pipes.answers.read_exact(data.output.bytes_mut())?;
        pipes.answer().map(drop)
    }
}
