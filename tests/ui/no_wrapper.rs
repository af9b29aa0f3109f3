irjit::kernels!("func.func @nibble(%x: i4) { return }");

irjit::kernels!(r#"
    func.func @a.b() { return }
    func.func @a_b() { return }
"#);

irjit::kernels!(func.func @unquoted() { return });

fn main() {}
