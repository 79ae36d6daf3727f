include "rewright/Pass.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"

def Colour : OptionEnum<[Choice<"red", "Like a rose">, Choice<"dark-blue">,
                         Choice<"4k", "Sharp", name = "FourK">]> {
  let retired = [Retired<"crimson", "write 'red'">];
}
def Rounding : ExistingEnum<Arith_RoundingModeAttr>;

def ShowOptions : CppPass<"show-options", "::mlir::ModuleOp"> {
  let summary = "Print the options";
  let options = [
    IntOption<"tile-size", 4, "Edge of a tile", min = 1, max = 64>,
    BoolOption<"eager", false, "Hurry">,
    FloatOption<"ratio", "0.5", "Share">,
    StringOption<"label", "a \"b\" \\c", "Title">,
    EnumOption<"colour", Colour, "dark-blue", "Paint">,
    EnumOption<"rounding", Rounding, "downward", "Direction">,
    IntListOption<"sizes", [2, 3], "Edges", min = 0>,
    FloatListOption<"weights", [], "Shares">,
    StringListOption<"names", ["x"], "Titles">,
    EnumListOption<"palette", Colour, ["red"], "Paints">];
  let statistics = [Statistic<"numRuns", "runs", "Times run">];
  let body = [{
    ++numRuns;
    ShowOptionsOptions o = getOptions();
    llvm::errs() << "tile=" << o.tileSize << " eager=" << o.eager
                 << " ratio=" << rewright::spellValue(o.ratio) << " label=<" << o.label
                 << "> colour=" << int(o.colour) << " given=" << colour.hasValue()
                 << " rounding=" << o.rounding << " sizes=";
    llvm::interleave(o.sizes, llvm::errs(), "/");
    llvm::errs() << " weights=" << o.weights.size() << " names="
                 << llvm::join(o.names, "/") << " palette=";
    for (Colour paint : o.palette)
      llvm::errs() << int(paint);
    llvm::errs() << "\n";
    return success();
  }];
}

def UseSetters : CppPass<"use-setters", "::mlir::ModuleOp"> {
  let options = [IntOption<"size", 8, "Passed to setTileSize">];
  let body = [{
    OpPassManager manager("builtin.module");
    manager.addPass(createShowOptions(ShowOptionsOptions()
                                          .setTileSize(size)
                                          .enableEager()
                                          .setColour(Colour::DarkBlue)
                                          .setSizes({7, 8, 9})
                                          .setPalette(Colour::FourK)));
    return runPipeline(manager, op);
  }];
}
