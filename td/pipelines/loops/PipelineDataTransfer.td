include "rewright/Pass.td"

def PipelineDataTransfer : Pipeline<"pipeline-data-transfer"> {
  let summary = "Overlap incoming DMA transfers with computation";
  let description = [{
    Runs upstream's `--affine-pipeline-data-transfer`, which doubles the buffer of
    a transfer into a faster memory space and starts the transfer one iteration
    early. It needs a constant trip count.

    A loop is left alone if it has `iter_args`, may write the source of the
    transfer, or may read what an earlier iteration left in the buffer, or if the
    buffer or the tag is not an allocation that only this loop uses.
  }];
  let steps = [
    Run<"prepare-loops", "before=data-transfer">,
    Run<"affine-pipeline-data-transfer">,
    Run<"remove-loop-fences">
  ];
  let examples = [Example<[{
    func.func @firsts(%in: memref<8x32xf32>, %out: memref<8xf32>) {
      %n = arith.constant 32 : index
      %row = memref.alloc() : memref<32xf32, 1>
      %tag = memref.alloc() : memref<1xi32>
      affine.for %i = 0 to 8 {
        affine.dma_start %in[%i, 0], %row[0], %tag[0], %n
            : memref<8x32xf32>, memref<32xf32, 1>, memref<1xi32>
        affine.dma_wait %tag[0], %n : memref<1xi32>
        %x = affine.load %row[0] : memref<32xf32, 1>
        affine.store %x, %out[%i] : memref<8xf32>
      }
      return
    }
  }], [{
    // CHECK: memref.alloc() : memref<2x32xf32, 1>
    // CHECK: affine.dma_start
    // CHECK: affine.for %{{.*}} = 1 to 8
    // CHECK: affine.dma_start
    // CHECK: affine.dma_wait
  }]>];
}
