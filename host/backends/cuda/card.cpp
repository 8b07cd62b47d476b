#include "host/backends/cuda/card.hpp"

#include "kernels/sources.hpp"

namespace clprec::backend::cuda {
namespace {

class Interval : public Enqueued {
 public:
  Interval(const Card& card, const std::function<void()>& enqueue)
      : card_(card), start_(recorded()) {
    enqueue();
    end_ = recorded();
  }

  void wait() override { card_.api().cuEventSynchronize(end_.get()); }
  double seconds() override {
    float milliseconds = 0;
    card_.api().cuEventElapsedTime(&milliseconds, start_.get(), end_.get());
    return milliseconds * 1e-3;
  }

 private:
  std::shared_ptr<void> recorded() const {
    Handle event = nullptr;
    card_.api().cuEventCreate(&event, 0);
    std::shared_ptr<void> owned(
        event, [](Handle handle) { driver_api().cuEventDestroy_v2.status_of(handle); });
    card_.api().cuEventRecord(event, nullptr);
    return owned;
  }

  const Card& card_;
  std::shared_ptr<void> start_;
  std::shared_ptr<void> end_;
};

}  // namespace

Card::Card(int device, const Compiler& nvrtc) : number(device), compiler(nvrtc) {
  driver_api().cuDevicePrimaryCtxRetain(&context_, number);
}

const DriverApi& Card::api() const {
  // If this fails, so does the call that follows.
  driver_api().cuCtxSetCurrent.status_of(context_);
  return driver_api();
}

int Card::attribute(DeviceAttribute which) const {
  int value = 0;
  driver_api().cuDeviceGetAttribute(&value, which, number);
  return value;
}

CardMemory::CardMemory(const Card& owner, std::size_t size) : card(owner) {
  bytes = size;
  card.api().cuMemAlloc_v2(&address, size);
}

// NOLINTNEXTLINE(bugprone-exception-escape): api() throws only before there is a card.
CardMemory::~CardMemory() { card.api().cuMemFree_v2.status_of(address); }

DevicePointer address_of(const Buffer& buffer) { return static_cast<CardMemory&>(*buffer).address; }

CardKernel::CardKernel(const Card& card, std::shared_ptr<void> module, const std::string& name)
    : card_(card), module_(std::move(module)) {
  card.api().cuModuleGetFunction(&function_, module_.get(), name.c_str());
  int most = 0;
  card.api().cuFuncGetAttribute(&most, most_threads_attribute, function_);
  group_size_ = std::bit_floor(std::clamp<std::size_t>(most, 1, 256));
}

void CardKernel::launch(std::size_t items, std::size_t group, std::vector<Argument> arguments,
                        std::size_t shared_bytes) const {
  std::vector<void*> values;
  for (Argument& argument : arguments) {
    if (argument.buffer) argument.value = Argument::of(address_of(argument.buffer)).value;
    values.push_back(argument.value.data());
  }
  card_.api().cuLaunchKernel(function_, (items + group - 1) / group, 1, 1, group, 1, 1,
                             shared_bytes, nullptr, values.data(), nullptr);
}

Module::Module(const Card& card, const std::string& cuda_source,
               const std::vector<std::string>& options)
    : card_(card) {
  const std::string image = card.compiler.compile(cuda_source, options, card.capability());
  Handle loaded = nullptr;
  card.api().cuModuleLoadData(&loaded, image.data());
  handle_.reset(loaded, [&card](Handle handle) { card.api().cuModuleUnload.status_of(handle); });
}

std::unique_ptr<Module> Module::of_opencl_c(const Card& card, const std::string& source) {
  const bool may_contract = !source.contains("#pragma OPENCL FP_CONTRACT OFF");
  return std::make_unique<Module>(
      card, std::string(kernels::opencl_in_cuda) + source,
      std::vector<std::string>{"--device-as-default-execution-space", "--disable-warnings",
                               may_contract ? "--fmad=true" : "--fmad=false"});
}

Ticket timed(const Card& card, const std::function<void()>& enqueue) {
  return std::make_unique<Interval>(card, enqueue);
}

}  // namespace clprec::backend::cuda
