//! The rules of structured ops.

use super::body::{self, Body};
use super::structure::{Indexing, Structure, pattern_maps};
use super::{Formula, IteratorKind, Linalg, element_type, is_array};
use crate::diagnostic::count;
use crate::dialects::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

/// The rules that all structured ops share.
pub(super) fn structured(op: &Subject<'_>) -> Verdict {
    results(op)?;
    let Some(structure) = Structure::of(op.module, op) else {
        return Err(op.invalid("needs an output, and a map for each operand"));
    };
    maps(op, &structure)?;
    static_bounds(op, &structure)?;
    body(op)
}

fn results(op: &Subject<'_>) -> Verdict {
    let has = |test: fn(&Type) -> bool| op.operands.iter().any(|&it| test(op.ty(it)));
    require!(op, !(has(Type::is_tensor) && has(Type::is_memref)), "cannot mix tensors and memrefs");
    let tensors: Vec<_> =
        op.group(1).iter().map(|&it| op.ty(it)).filter(|it| it.is_tensor()).collect();
    let (wanted, found) = (tensors.len(), op.results.len());
    require!(
        op,
        wanted == found,
        "needs {}, one for each tensor in `outs`, but has {found}",
        count(wanted, "result")
    );
    for (output, &result) in tensors.into_iter().zip(&op.results) {
        let result = op.ty(result);
        require!(
            op,
            output == result,
            "has a result of type `{result}` for an output of type `{output}`"
        );
    }
    Ok(())
}

fn shape(ty: &Type) -> &[Extent] {
    if is_array(ty) { ty.shape() } else { &[] }
}

fn maps(op: &Subject<'_>, Structure { maps, iterators }: &Structure) -> Verdict {
    let (wanted, found, loops) = (op.operands.len(), maps.len(), iterators.len());
    require!(
        op,
        wanted == found,
        "needs {wanted} indexing maps, one for each operand, but has {found}"
    );
    require!(op, wanted > 0, "needs an operand");
    for (at, (map, &operand)) in maps.iter().zip(&op.operands).enumerate() {
        let (dims, indices, ty) = (map.dims as usize, map.results.len(), op.ty(operand));
        require!(op, map.symbols == 0, "cannot have symbols in the indexing map of operand {at}");
        require!(
            op,
            dims == loops,
            "has {}, but the indexing map of operand {at} takes {dims}",
            count(loops, "loop")
        );
        require!(
            op,
            indices == shape(ty).len(),
            "needs operand {at} to have rank {indices}, but it is `{ty}`"
        );
    }
    let mut sized = vec![false; loops];
    let lone_dims = maps.iter().flat_map(|map| map.results.iter().filter_map(AffineExpr::dim));
    lone_dims.for_each(|dim| sized[dim] = true);
    match sized.iter().position(|&it| !it) {
        Some(dim) => Err(op.invalid(format_args!(
            "cannot tell the size of loop {dim}: no indexing map has it alone as a result"
        ))),
        None => Ok(()),
    }
}

/// Where the first dimension of every loop is static, the first and last iterations must fit.
fn static_bounds(op: &Subject<'_>, structure: &Structure) -> Verdict {
    let accesses = || {
        structure.maps.iter().zip(&op.operands).enumerate().flat_map(|(at, (map, &operand))| {
            let dims = map.results.iter().zip(shape(op.ty(operand))).enumerate();
            dims.map(move |(dim, (expr, size))| (at, dim, expr, size.known()))
        })
    };
    let size = |dim| accesses().find(|it| it.2.dim() == Some(dim))?.3;
    let Some(sizes) = (0..structure.iterators.len()).map(size).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    for (at, dim, expr, size) in accesses() {
        let Some(size) = size.filter(|&size| size != 0) else { continue };
        let place = format_args!("dimension {dim} of operand {at}");
        if let Some(wanted) = expr.dim().map(|it| sizes[it]) {
            require!(
                op,
                size == wanted,
                "needs {place} to have size {wanted}, but it has size {size}"
            );
        } else if !sizes.contains(&0) {
            let first = expr.map_dims(&|_| AffineExpr::Const(0));
            let last = expr.map_dims(&|dim| AffineExpr::Const(sizes[dim] - 1));
            for index in [first, last].iter().filter_map(AffineExpr::constant) {
                require!(
                    op,
                    (0..size).contains(&index),
                    "reaches index {index} in {place}, which has size {size}"
                );
            }
        }
    }
    Ok(())
}

fn body(op: &Subject<'_>) -> Verdict {
    let block = op.module.body(op.id);
    let args = &op.module[block].args;
    let (wanted, found) = (op.operands.len(), args.len());
    require!(
        op,
        wanted == found,
        "needs a body with {}, one for each operand, but it has {found}",
        count(wanted, "argument")
    );
    for (at, (&arg, &operand)) in args.iter().zip(&op.operands).enumerate() {
        let (wanted, found) = (element_type(op.ty(operand)), op.ty(arg));
        require!(
            op,
            wanted == found,
            "needs argument {at} of its body to be `{wanted}`, but it is `{found}`"
        );
    }
    let last = op.module[block].ops.last();
    require!(
        op,
        last.is_some_and(|&it| op.module[it].is(Linalg::Yield)),
        "needs its body to end in `linalg.yield`"
    );
    Ok(())
}

pub(super) fn named(op: &Subject<'_>) -> Verdict {
    let OpKind::Linalg(kind) = op.kind else { return Ok(()) };
    let Some((indexing, formula)) = kind.named() else { return Ok(()) };
    let (wanted, [inputs, outputs]) = (formula.input_count(&op.attrs), op.groups().map(<[_]>::len));
    require!(
        op,
        (inputs, outputs) == (wanted, 1),
        "needs {} and one output, but has {inputs} and {outputs}",
        count(wanted, "input")
    );
    if let Indexing::Window(pattern) = indexing {
        let wanted = pattern.matches('+').count();
        for name in ["strides", "dilations"] {
            let found = op.attrs.get(name).and_then(Attr::as_dense).map_or(wanted, Dense::len);
            require!(op, found == wanted, "needs {wanted} `{name}`, but has {found}");
        }
    }
    if let Formula::Same = formula {
        let (value, element) = (op.ty(op.operands[0]), op.ty(op.operands[1]).element());
        require!(
            op,
            value == element,
            "needs a value of its output's element type `{element}`, but has `{value}`"
        );
    }
    structured(op)?;
    usual_body(op, formula)?;
    let Some(structure) = Structure::of(op.module, op) else { return Ok(()) };
    match indexing {
        Indexing::FixedOrGiven(pattern) => matmul_maps(op, &structure.maps, pattern),
        Indexing::Given => contraction_maps(op, &structure.maps),
        Indexing::AlignedOrGiven => {
            let parallel = !structure.iterators.contains(&IteratorKind::Reduction);
            require!(op, parallel, "needs its output's indexing map to use every loop");
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The generic form can give any body, but the custom form could not show it.
fn usual_body(op: &Subject<'_>, formula: Formula) -> Verdict {
    let mut usual = Module::default();
    let region =
        Body::new(&mut usual, &op.module.types(&op.operands), op.span).compute(formula, &op.attrs);
    let is_same = region.is_ok_and(|it| {
        body::is_same((&usual, usual.entry(it)), (op.module, op.module.body(op.id)))
    });
    match is_same {
        true => Ok(()),
        false => {
            Err(op.unsupported("with a body other than its own").with_help("use `linalg.generic`"))
        }
    }
}

/// The inputs of a matmul may be transposed, or broadcast along any loop but the last.
fn matmul_maps(op: &Subject<'_>, maps: &[AffineMap], pattern: &str) -> Verdict {
    let usual = pattern_maps(pattern, &[], &[]);
    let loops = usual[0].dims as usize;
    require!(
        op,
        maps[0].dims as usize == loops,
        "needs indexing maps that take {loops} dimensions"
    );
    for (at, (map, usual)) in maps.iter().zip(&usual).enumerate() {
        let is_batched = loops > 3;
        let is_usual = map.results.iter().all(|it| usual.results.contains(it));
        let fits = match &map.results[..] {
            _ if at == 2 => !is_batched || map.results == usual.results,
            all if all.len() > usual.results.len() => false,
            [] => false,
            all if all.len() == usual.results.len() => {
                is_usual && (!is_batched || all[0].dim() == Some(0))
            }
            fewer => {
                map.uses_dim(loops - 1)
                    && usual.results.iter().filter(|it| fewer.contains(it)).eq(fewer)
            }
        };
        require!(
            op,
            fits,
            "cannot index operand {at} by `{}`: it must be `{}`{}",
            Attr::Map(map.clone()),
            Attr::Map(usual.clone()),
            if at == 2 { "" } else { ", perhaps transposed or broadcast" }
        );
    }
    Ok(())
}

fn contraction_maps(op: &Subject<'_>, maps: &[AffineMap]) -> Verdict {
    for (at, map) in maps.iter().enumerate() {
        require!(
            op,
            map.projected_dims().is_some(),
            "needs the indexing map of operand {at} to give different lone dimensions"
        );
    }
    let mut contracts = false;
    for dim in (0..maps[2].dims as usize).filter(|&dim| !maps[2].uses_dim(dim)) {
        require!(
            op,
            maps[0].uses_dim(dim) && maps[1].uses_dim(dim),
            "needs loop {dim} in its output or in both inputs"
        );
        contracts = true;
    }
    require!(op, contracts, "needs a loop that is in both inputs and not in its output");
    Ok(())
}

/// Each of `operands` has the sizes of the first.
fn same_shapes(op: &Subject<'_>, operands: &[Value]) -> Verdict {
    for pair in operands.windows(2) {
        let (a, b) = (op.ty(pair[0]), op.ty(pair[1]));
        require!(op, a.shape() == b.shape(), "needs `{a}` and `{b}` to have the same shape");
    }
    Ok(())
}

/// The numbers in the attribute `name`, which must be different dimensions of `ty`.
pub(super) fn dimensions(
    op: &Subject<'_>,
    name: &str,
    ty: &Type,
) -> Result<Vec<usize>, crate::Diagnostic> {
    let mut seen = vec![false; ty.rank()];
    let dimension = |dim: i64| {
        let seen = usize::try_from(dim).ok().and_then(|dim| seen.get_mut(dim));
        let Some(seen) = seen else {
            return Err(
                op.invalid(format_args!("has {dim} in `{name}`, which is no dimension of `{ty}`"))
            );
        };
        require!(op, !std::mem::replace(seen, true), "has {dim} twice in `{name}`");
        Ok(dim as usize)
    };
    op.attrs.ints(name).into_iter().map(dimension).collect()
}

/// `small` has the sizes of `large` but for those that the op's `dimensions` name.
fn lacks_dimensions(op: &Subject<'_>, small: Value, large: Value) -> Verdict {
    let (small, large) = (op.ty(small), op.ty(large));
    let dims = dimensions(op, "dimensions", large)?;
    let kept = large.shape().iter().enumerate().filter(|(dim, _)| !dims.contains(dim));
    require!(
        op,
        kept.map(|it| it.1).eq(small.shape()),
        "needs `{small}` to have the shape of `{large}` without dimensions {dims:?}"
    );
    Ok(())
}

pub(super) fn map(op: &Subject<'_>) -> Verdict {
    same_shapes(op, &op.operands)?;
    structured(op)
}

pub(super) fn reduce(op: &Subject<'_>) -> Verdict {
    let [inputs, inits] = op.groups();
    require!(
        op,
        !inputs.is_empty() && inputs.len() == inits.len(),
        "needs one output for each input, and at least one"
    );
    require!(
        op,
        op.attrs.ints("dimensions").is_sorted(),
        "needs its `dimensions` in increasing order"
    );
    same_shapes(op, inputs)?;
    same_shapes(op, inits)?;
    lacks_dimensions(op, inits[0], inputs[0])?;
    structured(op)
}

pub(super) fn broadcast(op: &Subject<'_>) -> Verdict {
    lacks_dimensions(op, op.operands[0], op.operands[1])?;
    structured(op)?;
    usual_body(op, Formula::Same)
}

pub(super) fn transpose(op: &Subject<'_>) -> Verdict {
    let [input, init] = op.first_operands().map(|it| op.ty(it));
    let order = dimensions(op, "permutation", input)?;
    require!(
        op,
        order.len() == input.rank(),
        "needs every dimension of `{input}` in its `permutation`"
    );
    require!(
        op,
        order.iter().map(|&dim| &input.shape()[dim]).eq(init.shape()),
        "needs `{init}` to have the shape of `{input}` in the order {order:?}"
    );
    structured(op)?;
    usual_body(op, Formula::Same)
}

pub(super) fn softmax(op: &Subject<'_>) -> Verdict {
    let [input, output] = op.first_operands().map(|it| op.ty(it));
    require!(
        op,
        crate::dialects::tensor::shapes_agree(input, output) && input.element() == output.element(),
        "needs `{input}` and `{output}` to have the same shape and element type"
    );
    let dim = op.attrs.int("dimension").unwrap_or(0);
    require!(
        op,
        (0..input.rank() as i64).contains(&dim),
        "has dimension {dim}, which is no dimension of `{input}`"
    );
    results(op)?;
    match input.element() {
        Type::Float(_) => Ok(()),
        element => Err(op.unsupported(format_args!("of `{element}`"))),
    }
}

/// The structured op that `op` stands directly in.
fn parent<'a>(op: &Subject<'a>) -> Result<&'a Operation, crate::Diagnostic> {
    let parent = op.module.parent_op(op.id).map(|it| &op.module[it]);
    let parent = parent.filter(|it| matches!(it.kind, OpKind::Linalg(_)));
    parent.ok_or_else(|| op.invalid("must stand directly in the body of a `linalg` op"))
}

pub(super) fn yielded(op: &Subject<'_>) -> Verdict {
    let outputs = parent(op)?.group(1);
    let (wanted, found) = (outputs.len(), op.operands.len());
    require!(
        op,
        wanted == found,
        "needs {}, one for each output, but has {found}",
        count(wanted, "value")
    );
    for (&output, &value) in outputs.iter().zip(&op.operands) {
        let (wanted, found) = (op.ty(output).element(), op.ty(value));
        require!(op, wanted == found, "gives `{found}` for an output with elements of `{wanted}`");
    }
    Ok(())
}

pub(super) fn index(op: &Subject<'_>) -> Verdict {
    let Some(structure) = Structure::of(op.module, parent(op)?) else { return Ok(()) };
    let (dim, loops) = (op.attrs.int("dim").unwrap_or(0), structure.iterators.len());
    require!(op, (0..loops as i64).contains(&dim), "asks for loop {dim} of an op that has {loops}");
    Ok(())
}
