//! Puts channels last through a network of convolutions.
//!
//! Vectors then run along the channels, so a convolution reads its image where it lies, with no packed
//! copy of the windows, and small images waste no lanes. A convolution starts the new layout. Each op
//! that reads it passes it on, and a transposition back stays only where something else needs it.

use super::query::{Insertion, is_harmless, on_tensors, sum_term};
use super::rebuild::{Loops, inverse, picked, through, transposed};
use super::resample::{self, Moved};
use crate::analysis::fixed::FixedValues;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// Beside filters this many times its size, an image costs little to transpose.
const DWARFING: i64 = 8;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut layouts =
        Layouts { context, fixed: FixedValues::of(module, context), moved: FxHashMap::default() };
    rewrite_inner_first(module, module.root, |b, op| match on_tensors(b, op) {
        Some(generic) => layouts.of_generic(b, &generic),
        None => layouts.of_insertion(b, op),
    });
}

struct Layouts<'c> {
    context: &'c Context<'c>,
    fixed: FixedValues,
    moved: FxHashMap<Value, Moved>,
}

impl Layouts<'_> {
    fn of_generic(&mut self, b: &mut Builder, generic: &Generic) -> Option<Values> {
        let resampled = resample::along_channels(b, generic, &self.moved);
        let generic = resampled.as_ref().map_or(generic, |it| &it.0);
        let restores = self.is_led_by_filters(b, generic);
        let is_moved = |it: &&Operand| !restores && self.moved.contains_key(&it.value);
        let leader = generic.operands().find(is_moved).map(|it| self.as_moved(it));
        let crossed = leader.is_none().then(|| crossed_channels(b, generic)).flatten();
        let channels = match (&resampled, &leader) {
            (Some((_, channels)), _) => Some(*channels),
            (None, Some(leader)) => follows(b, generic, leader),
            (None, None) => Some(crossed.or_else(|| self.starts(b, generic))?),
        };
        let input = |it: &Operand| if restores { it.clone() } else { self.as_moved(it) };
        let mut operands: Vec<_> = generic.inputs.iter().map(input).collect();
        // A depthwise convolution reads its filters along the channels too.
        let is_depthwise =
            leader.as_ref().is_some_and(|it| channels.is_some_and(|dim| it.map.uses_dim(dim)));
        if crossed.is_some() || is_depthwise && generic.is_contraction(b) {
            let is_ready = |it: &Operand| crossed.is_none() && it.map.projected_dims().is_none();
            for input in operands.iter_mut().filter(|it| !is_ready(it)) {
                let order = with_last(input, channels);
                *input = through(input, self.laid_out(b, input.value, &order), &order);
            }
        }
        let mut orders = Vec::new();
        for output in &generic.outputs {
            let order = with_last(output, channels);
            operands.push(through(output, self.laid_out(b, output.value, &order), &order));
            orders.push(order);
        }
        // Weights that are packed in each call are best read in their own order.
        let leader =
            leader.filter(|_| generic.inputs.iter().any(|it| self.fixed.is_data(it.value)));
        let mut order = loop_order(b, generic, &operands, leader.as_ref());
        if resampled.is_some() {
            order.sort_by_key(|&dim| Some(dim) == channels);
        }
        let loops = Loops::keeping(generic, &order);
        let operands = operands.iter().map(|it| loops.operand(it)).collect();
        let results = loops.build(b, generic, operands).into_iter().zip(orders);
        Some(results.map(|(tensor, order)| self.restored(b, Moved { tensor, order })).collect())
    }

    fn of_insertion(&mut self, b: &mut Builder, op: Op) -> Option<Values> {
        let Moved { tensor: source, order } =
            self.moved.get(&tensor::InsertSlice::cast(b, op)?.source)?.clone();
        let Insertion { dest, margins, .. } = Insertion::of(b, op)?;
        let dest = self.laid_out(b, dest, &order);
        let tensor = Insertion { source, dest, margins: picked(&margins, &order) }.build(b);
        Some(smallvec![self.restored(b, Moved { tensor, order })])
    }

    /// The loop over a convolution's filters, if they fill vectors and are not last in its output.
    fn starts(&self, b: &Builder, generic: &Generic) -> Option<usize> {
        let image = generic.inputs.iter().find(has_window).filter(|_| generic.is_contraction(b))?;
        let (filters, output) = (filter_loop(generic, image)?, &generic.outputs[0]);
        let lanes = self.context.machine.lanes(b.ty(output.value).element());
        let pays = generic.extents(b)[filters].known().is_some_and(|it| it >= lanes);
        let starts =
            output.map.results.last()?.dim() != Some(filters) && self.context.chooser.takes(pays);
        starts.then(|| self.context.remark(b.span, "its channels are put last"))?;
        Some(filters)
    }

    /// Whether a convolution's filters are packed in each call, and dwarf its image. They are read in
    /// their own order, in which the rows of a window with channels last would compete for the cache.
    fn is_led_by_filters(&self, module: &Module, generic: &Generic) -> bool {
        let [image, filters] = &generic.inputs[..] else { return false };
        let counts = [image, filters].map(|it| module.ty(it.value).element_count());
        generic.is_contraction(module)
            && has_window(&image)
            && !self.fixed.is_data(filters.value)
            && matches!(counts, [Some(image), Some(filters)] if filters / DWARFING > image)
    }

    fn as_moved(&self, operand: &Operand) -> Operand {
        self.moved
            .get(&operand.value)
            .map_or_else(|| operand.clone(), |it| through(operand, it.tensor, &it.order))
    }

    fn laid_out(&self, b: &mut Builder, tensor: Value, order: &[usize]) -> Value {
        match self.moved.get(&tensor) {
            _ if order.is_sorted() => tensor,
            Some(moved) if moved.order == order => moved.tensor,
            _ => transposed(b, tensor, order),
        }
    }

    /// The tensor that `moved` stands for.
    fn restored(&mut self, b: &mut Builder, moved: Moved) -> Value {
        if moved.order.is_sorted() {
            return moved.tensor;
        }
        let original = transposed(b, moved.tensor, &inverse(&moved.order));
        self.moved.insert(original, moved);
        original
    }
}

fn has_window(operand: &&Operand) -> bool {
    operand.map.results.iter().any(|it| it.has_dims() && it.dim().is_none())
}

/// The loop over a depthwise convolution's channels, if they are last in its output but not in its
/// image, which vectors would have to gather.
fn crossed_channels(module: &Module, generic: &Generic) -> Option<usize> {
    let image =
        generic.inputs.iter().find(has_window).filter(|_| generic.is_contraction(module))?;
    let channels = generic.outputs[0].map.results.last()?.dim()?;
    let (_, others) = image.map.results.split_last()?;
    let are_tensors = generic.inputs.iter().all(|it| module.ty(it.value).is_tensor());
    (are_tensors && others.iter().any(|it| it.dim() == Some(channels))).then_some(channels)
}

/// The dimensions of `operand`, with that of the loop `channels` last.
fn with_last(operand: &Operand, channels: Option<usize>) -> Vec<usize> {
    let mut order: Vec<_> = (0..operand.map.results.len()).collect();
    order.sort_by_key(|&at| channels.is_some() && operand.map.results[at].dim() == channels);
    order
}

/// The one loop of the output that leaves `image` alone.
fn filter_loop(generic: &Generic, image: &Operand) -> Option<usize> {
    let mut kept = generic.outputs[0].map.projected_dims()?;
    kept.retain(|&dim| !image.map.uses_dim(dim));
    (kept.len() == 1).then(|| kept[0])
}

/// The loop that goes last in the outputs of an op whose operand `leader` has its channels last.
fn follows(module: &Module, generic: &Generic, leader: &Operand) -> Option<usize> {
    let channels = leader.map.results.last()?.dim()?;
    let is_summed = generic.is_contraction(module) && !generic.outputs[0].map.uses_dim(channels);
    if is_summed { filter_loop(generic, leader) } else { Some(channels) }
}

/// The loops of the first output as they lie in it, and then the others. Those of a sum that may be
/// reordered go as they lie in `leader`.
fn loop_order(
    module: &Module,
    generic: &Generic,
    operands: &[Operand],
    leader: Option<&Operand>,
) -> Vec<usize> {
    let mut reduced: Vec<_> = (0..generic.loop_count()).collect();
    let outputs = &operands[generic.inputs.len()..];
    let ([output], true) = (outputs, is_harmless(module, generic)) else { return reduced };
    let Some(kept) = output.map.projected_dims() else { return reduced };
    reduced.retain(|dim| !kept.contains(dim));
    if let Some(leader) = leader.filter(|_| sum_term(module, generic).is_some()) {
        reduced.sort_by_key(|&dim| leader.map.results.iter().position(|it| it.uses_dim(dim)));
    }
    [kept, reduced].concat()
}
