#include "importers/sampler.h"

#include <algorithm>
#include <utility>

#include "schema/text.h"

namespace mkb {
namespace {

constexpr uint32_t kRareRecords = 5;          // an element's first records are kept, whatever their lots
constexpr uint64_t kLeastValuesInRecord = 8;  // of one element, in a late record; an early record may have more

// SplitMix64's mixing step. Unlike a stride, it cannot fall in step with a pattern in the data.
uint64_t lot_of(uint64_t number) {
  number = (number ^ (number >> 30)) * 0xBF58476D1CE4E5B9;
  number = (number ^ (number >> 27)) * 0x94D049BB133111EB;
  return number ^ (number >> 31);
}

// Keeps kMaxSamples values: every record's first, then every record's second, and so on.
void thin_out(Element& element) {
  std::vector<std::pair<uint32_t, uint32_t>> order;  // the rank within its record, and the index
  for (uint32_t i = 0; i < element.values.size(); ++i) {
    order.emplace_back(i > 0 && element.records[i] == element.records[i - 1] ? order.back().first + 1 : 0, i);
  }
  std::ranges::nth_element(order, order.begin() + kMaxSamples);
  order.resize(kMaxSamples);
  std::ranges::sort(order, {}, &std::pair<uint32_t, uint32_t>::second);
  for (size_t i = 0; i < kMaxSamples; ++i) {
    element.values[i].swap(element.values[order[i].second]);
    element.records[i] = element.records[order[i].second];
  }
  element.values.resize(kMaxSamples);
  element.records.resize(kMaxSamples);
}

}  // namespace

void Sampler::add(size_t element, std::string_view value) {
  if (element >= tallies_.size()) tallies_.resize(element + 1);
  Tally& tally = tallies_[element];
  value = clipped(trimmed(value), kMaxValueBytes);
  if (value.empty()) return;
  if (tally.record != current_.number) {
    tally.record = current_.number;
    tally.in_record = 0;
    if (tally.records <= kRareRecords && ++tally.records <= kRareRecords) current_is_rare_ = true;
  }
  if (++tally.in_record > 1 && current_.bytes() > max_bytes_ / 4) return;
  if (tally.in_record > kLeastValuesInRecord && tally.in_record > kMaxSamples / (current_.number + 1)) return;
  current_.cells.push_back({static_cast<uint32_t>(element), static_cast<uint32_t>(value.size())});
  current_.text += value;
}

void Sampler::end_record() {
  if (current_.cells.empty()) return;
  const bool room_to_pin = pinned_.size() < kMaxSamples / 2 && pinned_bytes_ < max_bytes_ / 2;
  if (current_is_rare_ && (room_to_pin || pinned_.empty())) {
    pinned_bytes_ += current_.bytes();
    pinned_.push_back(current_);
  } else {
    if (current_is_rare_) pin_first_values();
    if (current_.lot < cutoff_ && !current_.cells.empty()) {
      drawn_bytes_ += current_.bytes();
      drawn_.push_back(current_);
      std::ranges::push_heap(drawn_, {}, &Record::lot);
    }
  }
  while (!drawn_.empty() &&
         (pinned_.size() + drawn_.size() > kMaxSamples || pinned_bytes_ + drawn_bytes_ > max_bytes_)) {
    std::ranges::pop_heap(drawn_, {}, &Record::lot);
    cutoff_ = drawn_.back().lot;
    drawn_bytes_ -= drawn_.back().bytes();
    drawn_.pop_back();
  }
  current_.lot = lot_of(++current_.number);
  current_.cells.clear();
  current_.text.clear();
  current_is_rare_ = false;
}

// With no room for another whole record, an element's first value moves to the last pinned record, which lacks one.
void Sampler::pin_first_values() {
  Record rest{.number = current_.number, .lot = current_.lot};
  size_t at = 0;
  for (const Cell cell : current_.cells) {
    Record& home = tallies_[cell.element].records == 1 ? pinned_.back() : rest;
    home.cells.push_back(cell);
    home.text.append(current_.text, at, cell.size);
    at += cell.size;
  }
  pinned_bytes_ += current_.bytes() - rest.bytes();
  current_ = std::move(rest);
}

void Sampler::fill(std::span<Element> elements) {
  end_record();
  std::vector<Record> sample = std::move(drawn_);
  std::ranges::move(pinned_, std::back_inserter(sample));
  std::ranges::sort(sample, {}, &Record::number);
  std::vector<size_t> counts(elements.size());
  for (const Record& record : sample) {
    for (const Cell cell : record.cells) ++counts.at(cell.element);
  }
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i].values.reserve(counts[i]);
    elements[i].records.reserve(counts[i]);
  }
  for (uint32_t number = 0; number < sample.size(); ++number) {
    size_t at = 0;
    for (const Cell cell : sample[number].cells) {
      elements[cell.element].values.emplace_back(sample[number].text, at, cell.size);
      elements[cell.element].records.push_back(number);
      at += cell.size;
    }
  }
  for (Element& element : elements) {
    if (element.values.size() > kMaxSamples) thin_out(element);
  }
}

}  // namespace mkb
