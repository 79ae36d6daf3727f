// The Krnl dialect. docs/krnl.md describes the IR and its builder.

#ifndef REWRIGHT_DIALECTS_KRNL_TD
#define REWRIGHT_DIALECTS_KRNL_TD

include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "rewright/Dialect.td"

def : Include<"mlir/Dialect/Arith/IR/Arith.h">;
def : Include<"mlir/Dialect/MemRef/IR/MemRef.h">;

def Krnl_Dialect : GeneratedDialect<"krnl"> {
  let summary = "Loop nests whose schedule is separate from their body";
  let cppNamespace = "::rewright::krnl";
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

class Krnl_Op<string mnemonic, list<Trait> traits = []>
    : Op<Krnl_Dialect, mnemonic, traits>;

def Krnl_Loop : TypeDef<Krnl_Dialect, "Loop"> {
  let mnemonic = "loop";
  let summary = "the name of a loop";
}

def Krnl_Buffer : Type<
    And<[AnyMemRef.predicate,
         CPred<"::llvm::cast<::mlir::MemRefType>($_self).getLayout().isIdentity()">]>,
    "memref in row-major order", "::mlir::MemRefType">;

defvar Krnl_Count = ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<1048576>]>;

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

// The ops that name and schedule loops are not `Pure`: `--cse` would give two
// nests one schedule.

def Krnl_DefineLoopsOp : Krnl_Op<"define_loops"> {
  let summary = "Name loops, so that they can be scheduled";
  let description = [{
    `%i, %j = krnl.define_loops 2`. The names get their bounds and their body
    from a `krnl.iterate`, and their schedule from the other ops that use them.
  }];
  let results = (outs Variadic<Krnl_Loop>:$loops);
  let hasCustomAssemblyFormat = true;
}

def Krnl_IterateOp : Krnl_Op<"iterate",
    [AttrSizedOperandSegments, RecursiveMemoryEffects,
     SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Run a body at every point of a box";
  let description = [{
    ```mlir
    %sum = krnl.iterate (%i -> %row = 0 to %n, %j -> %column = 0 to 8)
        iter_args(%partial = %zero) -> (f32) {
      %x = memref.load %m[%row, %column] : memref<?x8xf32>
      %next = arith.addf %partial, %x : f32
      krnl.yield %next : f32
    }
    ```

    Each index goes in steps of one from its lower bound to just below its upper
    bound. A bound is a number or any `index` value. Without a schedule the first
    loop is the outermost; without loops the body runs once. The `iter_args` are
    handed from each point to the next, in the order of the schedule.
  }];
  let arguments = (ins Variadic<Krnl_Loop>:$loops,
                       Variadic<Index>:$dynamic_bounds,
                       Variadic<AnyType>:$inits,
                       DenseI64ArrayAttr:$static_bounds);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = true;
  // The body gets its arguments, but no terminator.
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$loops,
                                 "::llvm::ArrayRef<::mlir::OpFoldResult>":$bounds,
                                 "::mlir::ValueRange":$inits)>];
  let extraClassDeclaration = [{
    /// The lower and the upper bound of the first loop, then of the second, ...
    ::llvm::SmallVector<::mlir::OpFoldResult> getBounds();
    ::mlir::Block::BlockArgListType getIndices() {
      return getBody()->getArguments().take_front(getLoops().size());
    }
    ::mlir::Block::BlockArgListType getCarried() {
      return getBody()->getArguments().drop_front(getLoops().size());
    }
  }];
  let hasCustomAssemblyFormat = true;
  let hasRegionVerifier = true;
}

def Krnl_YieldOp : Krnl_Op<"yield", [Pure, Terminator, HasParent<"IterateOp">]> {
  let summary = "End a body, and give the next values of its `iter_args`";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{}]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Krnl_BlockOp : Krnl_Op<"block"> {
  let summary = "Split a loop into one over blocks and one within a block";
  let description = [{
    `%outer, %inner = krnl.block %i 4`. A block has `size` iterations of the
    loop; the last may have fewer. Either result can be split again.
  }];
  let arguments = (ins Krnl_Loop:$loop, Krnl_Count:$size);
  let results = (outs Krnl_Loop:$outer, Krnl_Loop:$inner);
  let assemblyFormat = "$loop $size attr-dict";
}

def Krnl_PermuteOp : Krnl_Op<"permute"> {
  let summary = "Order the loops of a nest";
  let description = [{
    `krnl.permute %outer, %j, %inner` lists all the loops that are left after
    blocking, from the outermost. The parts of one loop must keep their order.
  }];
  let arguments = (ins Variadic<Krnl_Loop>:$loops);
  let assemblyFormat = "$loops attr-dict";
}

def Krnl_UnrollOp : Krnl_Op<"unroll"> {
  let summary = "Repeat the body of a loop";
  let description = [{
    `krnl.unroll %i by 4` runs four iterations in each round, and the rest in a
    second loop. `krnl.unroll %i` unrolls by the most iterations that the loop
    can have, which a block or constant bounds must tell.
  }];
  let arguments = (ins Krnl_Loop:$loop, OptionalAttr<Krnl_Count>:$factor);
  let assemblyFormat = "$loop (`by` $factor^)? attr-dict";
}

def Krnl_ParallelOp : Krnl_Op<"parallel"> {
  let summary = "Allow the iterations of a loop to run at the same time";
  let description = [{
    `krnl.parallel %i` promises that no iteration depends on another. The nest
    must have no `iter_args`.
  }];
  let arguments = (ins Krnl_Loop:$loop);
  let assemblyFormat = "$loop attr-dict";
}

def Krnl_VectorOp : Krnl_Op<"vector"> {
  let summary = "Run iterations of the innermost loop in the lanes of vectors";
  let description = [{
    `krnl.vector %j 8` promises that no iteration depends on another, and runs
    eight at a time. The rest run one by one. The nest must have no `iter_args`,
    but a nest in its body may: each lane then has a sum of its own.
  }];
  let arguments = (ins Krnl_Loop:$loop, Krnl_Count:$width);
  let assemblyFormat = "$loop $width attr-dict";
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def Krnl_GlobalOp : Krnl_Op<"global", [Pure]> {
  let summary = "A constant buffer";
  let description = [{
    `krnl.global dense<[1, 2]> : tensor<2xi32> -> memref<2xi32>`. It must be
    neither written nor freed. The value has as many elements as the buffer, and
    as wide, so an unsigned tensor can fill a signless buffer.

    Once packed, it has a byte offset into the module's constants in place of a
    value: `krnl.global at 64 -> memref<2xi32>`.
  }];
  let arguments = (ins OptionalAttr<ElementsAttr>:$value,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$offset);
  let results = (outs Krnl_Buffer:$result);
  let assemblyFormat = "(`at` $offset^):($value)? attr-dict `->` type($result)";
  let hasVerifier = true;
}

def Krnl_GetRefOp : Krnl_Op<"getref",
    [Pure, DeclareOpInterfaceMethods<ViewLikeOpInterface>]> {
  let summary = "A buffer inside a pool of bytes";
  let description = [{
    `krnl.getref %pool[%offset] (%n) : memref<?xi8> to memref<?x4xf32>` starts
    `%offset` bytes into the pool, and has an operand for each dynamic extent.
  }];
  let arguments = (ins MemRefRankOf<[I8], [1]>:$pool, Index:$offset,
                       Variadic<Index>:$sizes);
  let results = (outs Krnl_Buffer:$result);
  let assemblyFormat = [{
    $pool `[` $offset `]` (` ` `(` $sizes^ `)`)? attr-dict `:` type($pool) `to` type($result)
  }];
  let hasVerifier = true;
}

def Krnl_MemcpyOp : Krnl_Op<"memcpy", [AllElementTypesMatch<["target", "source"]>]> {
  let summary = "Copy consecutive elements";
  let description = [{
    `krnl.memcpy %to[%i], %from[%j], %count : memref<8xf32>, memref<2x4xf32>`.
    The offsets and the count are in elements, in row-major order. The two ranges
    must not overlap.
  }];
  let arguments = (ins Arg<Krnl_Buffer, "", [MemWrite]>:$target, Index:$target_offset,
                       Arg<Krnl_Buffer, "", [MemRead]>:$source, Index:$source_offset,
                       Index:$count);
  let assemblyFormat = [{
    $target `[` $target_offset `]` `,` $source `[` $source_offset `]` `,` $count
    attr-dict `:` type($target) `,` type($source)
  }];
}

def Krnl_DimOp : Krnl_Op<"dim", [Pure]> {
  let summary = "An extent of a buffer";
  let description = [{ `krnl.dim %m, 1 : memref<2x?xf32>` }];
  let arguments = (ins AnyMemRef:$buffer, I64Attr:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$buffer `,` $axis attr-dict `:` type($buffer)";
  let hasVerifier = true;
}

def Krnl_ShapeOp : Krnl_Op<"shape", [Pure]> {
  let summary = "All the extents of a buffer";
  let description = [{ `krnl.shape %m : memref<2x?xf32> -> tensor<2xindex>` }];
  let arguments = (ins AnyMemRef:$buffer);
  let results = (outs 1DTensorOf<[Index]>:$result);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer) `->` type($result)";
  let hasVerifier = true;
}

def Krnl_EntryPointOp : Krnl_Op<"entry_point",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "The function that a compiled library runs";
  let description = [{
    `krnl.entry_point @main ["x"] -> ["y"]` names each argument and each result.
  }];
  let arguments = (ins FlatSymbolRefAttr:$function, StrArrayAttr:$input_names,
                       StrArrayAttr:$output_names);
  let assemblyFormat = "$function $input_names `->` $output_names attr-dict";
}

#endif // REWRIGHT_DIALECTS_KRNL_TD
