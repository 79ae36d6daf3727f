// Typed pass options. Each is an upstream `Option` whose C++ name is the flag
// in camel case: "tile-size" is `tileSize`, with the setter `setTileSize`.

#ifndef REWRIGHT_OPTIONS_TD
#define REWRIGHT_OPTIONS_TD

include "mlir/IR/EnumAttr.td"
include "mlir/Pass/PassBase.td"

// "tile-size" and "tile_size" give "TileSize", or "tileSize" without `upper`.
class CamelCase<string text, bit upper> {
  string result = !foldl("", !range(!size(text)), name, i,
    name # !cond(
      !match(!substr(text, i, 1), "[-_.]") : "",
      !if(!eq(i, 0), upper,
          !match(!substr(text, !if(i, !sub(i, 1), 0), 1), "[-_.]"))
        : !toupper(!substr(text, i, 1)),
      true : !substr(text, i, 1)));
}

defvar NoMinimum = !shl(1, 63);
defvar NoMaximum = !sub(NoMinimum, 1);

//===----------------------------------------------------------------------===//
// Enums
//===----------------------------------------------------------------------===//

// One value of an enum: its spelling on the command line and its C++ name.
class Choice<string spelling, string desc = "",
             string name = CamelCase<spelling, true>.result> {
  string argument = spelling;
  string cppName = name;
  string description = desc;
}

// A spelling that is refused with an error that gives `advice`.
class Retired<string spelling, string adviceText> {
  string argument = spelling;
  string advice = adviceText;
}

// An enum for options. The def's name is the name of its `enum class`.
class OptionEnum<list<Choice> values> {
  list<Choice> choices = values;
  list<Retired> retired = [];
  string cppType = NAME;
}

// Makes an enum that a dialect declares usable in options.
class ExistingEnum<EnumInfo info>
    : OptionEnum<!foreach(c, info.enumerants, Choice<c.str, "", c.symbol>)> {
  EnumInfo existing = info;
  let cppType = info.cppNamespace # "::" # info.className;
}

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

// Defaults are spelt as on the command line; the generator turns them into C++.
class TypedOption<list<string> spelledDefaults> {
  list<string> defaults = spelledDefaults;
}

class IntRange<int min, int max> {
  int minimum = min;
  int maximum = max;
}

class EnumValued<OptionEnum values> {
  OptionEnum enumeration = values;
}

class TypedScalar<string flag, string type, string default, string desc>
    : Option<CamelCase<flag, false>.result, flag, type, "", desc>,
      TypedOption<[default]>;

class TypedList<string flag, string type, list<string> default, string desc>
    : ListOption<CamelCase<flag, false>.result, flag, type, desc>,
      TypedOption<default>;

class BoolOption<string flag, bit default, string desc>
    : TypedScalar<flag, "bool", !if(default, "true", "false"), desc>;

class IntOption<string flag, int default, string desc, int min = NoMinimum,
                int max = NoMaximum>
    : TypedScalar<flag, "int64_t", !cast<string>(default), desc>,
      IntRange<min, max>;

// TableGen has no floating-point literal, so the default is quoted: "0.5".
class FloatOption<string flag, string default, string desc>
    : TypedScalar<flag, "double", default, desc>;

class StringOption<string flag, string default, string desc>
    : TypedScalar<flag, "std::string", default, desc>;

class EnumOption<string flag, OptionEnum values, string default, string desc>
    : TypedScalar<flag, values.cppType, default, desc>, EnumValued<values>;

class IntListOption<string flag, list<int> default, string desc,
                    int min = NoMinimum, int max = NoMaximum>
    : TypedList<flag, "int64_t", !foreach(v, default, !cast<string>(v)), desc>,
      IntRange<min, max>;

class FloatListOption<string flag, list<string> default, string desc>
    : TypedList<flag, "double", default, desc>;

class StringListOption<string flag, list<string> default, string desc>
    : TypedList<flag, "std::string", default, desc>;

class EnumListOption<string flag, OptionEnum values, list<string> default,
                     string desc>
    : TypedList<flag, values.cppType, default, desc>, EnumValued<values>;

#endif // REWRIGHT_OPTIONS_TD
