//! The custom forms of `affine` ops.

use super::Affine;
use crate::Diagnostic;
use crate::dialects::arith::AtomicKind;
use crate::dialects::prelude::*;
use crate::dialects::scf::syntax::{
    parse_body, parse_branches, parse_carried, parse_induction_vars, print_branches, print_carried,
};
use crate::syntax::{AffineOperands, Directive, Draft, Operand, Parsed, Parser, Printer, Syntax};

pub(super) const EVALUATION: Syntax = Syntax::Custom(parse_evaluation, print_evaluation);
pub(super) const FOR: Syntax = Syntax::Custom(parse_for, print_for);
pub(super) const PARALLEL: Syntax = Syntax::Custom(parse_parallel, print_parallel);
pub(super) const IF: Syntax = Syntax::Custom(parse_if, print_if);

/// `[%i + 1, symbol(%n)]`
pub(super) const INDICES: Directive = Directive {
    name: "indices",
    attrs: &["map", "tag_map"],
    parse: |p, op| {
        let (map, operands) = p.affine_map_of_values("[", "]")?;
        op.attrs.set(map_name(op.kind), Attr::Map(map));
        op.operands("indices", operands);
        Ok(())
    },
    print: |p, op| {
        let op = &p.module[op];
        let group = op.def().slot_number("indices").map_or(&[][..], |group| op.group(group));
        p.glue().text("[").affine_map_of_values(&op.affine_map(map_name(op.kind)), group).text("]");
    },
};

fn map_name(kind: OpKind) -> &'static str {
    if kind == Affine::DmaWait.into() { "tag_map" } else { "map" }
}

/// What differs between the lower and the upper bounds of a loop.
struct Side {
    word: &'static str,
    pick: &'static str,
    operands: &'static str,
    map: &'static str,
    parallel_map: &'static str,
    parallel_groups: &'static str,
}

const SIDES: [Side; 2] = [
    Side {
        word: "=",
        pick: "max",
        operands: "lowerBoundOperands",
        map: "lowerBoundMap",
        parallel_map: "lowerBoundsMap",
        parallel_groups: "lowerBoundsGroups",
    },
    Side {
        word: "to",
        pick: "min",
        operands: "upperBoundOperands",
        map: "upperBoundMap",
        parallel_map: "upperBoundsMap",
        parallel_groups: "upperBoundsGroups",
    },
];

fn input_counts(attr: &Attr) -> Option<(usize, usize)> {
    match attr {
        Attr::Map(map) => Some((map.dims as usize, map.symbols as usize)),
        Attr::Set(set) => Some((set.dims as usize, set.symbols as usize)),
        _ => None,
    }
}

/// `#map(%i)[%n]`, or the same with a set, into the attribute `name` and a group.
fn parse_applied(p: &mut Parser<'_>, op: &mut Draft, name: &str, group: &str) -> Parsed {
    let (span, attr) = (p.here(), p.attribute()?);
    let Some(wanted) = input_counts(&attr) else {
        return Err(Diagnostic::invalid(span, format!("`{attr}` is not an affine map or set")));
    };
    let dims = p.operands_in("(", ")")?;
    let symbols = if p.at("[") { p.operands_in("[", "]")? } else { Vec::new() };
    // As in MLIR, `affine.min` and `affine.max` do not mind which brackets hold an operand.
    let is_lenient = matches!(op.kind, OpKind::Affine(Affine::Min | Affine::Max));
    if !is_lenient && wanted != (dims.len(), symbols.len()) {
        return Err(op.invalid(format!(
            "needs {} dimensions in `()` and {} symbols in `[]`, but has {} and {}",
            wanted.0,
            wanted.1,
            dims.len(),
            symbols.len()
        )));
    }
    op.attrs.set(name, attr);
    op.operands(group, [dims, symbols].concat());
    Ok(())
}

fn print_applied(p: &mut Printer<'_>, op: &Operation, name: &str, group: usize) {
    let attr = op.attrs.get(name).unwrap_or(&Attr::Unit);
    let (dims, symbols) = op.group(group).split_at(input_counts(attr).unwrap_or_default().0);
    p.attr(attr).text("(").values(dims).text(")");
    if !symbols.is_empty() {
        p.text("[").values(symbols).text("]");
    }
}

fn parse_evaluation(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    parse_applied(p, op, "map", "operands")?;
    p.attr_dict(&mut op.attrs)
}

fn print_evaluation(p: &mut Printer<'_>, op: Op) {
    print_applied(p, &p.module[op], "map", 0);
    p.attr_dict(op, &["map"]);
}

fn parse_if(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    parse_applied(p, op, "condition", "operands")?;
    parse_branches(p, op)
}

fn print_if(p: &mut Printer<'_>, op: Op) {
    print_applied(p, &p.module[op], "condition", 0);
    print_branches(p, op, &["condition"]);
}

fn parse_bound(p: &mut Parser<'_>, op: &mut Draft, side: &Side) -> Parsed {
    p.expect(side.word)?;
    let picks = p.eat(side.pick);
    let (symbols, result) = if p.at_operand() {
        op.operand(side.operands, p.operand()?);
        (1, AffineExpr::Symbol(0))
    } else if p.at_number() {
        (0, AffineExpr::Const(p.integer()?))
    } else {
        parse_applied(p, op, side.map, side.operands)?;
        let map = op.attrs.get(side.map).and_then(Attr::as_map);
        return match map.is_some_and(|map| map.results.len() > 1) && !picks {
            true => {
                Err(op.invalid(format!("needs `{}` before a map of several bounds", side.pick)))
            }
            false => Ok(()),
        };
    };
    op.attrs.set(side.map, Attr::Map(AffineMap { dims: 0, symbols, results: [result].into() }));
    Ok(())
}

fn parse_for(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let induction_var = p.binder()?.typed(Type::Index);
    SIDES.iter().try_for_each(|side| parse_bound(p, op, side))?;
    op.attrs.set("step", Attr::index(if p.eat("step") { p.integer()? } else { 1 }));
    let mut args = parse_carried(p, op, "iter_args", "inits")?;
    args.insert(0, induction_var);
    parse_body(p, op, &args)
}

fn print_for(p: &mut Printer<'_>, id: Op) {
    let (m, op) = (p.module, &p.module[id]);
    p.value(m[m.body(id)].args[0]);
    for (group, side) in SIDES.iter().enumerate() {
        write!(p, " {} ", side.word);
        match (&op.affine_map(side.map).results[..], op.group(group)) {
            ([AffineExpr::Const(value)], []) => _ = p.show(value),
            ([AffineExpr::Symbol(0)], &[symbol]) => _ = p.value(symbol),
            (results, _) => {
                p.text(if results.len() > 1 { side.pick } else { "" }).text(" ");
                print_applied(p, op, side.map, group);
            }
        }
    }
    if let Some(step) = op.attrs.int("step").filter(|&step| step != 1) {
        p.text(" step ").show(step);
    }
    print_carried(p, id, "iter_args");
    p.region(op.regions[0]).attr_dict(id, &[SIDES[0].map, SIDES[1].map, "step"]);
}

/// `(0, max(%i, 4))`
fn parse_bounds(p: &mut Parser<'_>, op: &mut Draft, side: &Side) -> Parsed<Vec<Operand>> {
    p.expect(side.word)?;
    let mut operands = AffineOperands::default();
    let groups = p.list("(", ")", |p| match p.eat(side.pick) {
        true => p.list("(", ")", |p| p.affine_expr_of_values(&mut operands)),
        false => Ok(vec![p.affine_expr_of_values(&mut operands)?]),
    })?;
    let ty = Type::tensor(&[Extent::Static(groups.len() as i64)], Type::I32);
    let sizes = groups.iter().map(|group| Attr::int(group.len() as i64, Type::I32));
    op.attrs.set(side.parallel_groups, Dense::new(ty, sizes));
    let (map, operands) = operands.into_map(groups.concat());
    op.attrs.set(side.parallel_map, Attr::Map(map));
    Ok(operands)
}

fn parse_parallel(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let induction_vars = parse_induction_vars(p)?;
    for side in &SIDES {
        let operands = parse_bounds(p, op, side)?;
        op.operands("mapOperands", operands);
    }
    let steps = if p.eat("step") {
        p.list("(", ")", Parser::integer)?
    } else {
        vec![1; induction_vars.len()]
    };
    op.attrs.set("steps", Attr::array(steps.into_iter().map(Attr::i64)));
    let kinds =
        if p.eat("reduce") { p.list("(", ")", Parser::keyword::<AtomicKind>)? } else { Vec::new() };
    op.attrs.set("reductions", Attr::array(kinds.into_iter().map(Attr::from)));
    op.result_types(p.arrow_types()?)?;
    parse_body(p, op, &induction_vars)
}

fn print_parallel(p: &mut Printer<'_>, id: Op) {
    let (m, op) = (p.module, &p.module[id]);
    p.text("(").values(&m[m.body(id)].args).text(")");
    let mut operands = &op.operands[..];
    for side in &SIDES {
        let map = op.affine_map(side.parallel_map);
        let mut results = map.results.iter();
        write!(p, " {} (", side.word).separated(op.attrs.ints(side.parallel_groups), |p, size| {
            let (open, close) =
                if size > 1 { (format!("{}(", side.pick), ")") } else { Default::default() };
            let group = results.by_ref().take(size as usize);
            p.text(&open).separated(group, |p, it| p.affine_expr_of_values(it, map.dims, operands));
            p.text(close)
        });
        p.text(")");
        operands = &operands[map.input_count()..];
    }
    let steps = op.attrs.ints("steps");
    if steps.iter().any(|&step| step != 1) {
        p.text(" step (").separated(steps, Printer::show).text(")");
    }
    if !op.results.is_empty() {
        let quoted = op.reductions();
        p.text(" reduce (").separated(quoted, |p, kind| p.text("\"").keyword(kind).text("\""));
        p.text(")").arrow_types(&op.results);
    }
    let spelled: Vec<_> = op.def().attrs.iter().map(|attr| attr.name).collect();
    p.region(op.regions[0]).attr_dict(id, &spelled);
}
