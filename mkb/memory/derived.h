// The derived records and their keys. In key order, each comes after those that it refers to.
#pragma once

#include "mkb/memory/training.h"

namespace mkb {

std::string profile_key(const std::string& id);
std::string link_key(const std::string& source, const std::string& target);
std::string lesson_key(const std::string& id, int element);
inline constexpr std::string_view kTrainingKey = "4";

std::string record_of(const SchemaProfile& profile);
std::string record_of(const Link& link);
std::string record_of(const std::string& id, int element, const Lesson& lesson);
std::string record_of(const Training& training);

Training read_training(std::string_view record);

// Puts any record but the training's into the corpus.
void restore_record(std::string_view key, std::string_view record, Corpus& corpus);

// Finds the elements of the decisions' paths.
std::shared_ptr<const Link> make_link(std::shared_ptr<const SchemaProfile> source,
                                      std::shared_ptr<const SchemaProfile> target, const LiveMapping& mapping);

}  // namespace mkb
