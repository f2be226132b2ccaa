// dump_store and load_store. Each line is an object whose "record" says what it is; docs/store.md lists them.
#include <boost/algorithm/hex.hpp>
#include <istream>
#include <ostream>

#include "codec/domain_json.h"
#include "codec/mapping_json.h"
#include "codec/names.h"
#include "codec/schema_json.h"
#include "mkb/ledger.h"
#include "mkb/maintenance.h"
#include "mkb/store/folder.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr int kDumpFormat = 1;
constexpr size_t kLoadStepBytes = size_t{8} << 20;

enum class Line { start, schema, mapping, domain, audit, training, end };
constexpr std::string_view kLineNames[] = {"start", "schema", "mapping", "domain", "audit", "training", "end"};

// The totals that cannot be counted from the other lines.
constexpr std::pair<std::string_view, uint64_t Totals::*> kCounters[] = {
    {"revision", &Totals::revision},
    {"changes", &Totals::changes},
    {"deleted_revision", &Totals::deleted_revision},
    {"trained_revision", &Totals::trained_revision},
    {"trained_from", &Totals::trained_from},
    {"trained_changes", &Totals::trained_changes}};

uint64_t read_count(const Field& field) { return field.integer(0, INT64_MAX); }

Json version_json(const SchemaVersion& version, const Schema& schema) {
  Json moves = Json::array();
  for (const auto& [from, to] : version.moves) moves.push_back({{"from", from}, {"to", to}});
  const SchemaInfo& info = version.info;
  return {{"id", info.id},
          {"version", info.version},
          {"revision", info.revision},
          {"time", info.time},
          {"attached", info.attached},
          {"moves", moves},
          {"schema", schema_to_json(schema, Records::keep)}};
}

Json dumped_audit(const AuditRecord& record) {
  Json json = {{"revision", record.revision}, {"time", record.time},
               {"who", record.who},           {"action", action_name(record.action)},
               {"schema", record.schema},     {"target", record.target},
               {"version", record.version},   {"undoes", record.undoes},
               {"erased", record.erased}};
  if (!record.target.empty()) {
    json.update({{"created", record.created},
                 {"added", decisions_json(record.added)},
                 {"removed", decisions_json(record.removed)},
                 {"stale_added", stale_json(record.stale_added)},
                 {"stale_removed", stale_json(record.stale_removed)}});
  }
  if (record.domain_before) json["domain_before"] = domain_json(*record.domain_before);
  if (record.domain_after) json["domain_after"] = domain_json(*record.domain_after);
  return json;
}

AuditRecord loaded_audit(const Field& line) {
  AuditRecord record{.revision = read_count(line["revision"]),
                     .time = line["time"].integer(0, INT64_MAX),
                     .who = line["who"].text(),
                     .action = read_name<Action>(line["action"], kActionNames),
                     .schema = line["schema"].text(),
                     .target = line["target"].text(),
                     .version = static_cast<uint32_t>(line["version"].integer(0, UINT32_MAX)),
                     .undoes = read_count(line["undoes"]),
                     .erased = line["erased"].flag()};
  if (!record.target.empty()) {
    record.created = line["created"].flag();
    record.added = read_decisions(line["added"]);
    record.removed = read_decisions(line["removed"]);
    record.stale_added = read_stale(line["stale_added"]);
    record.stale_removed = read_stale(line["stale_removed"]);
  }
  if (line["domain_before"]) record.domain_before = read_domain(line["domain_before"]);
  if (line["domain_after"]) record.domain_after = read_domain(line["domain_after"]);
  return record;
}

class Loader {
 public:
  void read(const Field& line) {
    const Line kind = read_name<Line>(line["record"], kLineNames);
    if (ended || (kind == Line::start) != (lines == 0))
      line.fail("is out of place. Load one whole dump, as it was written");
    switch (kind) {
      case Line::start:
        if (line["format"].integer(1, INT32_MAX) > kDumpFormat)
          line["format"].fail("is newer than this mkb. Upgrade mkb");
        for (const auto& [name, counter] : kCounters) batch.totals.*counter = read_count(line[name]);
        break;
      case Line::schema:
        read_version(line);
        break;
      case Line::mapping:
        read_mapping(line);
        break;
      case Line::domain:
        batch.put_domain(
            {line["id"].text(), read_count(line["revision"]), read_domain(line["domain"]), line["stale"].texts()},
            true);
        break;
      case Line::audit:
        batch.put_audit_record(loaded_audit(line));
        break;
      case Line::training:
        read_training(line);
        break;
      case Line::end:
        if (read_count(line["lines"]) != lines) line["lines"].fail("is not the number of lines before it. Dump again");
        ended = true;
        break;
    }
    ++lines;
  }

  Batch batch{{}};
  size_t lines = 0;
  bool ended = false;

 private:
  // The versions of a schema come together, oldest first, and each replaces the one before.
  void read_version(const Field& line) {
    const Schema schema = schema_from_json(line["schema"]);
    const std::string& id = line["id"].text();
    check_schema_id(id);
    if (last_ && last_->id != id) last_.reset();
    const uint32_t number = last_ ? last_->version + 1 : 1;
    line["version"].integer(number, number);
    SchemaVersion version{{id, number, read_count(line["revision"]), line["time"].integer(0, INT64_MAX), schema.format,
                           schema.elements.size(), schema.masked, line["attached"].flag()}};
    for (const Field& move : line["moves"].items()) version.moves.push_back({move["from"].text(), move["to"].text()});
    PackedSchema packed = pack_schema(schema);
    batch.put_version(version, std::move(packed.skeleton));
    batch.put_schema(version.info, std::move(packed.samples), last_);
    last_ = version.info;
  }

  void read_mapping(const Field& line) {
    StoredMapping mapping{read_decisions(line), read_stale(line["stale"]), read_count(line["revision"])};
    for (const std::string& path : line["newcomers"].texts()) mapping.newcomers.insert(path);
    mapping.decisions.source = line["source"].text();
    mapping.decisions.target = line["target"].text();
    batch.put_mapping(mapping, nullptr);
  }

  void read_training(const Field& line) {
    try {
      batch.put_training({static_cast<uint32_t>(line["derived_version"].integer(0, UINT32_MAX)),
                          boost::algorithm::unhex(line["hex"].text())});
    } catch (const boost::algorithm::hex_decode_error&) {
      line["hex"].fail("must be pairs of hexadecimal digits");
    }
  }

  std::optional<SchemaInfo> last_;
};

void load_lines(std::istream& in, Database& database) {
  Loader loader;
  size_t bytes = 0;
  for (std::string text; std::getline(in, text);) {
    if (trimmed(text).empty()) continue;
    try {
      loader.read(Field(parse_json(text)));
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("Line {} of the dump: {}", loader.lines + 1, error.what()));
    }
    bytes += text.size();
    if (bytes > kLoadStepBytes || loader.ended) {
      database.write(loader.batch.take());
      bytes = 0;
    }
  }
  if (!loader.ended) {
    throw Error(Fault::invalid,
                fmt::format("The dump was cut short after {} lines. Copy it again, or make a new one.", loader.lines));
  }
}

}  // namespace

Statistics dump_store(const std::filesystem::path& folder, std::ostream& out,
                      const std::function<void(double)>& progress) {
  const Database database(folder, Access::read_only);
  const Facts facts(database.snapshot());
  const Totals totals = facts.totals();
  const auto expected_lines = static_cast<double>(totals.schemas + totals.mappings + totals.revision + 2);
  size_t lines = 0;
  const auto write = [&](Line kind, const Json& fields) {
    Json line = {{"record", name_of(kind, kLineNames)}};
    line.update(fields);
    out << dump_json(line) << '\n';
    if (kind == Line::end) out.flush();
    if (!out) throw Error(Fault::unavailable, "The dump cannot be written. Check the free space where it goes.");
    ++lines;
    if (progress) progress(static_cast<double>(lines) / expected_lines);
    return true;
  };

  Json start = {{"format", kDumpFormat}};
  for (const auto& [name, counter] : kCounters) start[std::string(name)] = totals.*counter;
  write(Line::start, start);
  facts.each_schema([&](const SchemaInfo& info, std::string_view) {
    for (uint32_t number = 1; number < info.version; ++number) {
      const SchemaVersion version = facts.version(info.id, number);
      write(Line::schema, version_json(version, facts.skeleton(version.info).schema()));
    }
    return write(Line::schema, version_json(facts.version(info.id, info.version), facts.schema(info)));
  });
  facts.each_mapping([&](const StoredMapping& mapping, std::string_view) {
    Json fields = stored_mapping_json(mapping);
    fields["newcomers"] = mapping.newcomers;
    return write(Line::mapping, fields);
  });
  facts.each_domain([&](const StoredDomain& domain, std::string_view) {
    return write(Line::domain, {{"id", domain.id},
                                {"revision", domain.revision},
                                {"domain", domain_json(domain.domain)},
                                {"stale", domain.stale}});
  });
  facts.each_audit_record(
      [&](const AuditRecord& record, std::string_view) { return write(Line::audit, dumped_audit(record)); });
  if (const std::optional<StoredTraining> training = facts.training()) {
    write(Line::training,
          {{"derived_version", training->derived_version}, {"hex", boost::algorithm::hex(training->result)}});
  }
  write(Line::end, {{"lines", lines}});
  return statistics_of(totals, &database);
}

Statistics load_store(std::istream& in, const std::filesystem::path& folder) {
  Statistics statistics;
  make_store(folder, [&](Database& database) {
    load_lines(in, database);
    const Facts facts(database.snapshot());
    if (const std::vector<std::string> problems = check_facts(facts); !problems.empty()) {
      throw Error(Fault::invalid, fmt::format("The dump's lines do not agree with each other. {}", problems.front()));
    }
    statistics = statistics_of(facts.totals(), &database);
  });
  return statistics;
}

}  // namespace mkb
