// Writes a SPIR-V module for OpenCL as assembly text, which spirv-as reads.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "reference/numbers/format.hpp"

namespace clprec::spirv {

/// What a device asks of a module.
struct Dialect {
  std::string version = "1.0";
  int address_bits = 64;
};

/// Whether a program's text is a Module's, and not OpenCL C.
bool is_assembly(std::string_view text);
/// The version of SPIR-V that a Module's text is for, such as "1.0".
std::string version_of(std::string_view assembly);

/// The name of a vector type, or at width 1 of the scalar.
std::string vector_of(std::string_view scalar, int width);

/// Lines are given in the order of their use, and each goes to its section of the module. They may
/// use three shorthands.
///
/// An instruction in parentheses stands for its result: `OpFAdd %float (OpFMul %float %x %y) %z`.
///
/// A word of a name may be an alias, as SIZE is for the integer as wide as an address. `OpResize`
/// converts between that and uint.
///
/// These names are declared when they are first used:
///   %uint, %float4, %bool2                 types, by their names in OpenCL C
///   %global_float, %local_…, %private_…    pointers
///   %uint_3, %float4_minus_1, %half_inf    constants, with one value in all lanes; also `nan`,
///                                          `undef`, and a float's bits as in %float_x3dcccccd
///   %image_ReadOnly, %image_WriteOnly      2D images
///   %builtin_WorkDim                       the variable of a BuiltIn
///   %std                                   the instruction set OpenCL.std
class Module {
 public:
  explicit Module(Dialect dialect);

  struct Parameter {
    std::string type;
    std::string name;
  };
  /// Ends the kernel before, and starts one in which %i is the work-item's global id.
  void begin_kernel(const std::string& name, const std::vector<Parameter>& parameters,
                    bool may_contract);
  /// Names that are new from here on belong to a block, and so may be used again in the next.
  void begin_block();
  void set_alias(const std::string& word, std::string_view meaning) { aliases_[word] = meaning; }

  void add(std::string_view lines);
  std::string text();

 private:
  void end_kernel();
  void add_line(std::string line);
  std::string resolved(std::string_view name);
  /// False if the name is none of those that are declared on their first use.
  bool declare(const std::string& name);
  /// What follows "%name = " in the declaration. Empty if the name is of another kind.
  std::string type_declaration(const std::string& name);
  std::string constant_declaration(const std::string& type, std::string_view value);
  std::string built_in_declaration(const std::string& name, std::string_view built_in);

  Dialect dialect_;
  std::map<std::string, std::string, std::less<>> aliases_;
  std::set<std::string> capabilities_{"Addresses", "Kernel"};
  std::set<std::string> extensions_;
  std::set<std::string> declared_;
  /// The sections of the module.
  std::string entry_points_, execution_modes_, decorations_, declarations_, functions_;

  /// The rest is of the current kernel.
  std::string kernel_, head_, variables_, body_;
  std::set<std::string> interface_;
  /// The names that were used outside its blocks.
  std::set<std::string> kernel_names_;
  std::string kernel_suffix_, block_suffix_;
  int suffixes_ = 0;
  int temporaries_ = 0;
};

/// An expression for the work-item's local id.
inline constexpr std::string_view local_id =
    "(OpCompositeExtract %SIZE (OpLoad %SIZE3 %builtin_LocalInvocationId) 0)";

/// The name of a constant, without its %.
std::string constant_of(const Format& format, int width, double value);

/// An expression for the vector of `type` that has these lanes, which are expressions too.
std::string vector_from(std::string_view type, std::span<const std::string> lanes);

/// The FPRoundingMode of this direction.
std::string_view name_of(Rounding rounding);

}  // namespace clprec::spirv
