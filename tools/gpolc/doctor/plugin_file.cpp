#include "doctor/plugin_file.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <fstream>

#include "other_programs.hpp"

namespace gpol::doctor {
namespace {

// All zeros past the end, and from then on, which leaves `file` false.
template <class Record>
Record record_at(std::ifstream& file, std::uint64_t offset) {
  Record record{};
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&record), sizeof record) ? record : Record{};
}

}  // namespace

std::optional<std::string> built_for(const std::string& plugin) {
  static constexpr auto kName = std::to_array("plugin_version");
  std::ifstream file(plugin, std::ios::binary);
  const auto header = record_at<Elf64_Ehdr>(file, 0);
  if (std::string_view(reinterpret_cast<const char*>(header.e_ident), SELFMAG) != ELFMAG) return {};
  const auto section = [&](std::uint64_t index) {
    return record_at<Elf64_Shdr>(file, header.e_shoff + (index * sizeof(Elf64_Shdr)));
  };
  for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr symbols = section(index);
    if (symbols.sh_type != SHT_DYNSYM) continue;
    const std::uint64_t names = section(symbols.sh_link).sh_offset;
    for (std::uint64_t at = 0; file && at < symbols.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = record_at<Elf64_Sym>(file, symbols.sh_offset + at);
      if (record_at<std::array<char, kName.size()>>(file, names + symbol.st_name) != kName)
        continue;
      const Elf64_Shdr data = section(symbol.st_shndx);
      const auto number =
          record_at<std::uint32_t>(file, data.sh_offset + symbol.st_value - data.sh_addr);
      if (!file) return {};
      return fmt::format("{}.{:02}.{}", number >> 16, (number >> 8) & 255, number & 255);
    }
  }
  return {};
}

std::vector<Library> libraries_of(const std::string& plugin) {
  std::vector<Library> libraries;
  // "\tlibgpol.so.1 => /opt/gpol/lib/libgpol.so.1 (0x7f00)", or "... => not found"
  for (const std::string& line :
       cli::output_lines({"env", "-u", "LD_LIBRARY_PATH", "LC_ALL=C", "ldd", "--", plugin})) {
    const std::size_t arrow = line.find(" => ");
    if (arrow == std::string::npos) continue;
    const std::string place = line.substr(arrow + 4);
    libraries.push_back({line.substr(1, arrow - 1),
                         place == "not found" ? "" : place.substr(0, place.rfind(" ("))});
  }
  return libraries;
}

}  // namespace gpol::doctor
