//! A user's crate, which calls irjit by another name.

#![deny(missing_docs, warnings)]
#![forbid(unsafe_code)]

jit::include_kernels!("kernels/factor.mlir", pub static KERNELS);

/// What [`triple`] multiplies by.
pub const N: i32 = 3;

jit::kernels!(r#"
    /// Multiplies by [`N`].
    ///
    /// ```
    /// assert_eq!(outside::triple(2)?, 6);
    /// # Ok::<(), jit::Error>(())
    /// ```
    func.func @triple(%N: i32) -> i32 {
      %three = arith.constant 3 : i32
      %y = arith.muli %N, %three : i32
      return %y : i32
    }

    /// Has an example that is wrong.
    ///
    /// ```
    /// assert_eq!(outside::same(2).unwrap(), 3);
    /// ```
    func.func @same(%x: i32) -> i32 {
      return %x : i32
    }

    func.func @shout(%times: index) {
      affine.for %i = 0 to %times {
        vector.print str "hey\n"
      }
      vector.print str "no line end"
      %false = arith.constant false
      cf.assert %false, "hoarse"
      return
    }

    func.func @trusting() attributes {irjit.unchecked} { return }
"#);
