#include "host/support/gzip.hpp"

#include <zlib.h>

#include <cstring>

#include "host/support/text_file.hpp"

namespace clprec {

std::string read_unpacked_text(const std::string& path, std::size_t limit) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  const auto fetch = [&](char* bytes, std::size_t count) {
    int error = Z_ERRNO;
    if (file) {
      count = gzfread(bytes, 1, count, file.get());
      gzerror(file.get(), &error);
    }
    if (error == Z_ERRNO) throw InputError(fmt::format("cannot read it: {}", std::strerror(errno)));
    if (error != Z_OK)
      throw InputError(error == Z_BUF_ERROR ? "it is gzipped, but cut short"
                                            : "it is gzipped, but damaged");
    if (gzdirect(file.get()) == 0 && std::cmp_greater(gztell(file.get()), limit))
      throw InputError(fmt::format("it unpacks to more than the limit of {} MiB", limit >> 20));
    return count;
  };
  return read_text(ByteSource(fetch), limit);
}

std::string gzipped(std::string text) {
  constexpr int with_gzip_header = 16;
  constexpr int default_memory_level = 8;
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + with_gzip_header,
               default_memory_level, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  const bool is_whole =
      deflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_in == text.size();
  deflateEnd(&stream);
  if (!is_whole) throw InputError("cannot compress the output");
  return packed.substr(0, stream.total_out);
}

}  // namespace clprec
