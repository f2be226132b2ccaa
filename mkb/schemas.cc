// The methods of KnowledgeBase that are about schemas.
#include <fmt/core.h>

#include <unordered_set>

#include "importers/import.h"
#include "mkb/parts.h"
#include "mkb/samples.h"
#include "schema/types.h"

namespace mkb {
namespace {

constexpr size_t kBulkStep = 10'000;  // elements in one write of a bulk import, between which other writes get a turn

void make_ready(Schema& schema) {
  check_schema_id(schema.id);
  link_elements(schema);
  infer_types(schema);
}

SchemaInfo with_domain(SchemaInfo info, const Facts& facts) {
  info.domain = facts.find_domain(info.id).has_value();
  return info;
}

// Takes the mappings and the domain along to the new version, and counts the decisions that are stale there.
size_t follow_version(Change& change, const SchemaInfo& old, const Schema& schema, const SchemaVersion& version) {
  const Skeleton before = change.facts.skeleton(old), after(schema, kinds_of(schema));
  Moves moves;
  for (const auto& [from, to] : version.moves) moves[from] = to;
  const Growth own_growth = growth_of(change.facts, after);

  size_t stale = 0;
  for (const StoredMapping& mapping : change.facts.mappings_touching(old.id)) {
    const bool is_source = mapping.decisions.source == old.id;
    const Skeleton other = change.facts.skeleton(
        change.facts.schema_info(is_source ? mapping.decisions.target : mapping.decisions.source));
    StoredMapping next = is_source
                             ? followed(mapping, {before, other}, {after, other}, moves, growth_of(change.facts, other))
                             : followed(mapping, {other, before}, {other, after}, moves, own_growth);
    if (next != mapping) {
      next.revision = version.info.revision;
      change.batch.put_mapping(next, &mapping);
    }
    stale += next.stale.size();
    change.lesson.mappings.push_back(live_mapping(next));
  }
  if (const std::optional<StoredDomain> domain = change.facts.find_domain(old.id)) {
    StoredDomain next = followed(*domain, after, SheetRenaming(before.schema(), schema));
    if (next.domain != domain->domain || next.stale != domain->stale) {
      next.revision = version.info.revision;
      change.batch.put_domain(next, false);
    }
    change.lesson.domains.emplace_back(old.id, live_domain(next));
  }
  return stale;
}

SchemaPut stage_schema(Change& change, Schema schema, const std::optional<SchemaInfo>& old, Action action) {
  const auto has_values = [](const Element& element) { return !element.values.empty(); };
  bool attached = action == Action::attach_samples;
  // A new version of a DTD, say, must not cost the samples that were attached to the old one.
  if (!attached && old && old->attached && std::ranges::none_of(schema.elements, has_values)) {
    keep_samples(schema, change.facts.schema(*old));
    attached = true;
  }
  if (schema.masked || (old && old->masked)) mask_samples(schema);
  PackedSchema packed = pack_schema(schema);
  if (old && change.facts.packed(*old) == packed) return {with_domain(*old, change.facts)};

  AuditRecord& record = change.audit(action, schema.id);
  record.version = schema.version = old ? old->version + 1 : 1;
  SchemaVersion version{{schema.id, schema.version, record.revision, record.time, schema.format, schema.elements.size(),
                         schema.masked, attached}};
  SchemaPut put{.info = version.info, .created = !old, .changed = true};
  if (old) {
    version.moves = find_moves(change.facts.schema(*old), schema);
    put.stale = follow_version(change, *old, schema, version);
    put.info = with_domain(put.info, change.facts);
    if (schema.masked && !old->masked) change.batch.totals.erase_revision = record.revision;
  }
  change.batch.put_version(version, std::move(packed.skeleton));
  change.batch.put_schema(version.info, std::move(packed.samples), old);
  change.lesson.schemas.push_back(std::make_shared<Schema>(std::move(schema)));
  return put;
}

// Leaves who did what and when. An earlier schema of the same id had its own erased when it was deleted.
void erase_history(Change& change, const std::string& id) {
  const auto erase = [&](const AuditRecord& old, std::string_view /*cursor*/) {
    if (old.action == Action::delete_schema) return false;
    change.batch.put_audit_record({old.revision, old.time, old.who, old.action, old.schema, old.target, old.version,
                                   old.undoes, /*erased=*/true});
    return true;
  };
  change.facts.each_audit_record(erase, {}, id);
}

}  // namespace

Growth growth_of(const Facts& facts, const Skeleton& target) {
  return [&, known = std::map<uint32_t, bool>{{target.schema().version, false}}](uint32_t since) mutable {
    if (!known.contains(since)) {
      known[since] = !gained_fields(facts.skeleton({target.schema().id, since}), target).empty();
    }
    return known[since];
  };
}

SchemaPut KnowledgeBase::put_schema(Schema schema, const Author& author) {
  make_ready(schema);
  SchemaPut put;
  parts_->ledger.write(author.who, [&](Change& change) {
    const std::optional<SchemaInfo> old = change.facts.find_schema(schema.id);
    check_expected(author, old ? old->revision : 0, "schema");
    put = stage_schema(change, std::move(schema), old, Action::put_schema);
  });
  return put;
}

std::vector<std::variant<SchemaPut, Error>> KnowledgeBase::put_schemas(std::vector<Schema> schemas,
                                                                       const std::string& who) {
  std::vector<std::variant<SchemaPut, Error>> answers(schemas.size());
  for (size_t i = 0; i < schemas.size(); ++i) {
    try {
      make_ready(schemas[i]);
    } catch (const Error& error) {
      answers[i] = error;
    }
  }
  // A change cannot read what it has written. So it ends before an id comes again, and once it has touched a mapping.
  for (size_t next = 0; next < schemas.size();) {
    parts_->ledger.write(who, [&](Change& change) {
      std::unordered_set<std::string> ids;
      for (size_t held = 0; next < schemas.size() && held < kBulkStep && change.lesson.mappings.empty(); ++next) {
        Schema& schema = schemas[next];
        if (std::holds_alternative<Error>(answers[next])) continue;
        if (!ids.insert(schema.id).second) break;
        held += schema.elements.size();
        const std::optional<SchemaInfo> old = change.facts.find_schema(schema.id);
        answers[next] = stage_schema(change, std::move(schema), old, Action::put_schema);
      }
    });
  }
  return answers;
}

SchemaPut KnowledgeBase::attach_samples(const std::string& id, const Schema& samples, const Author& author) {
  SchemaPut put;
  parts_->ledger.write(author.who, [&](Change& change) {
    const SchemaInfo old = change.facts.schema_info(id);
    check_expected(author, old.revision, "schema");
    Schema schema = change.facts.schema(old);
    std::vector<std::string> ignored = mkb::attach_samples(schema, samples);
    schema.masked = schema.masked || samples.masked;
    put = stage_schema(change, std::move(schema), old, Action::attach_samples);
    put.ignored = std::move(ignored);
  });
  return put;
}

void KnowledgeBase::delete_schema(const std::string& id, const Author& author) {
  parts_->ledger.write(author.who, [&](Change& change) {
    const SchemaInfo info = change.facts.schema_info(id);
    check_expected(author, info.revision, "schema");
    for (const StoredMapping& mapping : change.facts.mappings_touching(id)) change.batch.delete_mapping(mapping);
    if (change.facts.find_domain(id)) change.batch.delete_domain(id);
    change.batch.delete_schema(info);
    erase_history(change, id);
    change.lesson.removed_schemas.push_back(id);
    Totals& totals = change.batch.totals;
    totals.deleted_revision = totals.erase_revision = change.audit(Action::delete_schema, id).revision;
  });
}

StoredSchema KnowledgeBase::schema(const std::string& id, uint32_t version) const {
  const Facts facts = parts_->ledger.read();
  const SchemaInfo present = with_domain(facts.schema_info(id), facts);
  if (version == 0 || version == present.version) return {present, facts.schema(present)};
  const SchemaInfo earlier = with_domain(facts.version(id, version).info, facts);
  return {earlier, facts.skeleton(earlier).schema()};
}

Page<SchemaInfo> KnowledgeBase::schemas(const PageRequest& page, const std::string& id_prefix) const {
  const Facts facts = parts_->ledger.read();
  Pager<SchemaInfo> pager(page);
  facts.each_schema(std::ref(pager), page.after, id_prefix);
  for (SchemaInfo& info : pager.page.items) info = with_domain(info, facts);
  return std::move(pager.page);
}

std::vector<SchemaInfo> KnowledgeBase::versions(const std::string& id) const {
  const Facts facts = parts_->ledger.read();
  std::vector<SchemaInfo> versions(facts.schema_info(id).version);
  for (uint32_t i = 0; i < versions.size(); ++i) versions[i] = with_domain(facts.version(id, i + 1).info, facts);
  return versions;
}

SchemaDiff KnowledgeBase::diff(const std::string& id, uint32_t from, uint32_t to) const {
  const Facts facts = parts_->ledger.read();
  const SchemaInfo present = facts.schema_info(id);
  if (to == 0) to = present.version;
  if (from == 0) from = std::max<uint32_t>(to - 1, 1);
  const Skeleton after = facts.skeleton(facts.version(id, to).info),
                 before = facts.skeleton(facts.version(id, from).info);
  if (from > to) throw Error(Fault::invalid, fmt::format("Version {} is later than {}. Swap the two.", from, to));
  std::vector<std::vector<SchemaDiff::Move>> steps;
  for (uint32_t version = from + 1; version <= to; ++version) steps.push_back(facts.version(id, version).moves);
  return diff_versions(before, after, steps);
}

}  // namespace mkb
