irjit::kernels!(r#"
    func.func @widen(%x: f32) -> f64 {
      return %x : f32
    }
"#);

irjit::kernels!("func.func @escaped(%x: i1) {\n cf.assert %x, \"x\" cf.assert %y, \"y\" return }");

fn main() {}
