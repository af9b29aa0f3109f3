// run: -e steps --input 6
// prints: 8
// run: -e steps --input 1
// prints: 0
llvm.func @steps(%start: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : index) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^test(%start, %zero : i32, i32)
^test(%n: i32, %count: i32):
  %done = llvm.icmp "eq" %n, %one : i32
  llvm.cond_br %done, ^end, ^step
^step:
  %more = llvm.add %count, %one overflow<nsw> : i32
  %half = llvm.lshr %n, %one : i32
  %triple = llvm.call @triple_and_one(%n) : (i32) -> i32
  %low = llvm.and %n, %one : i32
  llvm.switch %low : i32, ^never [0: ^test(%half, %more : i32, i32), 1: ^test(%triple, %more : i32, i32)]
^never:
  llvm.unreachable
^end:
  llvm.return %count : i32
}

llvm.func internal @triple_and_one(%n: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %triple = llvm.mul %n, %three : i32
  %result = llvm.add %triple, %one : i32
  llvm.return %result : i32
}

// -----

// run:
llvm.func @main() {
  llvm.unreachable // fails: unreachable
}

// -----

// run:
llvm.func @main() {
  "llvm.intr.trap"() : () -> () // fails: `llvm.intr.trap` was reached
  llvm.return
}

// -----

!record = !llvm.struct<(i8, f64, array<3 x i16>)>

// Globals, the stack and aggregates agree on where fields lie.
// run:
// prints: 42
// prints: 3
// prints: -7
// prints: 257
// prints: 32
// prints: 1
// prints: 0.5
llvm.mlir.global internal @counter(40 : i32) : i32
llvm.mlir.global private constant @table(dense<[[1, 2], [3, 4]]> : tensor<2x2xi64>) : !llvm.array<2 x array<2 x i64>>
llvm.mlir.global internal constant @record() : !record {
  %empty = llvm.mlir.zero : !record
  %float = llvm.mlir.constant(2.5 : f64) : f64
  %short = llvm.mlir.constant(-7 : i16) : i16
  %some = llvm.insertvalue %float, %empty[1] : !record
  %all = llvm.insertvalue %short, %some[2, 1] : !record
  llvm.return %all : !record
}

func.func @main() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %counter = llvm.mlir.addressof @counter : !llvm.ptr
  %old = llvm.load %counter : !llvm.ptr -> i32
  %new = llvm.add %old, %two : i32
  llvm.store %new, %counter : i32, !llvm.ptr
  %count = llvm.load %counter {alignment = 4} : !llvm.ptr -> i32
  vector.print %count : i32

  %table = llvm.mlir.addressof @table : !llvm.ptr
  %cell = llvm.getelementptr inbounds %table[0, %one, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<2 x array<2 x i64>>
  %three = llvm.load %cell : !llvm.ptr -> i64
  vector.print %three : i64

  %records = llvm.alloca %two x !record : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %records : !llvm.ptr
  %size = llvm.mlir.constant(24 : i64) : i64
  %byte = llvm.mlir.constant(1 : i8) : i8
  %record = llvm.mlir.addressof @record : !llvm.ptr
  %second = llvm.getelementptr %records[1] : (!llvm.ptr) -> !llvm.ptr, !record
  "llvm.intr.memcpy"(%records, %record, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memmove"(%second, %records, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memset"(%records, %byte, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %copy = llvm.load %second : !llvm.ptr -> !record
  %short = llvm.extractvalue %copy[2, 1] : !record
  vector.print %short : i16
  %field = llvm.getelementptr %records[0, 2, 2] : (!llvm.ptr) -> !llvm.ptr, !record
  %filled = llvm.load %field : !llvm.ptr -> i16
  vector.print %filled : i16
  llvm.intr.lifetime.end %records : !llvm.ptr

  %null = llvm.mlir.zero : !llvm.ptr
  %past = llvm.getelementptr %null[1, 1] : (!llvm.ptr) -> !llvm.ptr, !record
  %offset = llvm.ptrtoint %past : !llvm.ptr to i64
  vector.print %offset : i64
  %again = llvm.inttoptr %offset : i64 to !llvm.ptr
  %same = llvm.icmp "eq" %again, %past : !llvm.ptr
  vector.print %same : i1
  %far = llvm.addrspacecast %null : !llvm.ptr to !llvm.ptr<1>

  %pair = llvm.mlir.constant([5 : i8, 0.5 : f32]) : !llvm.struct<(i8, f32)>
  %half = llvm.extractvalue %pair[1] : !llvm.struct<(i8, f32)>
  vector.print %half : f32
  return
}

// -----

// A call through a pointer, and one to a C function that takes `...`.
// run:
// prints: 7 and -0.5
llvm.mlir.global internal constant @format("%d and %.1f\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @negated(%x: f64) -> f64 {
  %y = llvm.fneg %x : f64
  llvm.return %y : f64
}

llvm.func @main() {
  %seven = llvm.mlir.constant(7 : i32) : i32
  %half = llvm.mlir.constant(0.5 : f64) : f64
  %function = llvm.mlir.addressof @negated : !llvm.ptr
  %minus = llvm.call %function(%half) : !llvm.ptr, (f64) -> f64
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %count = llvm.call @printf(%format, %seven, %minus) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  llvm.return
}

// -----

// Casts between the names of one integer keep its bits.
// run:
// prints: 255
// prints: 255
// prints: 254
func.func @main() {
  %0 = arith.constant 0 : index
  %minus = arith.constant -1 : i8
  %unsigned = builtin.unrealized_conversion_cast %minus : i8 to ui8
  vector.print %unsigned : ui8
  %bytes = memref.alloc() : memref<1xi8>
  memref.store %minus, %bytes[%0] : memref<1xi8>
  %view = builtin.unrealized_conversion_cast %bytes : memref<1xi8> to memref<1xui8>
  %loaded = memref.load %view[%0] : memref<1xui8>
  vector.print %loaded : ui8
  %pair = arith.constant dense<[-2, 3]> : tensor<2xi8>
  %renamed = builtin.unrealized_conversion_cast %pair : tensor<2xi8> to tensor<2xui8>
  %first = tensor.extract %renamed[%0] : tensor<2xui8>
  vector.print %first : ui8
  return
}

// -----

llvm.mlir.global external @elsewhere() : i32 // error: not supported: `llvm.mlir.global` that is defined elsewhere
llvm.func @takes(i32)

llvm.func @invalid(%x: i64, %p: !llvm.ptr) -> i32 {
  llvm.call @takes(%x) : (i64) -> () // error: must have the type of its callee
  %0 = llvm.zext %x : i64 to i32 // error: must widen
  %1 = llvm.getelementptr %p[0, %x] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, i8)> // error: a constant for each field
  llvm.return %x : i64 // error: must give what `@invalid` is declared to give
}
