//! The ops that make, read and update tensors.

use super::{Bufferizer, Site, buffer_type, views};
use crate::passes::check::check_same_shape;
use crate::prelude::*;
use crate::structured::Generic;
use irjit_ir::dialects::bufferization::admits_dense;
use irjit_ir::table::Slot;

impl Bufferizer {
    /// The values that replace an op's results, unless it is to be kept.
    pub(super) fn lower(&mut self, b: &mut Builder, site: &Site) -> Option<Values> {
        Some(match site.kind {
            OpKind::Tensor(op) => self.tensor_op(b, site, op)?.into_iter().collect(),
            OpKind::Bufferization(op) => self.bufferization_op(b, site, op),
            OpKind::Linalg(Linalg::Generic) => self.generic(b, site)?,
            OpKind::Scf(Scf::Forall) if !site.results.is_empty() => self.forall(b, site),
            OpKind::Arith(Arith::Constant) => {
                let value = arith::Constant::of(b, site.id).value;
                smallvec![self.constants.get(b, value.as_dense()?)]
            }
            OpKind::Ub(Ub::Poison) if b.ty(site.result()).is_tensor() => {
                let ty = buffer_type(b.ty(site.result()));
                let zeros = vec![b.index(0); ty.rank()];
                let memory = b.alloc_as(ty.with_shape(ty.shape()), &zeros);
                smallvec![b.cast(MemRef::Cast, memory, ty)]
            }
            _ => {
                let is_updated = |(at, (slot, _)): &(usize, (&Slot, _))| {
                    slot.role == Role::Written && site.tensors[*at].is_some()
                };
                let (at, _) = site.slotted_operands().enumerate().find(is_updated)?;
                let buffer = self.writable(b, site, at, 1);
                b[site.id].operands[at] = buffer;
                let Operation { kind, operands, segments, attrs, facts, .. } = b[site.id].clone();
                b.build(NewOp { operands, segments, attrs, facts, ..NewOp::new(kind) });
                smallvec![buffer]
            }
        })
    }

    /// Memory with the elements of the operand `at`, which only this op can reach. The op accounts
    /// for `uses` of that tensor's uses.
    fn writable(&self, b: &mut Builder, site: &Site, at: usize, uses: usize) -> Value {
        let buffer = site.operands[at];
        let Some((tensor, maker)) =
            site.tensors[at].and_then(|it| Some((it, &b[b.defining_op(it)?])))
        else {
            return views::own(b, buffer);
        };
        let is_alone = maker.parent == Some(b.block) && self.lifetimes.use_count(tensor) == uses;
        match maker.kind {
            OpKind::Tensor(Tensor::Empty) => {
                let is_overwritten = maker.facts.has(Fact::Uninitialised);
                fresh_like(b, buffer, is_overwritten)
            }
            OpKind::Tensor(Tensor::Insert | Tensor::InsertSlice | Tensor::FromElements)
            | OpKind::Linalg(Linalg::Generic)
                if is_alone =>
            {
                buffer
            }
            _ => views::own(b, buffer),
        }
    }

    /// The outer option is whether the op is replaced, and the inner one is its result.
    fn tensor_op(&mut self, b: &mut Builder, site: &Site, op: Tensor) -> Option<Option<Value>> {
        if op == Tensor::ParallelInsertSlice {
            views::copy_into_slice(b, site, tensor::InsertSlice::of(b, site.id).dest);
            return Some(None);
        }
        let ty = buffer_type(b.ty(*site.results.first()?));
        let same_operands = |kind| NewOp::new(kind).operands(&site.operands).result(ty.clone());
        Some(Some(match op {
            Tensor::Empty => {
                let memory = b.value(NewOp::new(MemRef::Alloc).group(&site.operands).result(ty));
                self.empties.insert(memory);
                memory
            }
            Tensor::FromElements => from_elements(b, &site.operands, ty),
            Tensor::Dim => b.value(same_operands(MemRef::Dim)),
            Tensor::Rank => b.value(same_operands(MemRef::Rank)),
            Tensor::Extract => {
                let tensor::Extract { tensor, indices } = tensor::Extract::of(b, site.id);
                b.load(tensor, &indices)
            }
            Tensor::Insert => {
                let tensor::Insert { value, indices, .. } = tensor::Insert::of(b, site.id);
                let buffer = self.writable(b, site, tensor::Insert::dest.position(site), 1);
                b.store(value, buffer, &indices);
                buffer
            }
            Tensor::InsertSlice => {
                let buffer = self.writable(b, site, tensor::InsertSlice::dest.position(site), 1);
                views::copy_into_slice(b, site, buffer);
                buffer
            }
            Tensor::ExtractSlice => {
                let slice = views::slice(b, site, tensor::Slice::source.get(b, site), ty.shape());
                let whole = site.tensors[tensor::Slice::source.position(site)]?;
                match self.lifetimes.outlasts_update(site.id, site.result(), whole) {
                    true => views::own(b, slice),
                    false => slice,
                }
            }
            Tensor::Cast => views::cast(b, tensor::Derived::of(b, site.id).source, &ty),
            Tensor::Bitcast => views::bitcast(b, tensor::Derived::of(b, site.id).source, &ty),
            Tensor::Reshape => {
                let tensor::Reshape { source, shape } = tensor::Reshape::of(b, site.id);
                let operands = [source, shape].map(|it| views::dense(b, it));
                b.value(NewOp::new(MemRef::Reshape).operands(&operands).result(ty))
            }
            Tensor::ExpandShape => views::expand(b, site, &ty),
            Tensor::CollapseShape => views::collapse(b, site, &ty),
            _ => return None,
        }))
    }

    fn generic(&mut self, b: &mut Builder, site: &Site) -> Option<Values> {
        let mut generic =
            Generic::of(b, site.id).filter(|_| site.tensors.iter().any(Option::is_some))?;
        for output in 0..generic.outputs.len() {
            generic.outputs[output].value = match generic.overwrites(b, output) {
                true => fresh_like(b, generic.outputs[output].value, true),
                false => self.updated_output(b, site, &mut generic, output),
            };
        }
        generic.build(b);
        Some(generic.outputs.iter().map(|it| it.value).collect())
    }

    /// Memory for an output whose old elements matter. An input that is the same elements reads
    /// them from there, each just before it is written.
    fn updated_output(
        &self,
        b: &mut Builder,
        site: &Site,
        generic: &mut Generic,
        output: usize,
    ) -> Value {
        let (at, map) = (generic.inputs.len() + output, &generic.outputs[output].map);
        let is_same = |&input: &usize| {
            site.tensors[input] == site.tensors[at]
                && generic.inputs[input].map == *map
                && map.is_permutation()
        };
        let same: Vec<_> = (0..generic.inputs.len()).filter(is_same).collect();
        let buffer = self.writable(b, site, at, 1 + same.len());
        same.into_iter().for_each(|input| generic.inputs[input].value = buffer);
        buffer
    }

    /// Each shared output becomes one memref, which all the iterations write.
    fn forall(&mut self, b: &mut Builder, site: &Site) -> Values {
        let outputs = scf::Forall::outputs.range(site);
        let buffers: Values = outputs.map(|at| self.writable(b, site, at, 1)).collect();
        let body = b.body(site.id);
        let rank = b[body].args.len() - buffers.len();
        let shared: ValueMap = b[body].args.drain(rank..).zip(buffers.iter().copied()).collect();
        b.substitute(site.id, &shared);
        let terminator = b.terminator(body);
        let insertions = b.body(terminator);
        b[body].ops.pop();
        let insertions = b.take_ops(insertions);
        for &insertion in &insertions {
            detach_source(&mut b.at_end_of(body), site.id, insertion);
        }
        for op in insertions.into_iter().chain([terminator]) {
            b.push(body, op);
        }
        let scf::Forall { lower, upper, steps, .. } = scf::Forall::of(b, site.id);
        let new = NewOp::new(Scf::Forall)
            .with(scf::Forall::lower, lower)
            .with(scf::Forall::upper, upper)
            .with(scf::Forall::steps, steps);
        b.build(new.inheriting(site).region(site.regions[0]));
        buffers
    }

    fn bufferization_op(&mut self, b: &mut Builder, site: &Site, op: Bufferization) -> Values {
        let result = site.results.first().map(|&it| buffer_type(b.ty(it)));
        match (op, result) {
            (Bufferization::ToTensor, Some(ty)) => {
                let memory = bufferization::Conversion::of(b, site.id).source;
                let is_plain =
                    b.ty(memory).strided().is_some() && b.ty(memory).with_shape(ty.shape()) == ty;
                match is_plain && !self.lifetimes.outlasts_write(site.id, site.result()) {
                    true => smallvec![memory],
                    false => smallvec![copy_as(b, memory, ty)],
                }
            }
            (Bufferization::ToBuffer | Bufferization::Clone, Some(ty)) => {
                smallvec![copy_as(b, bufferization::Conversion::of(b, site.id).source, ty)]
            }
            (Bufferization::MaterializeInDestination, Some(ty)) => {
                let bufferization::Materialize { source, dest } = OpView::of(b, site.id);
                check_same_shape(b, source, dest);
                smallvec![views::cast(b, source, &ty)]
            }
            (Bufferization::MaterializeInDestination, None) => {
                b.build(NewOp::new(MemRef::Copy).operands(&site.operands));
                Values::new()
            }
            (Bufferization::Dealloc, _) => ownership_of_retained(b, site),
            _ => Values::new(),
        }
    }
}

/// Insertions write the shared outputs in place, so a source that may view one is copied first.
fn detach_source(b: &mut Builder, forall: Op, insertion: Op) {
    let source = tensor::InsertSlice::of(b, insertion).source;
    let is_outer_tensor = |it| b.ty(it).is_tensor() && !b.is_defined_in(it, forall);
    let whole = b
        .defined_by(source, Tensor::ExtractSlice)
        .map_or(source, |op| tensor::Slice::source.get(b, op));
    if !is_outer_tensor(whole) && b.defined_by(source, Linalg::Generic).is_none() {
        let ty = views::dense_type(&buffer_type(b.ty(source)));
        let copy = b.cast(Irjit::Own, source, ty);
        b[insertion].set(tensor::InsertSlice::source, copy);
    }
}

/// New dense memory with the sizes of `buffer`.
fn fresh_like(b: &mut Builder, buffer: Value, is_overwritten: bool) -> Value {
    let sizes = b.sizes(buffer);
    let memory = b.alloc_as(views::dense_type(b.ty(buffer)), &sizes);
    if is_overwritten { b.marked(memory, Fact::Uninitialised) } else { memory }
}

fn from_elements(b: &mut Builder, elements: &[Value], ty: Type) -> Value {
    let shape = ty.static_shape().unwrap_or_default();
    let memory = b.alloc_as(ty, &[]);
    for (mut position, &element) in (0..).zip(elements) {
        let mut indices = Values::new();
        for size in shape.iter().rev() {
            indices.insert(0, b.index(position % size));
            position /= size;
        }
        b.store_proven(element, memory, &indices);
    }
    b.marked(memory, Fact::Uninitialised)
}

/// A memref of type `ty` with the elements of `source`, which nothing else can reach.
fn copy_as(b: &mut Builder, source: Value, ty: Type) -> Value {
    if admits_dense(&ty) {
        let mut copy = views::own(b, source);
        b.marked(copy, Fact::CopiesMemref);
        let moved = b.ty(copy).edited(|it| it.space = ty.shaped().and_then(|it| it.space.clone()));
        if moved != *b.ty(copy) {
            copy = b.cast(MemRef::MemorySpaceCast, copy, moved);
        }
        return b.cast(MemRef::Cast, copy, ty);
    }
    let (sizes, layout) = (b.sizes(source), ty.strided().unwrap_or_else(|| Strided::dynamic(0)));
    check_room(b, &sizes, &layout.strides);
    let offset = layout.offset.known().unwrap_or(0).into();
    let copy = b.alloc_as(ty.with_strided(Strided { offset, ..layout }), &sizes);
    b.build(NewOp::new(MemRef::Copy).operands(&[source, copy]));
    b.cast(MemRef::Cast, copy, ty)
}

/// Checks that static, positive strides give each element a place of its own.
fn check_room(b: &mut Builder, sizes: &[Value], strides: &[Extent]) {
    let strides: Vec<_> = strides.iter().filter_map(|it| it.known()).collect();
    if are_surely_distinct(&b.extents(sizes), &strides) == Some(true) {
        return;
    }
    let dimensions: Vec<_> = sizes.iter().zip(&strides).map(|(&n, &it)| (n, b.index(it))).collect();
    let (distinct, empty) = (b.elements_are_distinct(&dimensions), b.is_empty(sizes));
    let fine = b.or(distinct, empty);
    let message =
        format!("with these sizes, elements overlap or interleave at the strides {strides:?}");
    b.check(fine, Hazard::ShapeMismatch, &message, &[]);
}

/// Tries each element of a small static shape. The test at run time refuses rows that interleave.
fn are_surely_distinct(sizes: &[Extent], strides: &[i64]) -> Option<bool> {
    const MOST_TRIED: i64 = 1 << 16;
    let mut places = vec![0i64];
    for (size, stride) in sizes.iter().zip(strides) {
        let size = size.known().filter(|&size| size <= MOST_TRIED / places.len().max(1) as i64)?;
        let row = |start: i64| (0..size).map(move |at| start.checked_add(at.checked_mul(*stride)?));
        places = places.into_iter().flat_map(row).collect::<Option<_>>()?;
    }
    Some(places.iter().collect::<FxHashSet<_>>().len() == places.len())
}

/// For each retained memref, whether it shares its memory with one that was to be freed.
fn ownership_of_retained(b: &mut Builder, op: &Operation) -> Values {
    /// Beyond this, loops keep the code in step with the text.
    const MOST_COMPARED_IN_LINE: usize = 8;
    let bufferization::Dealloc { memrefs, conditions, retained } = OpView::of(b, op);
    let [memrefs, retained]: [Values; 2] = [memrefs, retained].map(|list| {
        list.iter()
            .map(|&it| {
                // It is only compared, so it need not keep the memory alive.
                let address = b.cast(MemRef::ExtractAlignedPointerAsIndex, it, Type::Index);
                b.marked(address, Fact::Proven)
            })
            .collect()
    });
    let or_owned = |b: &mut Builder, any, kept, [freed, condition]: [Value; 2]| {
        let same = b.cmp(IntPredicate::Eq, freed, kept);
        let owned = b.and(same, condition);
        b.or(any, owned)
    };
    let no = b.bool(false);
    if memrefs.len() <= MOST_COMPARED_IN_LINE {
        let pairs = || memrefs.iter().zip(&conditions).map(|(&freed, &holds)| [freed, holds]);
        let is_owned = |kept| pairs().fold(no, |any, pair| or_owned(b, any, kept, pair));
        return retained.into_iter().map(is_owned).collect();
    }
    let lists =
        [(&memrefs[..], Type::Index), (&conditions[..], Type::I1)].map(|(values, element)| {
            from_elements(b, values, Type::memref(&[(values.len() as i64).into()], element))
        });
    let range = [0, memrefs.len() as i64, 1].map(|it| b.index(it));
    let is_owned = |kept| {
        b.for_loop(range, &[no], |b, at, any| {
            let pair = lists.map(|list| b.load_proven(list, &[at]));
            smallvec![or_owned(b, any[0], kept, pair)]
        })[0]
    };
    retained.into_iter().map(is_owned).collect()
}
