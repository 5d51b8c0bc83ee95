// What `gpolc replay` is measured against: simdjson parses a file of JSON Lines, in blocks that
// stay in the cache, and nothing is done with the documents. Prints how many there were.
#include <simdjson.h>

#include <cstdio>
#include <cstring>
#include <string_view>
#include <vector>

int main(int argc, char** argv) {
  constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
  std::FILE* const file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
  if (file == nullptr) return 2;
  std::vector<char> block(kBlockBytes + simdjson::SIMDJSON_PADDING);
  simdjson::dom::parser parser;
#ifdef SIMDJSON_THREADS_ENABLED
  parser.threaded = false;
#endif
  std::size_t documents = 0;
  std::size_t kept = 0;
  while (const std::size_t count = std::fread(&block[kept], 1, kBlockBytes - kept, file)) {
    const std::size_t whole = std::string_view(block.data(), kept + count).rfind('\n') + 1;
    simdjson::dom::document_stream stream;
    if (parser.parse_many(block.data(), whole, kBlockBytes).get(stream) != simdjson::SUCCESS)
      return 1;
    for (const auto document : stream) documents += document.is_object() ? 1 : 0;
    kept += count - whole;
    std::memmove(block.data(), &block[whole], kept);
  }
  std::printf("%zu\n", documents);
  return std::fclose(file);
}
