//! A compiled function that Rust holds, and may pass on to other compiled code.
//!
//! A call through it is a call from Rust like any other: it has a context of its own, and its
//! views obey Rust's rules.

use super::context::{Code, Context};
use super::lent::{ViewParam, check_views};
use super::record::{Handle, Record};
use super::types::{Signature, Type};
use crate::error::{Result, refused};
use irjit_abi::call::{self as abi, FuncRecord, Slot, Status};
use irjit_abi::memory::Block;
use std::ptr::NonNull;

pub(super) struct Forward {
    code: Code,
    /// Lies in `code`.
    record: NonNull<FuncRecord>,
    signature: Signature,
}

impl Forward {
    /// # Safety
    /// `record` must be one of `code`'s, for a function of this signature.
    pub(super) unsafe fn new(
        code: Code,
        record: NonNull<FuncRecord>,
        signature: Signature,
    ) -> Self {
        Self { code, record, signature }
    }

    /// # Safety
    /// `slots` must hold what the packed convention asks for the signature.
    #[inline]
    pub(super) unsafe fn invoke<R>(
        &self,
        slots: *const Slot,
        take: impl FnOnce(&Context<'_>) -> R,
    ) -> Result<R> {
        let record = self.record.as_ptr();
        // SAFETY: the record is the code's, and the caller vouches for the slots.
        unsafe { Context::invoke(Some(&self.code), (*record).call, record, slots, take) }
    }

    irjit_abi::in_artifact_convention! {
        /// The way from compiled code into this function.
        pub(super) unsafe fn call(
            context: *mut abi::Context,
            callee: *const FuncRecord,
            slots: *const Slot,
        ) -> Status {
            // SAFETY: the callee is the record that names this function, and the slots fit it.
            unsafe {
                let (outer, this) = (Context::from_abi(context), Record::<Self>::state(callee));
                let Signature { params, results } = &this.signature;
                let slots = std::slice::from_raw_parts(slots, params.len() + results.len());
                outer.call_back(|| this.relay(outer, slots.to_vec()))
            }
        }
    }

    /// # Safety
    /// `slots` must be those of a call of this function in `outer`.
    unsafe fn relay(&self, outer: &Context<'_>, mut slots: Vec<Slot>) -> Result<()> {
        let Signature { params, results } = &self.signature;
        // SAFETY: each slot has the type at its position in the signature.
        unsafe {
            check_views(&params.iter().map(view_param).collect::<Vec<_>>(), slots.as_ptr())?;
            let mut functions: Vec<Option<Handle>> = vec![None; params.len()];
            for ((ty, slot), function) in params.iter().zip(&mut slots).zip(&mut functions) {
                if let Type::Func(signature) = ty {
                    let handle = function.insert(Handle::adopt(outer, *slot, || signature.clone()));
                    *slot = std::ptr::from_mut(handle).cast();
                }
            }
            outer.invoke_nested(&self.code, self.record.as_ptr(), slots.as_ptr(), |inner| {
                let mut results = results.iter().zip(&slots[params.len()..]);
                results.try_for_each(|(ty, &slot)| move_result(ty, slot, inner, outer))
            })?
        }
    }
}

fn view_param(ty: &Type) -> Option<ViewParam> {
    match ty {
        Type::View { element, rank } => Some(ViewParam::new(element, *rank, false)),
        Type::ViewMut { element, rank } => Some(ViewParam::new(element, *rank, true)),
        Type::Scalar(_) | Type::Buffer { .. } | Type::Func(_) => None,
    }
}

/// # Safety
/// `slot` must hold a result of type `ty` from a call in `from`.
unsafe fn move_result(ty: &Type, slot: Slot, from: &Context<'_>, to: &Context<'_>) -> Result<()> {
    match ty {
        Type::Buffer { .. } => {
            // SAFETY: both kinds of buffer descriptor begin with their block.
            let block = unsafe { from.take_result(slot.cast::<*mut Block>().read()) };
            let len = block.len();
            to.adopt(block).ok_or_else(|| refused(len))?;
        }
        // SAFETY: the slot holds a function of this signature.
        Type::Func(signature) => unsafe {
            let record = to.hold(Handle::adopt(from, slot, || signature.clone()))?;
            slot.cast::<*const FuncRecord>().write(record);
        },
        Type::Scalar(_) | Type::View { .. } | Type::ViewMut { .. } => {}
    }
    Ok(())
}
