#include "rewright/Dialect/Krnl/Builder.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace rewright;

TEST(KrnlBuilder, BuildsAScheduledReduction) {
  MLIRContext context;
  context.loadDialect<krnl::KrnlDialect>();
  krnl::Builder b(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(module->getBody());

  Value weights = b.global(b.getI32VectorAttr({1, 2, 3}));
  Value sums = b.alloc({b.index(5), b.dim(weights, 0)}, b.getI32Type());
  EXPECT_EQ(sums.getType(),
            MemRefType::get({ShapedType::kDynamic, 3}, b.getI32Type()));

  krnl::Builder::Values loops = b.defineLoops(2);
  auto [outer, inner] = b.block(loops[0], 4);
  b.permute({outer, inner, loops[1]});
  b.parallel(outer);
  b.unroll(inner);
  b.vector(loops[1], 2);
  b.iterate(loops, b.dims(sums), [&](ValueRange i) {
    auto sum = b.reduce(
        b.dims(weights), b.load(weights, i[1]),
        [&](ValueRange j, ValueRange partial) -> krnl::Builder::Values {
          return {arith::AddIOp::create(b, partial[0], b.load(weights, j))};
        });
    b.store(sum[0], sums, i);
  });
  b.forEach({}, [&](ValueRange i) { EXPECT_TRUE(i.empty()); });
  ASSERT_TRUE(succeeded(verify(*module)));

  std::string text;
  llvm::raw_string_ostream(text) << *module;
  for (const char *line :
       {"krnl.block %1#0 4", "krnl.permute %outer, %inner, %1#1",
        "krnl.parallel %outer", "krnl.unroll %inner\n", "krnl.vector %1#1 2",
        "(%1#0 -> %arg0 = 0 to %2, %1#1 -> %arg1 = 0 to 3)",
        "%alloc[%arg0, %arg1]", "\n  krnl.iterate () {"})
    EXPECT_NE(text.find(line), std::string::npos) << line << " in\n" << text;
}
