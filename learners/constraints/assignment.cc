#include "learners/constraints/assignment.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace mkb::labelling {
namespace {

// Successive shortest paths. Each label has a toll, between the costs of its last seat taken and of its next, and each
// seated element has its cheapest offer, tolls included. So the seating is optimal after every element.
class Seating {
 public:
  Seating(std::span<const std::vector<Offer>> offers, std::span<const Quota> quotas, int64_t& steps)
      : offers_(offers), quotas_(quotas), steps_(steps), labels_(quotas.size()), choices_(offers.size(), -1) {
    for (const auto& list : offers) {
      for (const Offer& offer : list) {
        if (std::isfinite(offer.cost)) reward_ += std::abs(offer.cost) + quotas[offer.label].repeat_cost;
      }
    }
    for (size_t label = 0; label < quotas.size(); ++label) labels_[label].toll = next_seat(label);
  }

  // Finds the cheapest chain of moves that ends in an empty seat, and makes them.
  bool seat(int element) {
    best_ = INFINITY;
    int end = -1;
    reach_from(element, 0);
    while (!queue_.empty() && std::get<0>(queue_.front()) < best_) {
      std::ranges::pop_heap(queue_, std::greater());
      const auto [distance, order, label] = queue_.back();
      queue_.pop_back();
      Label& at = labels_[label];
      if (std::exchange(at.settled, true)) continue;
      const double extra = next_seat(label) - at.toll;
      if (distance + extra < best_) std::tie(best_, end) = std::pair(distance + extra, label);
      if (extra <= 0) break;
      for (const int taker : at.takers) reach_from(taker, distance - offers_[taker][choices_[taker]].cost - at.toll);
    }
    if (end < 0) return false;
    for (int label = end; label >= 0;) label = move_into(label);
    for (const int label : reached_) {
      Label& at = labels_[label];
      if (at.settled) at.toll = std::min(at.toll + std::max(0.0, best_ - at.distance), next_seat(label));
      at.distance = INFINITY;
      at.settled = false;
    }
    reached_.clear();
    queue_.clear();
    return true;
  }

  std::optional<Assignment> result() const {
    Assignment assignment{choices_};
    for (size_t i = 0; i < choices_.size(); ++i) assignment.cost += offers_[i][choices_[i]].cost;
    for (size_t label = 0; label < labels_.size(); ++label) {
      const int count = labels_[label].takers.size();
      if (count < quotas_[label].min) return std::nullopt;
      assignment.cost += std::max(0, count - quotas_[label].free) * quotas_[label].repeat_cost;
    }
    return assignment;
  }

 private:
  struct Label {
    std::vector<int> takers;
    double toll = 0;
    double distance = INFINITY;
    int element = -1, choice = -1;  // the move that reached it
    bool settled = false;
  };

  double next_seat(size_t label) const {
    const Quota& quota = quotas_[label];
    const int taken = labels_[label].takers.size();
    if (taken >= quota.max) return INFINITY;
    return (taken >= quota.free ? quota.repeat_cost : 0) - (taken < quota.min ? reward_ : 0);
  }

  void reach_from(int element, double base) {
    steps_ += std::ssize(offers_[element]);
    for (int choice = 0; choice < std::ssize(offers_[element]); ++choice) {
      const auto [label, cost] = offers_[element][choice];
      Label& to = labels_[label];
      const double distance = base + cost + to.toll;
      if (to.settled || distance >= std::min(to.distance, best_)) continue;
      if (std::isinf(to.distance)) reached_.push_back(label);
      std::tie(to.distance, to.element, to.choice) = std::tuple(distance, element, choice);
      queue_.emplace_back(distance, ++order_, label);
      std::ranges::push_heap(queue_, std::greater());
    }
  }

  // Returns the label that the mover left, or -1.
  int move_into(int label) {
    Label& to = labels_[label];
    const int before = std::exchange(choices_[to.element], to.choice);
    to.takers.push_back(to.element);
    if (before < 0) return -1;
    const int left = offers_[to.element][before].label;
    std::erase(labels_[left].takers, to.element);
    return left;
  }

  std::span<const std::vector<Offer>> offers_;
  std::span<const Quota> quotas_;
  int64_t& steps_;
  double reward_ = 1;  // for a seat that must be taken: more than any two seatings differ by
  std::vector<Label> labels_;
  std::vector<int> choices_;

  // The state of one search for a chain.
  double best_ = 0;
  int64_t order_ = 0;
  std::vector<std::tuple<double, int64_t, int>> queue_;
  std::vector<int> reached_;
};

}  // namespace

std::optional<Assignment> assign(std::span<const std::vector<Offer>> offers, std::span<const Quota> quotas,
                                 int64_t& steps) {
  Seating seating(offers, quotas, steps);
  for (int element = 0; element < std::ssize(offers); ++element) {
    if (!seating.seat(element)) return std::nullopt;
  }
  return seating.result();
}

}  // namespace mkb::labelling
