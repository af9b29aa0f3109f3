use irjit::{Func, View};
use std::cell::Cell;

irjit::kernels!(r#"
    func.func private @keep(memref<1xf32>)

    func.func @lend(%f: (memref<1xf32>) -> ()) {
      %x = memref.alloc() : memref<1xf32>
      func.call_indirect %f(%x) : (memref<1xf32>) -> ()
      call @keep(%x) : (memref<1xf32>) -> ()
      return
    }
"#);

fn keep(_: View<'static, f32, 1>) {}

fn main() {
    let kept = Cell::new(None);
    _ = lend(|view| kept.set(Some(view)));
    _ = Func::new(|view: View<f32, 1>| kept.set(Some(view)));
}
