// The record classes for passes and pipelines. docs/records.md is the manual.
//
// For `def Name` in Stem.td, the generated "Stem.td.h" declares `createName()`,
// `registerName()` and `NameOptions`.

#ifndef REWRIGHT_PASS_TD
#define REWRIGHT_PASS_TD

include "mlir/Pass/PassBase.td"
include "rewright/Contracts.td"
include "rewright/Cpp.td"
include "rewright/Options.td"
include "rewright/Patterns.td"

// IR, and the FileCheck lines that the pass's output and diagnostics must
// match. Each example is a test and stands in the docs. `flags` go to the tool.
class Example<code ir, code checkLines, string options = "", bit fails = false,
              list<string> flags = []> {
  code input = ir;
  code checks = checkLines;
  string passOptions = options;
  bit expectsFailure = fails;
  list<string> toolFlags = flags;
}

// What any pass may say, an upstream-style one too:
//   def Old : Pass<"old">, PassExtras { let examples = [...]; }
class PassExtras {
  // Empty for the namespace that the build names, `passes` by default.
  string cppNamespace = "";

  // Whether the pass takes over the flag of one of MLIR's passes.
  bit replacesUpstream = false;

  list<Example> examples = [];
}

// A pass whose class, named like the def, is generated.
class GeneratedPass<string flag, string anchor>
    : Pass<flag, anchor>, PassExtras {
  // Dependent dialects, as records. Those of patterns need no mention.
  list<Dialect> creates = [];

  // Checked before the pass runs.
  list<Need> needs = [];

  // Checked afterwards: no op of these sets is left.
  list<OpSet> eliminates = [];
}

// A pass with a hand-written body. Without `body`, the .cpp of the record file
// defines `LogicalResult Name::run(AnchorOp op)`, or `run(Operation *op)` if
// there is no anchor. Options and statistics are members; `getOptions()` gives
// the former as a `NameOptions`.
class CppPass<string flag, string anchor = ""> : GeneratedPass<flag, anchor> {
  code body = "";
}

// Applies patterns until none matches, and exports `populateNamePatterns`.
class RewritePass<string flag, string anchor = "">
    : GeneratedPass<flag, anchor>, PatternLists {
  // Whether ops' own folders run too. TOSA's never do.
  bit fold = false;

  // After this many rewrites the pass fails and names the cycling patterns.
  // 0 stands for 100,000 plus 50 for each op.
  int maxRewrites = 0;
}

// Converts the `illegal` ops, and exports `populateNamePatterns` and
// `populateNameTypeRules`. Of two sets that hold an op, the one that names it
// wins over the one that names its dialect. `where` sees `typeConverter`.
class ConversionPass<string flag, string anchor = "">
    : GeneratedPass<flag, anchor>, PatternLists {
  // Patterns may build these ops, and ops of the dialects they depend on.
  list<OpSet> legal = [];
  list<OpSet> illegal = [];

  // The first rule that applies wins; other types stay.
  list<TypeRule> typeRules = [];

  // Whether the rules apply to function signatures, calls, returns, branches
  // and `scf` ops too.
  bit convertsSignatures = true;

  // Without rollback a conversion is faster, but a pattern must not fail once
  // it has changed the IR, nor build an op that cannot be made legal.
  bit rollback = true;

  // Statements over `builder`, `type`, `inputs` and `loc` that return a value
  // of `type`, or `nullptr` for a `builtin.unrealized_conversion_cast`.
  code materialize = "";
}

//===----------------------------------------------------------------------===//
// Pipelines
//===----------------------------------------------------------------------===//

class Step;

// Runs the pass `flag` on the outermost ops that it can run on. `options` is
// written as on the command line; `name=$other` passes on the pipeline's option
// `other`. The pipeline adopts the options in `forward` ("*" for all) under
// their own names; "name=value" changes a default.
class Run<string flag, string options = "", list<string> forward = []> : Step {
  string argument = flag;
  string passOptions = options;
  list<string> forwarded = forward;
}

// Repeats `body` until a round changes nothing; after `limit` rounds the
// pipeline fails or, without `fails`, goes on.
class UntilStable<list<Step> body, int limit = 16, bit fails = true> : Step {
  list<Step> steps = body;
  int maxRounds = limit;
  bit mustSettle = fails;
}

class Pipeline<string flag, string anchor = ""> : GeneratedPass<flag, anchor> {
  list<Step> steps = [];
}

#endif // REWRIGHT_PASS_TD
