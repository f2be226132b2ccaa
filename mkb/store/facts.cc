#include "mkb/store/facts.h"

#include <sstream>
#include <utility>

#include "mkb/store/format.h"
#include "schema/error.h"

namespace mkb {
namespace {

std::string encode_with(const auto& write) {
  std::ostringstream bytes;
  cereal::PortableBinaryOutputArchive archive(bytes, cereal::PortableBinaryOutputArchive::Options::LittleEndian());
  write(archive);
  return std::move(bytes).str();
}

std::string encode(const auto&... values) {
  return encode_with([&](auto& archive) { archive(values...); });
}

[[noreturn]] void fail_damaged(std::string_view cause) {
  throw Error(Fault::unavailable, fmt::format("The store is damaged: {}. Restore a backup.", cause));
}

void decode_with(std::string bytes, const auto& read) {
  std::istringstream stream(std::move(bytes));
  try {
    cereal::PortableBinaryInputArchive archive(stream);
    read(archive);
  } catch (const std::exception&) {
    fail_damaged("a record cannot be decoded");
  }
}

template <class T>
T decode(std::string_view bytes) {
  T value{};
  decode_with(std::string(bytes), [&](auto& archive) { archive(value); });
  return value;
}

template <class T>
std::optional<T> find_record(const Snapshot& snapshot, const Key& key) {
  const std::optional<std::string> bytes = snapshot.get(key);
  return bytes ? std::optional(decode<T>(*bytes)) : std::nullopt;
}

// For a record that another one refers to.
std::string needed_bytes(const Snapshot& snapshot, const Key& key) {
  std::optional<std::string> bytes = snapshot.get(key);
  if (!bytes) fail_damaged(fmt::format("the record {} is missing", key.text));
  return std::move(*bytes);
}

template <class T, class... Names>
T found_or_fail(std::optional<T> record, fmt::format_string<Names...> message, Names&&... names) {
  if (!record) throw Error(Fault::not_found, fmt::format(message, std::forward<Names>(names)...));
  return std::move(*record);
}

template <class T>
void each_record(const Snapshot& snapshot, const Key& prefix, const Visit<T>& visit, std::string_view after) {
  snapshot.scan(
      prefix, [&](std::string_view rest, std::string_view bytes) { return visit(decode<T>(bytes), rest); }, after);
}

// Visits the records that an index leads to.
template <class T>
void each_indexed(const Snapshot& snapshot, const Key& index, const auto& key_of, const Visit<T>& visit,
                  std::string_view after) {
  const auto follow = [&](std::string_view rest, std::string_view /*empty*/) {
    return visit(decode<T>(needed_bytes(snapshot, key_of(rest))), rest);
  };
  snapshot.scan(index, follow, after);
}

}  // namespace

PackedSchema pack_schema(const Schema& schema) {
  return {encode(schema, kinds_of(schema)), encode_with([&](auto& archive) {
            for (const Element& element : schema.elements) archive(element.values, element.records);
          })};
}

size_t count_decisions(const Mapping& mapping) {
  return mapping.correspondences.size() + mapping.rejected.size() + mapping.unmatched.size();
}

Totals Facts::totals() const { return find_record<Totals>(snapshot_, keys::totals()).value_or(Totals()); }

std::optional<StoredTraining> Facts::training() const {
  return find_record<StoredTraining>(snapshot_, keys::training());
}

std::optional<SchemaInfo> Facts::find_schema(const std::string& id) const {
  return find_record<SchemaInfo>(snapshot_, keys::schema(id));
}

SchemaInfo Facts::schema_info(const std::string& id) const {
  return found_or_fail(find_schema(id), "There is no schema \"{}\". Check the id, or import it first.", id);
}

SchemaVersion Facts::version(const std::string& id, uint32_t version) const {
  return found_or_fail(find_record<SchemaVersion>(snapshot_, keys::version(id, version)),
                       "The schema \"{}\" has no version {}. List its versions to see which there are.", id, version);
}

Skeleton Facts::skeleton(const SchemaInfo& version) const {
  Schema schema{.id = version.id, .version = version.version};
  std::vector<Type> kinds;
  decode_with(needed_bytes(snapshot_, keys::skeleton(version.id, version.version)),
              [&](auto& archive) { archive(schema, kinds); });
  return {std::move(schema), std::move(kinds)};
}

Schema Facts::schema(const SchemaInfo& present) const {
  PackedSchema bytes = packed(present);
  Schema schema{.id = present.id, .version = present.version};
  decode_with(std::move(bytes.skeleton), [&](auto& archive) { archive(schema); });
  decode_with(std::move(bytes.samples), [&](auto& archive) {
    for (Element& element : schema.elements) archive(element.values, element.records);
  });
  return schema;
}

PackedSchema Facts::packed(const SchemaInfo& present) const {
  return {needed_bytes(snapshot_, keys::skeleton(present.id, present.version)),
          needed_bytes(snapshot_, keys::samples(present.id))};
}

void Facts::each_schema(const Visit<SchemaInfo>& visit, std::string_view after, const std::string& prefix) const {
  // The cursor is the whole id, since what follows the prefix may be empty.
  const auto beyond = [&](const SchemaInfo& info, std::string_view) {
    return info.id <= after || visit(info, info.id);
  };
  each_record<SchemaInfo>(snapshot_, keys::schema(prefix), beyond,
                          after.starts_with(prefix) ? after.substr(prefix.size()) : "");
}

std::optional<StoredMapping> Facts::find_mapping(const std::string& source, const std::string& target) const {
  return find_record<StoredMapping>(snapshot_, keys::mapping(source, target));
}

StoredMapping Facts::mapping(const std::string& source, const std::string& target) const {
  return found_or_fail(find_mapping(source, target),
                       R"(There is no mapping from "{}" to "{}". Check the ids and their order.)", source, target);
}

void Facts::each_mapping(const Visit<StoredMapping>& visit, std::string_view after, const std::string& source,
                         const std::string& target) const {
  if (target.empty()) {
    each_record(snapshot_, source.empty() ? keys::mappings() : keys::mapping(source, ""), visit, after);
  } else if (source.empty()) {
    const auto key_of = [&](std::string_view from) { return keys::mapping(from, target); };
    each_indexed(snapshot_, keys::onto(target, ""), key_of, visit, after);
  } else if (auto mapping = find_mapping(source, target); mapping && after.empty()) {
    visit(std::move(*mapping), target);
  }
}

std::vector<StoredMapping> Facts::mappings_touching(const std::string& id) const {
  std::vector<StoredMapping> mappings;
  each_mapping(collect(mappings), {}, id, {});
  each_mapping(collect(mappings), {}, {}, id);
  return mappings;
}

std::optional<StoredDomain> Facts::find_domain(const std::string& id) const {
  return find_record<StoredDomain>(snapshot_, keys::domain(id));
}

StoredDomain Facts::domain(const std::string& id) const {
  return found_or_fail(find_domain(id), "There is no domain \"{}\". Check the id, or make that schema a domain.", id);
}

void Facts::each_domain(const Visit<StoredDomain>& visit, std::string_view after) const {
  each_record(snapshot_, keys::domain(""), visit, after);
}

AuditRecord Facts::audit_record(uint64_t revision) const {
  return found_or_fail(find_record<AuditRecord>(snapshot_, keys::audit(keys::newest_first(revision))),
                       "There is no revision {}. The history lists those that there are.", revision);
}

void Facts::each_audit_record(const Visit<AuditRecord>& visit, std::string_view after,
                              const std::string& schema) const {
  if (schema.empty()) {
    each_record(snapshot_, keys::audit(""), visit, after);
  } else {
    each_indexed(snapshot_, keys::history(schema, ""), keys::audit, visit, after);
  }
}

std::optional<uint32_t> Facts::derived_version() const {
  return find_record<uint32_t>(snapshot_, keys::derived_version());
}

void Facts::each_derived(const Snapshot::Visitor& visit) const { snapshot_.scan(keys::derived(""), visit); }

void Batch::put_training(const StoredTraining& training) { writes_.push_back({keys::training(), encode(training)}); }

void Batch::put_version(const SchemaVersion& version, std::string skeleton) {
  writes_.push_back({keys::version(version.info.id, version.info.version), encode(version)});
  writes_.push_back({keys::skeleton(version.info.id, version.info.version), std::move(skeleton)});
}

void Batch::put_schema(const SchemaInfo& info, std::string samples, const std::optional<SchemaInfo>& before) {
  writes_.push_back({keys::schema(info.id), encode(info)});
  writes_.push_back({keys::samples(info.id), std::move(samples)});
  totals.schemas += before ? 0 : 1;
  totals.elements += info.elements - (before ? before->elements : 0);
}

void Batch::delete_schema(const SchemaInfo& info) {
  writes_.push_back({keys::schema(info.id)});
  writes_.push_back({keys::samples(info.id)});
  for (uint32_t version = 1; version <= info.version; ++version) {
    writes_.push_back({keys::version(info.id, version)});
    writes_.push_back({keys::skeleton(info.id, version)});
  }
  --totals.schemas;
  totals.elements -= info.elements;
}

void Batch::put_mapping(const StoredMapping& mapping, const StoredMapping* before) {
  const Mapping& decisions = mapping.decisions;
  writes_.push_back({keys::mapping(decisions.source, decisions.target), encode(mapping)});
  if (!before) writes_.push_back({keys::onto(decisions.target, decisions.source), ""});
  totals.mappings += before ? 0 : 1;
  totals.decisions += count_decisions(decisions) - (before ? count_decisions(before->decisions) : 0);
}

void Batch::delete_mapping(const StoredMapping& mapping) {
  const Mapping& decisions = mapping.decisions;
  writes_.push_back({keys::mapping(decisions.source, decisions.target)});
  writes_.push_back({keys::onto(decisions.target, decisions.source)});
  --totals.mappings;
  totals.decisions -= count_decisions(decisions);
}

void Batch::put_domain(const StoredDomain& domain, bool is_new) {
  writes_.push_back({keys::domain(domain.id), encode(domain)});
  totals.domains += is_new ? 1 : 0;
}

void Batch::delete_domain(const std::string& id) {
  writes_.push_back({keys::domain(id)});
  --totals.domains;
}

void Batch::put_audit_record(const AuditRecord& record) {
  const std::string revision = keys::newest_first(record.revision);
  writes_.push_back({keys::audit(revision), encode(record)});
  for (const std::string& id : {record.schema, record.target}) {
    if (!id.empty()) writes_.push_back({keys::history(id, revision), ""});
  }
}

void Batch::put_derived_version(uint32_t version) { writes_.push_back({keys::derived_version(), encode(version)}); }

void Batch::put_derived(std::string_view key, std::optional<std::string> value) {
  writes_.push_back({keys::derived(key), std::move(value)});
}

std::vector<Write> Batch::take() {
  writes_.push_back({keys::totals(), encode(totals)});
  return std::exchange(writes_, {});
}

}  // namespace mkb
