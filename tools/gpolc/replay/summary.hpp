// A finished replay, for people and for programs.
#pragma once

#include <string>
#include <vector>

#include "replay/replayer.hpp"

namespace gpol::cli {

struct ReplaySummary {
  const ReplaySetup& setup;
  const ReplayTally& tally;
  std::string path;     // of the history
  std::size_t top = 0;  // how many users and accounts to list
  std::vector<std::string> notes;
};

// What the history cannot tell about the original requests.
std::vector<std::string> history_notes(const History& history, const ReplayTally& tally);

std::string summary_text(const ReplaySummary& summary);
std::string summary_json(const ReplaySummary& summary);

}  // namespace gpol::cli
