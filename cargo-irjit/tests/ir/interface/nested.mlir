// A C function is not captured by a function of its name in another module, which keeps its callers.
// run: -e main
// prints: 7
// run: -e own --input -7
// prints: -7
func.func private @labs(%x: i64) -> i64 { return %x : i64 }
func.func @own(%x: i64) {
  %y = call @labs(%x) : (i64) -> i64
  vector.print %y : i64
  return
}
module { func.func @labs(%x: i64) -> i64 { return %x : i64 } }
module {
  func.func private @labs(i64) -> i64 attributes {irjit.extern_c}
  func.func @main() {
    %x = arith.constant -7 : i64
    %y = func.call @labs(%x) : (i64) -> i64
    vector.print %y : i64
    return
  }
}

// -----
// A declaration keeps its attributes beside another of its name.
// run: -e main
// prints: 7
module { func.func private @labs(i64) -> i64 }
module {
  func.func private @labs(i64) -> i64 attributes {irjit.extern_c}
  func.func @main() {
    %x = arith.constant -7 : i64
    %y = func.call @labs(%x) : (i64) -> i64
    vector.print %y : i64
    return
  }
}

// -----
// A plain one stands for a public function, even if that has lost its name, and not for a private one.
// run: -e main
// prints: -7
module { func.func private @labs() { return } }
module { func.func @labs(%x: i64) -> i64 { return %x : i64 } }
module {
  func.func private @labs(i64) -> i64
  func.func @main() {
    %x = arith.constant -7 : i64
    %y = func.call @labs(%x) : (i64) -> i64
    vector.print %y : i64
    return
  }
}

// -----
func.func @labs(%x: i64) -> i64 { return %x : i64 }
module {
  func.func private @labs(i64) -> i64 attributes {irjit.extern_c} // error: not supported: `@labs` both provided from outside and public
}

// -----
func.func private @f(memref<4xi8> {irjit.access = "read"})
module {
  func.func private @f(memref<4xi8> {irjit.access = "write"}) // error: with different values of `irjit.access`
}

// -----
module attributes {irjit.convention = "descriptor"} {
  module attributes {irjit.convention = "bare-ptr"} {} // error: different values of `irjit.convention`
}
