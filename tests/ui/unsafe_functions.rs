irjit::kernels!(r#"
    func.func private @peek(index) -> i8

    func.func @read(%address: index) -> i8 {
      %v = call @peek(%address) : (index) -> i8
      return %v : i8
    }

    func.func @unchecked() attributes {irjit.unchecked} { return }
"#);

unsafe fn peek(address: usize) -> i8 {
    unsafe { *(address as *const i8) }
}

fn main() {
    _ = unchecked();
}
