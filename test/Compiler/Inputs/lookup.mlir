// y[i] = table[index[i]] * x[i]. The other results are those that the runtime copies.
func.func @lookup(%index: memref<?xi64> {krnl.symbols = ["n"]},
                  %x: memref<?x2xf32> {krnl.symbols = ["n", ""]})
    -> (memref<?x2xf32> {krnl.symbols = ["n", ""]},
        memref<?x2xf32>,
        memref<?xi64> {krnl.element_type = ui64},
        memref<40xf32>) {
  %table = krnl.global dense<[
      0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0,
      16.0, 17.0, 18.0, 19.0, 20.0, 21.0, 22.0, 23.0, 24.0, 25.0, 26.0, 27.0, 28.0, 29.0,
      30.0, 31.0, 32.0, 33.0, 34.0, 35.0, 36.0, 37.0, 38.0, 39.0]>
      : tensor<40xf32> -> memref<40xf32>
  %size = arith.constant 40 : index
  %n = krnl.dim %index, 0 : memref<?xi64>
  %rows = memref.alloc(%n) : memref<?xf32>
  %y = memref.alloc(%n) : memref<?x2xf32>
  %loop = krnl.define_loops 1
  krnl.iterate (%loop -> %i = 0 to %n) {
    %word = memref.load %index[%i] : memref<?xi64>
    %row = arith.index_cast %word : i64 to index
    %ok = arith.cmpi ult, %row, %size : index
    cf.assert %ok, "index out of range: 100%s"
    %value = memref.load %table[%row] : memref<40xf32>
    memref.store %value, %rows[%i] : memref<?xf32>
  }
  %outer, %inner = krnl.define_loops 2
  krnl.iterate (%outer -> %i = 0 to %n, %inner -> %j = 0 to 2) {
    %a = memref.load %rows[%i] : memref<?xf32>
    %b = memref.load %x[%i, %j] : memref<?x2xf32>
    %product = arith.mulf %a, %b : f32
    memref.store %product, %y[%i, %j] : memref<?x2xf32>
  }
  return %y, %y, %index, %table : memref<?x2xf32>, memref<?x2xf32>, memref<?xi64>, memref<40xf32>
}
krnl.entry_point @lookup ["index", "x"] -> ["y", "y/again", "y_again", "table"]
