// Answers the questions about a workload's precision.
#pragma once

#include "host/precision/recommend.hpp"
#include "host/precision/spread.hpp"
#include "host/runner/progress.hpp"
#include "host/runner/selected_devices.hpp"

namespace clprec {

/// Reads the arrays of --reference, so that a bad one is refused early. Throws InputError.
std::vector<Array> load_references(const PrecisionQuestions& questions);

/// The first of `devices` that supports double. Null if none does.
const Target* reference_device_among(const std::vector<const Target*>& devices);
/// The device whose macros Clang should read the code with: that one, or else the first.
const Target& device_to_parse_for(const std::vector<Target>& targets);

/// Finds a device for the reference run in double among those that the user did not select.
class SpareDevice {
 public:
  explicit SpareDevice(DeviceSelection chosen) : chosen_(std::move(chosen)) {}

  /// Loads the drivers again. --icd still limits them. Null if none has a device with double.
  const Target* with_double();

 private:
  DeviceSelection chosen_;
  std::optional<SelectedDevices> all_;
};

class PrecisionStudy {
 public:
  /// Rewrites the programs, checks that they still give the original's bits, and measures the
  /// errors. If that cannot be done, `findings.problem` says why, and `study` is empty.
  PrecisionStudy(const Workload& workload, const BufferTypes& buffers, const StepData& data,
                 RecommendInputs inputs, const PrecisionQuestions& questions,
                 const Study::Guide& guide = {});

  /// For each output, keeps the larger of its error so far and its entry in `errors`.
  void count_errors(const OutputErrors& errors);
  /// Answers the questions, in `findings`. `references` has the arrays of --reference. Throws
  /// InputError.
  void answer(const std::vector<Array>& references);

  /// The devices, the fresh draws and the blind spot, to which the study may have added.
  const RecommendInputs& inputs() const { return inputs_; }

  PrecisionFindings findings;
  /// Where the rewritten code runs. Null if no device has double.
  const Target* reference_device = nullptr;
  std::optional<PrecisionModel> model;
  std::optional<Study> study;

 private:
  void start(const BufferTypes& buffers, const StepData& data, const Study::Guide& guide);
  void note_kept_types();
  void list_outputs();
  void measure_errors();
  void repeat_reference(int runs);
  void measure_margins();
  std::size_t output_named(const std::string& name) const;
  void judge_references(const std::vector<Array>& references);
  void set_scope();
  void add_lines();

  const Workload& workload_;
  RecommendInputs inputs_;
  ProgressLine line_;
  Progress progress_{line_, 0, "Precision, ", 1};
  StudyProgress tell_ = [this](const std::string& activity) { progress_.tell(activity); };
};

}  // namespace clprec
