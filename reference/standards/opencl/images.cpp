// Reads and writes of images in float and half (OpenCL C 8.3). One input is one channel.
#include <fmt/format.h>

#include "reference/inputs/hard_inputs.hpp"
#include "reference/standards/opencl/groups.hpp"

namespace clprec {
namespace {

/// `type` is the letter that ends the name of the built-in.
Spelling image_spelling(bool reads, const ChannelText& channel, char type) {
  constexpr std::string_view pixel =
      "image, (int2)(i % get_image_width(image), i / get_image_width(image))";
  const bool is_whole = channel.count == 4;
  const bool is_alpha = channel.first != 0;
  // The image is as wide as the largest power of two, up to 4096, that divides the launch's size.
  const std::string place = fmt::format(
      R"(
      %items = OpResize %uint (OpCompositeExtract %SIZE (OpLoad %SIZE3 %builtin_GlobalSize) 0)
      %marked = OpBitwiseOr %uint %items %uint_4096
      %width = OpBitwiseAnd %uint %marked (OpSNegate %uint %marked)
      %id = OpResize %uint %i
      %pixel = OpCopyObject %uint2 {}
  )",
      spirv::vector_from("uint2", {{"(OpUMod %uint %id %width)", "(OpUDiv %uint %id %width)"}}));
  if (reads) {
    return {
        .expression = fmt::format("read_image{}({}){}", type, pixel,
                                  is_whole   ? ""
                                  : is_alpha ? ".w"
                                             : ".xyz"),
        .spirv = {
            "OpImageRead",
            {},
            place +
                (is_whole ? "%result = OpImageRead %RESULT %image %pixel"
                 : is_alpha
                     ? "%result = OpCompositeExtract %float (OpImageRead %float4 %image %pixel) 3"
                     : "%result = OpVectorShuffle %float3 (OpImageRead %float4 %image %pixel) "
                       "%float4_0 0 1 2")}};
  }
  return {.expression = fmt::format("write_image{}({}, {})", type, pixel,
                                    is_whole   ? "x"
                                    : is_alpha ? "(float4)(0, 0, 0, x)"
                                               : "(float4)(x, 0)"),
          .spirv = {"OpImageWrite",
                    {},
                    place + "OpImageWrite %image %pixel " +
                        (is_whole   ? "%x"
                         : is_alpha ? "(OpCompositeInsert %float4 %x %float4_0 3)"
                                    : "(OpVectorShuffle %float4 %x %float3_0 0 1 2 3)")}};
}

Function on_image(Function function, Facility facility, ChannelType channel,
                  Type type = Type::f32) {
  const bool reads = facility == Facility::image_to_read;
  const char letter = type == Type::f32 ? 'f' : 'h';
  function.name =
      fmt::format("{}_image{}_{}", reads ? "read" : "write", letter, text_of(channel).name);
  function.reporting.family = type == Type::f32 ? reads ? "read_imagef" : "write_imagef"
                              : reads           ? "read_imageh"
                                                : "write_imageh";
  function.reporting.section = "8.3";
  function.spelling = image_spelling(reads, text_of(channel), letter);
  function.spelling.widths = {static_cast<int>(text_of(channel).count)};
  function.spelling.half_in_memory = channel == ChannelType::half && type == Type::f32;
  function.spelling.facility = facility;
  function.spelling.channel = channel;
  function.bounds = only_in(type, function.bounds.f32);
  function.relaxed = unbounded;
  function.testing = light_testing;
  function.in_formulas = not_in_formulas;
  function.added_in = 2;
  return function;
}

template <Kind Channel>
struct Normalised {
  static constexpr const IntegerType& type = integer_type(Channel, binary32);

  static Function read() {
    return {
        .arguments = {Channel},
        .outputs = {{.exact =
                         [](Big& r, const ExactCall& c) {
                           return c.plain.x < -type.greatest()
                                      ? set(r, -1.0)
                                      : mpfr_div_d(r.get(), c.x, type.greatest(), MPFR_RNDZ);
                         },
                     .screen = approximately([](auto c) {
                       return std::max<decltype(c.x)>(c.x / type.greatest(), -1);
                     })}},
        .bounds = always(ulps(1.5)),
        .embedded = {.f32 = ulps(2)},
        .prescribed = [](const Call& c) { return c.x == 0 || std::abs(c.x) >= type.greatest(); }};
  }

  /// Exact, since a float and a channel's greatest value have 40 bits together.
  static double in_steps(double x) {
    return std::isnan(x) ? 0 : std::clamp(x * type.greatest(), type.least(), type.greatest());
  }

  /// Any rounding will do that errs by at most 0.6. The two least values of a signed channel both
  /// mean -1.
  static std::optional<Finding> near_enough(const Call& c, double got, double /*wanted*/) {
    const double least = -type.greatest();
    return allowed_if(std::abs(std::max(got, least) - std::max(in_steps(c.x), least)) <= 0.6);
  }

  static void between_steps(HardInputs& h) {
    for (int i = 0; i < 512; ++i) {
      const double step =
          h.random.between(static_cast<int>(type.least()) - 1, static_cast<int>(type.greatest()));
      for (const double part : {0.0, 0.39, 0.5, 0.61}) h.add((step + part) / type.greatest());
    }
  }

  static Function write() {
    return {.outputs = {{.kind = Channel,
                         .exact =
                             [](Big& r, const ExactCall& c) {
                               set(r, in_steps(c.plain.x));
                               mpfr_rint(r.get(), r.get(), MPFR_RNDN);
                               return set(r, r.to_double() + 0.0);
                             },
                         .screen = exactly([](auto c) { return std::rint(in_steps(c.x)) + 0.0; }),
                         .alternative = near_enough}},
            .bounds = always(correctly_rounded),
            .domain =
                [](const Call& c) {
                  // The SPIR-V environment leaves infinities and NaNs open. OpenCL C's rule for
                  // half clamps with min and max, which are undefined for them.
                  return std::isfinite(c.x) ||
                         (c.traits.mode != Mode::spirv && c.format.type != Type::f16);
                },
            .dispute = saturated_nan,
            .expectation = {"to_normalised"},
            .hard = {between_steps}};
  }
};

template <Kind Channel>
void add_normalised(std::vector<Function>& functions, ChannelType channel) {
  functions.push_back(on_image(Normalised<Channel>::read(), Facility::image_to_read, channel));
  functions.push_back(on_image(Normalised<Channel>::write(), Facility::image_to_write, channel));
}

/// A half channel may be rounded toward zero, and its subnormals flushed.
std::optional<Finding> truncated_or_flushed(const Call& c, double got, double /*wanted*/) {
  return allowed_if(same_value(got, c.format.round(c.x, Rounding::toward_zero)) ||
                    (got == 0 && std::abs(c.x) < c.format.min_normal()));
}

/// Half has the rules of float, and no looser bound in the embedded profile.
template <Kind Channel>
void add_normalised_in_half(std::vector<Function>& functions, ChannelType channel) {
  Function read = Normalised<Channel>::read();
  read.embedded = {};
  functions.push_back(on_image(read, Facility::image_to_read, channel, Type::f16));
  functions.push_back(
      on_image(Normalised<Channel>::write(), Facility::image_to_write, channel, Type::f16));
}

/// The linear value of an sRGB channel, which need not be whole.
template <class Real>
Real linear_of(Real steps) {
  const Real value = steps / 255;
  return value <= 0.04045L ? static_cast<Real>(value / 12.92L)
                           : static_cast<Real>(std::pow((value + 0.055L) / 1.055L, 2.4L));
}

/// The inverse of linear_of, with the clamping of a write.
double srgb_steps_of(double linear) {
  const double x = std::isnan(linear) ? 0 : std::clamp(linear, 0.0, 1.0);
  return 255 * (x < 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055);
}

/// Channels up to 10 lie on the straight part of the curve. The rest is a fifth root of a fraction.
int exact_linear(Big& r, const ExactCall& c) {
  if (c.plain.x <= 10)
    return mpfr_div_ui(r.get(), Big(c.plain.x * 100).get(), 255 * 1292, MPFR_RNDZ);
  Big base(1000 * c.plain.x + 55 * 255, Big::working_precision + 256);
  mpfr_div_ui(base.get(), base.get(), 1055 * 255, MPFR_RNDN);
  mpfr_pow_ui(base.get(), base.get(), 12, MPFR_RNDN);
  return mpfr_rootn_ui(r.get(), base.get(), 5, MPFR_RNDZ);
}

bool is_srgb_end(const Call& c) { return c.x == 0 || c.x == 255; }

/// Converted back, the value must lie within half a step. The curve bends upward, so the bound is
/// the room below, and the alternative adds that above.
Function read_srgb() {
  return {.arguments = {Kind::uint8},
          .outputs = {{.exact = exact_linear,
                       .screen = approximately([](auto c) { return linear_of(c.x); }),
                       .alternative =
                           [](const Call& c, double got, double) {
                             return allowed_if(!is_srgb_end(c) && got > linear_of(c.x) &&
                                               got <= linear_of(c.x + 0.5));
                           }}},
          .bounds = always(varying(
              "half a step of sRGB",
              [](const Call& c) { return absolute(linear_of(c.x) - linear_of(c.x - 0.5)); })),
          .prescribed = is_srgb_end,
          .dispute = [](const Call& c, const Results& got) {
            const bool is_near = got[0] >= linear_of(c.x - 0.5) && got[0] <= linear_of(c.x + 0.5);
            return is_srgb_end(c) && is_near ? Dispute::srgb_end : Dispute::none;
          }};
}

void between_srgb_steps(HardInputs& h) {
  for (int step = 0; step < 255; ++step) {
    for (const double part : {0.0, 0.39, 0.5, 0.61}) h.add(linear_of(step + part));
  }
}

/// The nearest step need not be exact, since near a tie either neighbour is legal.
Function write_srgb() {
  return {
      .outputs = {{.kind = Kind::uint8,
                   .exact =
                       [](Big& r, const ExactCall& c) {
                         return set(r, std::rint(srgb_steps_of(c.plain.x)) + 0.0);
                       },
                   .screen = exactly([](auto c) { return std::rint(srgb_steps_of(c.x)) + 0.0; }),
                   .alternative =
                       [](const Call& c, double got, double) {
                         return allowed_if(std::abs(got - srgb_steps_of(c.x)) <= 0.6);
                       }}},
      .bounds = always(correctly_rounded),
      .hard = {between_srgb_steps}};
}

/// A channel of the call's own type keeps every value but a NaN's payload.
Function unconverted() {
  return {.outputs = {{.exact = unary<mpfr_set>, .screen = exactly([](auto c) { return c.x; })}},
          .bounds = always(exact),
          .prescribed = only_nan,
          .expectation = {"to_real"}};
}

}  // namespace

std::vector<Function> more_image_functions() {
  std::vector<Function> functions;
  for (const Facility facility : {Facility::image_to_read, Facility::image_to_write}) {
    const bool reads = facility == Facility::image_to_read;
    using Alpha = Normalised<Kind::uint8>;
    functions.push_back(on_image(unconverted(), facility, ChannelType::float32));
    functions.back().may_always_flush = true;
    functions.push_back(on_image(reads ? read_srgb() : write_srgb(), facility, ChannelType::srgb8));
    functions.push_back(
        on_image(reads ? Alpha::read() : Alpha::write(), facility, ChannelType::srgb8_alpha));
    functions.push_back(on_image(unconverted(), facility, ChannelType::half, Type::f16));
  }
  add_normalised_in_half<Kind::uint8>(functions, ChannelType::unorm8);
  add_normalised_in_half<Kind::uint16>(functions, ChannelType::unorm16);
  add_normalised_in_half<Kind::int8>(functions, ChannelType::snorm8);
  add_normalised_in_half<Kind::int16>(functions, ChannelType::snorm16);
  return functions;
}

std::vector<Function> image_functions(const std::vector<Function>& plain) {
  std::vector<Function> functions;
  add_normalised<Kind::uint8>(functions, ChannelType::unorm8);
  add_normalised<Kind::uint16>(functions, ChannelType::unorm16);
  add_normalised<Kind::int8>(functions, ChannelType::snorm8);
  add_normalised<Kind::int16>(functions, ChannelType::snorm16);
  functions.push_back(
      on_image(copy_of(plain, "vload_half"), Facility::image_to_read, ChannelType::half));
  functions.push_back(
      on_image(copy_of(plain, "vstore_half"), Facility::image_to_write, ChannelType::half));
  functions.back().outputs[0].alternative = truncated_or_flushed;
  functions.back().expectation = {"to_half_channel"};
  return functions;
}

}  // namespace clprec
