//! The rules of the `gpu` dialect.

use super::printf::{self, Piece};
use super::{
    AddressSpace, Broadcast, Gpu, KERNEL, LAUNCH_ARGS, Reduction, SIZE_HINT, SUBGROUP_SIZE,
    WORKGROUP_COUNT,
};
use crate::diagnostic::count;
use crate::dialects::prelude::*;
use crate::dialects::{Builtin, Llvm, func};
use crate::require;
use crate::verify::{Subject, Verdict};

/// The dialect's attributes on the ops of others.
pub(crate) fn verify_attrs(op: &Subject) -> Verdict {
    for name in ["gpu.known_block_size", "gpu.known_grid_size", "gpu.known_cluster_size"] {
        let fits = op.attrs.get(name).is_none_or(|it| SIZE_HINT.contains(it));
        require!(op, fits, "needs its attribute `{name}` to be {}", SIZE_HINT.what);
    }
    Ok(())
}

fn no_clusters(op: &Subject) -> Verdict {
    match (7..10).all(|group| op.group(group).is_empty()) {
        true => Ok(()),
        false => Err(op.unsupported("with clusters")),
    }
}

/// The body of a kernel takes `own` arguments, then its attributions.
fn attributions(op: &Subject, own: usize) -> Verdict {
    let Some(entry) = op.module.blocks(op.id).next() else {
        return Err(op.invalid("needs a body"));
    };
    let shared = op.attrs.get(WORKGROUP_COUNT).map_or(Some(0), Attr::as_int);
    let Some(shared) = shared.and_then(|it| usize::try_from(it).ok()) else {
        return Err(op.invalid(format!("needs `{WORKGROUP_COUNT}` to be a count")));
    };
    let enough = op.module[entry].args.len() >= own + shared;
    require!(op, enough, "needs a body with at least {}", count(own + shared, "argument"));
    let spaces = [AddressSpace::Workgroup, AddressSpace::Private];
    for (list, space) in op.module.attributions(op.id).into_iter().zip(spaces) {
        for ty in list.iter().map(|&it| op.ty(it)) {
            require!(op, ty.is_memref() && !ty.is_unranked(), "cannot have `{ty}` as its memory");
            let named = ty.shaped().and_then(|it| AddressSpace::from_attr(it.space.as_ref()?));
            let fits = named.is_none_or(|named| named == space);
            require!(op, fits, "needs `{ty}` to be in `{}`", Attr::from(space));
            if ty.static_shape().is_none() || !ty.has_identity_layout() {
                return Err(op.unsupported(format!(
                    "with `{ty}` as its memory, which needs static sizes and no layout"
                )));
            }
        }
    }
    Ok(())
}

pub(super) fn launch(op: &Subject) -> Verdict {
    no_clusters(op)?;
    attributions(op, LAUNCH_ARGS)?;
    let ids = &op.module[op.module.body(op.id)].args[..LAUNCH_ARGS];
    let are_indices = ids.iter().all(|&it| *op.ty(it) == Type::Index);
    require!(op, are_indices, "needs its ids and sizes to be `index`");
    Ok(())
}

pub(super) fn module(op: &Subject) -> Verdict {
    require!(op, op.module[op.module.body(op.id)].args.is_empty(), "takes no arguments");
    Ok(())
}

pub(super) fn function(op: &Subject) -> Verdict {
    let Some(ty) = op.function_type() else { return Ok(()) };
    require!(op, op.attrs.str("sym_name").is_some(), "needs a string in `sym_name`");
    let returns_nothing = ty.results.is_empty() || !op.attrs.has(KERNEL);
    require!(op, returns_nothing, "cannot have results, as it is a kernel");
    attributions(op, ty.inputs.len())?;
    func::verify_signature(op, &ty.inputs, ty.results.len())
}

pub(super) fn return_(op: &Subject) -> Verdict {
    func::Func::Return.def().verify.map_or(Ok(()), |verify| verify(op))
}

pub(super) fn launch_func(op: &Subject) -> Verdict {
    let module = op.module;
    no_clusters(op)?;
    if !op.group(12).is_empty() {
        return Err(op.unsupported("on a stream of its own"));
    }
    let container = module.ancestors(op.id).find(|&it| module[it].def().has(Traits::SYMBOL_TABLE));
    let container = &module[container.unwrap_or(module.root)];
    if !container.is(Builtin::Module) {
        return Err(op.unsupported(format!("inside `{}`", container.kind)));
    }
    if !container.attrs.has("gpu.container_module") {
        let error = op.invalid("needs the module around it to have `gpu.container_module`");
        return Err(error.with_help("write `module attributes {gpu.container_module} { … }`"));
    }
    let Some(name @ Attr::Symbol(path)) = op.attrs.get("kernel") else { return Ok(()) };
    let in_module = op.lookup(&path[..1]).is_some_and(|it| module[it].is(Gpu::Module));
    require!(op, in_module, "names `{name}`, but there is no `gpu.module @{}`", path[0]);
    let Some(id) = op.lookup(path).filter(|_| path.len() == 2) else {
        return Err(op.invalid(format!("names `{name}`, which is not defined")));
    };
    let kernel = &module[id];
    require!(op, kernel.attrs.has(KERNEL), "names `{name}`, which is not a kernel");
    if kernel.is(Llvm::Func) || module.is_declaration(id) {
        return Err(op.unsupported("of an `llvm.func` or a declaration"));
    }
    let Some(ty) = kernel.function_type().filter(|ty| ty.results.is_empty()) else {
        return Err(op.invalid(format!("names `{name}`, which is no function without results")));
    };
    op.match_types("passes", op.kernel_operands(), "the kernel takes", &ty.inputs)
        .map_err(|error| error.with_note(kernel.span, "it is defined here"))
}

pub(super) fn dynamic_shared_memory(op: &Subject) -> Verdict {
    let bytes = Type::memref(&[Extent::Dynamic], Type::I8);
    let needed = bytes.edited(|it| it.space = Some(AddressSpace::Workgroup.into()));
    require!(op, *op.ty(op.result()) == needed, "needs its result to be `{needed}`");
    Ok(())
}

fn is_power_of_two(number: i64) -> bool {
    number > 0 && number.count_ones() == 1
}

pub(super) fn rotate(op: &Subject) -> Verdict {
    let [offset, width] = ["offset", "width"].map(|name| op.attrs.int(name).unwrap_or(0));
    require!(op, is_power_of_two(width), "needs a width that is a power of two, but has {width}");
    require!(op, (0..width).contains(&offset), "needs an offset in 0..{width}, but has {offset}");
    fits_subgroup(op, width)
}

fn fits_subgroup(op: &Subject, lanes: i64) -> Verdict {
    match lanes <= SUBGROUP_SIZE {
        true => Ok(()),
        false => Err(op.unsupported(format!("over {lanes} lanes: a subgroup has {SUBGROUP_SIZE}"))),
    }
}

pub(super) fn broadcast(op: &Subject) -> Verdict {
    let needs_lane = op.attrs.keyword("broadcast_type") == Some(Broadcast::SpecificLane);
    let has_lane = !op.group(1).is_empty();
    require!(op, needs_lane == has_lane, "takes a lane with `specific_lane`, and only then");
    let ty = op.ty(op.result());
    let element = if ty.is_vector() && ty.rank() == 1 { ty.element() } else { ty };
    match element.is_float() || is_signless_or_index(element) {
        true => Ok(()),
        false => Err(op.unsupported(format!("of `{ty}`"))),
    }
}

fn reduction_applies(op: &Subject, reduction: Reduction) -> Verdict {
    let element = op.ty(op.result()).element();
    let name = Reduction::DEF.cases[reduction as usize].0;
    require!(
        op,
        reduction.kind().combiner(element).is_some(),
        "cannot use `{name}` on `{element}`"
    );
    Ok(())
}

pub(super) fn subgroup_reduce(op: &Subject) -> Verdict {
    op.attrs.keyword("op").map_or(Ok(()), |reduction| reduction_applies(op, reduction))?;
    let (size, stride) =
        (op.attrs.int("cluster_size"), op.attrs.int("cluster_stride").unwrap_or(1));
    require!(op, size.is_some() || stride == 1, "has a cluster's stride, but not its size");
    let size = size.unwrap_or(SUBGROUP_SIZE);
    let fits = is_power_of_two(size) && is_power_of_two(stride);
    require!(op, fits, "needs a cluster's size and stride to be powers of two");
    fits_subgroup(op, size * stride)
}

pub(super) fn all_reduce(op: &Subject) -> Verdict {
    let module = op.module;
    let body = match (op.attrs.keyword("op"), &module[op.regions[0]].blocks[..]) {
        (Some(reduction), []) => return reduction_applies(op, reduction),
        (None, &[body]) => body,
        (None, [_, ..]) => return Err(op.unsupported("with several blocks")),
        _ => return Err(op.invalid("needs either a kind of reduction or a body")),
    };
    let pair = [op.result(); 2].map(|it| op.ty(it).clone());
    op.match_types("has a body that takes", &module[body].args, "it combines", &pair)?;
    let end = &module[module.terminator(body)];
    require!(op, end.is(Gpu::Yield), "needs its body to end with `gpu.yield`");
    op.match_types("has a body that yields", &end.operands, "it gives", &pair[..1])
}

pub(super) fn printf(op: &Subject) -> Verdict {
    let pieces = printf::pieces(op).map_err(|flaw| op.unsupported(format!("with {flaw}")))?;
    let mut operands = op.operands.iter();
    for piece in pieces {
        let Piece::Value(conversion) = piece else { continue };
        let Some(&operand) = operands.next() else {
            return Err(op.unsupported(format!("with no operand for its `{conversion}`")));
        };
        let ty = op.ty(operand);
        if ty.is_float() != conversion.takes_float() {
            return Err(op.unsupported(format!("that prints `{ty}` by `{conversion}`")));
        }
    }
    Ok(())
}

pub(super) fn alloc(op: &Subject) -> Verdict {
    let ([_, sizes, symbols], ty) = (op.groups(), op.ty(op.result()));
    let wanted = ty.shape().iter().filter(|size| size.is_dynamic()).count();
    require!(op, sizes.len() == wanted, "needs {} for `{ty}`", count(wanted, "size"));
    if !ty.has_identity_layout() {
        return Err(op.unsupported("of a memref with a layout"));
    }
    require!(op, symbols.is_empty(), "takes no symbols, as `{ty}` has no layout");
    Ok(())
}

pub(super) fn memcpy(op: &Subject) -> Verdict {
    let [to, from] = [1, 2].map(|group| op.ty(op.group(group)[0]));
    let fits = to.element() == from.element()
        && to.rank() == from.rank()
        && to.shape().iter().zip(from.shape()).all(|(to, &from)| to.admits(from));
    require!(op, fits, "cannot copy `{from}` to `{to}`");
    Ok(())
}
