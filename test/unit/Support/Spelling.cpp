#include "rewright/Support/Spelling.h"

#include "gtest/gtest.h"

using namespace rewright;
using Words = std::vector<std::string>;

TEST(Spelling, FindsTheNearestName) {
  Words flags = {"cse", "canonicalize", "loop-tile", "loop-unroll"};
  EXPECT_EQ(findNearest("canonicalise", flags), "canonicalize");
  EXPECT_EQ(findNearest("loop_tile", flags), "loop-tile");
  EXPECT_EQ(findNearest("unroll", flags), "loop-unroll");
  EXPECT_EQ(findNearest("bufferize", flags), "");
}

TEST(Spelling, SplitsOutsideBracesAndQuotes) {
  auto pieces = splitOutsideBraces("a=1  b={x {y} z} c='} ' d", " ");
  EXPECT_EQ(Words(pieces.begin(), pieces.end()),
            (Words{"a=1", "b={x {y} z}", "c='} '", "d"}));
}
