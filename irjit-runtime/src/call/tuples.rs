//! The boundary traits for tuples of each length, and for the closures that take them.

use super::boundary::{Output, Param, Params, sealed};
use super::context::Context;
use super::lent::ViewParam;
use super::types::Type;
use crate::error::Result;
use irjit_abi::call::Slot;

macro_rules! tuples {
    ([$($done:tt)*]) => {
        tuples!(@one $($done)*);
    };
    ([$($done:tt)*] $name:ident $at:tt $($rest:tt)*) => {
        tuples!(@one $($done)*);
        tuples!([$($done)* $name $at] $($rest)*);
    };
    (@one $($name:ident $at:tt)*) => {
        impl<$($name: Param),*> Params for ($($name,)*) {
            type Lent<'v> = ($($name::Lent<'v>,)*);
        }

        #[allow(unused_variables)]
        impl<$($name: Param),*> sealed::Params for ($($name,)*) {
            const VIEWS: &'static [Option<ViewParam>] = &[$($name::VIEW),*];

            fn describe() -> Vec<Type> {
                vec![$($name::describe()),*]
            }

            #[inline]
            unsafe fn locate(tuple: *const (), slots: *mut Slot) {
                // SAFETY: lifetimes do not change a layout, and there is a slot for each field.
                $(unsafe { slots.add($at).write((&raw const (*tuple.cast::<Self>()).$at) as Slot) };)*
            }
        }

        // The first bound infers the parameters from a closure, and the second keeps its views
        // from escaping.
        #[allow(unused_variables)]
        impl<Function, R, $($name: Param),*> sealed::Callback<($($name,)*), R> for Function
        where
            Function: Fn($($name),*) -> R + for<'v> Fn($($name::Lent<'v>),*) -> R,
        {
            #[inline]
            unsafe fn call_with(&self, context: &Context<'_>, slots: *const Slot) -> R {
                #[inline]
                #[allow(non_snake_case, clippy::too_many_arguments)]
                fn apply<R, $($name),*>(function: impl Fn($($name),*) -> R, $($name: $name),*) -> R {
                    function($($name),*)
                }
                // SAFETY: there is a slot for each parameter, and its view lasts for this call.
                apply::<R, $($name::Lent<'_>),*>(self, $(unsafe { $name::receive(context, *slots.add($at)) }),*)
            }
        }

        impl<$($name: Output),*> Output for ($($name,)*) {}

        #[allow(unused_variables, unused_mut, unused_assignments, clippy::unused_unit)]
        impl<$($name: Output),*> sealed::Output for ($($name,)*) {
            const COUNT: usize = 0 $(+ $name::COUNT)*;
            type Place = ($($name::Place,)*);

            fn describe(types: &mut Vec<Type>) {
                $($name::describe(types);)*
            }

            #[inline]
            unsafe fn locate(place: *mut Self::Place, mut slots: *mut Slot) {
                $(
                    // SAFETY: each field has its own slots, in order.
                    unsafe { $name::locate(&raw mut (*place).$at, slots) };
                    slots = slots.wrapping_add($name::COUNT);
                )*
            }

            #[inline]
            unsafe fn take(context: &Context<'_>, mut slots: *const Slot) -> Self {
                ($({
                    // SAFETY: each field has its own slots, in order.
                    let field = unsafe { $name::take(context, slots) };
                    slots = slots.wrapping_add($name::COUNT);
                    field
                },)*)
            }

            #[inline]
            unsafe fn give(self, context: &Context<'_>, mut slots: *const Slot) -> Result<()> {
                $(
                    // SAFETY: each field has its own slots, in order.
                    unsafe { self.$at.give(context, slots) }?;
                    slots = slots.wrapping_add($name::COUNT);
                )*
                Ok(())
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);
