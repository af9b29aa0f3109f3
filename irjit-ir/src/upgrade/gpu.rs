//! The `gpu` dialect's older forms: launches with arguments, and keywords that were strings.

use super::{Rewrite, Spelling, renamed};
use crate::dialects::Gpu;
use crate::dialects::gpu::{Reduction, ShuffleMode};
use crate::ir::{Attr, Name, Op, Region, Type, Value, ValueMap};
use crate::syntax::{Argument, Draft, Parsed, Parser, SEGMENT_SIZES};
use crate::table::ShortForm;

pub(super) const REWRITES: &[(&str, Rewrite)] = &[("gpu.shuffle", shuffle), ("gpu.printf", printf)];

/// `gpu.shuffle %value, %offset, %width xor : f32`
fn shuffle(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let operands = p.operands()?;
    if operands.len() != 3 {
        return Ok(None);
    }
    renamed(
        p,
        old.span,
        "gpu.shuffle %v, %offset, %width xor",
        "gpu.shuffle xor %v, %offset, %width",
    );
    let mut draft = old.becomes(p, Gpu::Shuffle);
    operands.into_iter().enumerate().for_each(|(at, it)| draft.add_operands(at, [it]));
    draft.attrs.set("mode", p.keyword::<ShuffleMode>()?);
    draft.ty("value", p.colon_type()?);
    p.emit(&mut draft).map(Some)
}

/// `gpu.printf "%d" %value : i32`
fn printf(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let Ok(format) = p.string() else { return Ok(None) };
    let mut draft = old.becomes(p, Gpu::Printf);
    // The names of the next op's results may follow a format with no operands.
    let has_operands = p.at_operand() && p.typed_operands(&mut draft, "args").is_ok();
    if !has_operands {
        return Ok(None);
    }
    renamed(p, old.span, "gpu.printf \"…\" %x", "gpu.printf \"…\", %x");
    draft.attrs.set("format", Attr::Str(format));
    p.emit(&mut draft).map(Some)
}

/// `gpu.launch_func` had fewer groups of operands, at first with no sizes, and named its kernel's
/// module apart.
pub(super) fn generic_launch(p: &mut Parser<'_>, op: &mut Draft, operands: usize) {
    if op.kind != Gpu::LaunchFunc.into() {
        return;
    }
    let module = op.attrs.get("kernel_module").and_then(Attr::as_symbol).cloned();
    if let Some((module, kernel)) = module.zip(op.attrs.str("kernel").map(Name::new)) {
        renamed(p, op.span, "kernel_module = @m, kernel = \"k\"", "kernel = @m::@k");
        op.attrs.remove("kernel_module");
        op.attrs.set("kernel", Attr::Symbol([module, kernel].into()));
    }
    let [after, shared, passed] = match op.attrs.ints(SEGMENT_SIZES)[..] {
        [] if p.age.bare_functions && operands >= 6 => [0, 0, operands as i64 - 6],
        [after, 1, 1, 1, 1, 1, 1, passed] => [after, 0, passed],
        [after, 1, 1, 1, 1, 1, 1, shared, passed] => [after, shared, passed],
        _ => return,
    };
    renamed(p, op.span, "\"gpu.launch_func\"(…)", "gpu.launch_func @m::@k blocks in (…) …");
    let sizes = [after, 1, 1, 1, 1, 1, 1, 0, 0, 0, shared, passed, 0];
    op.attrs.set(SEGMENT_SIZES, Attr::i64_array(sizes));
}

/// The `min` or `max` of a reduction, whose meaning [`keywords`] takes from the type.
pub(crate) fn untyped_reduction(p: &mut Parser<'_>, op: &mut Draft) -> bool {
    p.eat_one_of(&["min", "max"]).map(|word| op.attrs.set("op", Attr::str(word))).is_some()
}

/// `{dimension = "x"}`, `{op = "max"}` and their kin.
pub(super) fn keywords(p: &mut Parser<'_>, op: &mut Draft) {
    for attr in op.kind.def().attrs {
        let ShortForm::Keyword(def) = attr.kind.form else { continue };
        let Some(word) = op.attrs.str(attr.name) else { continue };
        let is_float = || op.types_of("value").first().is_some_and(Type::is_float);
        let new = match (attr.name, word) {
            ("op", "min") => {
                Some(if is_float() { Reduction::MinNumF } else { Reduction::MinSI } as u32)
            }
            ("op", "max") => {
                Some(if is_float() { Reduction::MaxNumF } else { Reduction::MaxSI } as u32)
            }
            _ => def.case(word),
        };
        if let Some(new) = new.map(|case| def.attr(case)) {
            renamed(p, op.span, word, &new);
            op.attrs.set(attr.name, new);
        }
    }
}

/// `args(%a = %x, %b = %y) : f32, index` before the body of a launch, or nothing. It adds to the
/// body's `args`, and gives the values that they stand for.
pub(crate) fn launch_arguments(p: &mut Parser<'_>, args: &mut Vec<Argument>) -> Parsed<Vec<Value>> {
    let span = p.here();
    if !p.eat("args") {
        return Ok(Vec::new());
    }
    renamed(p, span, "gpu.launch … args(…) { … gpu.return }", "gpu.launch … { … gpu.terminator }");
    p.age.launch_arguments = true;
    let (names, operands) = p.assignments()?;
    let mut values = Vec::new();
    for (name, operand) in names.into_iter().zip(operands) {
        p.expect(if values.is_empty() { ":" } else { "," })?;
        let ty = p.ty()?;
        values.push(p.resolve(operand, Some(&ty))?);
        args.push(name.typed(ty));
    }
    Ok(values)
}

/// Lets the body of a launch use the values of [`launch_arguments`] directly.
pub(crate) fn capture_launch_arguments(p: &mut Parser<'_>, body: Region, values: &[Value]) {
    let module = &mut p.module;
    let entry = module.entry(body);
    let kept = module[entry].args.len() - values.len();
    let captured =
        ValueMap::from_iter(module[entry].args.drain(kept..).zip(values.iter().copied()));
    let is_old = p.age.launch_arguments || p.age.bare_functions;
    for block in module[body].blocks.clone().into_iter().filter(|_| is_old) {
        for op in module[block].ops.clone() {
            module.substitute(op, &captured);
            if module[op].is(Gpu::Return) && module[op].operands.is_empty() {
                module[op].kind = Gpu::Terminator.into();
                module[op].segments.clear();
            }
        }
    }
}
