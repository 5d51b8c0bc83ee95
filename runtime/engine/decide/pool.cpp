#include "engine/decide/pool.hpp"

#include <algorithm>
#include <tuple>

namespace gpol::engine {

// Takes nodes from the offers, in their order, until the job has what it needs.
class Pool::Search {
 public:
  Search(const Matcher& matcher, std::span<Offer> offers, const std::int64_t* placed)
      : matcher_(matcher), offers_(offers), placed_(placed) {}

  std::optional<std::int64_t> run() {
    for (Offer& offer : offers_) offer.taken = offer.spoken_for = 0;
    nodes_ = 0;
    cpus_ = slot(Placed::needed_cpus);
    gpus_ = slot(Placed::needed_gpus);
    if (!matcher_.plain_ && !(take_named_hosts() && take_quotas())) return std::nullopt;
    forced_ = nodes_;

    for (Offer& offer : offers_) {
      take(offer, std::max({slot(Placed::nodes_low) - nodes_, nodes_for(cpus_, offer.cpus),
                            nodes_for(gpus_, offer.gpus)}));
    }
    const std::int64_t high = slot(Placed::nodes_high);
    if (nodes_ < slot(Placed::nodes_low) || nodes_ > high || cpus_ > 0 || gpus_ > 0) {
      return std::nullopt;
    }
    if (slot(Placed::prefers_most) != 0) {
      for (Offer& offer : offers_) take(offer, high - nodes_);
    }
    return nodes_;
  }

  // After a run that succeeded: on a busy cluster the job may be given other nodes than it took.
  [[nodiscard]] bool may_use(const Offer& offer) const {
    return offer.taken > 0 || nodes_ > forced_ || matcher_.plain_ ||
           std::ranges::any_of(matcher_.constraint_.quotas(),
                               [&](const auto& quota) { return serves(offer, quota); });
  }

 private:
  bool take_named_hosts() {
    // Placement lets a job choose from a host list that is longer than its node range.
    const std::int64_t named = std::min(matcher_.named_hosts_, slot(Placed::nodes_high));
    for (Offer& offer : offers_) take(offer, std::min(offer.required, named - nodes_));
    return nodes_ == named;
  }

  bool take_quotas() {
    for (std::span quotas = matcher_.constraint_.quotas(); !quotas.empty();
         quotas = quotas.subspan(1)) {
      if (!take_quota(quotas.front(), quotas.subspan(1))) return false;
    }
    return true;
  }

  bool take_quota(const Constraint::Quota& quota, std::span<const Constraint::Quota> later) {
    std::int64_t missing = quota.nodes;
    const auto count = [&](Offer& offer, std::int64_t nodes) {
      missing -= nodes;
      if (quota.separate) offer.spoken_for += nodes;
    };
    for (Offer& offer : offers_) {
      if (!serves(offer, quota)) continue;
      count(offer, std::min(missing, offer.taken - (quota.separate ? offer.spoken_for : 0)));
    }
    // Nodes that a later quota could use come first if they can be shared, and last if not.
    for (const bool useful_later : {!quota.separate, quota.separate}) {
      for (Offer& offer : offers_) {
        if (missing == 0) return true;
        const auto served = [&](const Constraint::Quota& other) { return serves(offer, other); };
        if (served(quota) && std::ranges::any_of(later, served) == useful_later) {
          count(offer, take(offer, missing));
        }
      }
    }
    return missing == 0;
  }

  [[nodiscard]] bool serves(const Offer& offer, const Constraint::Quota& quota) const {
    return matcher_.constraint_.counts_towards(matcher_.index_->cluster->nodes[offer.node].features,
                                               quota);
  }

  std::int64_t take(Offer& offer, std::int64_t wanted) {
    const std::int64_t count = std::clamp<std::int64_t>(wanted, 0, offer.available - offer.taken);
    offer.taken += count;
    nodes_ += count;
    cpus_ = std::max<std::int64_t>(cpus_ - (count * offer.cpus), 0);
    gpus_ = std::max<std::int64_t>(gpus_ - (count * offer.gpus), 0);
    return count;
  }

  static std::int64_t nodes_for(std::int64_t missing, std::int64_t each) {
    return each > 0 ? (missing + each - 1) / each : 0;
  }

  [[nodiscard]] std::int64_t slot(Placed which) const { return placed_[index(which)]; }

  const Matcher& matcher_;
  std::span<Offer> offers_;
  const std::int64_t* placed_;
  std::int64_t nodes_ = 0;
  std::int64_t forced_ = 0;  // by host names and quotas
  std::int64_t cpus_ = 0;    // still missing
  std::int64_t gpus_ = 0;
};

std::optional<std::int64_t> Pool::count_nodes(const Matcher& matcher,
                                              std::span<PoolMember> members) {
  for (PoolMember& member : members) member.used = false;
  if (members.empty()) return std::nullopt;

  const std::size_t alternatives = matcher.plain_ ? 1 : matcher.constraint_.alternatives();
  for (std::size_t alternative = 0; alternative < alternatives; ++alternative) {
    collect_offers(matcher, members, alternative);
    // A class that failed alone is no pool, though it be a member once for each GPU type.
    if (offers_.size() < 2 && matcher.index_->cluster->slurm.is_named()) continue;
    Search search(matcher, offers_, members.front().placed);
    std::ranges::sort(offers_, {}, [](auto& o) { return std::tuple(-o.gpus, -o.cpus, o.turn); });
    std::optional<std::int64_t> nodes = search.run();
    if (!nodes) {
      std::ranges::sort(offers_, {}, [](auto& o) { return std::tuple(-o.cpus, -o.gpus, o.turn); });
      nodes = search.run();
    }
    if (!nodes) continue;

    for (PoolMember& member : members) {
      const auto offer = std::ranges::find(offers_, member.node, &Offer::node);
      member.used = offer != offers_.end() && search.may_use(*offer);
    }
    return nodes;
  }
  return std::nullopt;
}

void Pool::collect_offers(const Matcher& matcher, std::span<const PoolMember> members,
                          std::size_t alternative) {
  offers_.clear();
  for (const PoolMember& member : members) {
    if (std::ranges::find(offers_, member.node, &Offer::node) != offers_.end()) continue;
    const Match match = matcher.match(member.node);
    const bool allowed =
        matcher.plain_ || matcher.constraint_.allows(
                              matcher.index_->cluster->nodes[member.node].features, alternative);
    // Slurm does not hold a host that the job names to the choice of `[a|b]`.
    const std::int64_t available = allowed ? match.available : match.required;
    if (available == 0) continue;
    offers_.push_back({.node = member.node,
                       .turn = offers_.size(),
                       .available = available,
                       .required = match.required,
                       .cpus = member.placed[index(Placed::offered_cpus)],
                       .gpus = member.placed[index(Placed::offered_gpus)]});
  }
}

}  // namespace gpol::engine
