#include "import/gres_conf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "import/conf_values.hpp"
#include "schema/frame.hpp"

namespace gpol::importer {
namespace {

// One `Name=gpu` line.
struct GpuDevices {
  std::string place;
  std::string type;
  std::int64_t count = 1;
  const Entry* cores = nullptr;
  IndexRange core_span;  // from the lowest of `cores` to the highest
};

GpuDevices read_devices(const Settings& line, const std::string& place) {
  GpuDevices devices{.place = place};
  if (const Entry* type = line.find("type")) devices.type = type->value;
  const Entry* files = line.find("file", "files");
  if (files != nullptr) devices.count = std::ssize(conf_hosts(*files, files->value));
  if (const Entry* count = line.find("count")) {
    const std::int64_t stated = conf_count(*count, count->value);
    if (files != nullptr && stated != devices.count) {
      count->fail(fmt::format("{} names {} devices", files->text(), devices.count));
    }
    if (stated > kMax16) count->fail(fmt::format("a node cannot have over {} GPUs", kMax16));
    devices.count = stated;
  }
  if (const Entry* cores = line.find("cores", "cpus")) {
    const std::vector<IndexRange> ranges = conf_ranges(*cores);
    if (ranges.empty()) return devices;
    devices.cores = cores;
    devices.core_span = {std::ranges::min(ranges, {}, &IndexRange::first).first,
                         std::ranges::max(ranges, {}, &IndexRange::last).last};
  }
  return devices;
}

std::string gres_text(const std::vector<Counted>& gpus) {
  std::string text;
  for (const Counted& gpu : gpus) {
    text += fmt::format("{}gpu:{}{}", text.empty() ? "" : ",",
                        gpu.name.empty() ? "" : gpu.name + ":", gpu.count);
  }
  return text.empty() ? "no GPU" : text;
}

void compare_gpus(const std::vector<const GpuDevices*>& lines, bool detected, SiteNodes& node) {
  std::map<std::string, std::int64_t> counts;
  for (const GpuDevices* devices : lines) counts[devices->type] += devices->count;
  std::vector<Counted> listed;
  bool within = true;
  for (const auto& [type, count] : counts) {
    listed.push_back({type, count});
    const auto own = std::ranges::find(node.gpus, type, &Counted::name);
    within = within && own != node.gpus.end() && count <= own->count;
  }
  // With AutoDetect, the file need not list every device.
  if (listed == node.gpus || (detected && within)) return;
  node.notes.push_back(
      {lines.front()->place, fmt::format("gres.conf lists {} but slurm.conf has {}, which is kept",
                                         gres_text(listed), gres_text(node.gpus))});
}

// Known only if each GPU that slurm.conf counts is tied to cores of a single socket.
void wire_gpus(const std::vector<const GpuDevices*>& lines, SiteNodes& node) {
  if (node.sockets == 1) return;
  const std::int64_t per_socket = node.cores / node.sockets;
  std::vector<std::int64_t> wiring(static_cast<std::size_t>(node.sockets));
  std::vector<Counted> unplaced = node.gpus;
  const Entry* binding = nullptr;
  for (const GpuDevices* devices : lines) {
    const auto left = std::ranges::find_if(unplaced, [&](const Counted& gpu) {
      return gpu.count > 0 && (gpu.name.empty() || gpu.name == devices->type);
    });
    if (left == unplaced.end() || devices->cores == nullptr) continue;
    const auto [first, last] = devices->core_span;
    if (last >= node.cores) {
      node.notes.push_back(not_carried(
          *devices->cores, fmt::format("the node's cores are 0 to {}", node.cores - 1)));
      return;
    }
    const std::int64_t socket = first / per_socket;
    if (socket > 0 || last / per_socket < node.sockets - 1) binding = devices->cores;
    if (socket != last / per_socket) continue;
    const std::int64_t count = std::min(left->count, devices->count);
    wiring[static_cast<std::size_t>(socket)] += count;
    left->count -= count;
  }
  if (binding == nullptr) return;
  if (std::ranges::all_of(unplaced, [](const Counted& gpu) { return gpu.count == 0; })) {
    node.gpus_per_socket = std::move(wiring);
  } else {
    node.notes.push_back(not_carried(*binding, "not every GPU is tied to one socket"));
  }
}

// The lines that apply to one host, or to all.
struct DeviceLines {
  std::vector<std::size_t> gpus;
  std::optional<bool> detected;

  auto operator<=>(const DeviceLines&) const = default;
};

}  // namespace

void apply_gres_conf(const std::vector<ConfLine>& lines, HostTable& table) {
  std::vector<GpuDevices> devices;
  DeviceLines everywhere;
  std::vector<DeviceLines> by_host(table.hosts.size());
  for (const ConfLine& line : lines) {
    Settings settings;
    for (const Entry& entry : line) settings.set(entry.key, entry);
    const Entry* name = settings.find("name");
    const Entry* detect = settings.find("autodetect");
    if (name == nullptr && detect == nullptr) line.front().fail("the line has no Name");
    const bool gpu = name != nullptr && lower_case(name->value) == "gpu";
    if (gpu) devices.push_back(read_devices(settings, line.front().place));
    const auto add_to = [&](DeviceLines& target) {
      if (gpu) target.gpus.push_back(devices.size() - 1);
      if (detect != nullptr) target.detected = lower_case(detect->value) != "off";
    };
    if (const Entry* hosts = settings.find("nodename")) {
      for (const std::size_t host : table.known(*hosts)) add_to(by_host[host]);
    } else {
      add_to(everywhere);
    }
  }

  std::map<std::pair<std::size_t, DeviceLines>, std::size_t> variants;
  for (std::size_t i = 0; i < table.hosts.size(); ++i) {
    std::size_t& hardware = table.hosts[i].hardware;
    const DeviceLines& own = by_host[i];
    // A file without NodeName is often one node's own, so it says nothing of nodes without GPUs.
    const bool has_gpus = !table.hardware[hardware].gpus.empty();
    if (own.gpus.empty() && (everywhere.gpus.empty() || !has_gpus)) continue;
    const auto [variant, fresh] = variants.try_emplace({hardware, own}, table.hardware.size());
    if (fresh) {
      std::vector<const GpuDevices*> applying;
      applying.reserve(everywhere.gpus.size() + own.gpus.size());
      for (const std::size_t line : everywhere.gpus) applying.push_back(&devices[line]);
      for (const std::size_t line : own.gpus) applying.push_back(&devices[line]);
      SiteNodes node = table.hardware[hardware];
      compare_gpus(applying, own.detected.value_or(everywhere.detected.value_or(false)), node);
      wire_gpus(applying, node);
      table.hardware.push_back(std::move(node));
    }
    hardware = variant->second;
  }
}

}  // namespace gpol::importer
