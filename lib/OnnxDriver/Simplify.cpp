#include "rewright/OnnxDriver/ModelFile.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace rewright::onnx;

static Expected<SimplifyReport>
simplify(const SimplifyOptions &options,
         llvm::function_ref<Expected<ModelFile>(mlir::MLIRContext &)> load,
         llvm::function_ref<Expected<ModelSummary>(const ModelFile &)> save) {
  auto start = [&](StringRef step) {
    if (options.onStep)
      options.onStep(step);
  };
  mlir::MLIRContext context;
  start("reading");
  Expected<ModelFile> model = load(context);
  if (!model)
    return model.takeError();
  SimplifyReport report = {model->summarize()};
  if (Error error = model->transform(options))
    return error;
  start("writing");
  if (Error error = save(*model).moveInto(report.after))
    return error;
  return report;
}

Expected<SimplifyReport>
rewright::onnx::simplifyFile(StringRef input, StringRef output,
                             const SimplifyOptions &options) {
  return simplify(
      options,
      [&](mlir::MLIRContext &context) {
        return ModelFile::load(context, input);
      },
      [&](const ModelFile &model) { return model.save(output); });
}

Expected<SimplifyReport>
rewright::onnx::simplifyBytes(StringRef input, raw_ostream &output,
                              const SimplifyOptions &options) {
  return simplify(
      options,
      [&](mlir::MLIRContext &context) {
        return ModelFile::loadBytes(context, input);
      },
      [&](const ModelFile &model) { return model.save(output); });
}

static std::string formatSize(uint64_t bytes) {
  if (bytes < 1000)
    return formatv("{0} B", bytes);
  double size = double(bytes) / 1000;
  const char *prefix = "kMGT";
  for (; size >= 1000 && prefix[1]; ++prefix)
    size /= 1000;
  return formatv("{0:F1} {1}B", size, *prefix);
}

void SimplifyReport::print(raw_ostream &os) const {
  std::map<StringRef, std::pair<int64_t, int64_t>> rows;
  std::pair<int64_t, int64_t> total;
  for (const auto &[op, count] : before.nodes)
    total.first += rows[op].first = count;
  for (const auto &[op, count] : after.nodes)
    total.second += rows[op].second = count;
  size_t width = StringRef("constants").size();
  for (StringRef op : make_first_range(rows))
    width = std::max(width, op.size());
  auto printRow = [&](StringRef label, const auto &first, const auto &second) {
    os << left_justify(label, width)
       << formatv("{0,11}{1,11}\n", first, second);
  };
  printRow("", "before", "after");
  for (const auto &[op, counts] : rows)
    printRow(op, counts.first, counts.second);
  os << std::string(width + 22, '-') << '\n';
  printRow("nodes", total.first, total.second);
  printRow("constants", before.constants, after.constants);
  printRow("size", formatSize(before.bytes), formatSize(after.bytes));
}
