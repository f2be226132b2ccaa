// What the tests of the knowledge base share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include "mkb/knowledge_base.h"
#include "mkb/maintenance.h"

namespace mkb {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Pairs = std::set<Correspondence>;
using Paths = std::set<std::string>;

inline void PrintTo(const Correspondence& pair, std::ostream* out) { *out << pair.source << " -> " << pair.target; }

inline void PrintTo(const Mapping& mapping, std::ostream* out) {
  *out << testing::PrintToString(std::tie(mapping.correspondences, mapping.rejected, mapping.unmatched));
}

inline Schema table(const std::string& id, const std::vector<std::pair<std::string, std::vector<std::string>>>& columns,
                    const std::string& format = "csv") {
  Schema schema{.id = id, .format = format};
  for (const auto& [path, values] : columns) {
    Element& element = schema.elements.emplace_back(Element{.path = path, .values = values});
    for (uint32_t record = 0; record < values.size(); ++record) element.records.push_back(record);
  }
  return schema;
}

inline Schema leads(const std::string& id = "leads") {
  return table(id, {{"/who", {"Ann Lee", "Bo Park"}}, {"/ph", {"555-0101", "555-0177"}}, {"/row", {"1", "2"}}});
}

inline Schema crm() {
  return table("crm", {{"/name", {"Cy Diaz", "Di Wu"}}, {"/phone", {"555-0142", "555-0190"}}, {"/fax", {"555-0111"}}});
}

inline MappingEdit edit_of(const Pairs& correspondences, const Pairs& rejected = {}, const Paths& unmatched = {},
                           const std::string& source = "leads") {
  return {{source, "crm", correspondences, rejected, unmatched}};
}

inline auto Fails(Fault fault, const std::string& words) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::fault, fault), testing::Property(&Error::what, HasSubstr(words))));
}

inline bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 6000 && !holds(); ++attempt)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return holds();
}

inline std::string bytes_of(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

inline std::string dump_of(const std::filesystem::path& store) {
  std::ostringstream dump;
  dump_store(store, dump);
  return dump.str();
}

inline std::vector<float> scores_of(const KnowledgeBase& kb, const std::string& source, const std::string& target) {
  return kb.match(source, target, {.matrix = true}).matrix.value().values;
}

inline auto Near(const std::vector<float>& scores) { return testing::Pointwise(testing::FloatNear(1e-4F), scores); }

class StoreTest : public testing::Test {
 protected:
  StoreTest() {
    std::string pattern = "/dev/shm/mkb-test-XXXXXX";  // on a disk, thousands of syncs would take a minute
    scratch = mkdtemp(pattern.data());
    options.folder = scratch / "store";
  }
  ~StoreTest() override {
    kb.reset();
    std::filesystem::remove_all(scratch);
  }

  void reopen() {
    kb.reset();
    kb.emplace(options);
  }

  void open_with_schemas() {
    reopen();
    kb->put_schema(leads());
    kb->put_schema(crm());
  }

  Mapping decisions() const { return kb->mapping("leads", "crm").decisions; }

  std::filesystem::path scratch;
  OpenOptions options{.auto_retrain = false};
  std::optional<KnowledgeBase> kb;
};

}  // namespace mkb
