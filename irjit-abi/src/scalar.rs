//! The number types that cross the boundary to Rust, in one table.

/// Calls the macro `$then` with the table.
///
/// A row gives the variant of [`Scalar`], the variant of `irjit::ElementType`, the type in Rust, its
/// name in MLIR, its size in bytes and its [`Class`].
#[macro_export]
macro_rules! with_scalars {
    ($then:ident) => {
        $then! {
            Bool  Bool  bool  "i1"     1 Bool,
            I8    I8    i8    "i8"     1 Signed,
            I16   I16   i16   "i16"    2 Signed,
            I32   I32   i32   "i32"    4 Signed,
            I64   I64   i64   "i64"    8 Signed,
            I128  I128  i128  "i128"  16 Signed,
            U8    U8    u8    "ui8"    1 Unsigned,
            U16   U16   u16   "ui16"   2 Unsigned,
            U32   U32   u32   "ui32"   4 Unsigned,
            U64   U64   u64   "ui64"   8 Unsigned,
            U128  U128  u128  "ui128" 16 Unsigned,
            Usize Index usize "index"  8 Unsigned,
            F16   F16   f16   "f16"    2 Float,
            BF16  BF16  bf16  "bf16"   2 Float,
            F32   F32   f32   "f32"    4 Float,
            F64   F64   f64   "f64"    8 Float,
        }
    };
}

/// What kind of number a [`Scalar`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
}

macro_rules! scalars {
    ($($variant:ident $_element:ident $rust:ident $mlir:literal $size:literal $class:ident,)*) => {
        /// A number type that Rust has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Scalar {
            $(#[doc = concat!("`", stringify!($rust), "`")] $variant,)*
        }

        impl Scalar {
            /// Every scalar.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in Rust, without a path.
            pub fn rust_name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($rust),)* }
            }

            /// Its name in MLIR, where a signed integer is signless.
            pub fn mlir_name(self) -> &'static str {
                match self { $(Self::$variant => $mlir,)* }
            }

            /// Its size in bytes.
            pub fn size(self) -> usize {
                match self { $(Self::$variant => $size,)* }
            }

            /// What kind of number it is.
            pub fn class(self) -> Class {
                match self { $(Self::$variant => Class::$class,)* }
            }
        }
    };
}

with_scalars!(scalars);
