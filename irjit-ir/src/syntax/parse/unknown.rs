//! What to say of an op that is in no table.

use super::Parser;
use crate::advice::for_intrinsic;
use crate::diagnostic::{Diagnostic, nearest};
use crate::dialects::{Irjit, Llvm, OpKind};
use crate::source::Span;
use crate::syntax::Parsed;

/// The ops that MLIR 22 has in irjit's dialects and irjit lacks. Those of `llvm` are too many.
const LACKING: &str = include_str!("lacking.txt");

impl Parser<'_> {
    /// Skips an op that a program runs without, and refuses any other.
    pub(super) fn unknown_op(&mut self, name: &str, span: Span) -> Parsed {
        if name.starts_with("transform.") && self.in_symbol_table() {
            let message =
                "this schedule of the `transform` dialect is skipped: irjit makes its own";
            self.warn_once(Diagnostic::warning(span, message));
            self.skip_op();
            return Ok(());
        }
        if let Some(help) = for_intrinsic(name) {
            let message = format!("`{name}`, which is a CPU vendor's intrinsic");
            return Err(Diagnostic::unsupported(span, message).with_help(help));
        }
        let near = || nearest(name, OpKind::all().map(OpKind::name));
        let lacking = Diagnostic::unsupported(span, format!("the op `{name}`"));
        Err(match name.split_once('.').map(|(dialect, _)| dialect) {
            _ if LACKING.lines().any(|it| it == name) => lacking,
            Some(Llvm::PREFIX) => lacking.suggesting(near()),
            Some(dialect) if !OpKind::DIALECTS.contains(&dialect) && !is_misspelt(name, near()) => {
                let advice = match dialect {
                    "nvvm" | "nvgpu" | "rocdl" | "amdgpu" | "spirv" => {
                        "use the `gpu` dialect's ops"
                    }
                    "stablehlo" | "chlo" | "check" | "tm_tensor" => {
                        "turn on irjit's `stablehlo` feature"
                    }
                    "tosa" => {
                        "convert the file with `mlir-opt --pass-pipeline='builtin.module(func.func(\
                         tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor))'`"
                    }
                    "torch" | "torch_c" => {
                        "convert the file with `torch-mlir-opt \
                         --torch-backend-to-linalg-on-tensors-backend-pipeline`"
                    }
                    "sdy" => "export the function for one device, without `shard_map`",
                    "mhlo" => "convert the file with `mlir-hlo-opt --hlo-legalize-to-stablehlo`",
                    "vhlo" => "convert the file with `stablehlo-opt --stablehlo-deserialize`",
                    _ => "lower it to linalg first",
                };
                let message = format!("`{name}`, an op of the `{dialect}` dialect: {advice}");
                let known = OpKind::DIALECTS.iter().filter(|&&it| it != Irjit::PREFIX);
                Diagnostic::unsupported(span, message).with_help(format!(
                    "irjit takes the dialects {}",
                    Vec::from_iter(known.copied()).join(", ")
                ))
            }
            _ => Diagnostic::invalid(span, format!("there is no op `{}`", name.escape_debug()))
                .suggesting(near()),
        })
    }
}

/// Whether `name` differs from the op `near` only by a slip in its dialect, as `arit.addi` does.
fn is_misspelt(name: &str, near: Option<&str>) -> bool {
    let parts = name.split_once('.').zip(near.and_then(|near| near.split_once('.')));
    parts.is_some_and(|((dialect, op), (near_dialect, near_op))| {
        op == near_op && near_dialect.len() > 3 && strsim::osa_distance(dialect, near_dialect) == 1
    })
}
