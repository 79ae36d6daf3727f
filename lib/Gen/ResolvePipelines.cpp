#include "Library.h"

#include "rewright/Support/Spelling.h"

using namespace llvm;

namespace rewright::gen {

static const Option *findOption(const Pass &pass, StringRef flag) {
  auto found = find_if(
      pass.options, [&](const Option &option) { return option.flag == flag; });
  return found == pass.options.end() ? nullptr : &*found;
}

/// Like `findOption`, with an error at `step` if there is none.
static const Option *needOption(const Pass &pass, StringRef flag,
                                const Step &step) {
  if (const Option *option = findOption(pass, flag))
    return option;
  Strings flags;
  for (const Option &option : pass.options)
    flags.push_back(option.flag);
  std::string hint = didYouMean(flag, flags);
  if (hint.empty())
    hint = flags.empty() ? "; it has none" : "; it has " + join(flags, ", ");
  error(step.loc, "'" + pass.flag + "' has no option '" + flag + "'" + hint);
  return nullptr;
}

/// The value in `text` or, for a list option, the values.
static Strings splitValues(const Option &option, StringRef text) {
  text = unwrapValue(text);
  if (!option.isList)
    return {text.str()};
  Strings values;
  for (StringRef value : splitOutsideBraces(text, ","))
    values.push_back(unwrapValue(value).str());
  return values;
}

/// Reports a pipeline option whose values the step's option would refuse.
static void checkForwarding(const Option &from, const Option &to,
                            const Pass &target, const Step &step) {
  using Kind = Option::Kind;
  if (to.kind == Kind::Other)
    return;
  bool kindFits = from.kind == to.kind || to.kind == Kind::String ||
                  (from.kind == Kind::Int && to.kind == Kind::Float);
  std::string problem;
  if (!kindFits || (from.isList && !to.isList))
    problem = "it takes " + describeType(to) + ", not " + describeType(from);
  else if (!from.isTyped)
    problem = "only the option classes of rewright/Options.td can be passed on";
  Strings values = from.defaults;
  for (const Enum::Choice &choice : from.enumeration.choices)
    values.push_back(choice.spelling);
  for (const std::string &value : values)
    if (problem.empty())
      problem = diagnoseValue(to, value);
  if (!problem.empty())
    error(step.loc, "cannot pass '" + from.flag + "' on to '" + to.flag +
                        "' of '" + target.flag + "': " + problem);
}

/// Declares a step's option in the pipeline, as a typed option.
static void adopt(Option option, const Pass &target, Pass &pipeline, File &file,
                  const Step &step) {
  using Kind = Option::Kind;
  option.loc = step.loc;
  option.cppDefault = option.cppFlags = {};
  if (option.kind == Kind::Other)
    option.kind = Kind::String;
  if (option.kind != Kind::Enum) {
    constexpr StringLiteral types[] = {"bool", "int64_t", "double",
                                       "std::string"};
    option.cppType = types[size_t(option.kind)];
  } else if (!option.isTyped) {
    option.cppType = pipeline.name + pascalCase(option.flag);
    option.enumeration.cppType = option.cppType;
    file.enums.push_back(option.enumeration);
  } else if (target.header != pipeline.header) {
    if (!StringRef(option.cppType).starts_with("::"))
      option.cppType = "::" + target.cppNamespace + "::" + option.cppType;
    option.enumeration.cppType = option.cppType;
    file.headers.insert(target.header);
  }
  if (option.cppName.empty()) {
    option.cppName = pascalCase(option.flag);
    option.cppName[0] = toLower(option.cppName[0]);
  }
  option.isTyped = option.isAdopted = true;
  pipeline.options.push_back(std::move(option));
}

namespace {
class Resolver {
public:
  explicit Resolver(Library &library) : library(library) {}

  void resolve(Pass &pipeline, File &file) {
    if (!started.insert(&pipeline).second)
      return;
    open.insert(&pipeline);
    resolve(pipeline.steps, pipeline, file);
    open.erase(&pipeline);
  }

private:
  void resolve(std::vector<Step> &steps, Pass &pipeline, File &file);
  const Pass *findTarget(const Step &step);

  Library &library;
  std::set<const Pass *> started, open;
};
} // namespace

const Pass *Resolver::findTarget(const Step &step) {
  std::set<std::string> flags;
  for (File &file : library.files) {
    for (Pass &pass : file.passes) {
      flags.insert(pass.flag);
      if (pass.flag != step.flag)
        continue;
      if (open.contains(&pass)) {
        error(step.loc, "the pipeline '" + pass.flag + "' would run itself");
        return nullptr;
      }
      resolve(pass, file);
      return &pass;
    }
  }
  if (const Pass *pass = library.catalog.findPass(step.flag))
    return pass;
  for (const Pass &pass : library.catalog.passes)
    flags.insert(pass.flag);
  error(step.loc,
        "unknown pass '" + step.flag + "'" + didYouMean(step.flag, flags));
  return nullptr;
}

void Resolver::resolve(std::vector<Step> &steps, Pass &pipeline, File &file) {
  for (Step &step : steps) {
    resolve(step.body, pipeline, file);
    const Pass *target = step.flag.empty() ? nullptr : findTarget(step);
    if (!target)
      continue;
    // A plug-in registers all its passes, and its host has its own.
    if (!target->registration.empty() && !library.request.plugin)
      file.stepRegistrations.insert(target->registration);

    auto isGiven = [&](StringRef flag) {
      return any_of(step.arguments, [&](const Step::Argument &argument) {
        return argument.flag == flag;
      });
    };
    Strings forwarded = step.forwarded;
    if (is_contained(forwarded, "*")) {
      erase(forwarded, "*");
      for (const Option &option : target->options)
        if (!isGiven(option.flag) && none_of(forwarded, [&](StringRef entry) {
              return entry.split('=').first == option.flag;
            }))
          forwarded.push_back(option.flag);
    }
    for (StringRef entry : forwarded) {
      auto [flag, newDefault] = entry.split('=');
      const Option *option = needOption(*target, flag, step);
      if (!option)
        continue;
      if (!findOption(pipeline, flag)) {
        adopt(*option, *target, pipeline, file, step);
        if (entry.contains('=')) {
          pipeline.options.back().defaults = splitValues(*option, newDefault);
          pipeline.options.back().isAdopted = false;
        }
      } else if (entry.contains('=')) {
        error(step.loc, "the pipeline has an option '" + flag + "' already");
      }
      step.arguments.push_back({flag.str(), "", flag.str()});
    }

    std::set<std::string> seen;
    for (const Step::Argument &argument : step.arguments) {
      const Option *option = needOption(*target, argument.flag, step);
      if (!option)
        continue;
      if (!seen.insert(argument.flag).second)
        error(step.loc, "the step sets '" + argument.flag + "' twice");
      if (!argument.option.empty()) {
        if (const Option *own = needOption(pipeline, argument.option, step))
          checkForwarding(*own, *option, *target, step);
        continue;
      }
      for (const std::string &value : splitValues(*option, argument.value))
        if (std::string problem = diagnoseValue(*option, value);
            !problem.empty())
          error(step.loc, "option '" + argument.flag + "' of '" + step.flag +
                              "': " + problem);
    }
  }
}

void resolvePipelines(Library &library) {
  Resolver resolver(library);
  for (File &file : library.files)
    for (Pass &pass : file.passes)
      resolver.resolve(pass, file);
}

} // namespace rewright::gen
