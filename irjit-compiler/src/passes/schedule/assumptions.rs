//! What a version of a loop or an op takes for granted of its memrefs, and the test for that.

use crate::analysis::dependence::memory::{has_distinct_elements, may_overlap};
use crate::prelude::*;

/// What would have to hold, and is not known to.
#[derive(Default)]
pub(super) struct Assumptions {
    /// Pairs that share no memory.
    pub apart: Vec<[Value; 2]>,
    /// Those whose elements do not overlap each other.
    pub distinct_elements: Vec<Value>,
    /// Those whose last stride is one.
    pub dense_rows: Vec<Value>,
}

impl Assumptions {
    /// Assumes that the elements of `written` overlap neither each other nor any of `others`.
    pub fn isolate(&mut self, module: &Module, written: Value, others: &[Value]) {
        if !has_distinct_elements(module, written) {
            self.distinct_elements.push(written);
        }
        for &other in others.iter().filter(|&&it| may_overlap(module, written, it)) {
            if !self.apart.contains(&[other, written]) {
                self.apart.push([written, other]);
            }
        }
    }

    /// Whether they all hold. For a memref with no elements, the answer means nothing.
    pub fn test(&self, b: &mut Builder) -> Value {
        let mut conditions = Vec::new();
        for &pair in &self.apart {
            let [first, second] = pair.map(|memref| {
                let dimensions = b.dimensions(memref);
                b.byte_span(memref, &dimensions)
            });
            conditions.push(b.spans_are_apart(first, second));
        }
        for &memref in &self.distinct_elements {
            let dimensions = b.dimensions(memref);
            conditions.push(b.elements_are_distinct(&dimensions));
        }
        for &memref in &self.dense_rows {
            let last = b.strides(memref).pop();
            conditions.extend(last.map(|stride| b.cmp_imm(IntPredicate::Eq, stride, 1)));
        }
        b.all(&conditions)
    }
}
