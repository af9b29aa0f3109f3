use irjit::Func;

irjit::kernels!(r#"
    func.func private @keep(() -> i32)

    func.func @same(%f: () -> i32) -> (() -> i32) {
      call @keep(%f) : (() -> i32) -> ()
      return %f : () -> i32
    }
"#);

fn keep(_: Func<'static, (), i32>) {}

fn called_later() -> i32 {
    let function = {
        let local = 1;
        same(|| local).unwrap()
    };
    function.call(()).unwrap()
}

fn dropped_later() {
    let _function;
    let local = 1;
    _function = same(|| local);
}

fn main() {}
