// Turns a change of the facts into a change of the corpus, and into the records that store it.
#pragma once

#include <set>

#include "mkb/memory/derived.h"

namespace mkb {

struct Memory::Update::Staged {
  uint64_t revision = 0;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const Link>> removed_links;
  std::set<std::string> removed_schemas;
  std::map<std::string, std::shared_ptr<SchemaProfile>> schemas;
  Links links;
  std::map<std::pair<std::string, int>, Lesson> lessons;         // as they are afterwards
  std::map<std::string, std::shared_ptr<const Domain>> domains;  // null: no longer one
  std::shared_ptr<const Training> training;
};

Memory::Update stage_change(const Corpus& corpus, FactChange change);
void apply_change(const Memory::Update::Staged& staged, Corpus& corpus);

}  // namespace mkb
