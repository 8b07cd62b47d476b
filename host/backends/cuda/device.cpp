// A card as a device for sweeps and searches.
#include <fmt/format.h>

#include <future>

#include "host/backends/cuda/card.hpp"
#include "host/model/c_source.hpp"
#include "host/support/build_options.hpp"
#include "kernels/sources.hpp"

namespace clprec::backend::cuda {
namespace {

Argument count_of(std::size_t count) { return Argument::of(static_cast<std::uint32_t>(count)); }

struct PinnedMirror : Mirror {
  PinnedMirror(const Card& owner, std::size_t bytes) : card(owner) {
    device = std::make_shared<CardMemory>(card, bytes);
    void* pinned = nullptr;
    card.api().cuMemAllocHost_v2(&pinned, bytes);
    host = static_cast<std::byte*>(pinned);
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): api() throws only before there is a card.
  ~PinnedMirror() override { card.api().cuMemFreeHost.status_of(host); }

  const Card& card;
};

class CardQueue : public Queue {
 public:
  explicit CardQueue(const Card& card)
      : card_(card), count_up_(std::async(std::launch::async, [&card] {
          return Module::of_opencl_c(card, std::string(kernels::cuda_support))
              ->card_kernel("count_up");
        })) {}

  void write(const Buffer& buffer, const void* from, std::size_t bytes) override {
    card_.api().cuMemcpyHtoDAsync_v2(address_of(buffer), from, bytes, nullptr);
    finish();
  }
  void read(const Buffer& buffer, void* to, std::size_t bytes) override {
    card_.api().cuMemcpyDtoHAsync_v2(to, address_of(buffer), bytes, nullptr);
    finish();
  }
  void fill(const Buffer& buffer, Bits bits, int size, std::size_t count) override {
    count_up(buffer, size, count, bits, 0, 0);
  }
  void launch(Kernel& kernel, std::size_t items, const std::vector<Argument>& arguments) override {
    static_cast<CardKernel&>(kernel).launch(items, kernel.group_size(), arguments);
  }
  void send(Mirror& mirror, std::size_t bytes) override {
    card_.api().cuMemcpyHtoDAsync_v2(address_of(mirror.device), mirror.host, bytes, nullptr);
  }
  Ticket fetch(Mirror& mirror, std::size_t bytes) override {
    return timed(card_, [&] {
      card_.api().cuMemcpyDtoHAsync_v2(mirror.host, address_of(mirror.device), bytes, nullptr);
    });
  }
  void finish() override { card_.api().cuCtxSynchronize(); }

  /// Launches the kernel of kernels/cuda_support.cl.
  void count_up(const Buffer& column, int size, std::size_t count, Bits first, std::size_t step,
                std::size_t shift) const {
    const CardKernel& kernel = *count_up_.get();
    kernel.launch(count, kernel.group_size(),
                  {{column},
                   Argument::of(size),
                   count_of(count),
                   Argument::of(first),
                   count_of(step),
                   count_of(shift)});
  }

 private:
  const Card& card_;
  /// Compiles while the first job does.
  std::shared_future<std::unique_ptr<CardKernel>> count_up_;
};

class CardCaller : public Caller {
 public:
  CardCaller(const Card& card, std::unique_ptr<CardKernel> kernel, const Job& job,
             std::size_t largest_group)
      : card_(card),
        function_(*job.function),
        bytes_(job.format->bytes),
        kernel_(std::move(kernel)),
        group_size_(std::min(kernel_->group_size(), largest_group)) {}

  Ticket call(Queue& /*queue*/, const Columns<max_arguments>& inputs,
              const Columns<max_outputs>& outputs, int /*width*/, std::size_t size) override {
    std::vector<Argument> arguments;
    for (const Buffer& column : std::span(inputs).first(function_.arguments.size()))
      arguments.push_back({column});
    for (const Buffer& column : std::span(outputs).first(function_.outputs.size()))
      arguments.push_back({column});
    arguments.push_back(count_of(size));
    return timed(card_, [&] { kernel_->launch(size, group_size_, arguments); });
  }

  void enumerate(Queue& queue, const Buffer& column, std::size_t argument, std::uint32_t first,
                 std::size_t size) override {
    static_cast<CardQueue&>(queue).count_up(column, bytes_, size, first, 1, 16 * argument);
  }

 private:
  const Card& card_;
  const Function& function_;
  int bytes_;
  std::unique_ptr<CardKernel> kernel_;
  std::size_t group_size_;
};

class CardCode : public JobCode {
 public:
  CardCode(const Card& card, const std::string& source, const std::vector<std::string>& options)
      : card_(card), module_(card, source, options) {}

  std::unique_ptr<Caller> caller(const KernelEntry& entry, const Job& job,
                                 std::size_t largest_group) const override {
    return std::make_unique<CardCaller>(card_, module_.card_kernel(entry.kernel), job,
                                        largest_group);
  }

 private:
  const Card& card_;
  Module module_;
};

std::vector<std::string> nvrtc_options(const Job& job) {
  const BuildOptions options = parse_build_options(build_options(job, {}));
  std::vector<std::string> words = options.flags;
  for (const std::string& macro : options.macros) words.push_back("-D" + macro);
  for (const auto& folder : options.folders) words.push_back("-I" + folder.string());
  return words;
}

class CardDevice : public Device {
 public:
  CardDevice(int number, const Compiler& compiler)
      : card_(number, compiler), queue_(std::make_shared<CardQueue>(card_)) {}

  std::vector<Compiled> compile(std::span<const Job> jobs, bool /*shares_kernels*/) override {
    std::vector<Compiled> compiled;
    std::string source;
    bool has_half = false;
    for (const Job& job : jobs) {
      const std::string name = fmt::format("test_{}_{}", job.function->name, job.format->name);
      const Compiled& added = compiled.emplace_back(
          Compiled{nullptr, {.kernel = name, .can_idle = true}, why_skipped(job)});
      if (!added.why_skipped.empty()) continue;
      has_half = has_half || job.format == &binary16;
      source += cuda_kernel(job, name);
    }
    const auto code = std::make_shared<const CardCode>(
        card_, (has_half ? "#include <cuda_fp16.h>\n" : "") + source, nvrtc_options(jobs[0]));
    for (Compiled& one : compiled) one.code = code;
    return compiled;
  }
  std::unique_ptr<Program> build(const std::string& source) override {
    return Module::of_opencl_c(card_, source);
  }
  void check() override {
    queue_->fill(buffer(sizeof(Bits)), 0, sizeof(Bits), 1);
    queue_->finish();
  }

  Buffer buffer(std::size_t bytes) override { return std::make_shared<CardMemory>(card_, bytes); }
  std::unique_ptr<Mirror> mirror(std::size_t bytes) override {
    return std::make_unique<PinnedMirror>(card_, bytes);
  }
  std::shared_ptr<Queue> queue() override { return queue_; }
  std::shared_ptr<Queue> new_queue() override { return queue_; }
  std::unique_ptr<ScriptRunner> script_runner() override { return script_runner_on(card_); }
  Limits limits() const override {
    std::size_t bytes = 0;
    card_.api().cuDeviceTotalMem_v2(&bytes, card_.number);
    return {bytes, bytes, static_cast<std::size_t>(card_.attribute(multiprocessor_count))};
  }

 private:
  std::string why_skipped(const Job& job) const {
    if (job.format == &binary16 && !card_.compiler.has_half())
      return "half needs cuda_fp16.h, which was not found; set CUDA_HOME to a CUDA toolkit";
    const int since = job.function->spelling.since.at(static_cast<std::size_t>(job.format->type));
    return since > card_.compiler.version()
               ? fmt::format("the function came with CUDA {}.{}", since / 1000, since % 1000 / 10)
               : "";
  }

  Card card_;
  std::shared_ptr<Queue> queue_;
};

}  // namespace

std::unique_ptr<Device> open_device(int number, const Compiler& compiler) {
  return std::make_unique<CardDevice>(number, compiler);
}

}  // namespace clprec::backend::cuda
