//! Lays out a contraction's weights as the panels that its kernel reads, so that they are packed once
//! and not in every call.
//!
//! The weights `w[k, n]` become `panels[n floordiv width, k, n mod width]`, which the scheduler knows.

use super::query::{Insertion, is_harmless, on_tensors};
use crate::analysis::fixed::FixedValues;
use crate::analysis::uses::Uses;
use crate::prelude::*;
use crate::structured::{Generic, Operand};
use irjit_ir::limits::MAX_RANK;

/// With fewer rows, a product only streams its weights, which it does as fast where they lie.
const FEWEST_ROWS: i64 = 3;

pub(super) fn run(module: &mut Module, context: &Context) {
    let (fixed, uses) = (FixedValues::of(module, context), Uses::within(module, module.root));
    let is_contraction =
        |op: Op| on_tensors(module, op).is_some_and(|it| it.is_contraction(module));
    // Weights that something else reads, as tied ones are, would be held twice.
    let is_weight = |&value: &Value| {
        fixed.is_data(value) && uses.of(value).iter().all(|&it| is_contraction(it))
    };
    let operands = module
        .walk(module.root)
        .filter(|&op| is_contraction(op))
        .flat_map(|op| &module[op].operands);
    let weights: FxHashSet<_> = operands.copied().filter(is_weight).collect();
    let mut packed = FxHashMap::default();
    rewrite_inner_first(module, module.root, |b, op| {
        let mut generic =
            on_tensors(b, op).filter(|it| it.is_contraction(b) && is_harmless(b, it))?;
        let panels = Panels::of(b, context, &generic)
            .filter(|it| weights.contains(&generic.inputs[it.input].value))?;
        let input = &mut generic.inputs[panels.input];
        let key = (b.block, input.clone(), panels.column, panels.shape.clone());
        let value = *packed.entry(key).or_insert_with(|| panels.build(b, input));
        *input = Operand::in_panels(
            value,
            input.map.dims as usize,
            panels.column,
            &panels.terms,
            panels.width(),
        );
        context.remark(
            b.span,
            format!("its weights are packed ahead, in panels of {} columns", panels.width()),
        );
        Some(generic.results(b))
    });
}

/// How one input of a contraction is packed.
struct Panels {
    input: usize,
    /// The loop over the output's columns, and those of the reduction.
    column: usize,
    terms: Vec<usize>,
    columns: i64,
    shape: Vec<i64>,
}

impl Panels {
    fn of(module: &Module, context: &Context, generic: &Generic) -> Option<Self> {
        let ([_, _], output) = (&generic.inputs[..], &generic.outputs[0]) else { return None };
        let (mut rows, extents) = (output.map.projected_dims()?, generic.extents(module));
        let terms: Vec<_> = (0..extents.len()).filter(|dim| !rows.contains(dim)).collect();
        let column = rows.pop()?;
        let input = generic.inputs.iter().position(|it| it.map.uses_dim(column))?;
        let (weights, other) = (&generic.inputs[input], &generic.inputs[1 - input]);
        let (dims, element) = (weights.map.projected_dims()?, module.ty(output.value).element());
        let rows_used = rows.iter().fold(Extent::Static(1), |all, &dim| all * extents[dim]);
        let suits = dims.len() == terms.len() + 1
            && dims.len() < MAX_RANK
            && terms.iter().all(|dim| dims.contains(dim))
            && !other.map.uses_dim(column)
            && other.map.results.iter().all(|it| it.linear(extents.len()).is_some())
            && matches!(*element, Type::F32 | Type::F64)
            && generic.inputs.iter().all(|it| module.ty(it.value).element() == element)
            && context.chooser.takes(rows_used.known().is_none_or(|it| it >= FEWEST_ROWS));
        let (columns, lanes) =
            (extents[column].known().filter(|&it| it > 1)?, context.machine.lanes(element));
        let width = context.machine.outer_product(Some(columns), lanes).vectors * lanes;
        let depths = terms.iter().map(|&dim| extents[dim].known().filter(|&it| it > 0));
        let shape =
            [Some((columns - 1) / width + 1)].into_iter().chain(depths).chain([Some(width)]);
        let shape: Vec<_> = shape.collect::<Option<_>>()?;
        // Mostly padding would only waste memory.
        (suits && 2 * columns > shape[0] * width).then_some(Self {
            input,
            column,
            terms,
            columns,
            shape,
        })
    }

    fn width(&self) -> i64 {
        self.shape[self.shape.len() - 1]
    }

    fn build(&self, b: &mut Builder, weights: &Operand) -> Value {
        let (dims, element) = (
            weights.map.projected_dims().unwrap_or_default(),
            b.ty(weights.value).element().clone(),
        );
        let (mut source, lacking) = (weights.value, self.shape[0] * self.width() - self.columns);
        if lacking > 0 {
            let margins: Vec<_> =
                dims.iter().map(|&dim| [0, if dim == self.column { lacking } else { 0 }]).collect();
            let sizes = b.sizes_of(source).into_iter().zip(&margins);
            let sizes: Values = sizes.map(|(size, margin)| b.add_imm(size, margin[1])).collect();
            source = Insertion { source, dest: b.empty(&sizes, &element), margins }.build(b);
        }
        let loops = self.shape.len();
        let index = |dim: &usize| match self.terms.iter().position(|it| it == dim) {
            Some(at) => AffineExpr::Dim(at as u32 + 1),
            None => AffineExpr::Dim(0) * self.width() + AffineExpr::Dim(loops as u32 - 1),
        };
        let input = Operand::new(source, AffineMap::new(loops, dims.iter().map(index)));
        let sizes: Values = self.shape.iter().map(|&it| b.index(it)).collect();
        let empty = b.empty(&sizes, &element);
        b.compute(vec![input], Operand::whole(b, empty), |_, elements| elements[0])
    }
}
