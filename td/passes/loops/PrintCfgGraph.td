include "rewright/Pass.td"

def PrintCfgGraph : CppPass<"print-cfg-graph", "::mlir::ModuleOp"> {
  let summary = "Print each function's control-flow graph for Graphviz";
  let description = [{
    Writes one `digraph` per function to standard error, with a node for each
    block and an edge for each branch. (Upstream's `--view-op-graph` draws no edge
    for a branch.) An op with regions is one line; run `--convert-to-cfg` first to
    see inside loops. The IR does not change.

    ```sh
    rewright-opt --convert-to-cfg --print-cfg-graph in.mlir 2>&1 >/dev/null | dot -Tsvg
    ```
  }];
  let options = [
    BoolOption<"print-ops", true, "List the ops of each block">,
    IntOption<"max-label-len", 80, "Cut the text of an op to this length", 1>
  ];
  let examples = [Example<[{
    func.func @spin(%again: i1) {
      cf.br ^loop
    ^loop:
      cf.cond_br %again, ^loop, ^exit
    ^exit:
      return
    }
  }], [{
    // CHECK: digraph "spin" {
    // CHECK: bb0 -> bb1;
    // CHECK: bb1 -> bb1;
    // CHECK-NEXT: bb1 -> bb2;
  }]>];
}
