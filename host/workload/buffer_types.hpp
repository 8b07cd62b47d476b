// What a workload's buffers hold, as the kernels that they are passed to declare it.
#pragma once

#include "host/source/packing.hpp"
#include "host/workload/outputs.hpp"
#include "host/workload/workload.hpp"

namespace clprec {

struct BoundParameter {
  std::size_t program;
  const SyntaxNode* declaration;

  bool operator<(const BoundParameter& other) const {
    return std::tie(program, declaration) < std::tie(other.program, other.declaration);
  }
};

/// Buffers that are copied to one another, and so must hold the same type.
struct BufferFamily {
  std::set<BoundParameter> parameters{};
  /// The layout of their items. Plain bytes, unless `is_typed` or they hold images.
  Packing packing = Packing::of(*find_element("uchar"));
  /// Whether all their parameters agree on the layout, and every step covers whole items. It is
  /// false for images, whose type cannot change.
  bool is_typed = false;
};

class BufferTypes {
 public:
  /// A program that Clang could not read counts as writing all its buffers, and says nothing of
  /// their types.
  explicit BufferTypes(const Workload& workload);

  const BufferFamily& of(std::uint64_t buffer) const { return families[family_of.at(buffer)]; }
  /// The indices of the arguments that are buffers which the launch may write to.
  std::vector<std::size_t> written_by(const step::Launch& launch) const;
  /// The buffers that a copy or a launch may change. Empty for any other step.
  std::vector<std::uint64_t> changed_on_device(const Step& step) const;
  /// The declarations of the kernel's parameters. Empty if Clang could not read the program.
  const std::vector<const SyntaxNode*>& parameters_of(const step::Launch& launch) const;
  std::string argument_name(const step::Launch& launch, std::size_t argument) const;

  std::vector<BufferFamily> families;
  std::map<std::uint64_t, std::size_t> family_of;
  std::vector<ResultRead> results;

 private:
  struct Signature {
    std::vector<const SyntaxNode*> parameters;
    std::vector<std::size_t> written;
  };

  void note_signature(const Workload& workload, const step::Launch& launch);
  void find_types(const Workload& workload);
  void find_image_types(const Workload& workload);
  void find_results(const Workload& workload);

  std::map<std::pair<std::size_t, std::string>, Signature> signatures_;
};

}  // namespace clprec
