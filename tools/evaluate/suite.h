// Matching tasks with known answers, and the ways to split them into what a matcher is told and what it is asked.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "schema/domain.h"
#include "schema/mapping.h"
#include "schema/schema.h"

namespace mkb {

struct Suite {
  std::string name;
  std::filesystem::path schema_folder;
  std::map<std::string, std::shared_ptr<const Schema>> schemas;
  std::map<std::string, Domain> domains;
  std::vector<Mapping> tasks;  // only the source elements that they decide are judged
  std::vector<std::string> protocols;
  bool judges_inner_elements = true;
};

// Makes a task complete: a source element that holds a value and has no correspondence matches nothing.
void mark_unmatched(Mapping& task, const Schema& source);

// Whether a task has a correspondence for an element that is no leaf. If none has, such elements are not judged.
bool maps_inner_elements(const Suite& suite);

// The folder's layout is in docs/evaluation.md.
Suite read_suite(const std::filesystem::path& folder);

// The folder itself if it is a suite, and else the suites in it.
std::vector<std::filesystem::path> suite_folders(const std::filesystem::path& folder);

struct Split {
  std::vector<const Mapping*> known, tests;
};

// cold: nothing is known. one, few: one or three tasks are, in ten draws. unseen: all tasks between other schemas.
// warm: all other tasks, in ten folds. sources: all tasks of other sources. Throws Error for any other protocol.
std::vector<Split> splits_of(const Suite& suite, const std::string& protocol, size_t most = SIZE_MAX);

}  // namespace mkb
