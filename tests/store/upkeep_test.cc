// Opening, jobs, erasing, backups and dumps.
#include <random>

#include "mkb/store/facts.h"
#include "tests/store/support.h"

namespace mkb {
namespace {

namespace fs = std::filesystem;

class Upkeep : public StoreTest {
 protected:
  // One of every kind of record.
  void fill() {
    open_with_schemas();
    kb->put_schema(leads("other"));
    MappingEdit edit = edit_of({{"/who", "/name"}, {"/ph", "/phone"}}, {{"/ph", "/fax"}}, {"/row"});
    edit.decisions.rules["/name"] = {.kind = Rule::Kind::value_map, .values = {{"n/a", ""}}};
    kb->put_mapping(edit, {"ann"});
    kb->put_domain("crm", {{{.labels = {"/name"}, .max = 1, .weight = 2}}, {{"ph", "phone"}}, {{"/fax", {"none"}}}});
    kb->put_schema(table("leads", {{"/who", {"Ann Lee"}}, {"/tel", {"555-0101"}}, {"/row", {"3"}}}));
    kb->undo(kb->patch_mapping(edit_of({{"/tel", "/fax"}}), {"bo"}).revision);
    kb->put_schema(leads("gone"));
    kb->delete_schema("gone");
    kb->retrain();
  }

  std::vector<fs::path> files(const std::string& extension) const {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::recursive_directory_iterator(options.folder)) {
      if (file.extension() == extension && fs::file_size(file) > 0) files.push_back(file);
    }
    std::ranges::sort(files);
    return files;
  }

  static void damage(const fs::path& file, size_t at) {
    std::string bytes = bytes_of(file);
    bytes.at(at) ^= 0x55;
    std::ofstream(file, std::ios::binary) << bytes;
  }

  // Looks for pieces, since compression may have replaced a part of the whole.
  bool on_disk(const std::string& secret) const {
    return std::ranges::any_of(fs::recursive_directory_iterator(options.folder), [&](const fs::path& file) {
      const std::string bytes = fs::is_regular_file(file) ? bytes_of(file) : "";
      for (size_t at = 0; at + 10 <= secret.size(); ++at) {
        if (bytes.find(secret.substr(at, 10)) != std::string::npos) return true;
      }
      return false;
    });
  }

  std::string new_secret() {
    std::string secret(24, ' ');
    for (char& letter : secret) letter = static_cast<char>('a' + chance() % 26);
    return secret;
  }

  std::mt19937 chance{7};
};

TEST_F(Upkeep, WithNoStoreItMatchesAndRefusesWrites) {
  Schema a = leads(), b = crm();
  link_elements(a);
  link_elements(b);
  KnowledgeBase empty;
  EXPECT_EQ(empty.match(std::make_shared<Schema>(a), std::make_shared<Schema>(b)).matches.size(), 3);
  EXPECT_THAT(empty.schemas().items, IsEmpty());
  EXPECT_THAT([&] { empty.put_schema(a); }, Fails(Fault::conflict, "no store"));
}

TEST_F(Upkeep, OneProcessWritesAndAnyMayRead) {
  fill();
  EXPECT_EQ(fs::status(options.folder).permissions(), fs::perms::owner_all);
  EXPECT_THAT([&] { const KnowledgeBase second(options); }, Fails(Fault::conflict, "in use by another process"));
  KnowledgeBase reader({options.folder, Access::read_only});
  EXPECT_THAT(scores_of(reader, "other", "crm"), Near(scores_of(*kb, "other", "crm")));
  EXPECT_THAT([&] { reader.delete_schema("crm"); }, Fails(Fault::conflict, "reading only"));
}

TEST_F(Upkeep, WhatIsNoSoundStoreGetsAClearMessage) {
  EXPECT_THAT([&] { check_store(options.folder); }, Fails(Fault::not_found, "no store in"));
  fill();
  kb.reset();
  EXPECT_THAT([&] { const KnowledgeBase parent({scratch}); }, Fails(Fault::invalid, "not an mkb store"));
  std::ofstream(options.folder / "MKB_FORMAT") << "2\n";
  EXPECT_THAT([&] { reopen(); }, Fails(Fault::conflict, "newer format 2"));
  std::ofstream(options.folder / "MKB_FORMAT") << "1\n";
  fs::remove(files(".sst").at(0));
  EXPECT_THAT([&] { reopen(); }, Fails(Fault::unavailable, "is damaged"));
  fs::remove_all(options.folder / "mkb.rocksdb");
  EXPECT_THAT([&] { reopen(); }, Fails(Fault::unavailable, "is damaged"));
}

TEST_F(Upkeep, ADamagedTableIsFoundAndNeverCopied) {
  fill();
  kb.reset();
  EXPECT_THAT(check_store(options.folder).problems, IsEmpty());
  damage(files(".sst").at(0), 40);
  EXPECT_THAT([&] { copy_store(options.folder, scratch / "copy"); }, Fails(Fault::unavailable, "is damaged"));
  EXPECT_FALSE(fs::exists(scratch / "copy"));
  EXPECT_THAT([&] { check_store(options.folder); }, Fails(Fault::unavailable, "is damaged"));
}

TEST_F(Upkeep, DamageToWhatIsDerivedIsMendedByARebuild) {
  fill();
  const std::vector<float> scores = scores_of(*kb, "other", "crm");
  kb.reset();
  damage(files(".sst").back(), 40);
  EXPECT_THAT([&] { reopen(); }, Fails(Fault::unavailable, "mkb check"));
  EXPECT_THAT(check_store(options.folder).problems, IsEmpty());
  kb.emplace(OpenOptions{.folder = options.folder, .rebuild = true});
  reopen();
  EXPECT_THAT(scores_of(*kb, "other", "crm"), Near(scores));
}

TEST_F(Upkeep, ADamagedLogIsRefusedAndCanBeSalvaged) {
  open_with_schemas();
  const size_t sound = fs::file_size(files(".log").at(0));
  kb->put_schema(leads("lost"));
  kb->put_schema(leads("lost-too"));
  fs::copy(options.folder, scratch / "crashed", fs::copy_options::recursive);
  options.folder = scratch / "crashed";
  damage(files(".log").at(0), sound + 30);
  EXPECT_THAT([&] { reopen(); }, Fails(Fault::unavailable, "is damaged"));
  EXPECT_EQ(copy_store(options.folder, scratch / "saved", /*salvage=*/true).schemas, 2);
}

TEST_F(Upkeep, ACheckFindsFactsThatDisagree) {
  fill();
  kb.reset();
  Database(options.folder, Access::write).write({{{Family::facts, "s/crm"}}});
  EXPECT_THAT(check_store(options.folder).problems, testing::Contains(HasSubstr("no schema \"crm\"")));
}

TEST_F(Upkeep, RecordsOfAnotherDerivedVersionAreRebuiltOnce) {
  fill();
  Batch batch({});
  batch.put_derived_version(kDerivedVersion + 1);
  batch.put_derived("unknown", "of no use");
  std::vector<Write> writes = batch.take();
  writes.pop_back();  // the totals
  const std::vector<float> scores = scores_of(*kb, "other", "crm");
  kb.reset();
  Database(options.folder, Access::write).write(writes);
  EXPECT_THAT(scores_of(KnowledgeBase({options.folder, Access::read_only}), "other", "crm"), Near(scores));
  int rebuilds = 0;
  options.log = [&](const std::string& message) { rebuilds += message.starts_with("Learning") ? 1 : 0; };
  reopen();
  reopen();
  EXPECT_EQ(rebuilds, 1);
  EXPECT_THAT(scores_of(*kb, "other", "crm"), Near(scores));
  kb.reset();
}

TEST_F(Upkeep, ABackupAndALoadedDumpAreTheSameStore) {
  fill();
  copy_store(options.folder, scratch / "backup");
  const std::string dump = dump_of(options.folder);
  std::istringstream in(dump);
  load_store(in, scratch / "loaded");
  for (const char* name : {"backup", "loaded"}) {
    EXPECT_EQ(dump_of(scratch / name), dump);
    const KnowledgeBase copy({scratch / name});
    EXPECT_EQ(copy.mapping("leads", "crm"), kb->mapping("leads", "crm"));
    EXPECT_THAT(scores_of(copy, "other", "crm"), Near(scores_of(*kb, "other", "crm")));
  }
  EXPECT_THAT([&] { copy_store(scratch / "backup", options.folder); }, Fails(Fault::conflict, "not an empty folder"));
}

TEST_F(Upkeep, ADumpThatIsNotWholeMakesNoStore) {
  fill();
  const std::string dump = dump_of(options.folder);
  const auto load = [&](const std::string& text) {
    return [this, text] {
      std::istringstream in(text);
      load_store(in, scratch / "loaded");
    };
  };
  EXPECT_THAT(load(dump.substr(0, dump.rfind("{\"record\""))), Fails(Fault::invalid, "cut short"));
  EXPECT_THAT(load(dump.substr(0, dump.find('\n') + 20)), Fails(Fault::invalid, "Line 2 of the dump"));
  EXPECT_THAT(load(dump + dump), Fails(Fault::invalid, "out of place"));
  EXPECT_THAT(load(std::string(dump).replace(dump.find("/name"), 5, "/other")), Fails(Fault::invalid, "do not agree"));
  EXPECT_FALSE(fs::exists(scratch / "loaded"));
}

TEST_F(Upkeep, BackupsAreWholeWhileWritesAndCompactionsGoOn) {
  open_with_schemas();
  const std::jthread writer([&](const std::stop_token& stop) {
    for (int i = 0; !stop.stop_requested(); ++i) {
      kb->put_schema(leads("s" + std::to_string(i)));
      kb->put_mapping(edit_of({{"/ph", "/phone"}}, {}, {}, "s" + std::to_string(i)));
      if (i % 10 == 9) kb->compact();
    }
  });
  for (const char* name : {"a", "b", "c", "d"}) {
    const uint64_t acknowledged = kb->statistics().revision;
    EXPECT_GE(copy_store(options.folder, scratch / name).revision, acknowledged);
    EXPECT_THAT(check_store(scratch / name).problems, IsEmpty());
  }
}

// The dump beside the committed store is what it holds. Never write either again.
TEST_F(Upkeep, OpensAStoreOfFormat1) {
  const fs::path fixture = fs::path(MKB_SOURCE_DIR) / "tests/store/format1";
  fs::copy(fixture / "store", options.folder, fs::copy_options::recursive);
  std::ifstream dump(fixture / "dump.jsonl");
  load_store(dump, scratch / "loaded");
  EXPECT_EQ(dump_of(options.folder), dump_of(scratch / "loaded"));
  reopen();
  EXPECT_THAT(kb->match("leads", "crm").matches.at(0).targets, ElementsAre("/name"));
  EXPECT_EQ(kb->mapping("leads", "crm").stale.at(1).successor, (Correspondence{"/tel", "/phone"}));
  EXPECT_EQ(kb->audit_record(4).who, "ann");
  kb->delete_schema("leads");
  EXPECT_THAT(check_store(options.folder).problems, IsEmpty());
}

TEST_F(Upkeep, ADeletedSchemaLeavesEveryFileByItself) {
  options.pause = std::chrono::milliseconds(10);
  open_with_schemas();
  const std::vector<std::string> secrets = {new_secret(), new_secret(), new_secret(), new_secret(), new_secret()};
  kb->put_schema(table("x", {{"/a", {secrets[0]}}, {"/" + secrets[1], {}}}));
  MappingEdit edit = edit_of({{"/a", "/name"}, {"/" + secrets[1], "/fax"}}, {}, {}, "x");
  edit.decisions.rules["/name"] = {.kind = Rule::Kind::value_map, .values = {{secrets[2], ""}}};
  const uint64_t mapped = kb->put_mapping(edit).revision;
  kb->put_domain("x", {.recognisers = {{"/a", {secrets[3]}}}});
  kb->put_domain("crm", {});
  kb->retrain();
  reopen();
  kb->put_schema(table("x", {{"/a", {secrets[4]}}}));
  for (const std::string& secret : secrets) EXPECT_TRUE(on_disk(secret));

  kb->delete_schema("x");
  ASSERT_TRUE(eventually([&] { return !kb->statistics().erasing; }));
  for (const std::string& secret : secrets) {
    EXPECT_FALSE(on_disk(secret));
    EXPECT_THAT(dump_of(options.folder), testing::Not(HasSubstr(secret)));
  }
  EXPECT_THAT([&] { kb->undo(mapped); }, Fails(Fault::conflict, "was deleted"));
}

TEST_F(Upkeep, MaskingErasesTheValuesOfEarlierVersions) {
  reopen();
  const std::string secret = new_secret();
  Schema schema = table("x", {{"/a", {secret}}});
  kb->put_schema(schema);
  schema.masked = true;
  kb->put_schema(schema);
  reopen();
  EXPECT_TRUE(kb->statistics().erasing);
  kb->compact();
  EXPECT_FALSE(on_disk(secret));
}

TEST_F(Upkeep, AJobStoresItsResultUnlessItIsCancelled) {
  fill();
  const uint64_t trained = kb->statistics().trained_revision;
  EXPECT_FALSE(kb->retrain([](double) { return false; }));
  EXPECT_EQ(kb->statistics().trained_revision, trained);
  const uint64_t id = kb->start_retraining("ann").id;
  ASSERT_TRUE(eventually([&] { return kb->job(id).state == JobState::done; }));
  EXPECT_EQ(kb->cancel_job(id).progress, 1);
  EXPECT_EQ(kb->audit_record(kb->statistics().trained_revision).who, "ann");
  EXPECT_THAT([&] { kb->job(id + 1); }, Fails(Fault::not_found, "no job"));
}

TEST_F(Upkeep, AWaitingJobIsSharedAndCanBeCancelled) {
  std::atomic<bool> held = false;
  options.log = [&](const std::string&) {
    if (!held.exchange(true)) held.wait(true);
  };
  open_with_schemas();
  kb->start_retraining();
  EXPECT_TRUE(eventually([&] { return held.load(); }));
  const uint64_t waiting = kb->start_retraining().id;
  EXPECT_EQ(kb->start_retraining().id, waiting);
  EXPECT_EQ(kb->cancel_job(waiting).state, JobState::cancelled);
  EXPECT_EQ(kb->jobs().size(), 2);
  held = false;
  held.notify_all();
  kb.reset();
}

TEST_F(Upkeep, RetrainingStartsAfterEnoughChangesAndAfterADeletion) {
  options.auto_retrain = true;
  options.pause = std::chrono::milliseconds(5);
  open_with_schemas();
  for (int i = 0; i < 7; ++i) {
    EXPECT_THAT(kb->jobs(), IsEmpty());
    kb->put_schema(leads(std::to_string(i)));
    kb->put_mapping(edit_of({{"/who", "/name"}, {"/ph", "/phone"}}, {}, {"/row"}, std::to_string(i)));
  }
  ASSERT_TRUE(eventually([&] { return kb->statistics().trained_revision > 0; }));
  kb->delete_mapping("0", "crm");
  EXPECT_TRUE(eventually([&] { return kb->jobs().size() == 2 && kb->jobs()[0].state == JobState::done; }));
  EXPECT_TRUE(kb->jobs()[0].automatic);
}

}  // namespace
}  // namespace mkb
