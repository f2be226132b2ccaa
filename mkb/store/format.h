// Store format 1: the key of each record, and its fields in their stored order. Only facts.cc includes this.
// Released stores are laid out like this, so any change here is a new format (kStoreFormat). An enumeration is
// stored as its number, so it may gain values only at its end.
#pragma once

#include <fmt/core.h>

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include "mkb/store/facts.h"

namespace mkb {

// An id holds no '/'. With its last part empty, a key is the prefix of its kind.
namespace keys {

using Text = std::string_view;

inline std::string newest_first(uint64_t revision) { return fmt::format("{:016x}", ~revision); }

inline Key totals() { return {Family::facts, "totals"}; }
inline Key schema(Text id) { return {Family::facts, fmt::format("s/{}", id)}; }
inline Key version(Text id, uint32_t number) { return {Family::facts, fmt::format("v/{}/{:08x}", id, number)}; }
inline Key mappings() { return {Family::facts, "m/"}; }
inline Key mapping(Text source, Text target) { return {Family::facts, fmt::format("m/{}/{}", source, target)}; }
inline Key onto(Text target, Text source) { return {Family::facts, fmt::format("n/{}/{}", target, source)}; }
inline Key domain(Text id) { return {Family::facts, fmt::format("d/{}", id)}; }
inline Key audit(Text revision) { return {Family::facts, fmt::format("a/{}", revision)}; }
inline Key history(Text id, Text revision) { return {Family::facts, fmt::format("h/{}/{}", id, revision)}; }

inline Key skeleton(Text id, uint32_t number) { return {Family::schemas, fmt::format("e/{}/{:08x}", id, number)}; }
inline Key samples(Text id) { return {Family::schemas, fmt::format("r/{}", id)}; }
inline Key training() { return {Family::schemas, "training"}; }

inline Key derived_version() { return {Family::derived, "version"}; }
inline Key derived(Text key) { return {Family::derived, fmt::format("x/{}", key)}; }

}  // namespace keys

// These archives are kept for the store, so that no other layout of the same types can clash with its own.
template <class Archive>
concept StoreArchive = std::is_same_v<Archive, cereal::PortableBinaryOutputArchive> ||
                       std::is_same_v<Archive, cereal::PortableBinaryInputArchive>;

void serialize(StoreArchive auto& io, Totals& t) {
  io(t.revision, t.schemas, t.elements, t.mappings, t.domains, t.decisions, t.changes, t.deleted_revision,
     t.erase_revision, t.trained_revision, t.trained_from, t.trained_changes);
}
void serialize(StoreArchive auto& io, StoredTraining& t) { io(t.derived_version, t.result); }

void serialize(StoreArchive auto& io, SchemaInfo& s) {
  io(s.id, s.version, s.revision, s.time, s.format, s.elements, s.masked, s.attached);
}
void serialize(StoreArchive auto& io, SchemaDiff::Move& m) { io(m.from, m.to); }
void serialize(StoreArchive auto& io, SchemaVersion& v) { io(v.info, v.moves); }

// The samples are a record of their own: each element's `values` and `records`, in turn.
void serialize(StoreArchive auto& io, Element& e) {
  io(e.path, e.type, e.declared_type, e.description, e.required, e.repeated, e.key, e.enumeration, e.parent, e.leaf);
}
void serialize(StoreArchive auto& io, Schema& s) { io(s.format, s.elements, s.guessed, s.notes, s.masked); }

void serialize(StoreArchive auto& io, Correspondence& c) { io(c.source, c.target); }
void serialize(StoreArchive auto& io, Rule& r) { io(r.kind, r.sources, r.separator, r.value, r.from, r.to, r.values); }
void serialize(StoreArchive auto& io, Mapping& m) {
  io(m.source, m.target, m.correspondences, m.rejected, m.unmatched, m.rules);
}
void serialize(StoreArchive auto& io, StaleDecision& d) {
  io(d.kind, d.reason, d.source, d.target, d.rule, d.source_type, d.target_type, d.target_version, d.successor);
}
void serialize(StoreArchive auto& io, StoredMapping& m) { io(m.decisions, m.stale, m.revision, m.newcomers); }

void serialize(StoreArchive auto& io, Constraint& c) { io(c.kind, c.labels, c.min, c.max, c.weight); }
void serialize(StoreArchive auto& io, Recogniser& r) { io(r.label, r.words, r.pattern); }
void serialize(StoreArchive auto& io, Domain& d) { io(d.constraints, d.synonyms, d.recognisers, d.hierarchy); }
void serialize(StoreArchive auto& io, StoredDomain& d) { io(d.id, d.revision, d.domain, d.stale); }

void serialize(StoreArchive auto& io, AuditRecord& a) {
  io(a.revision, a.time, a.who, a.action, a.schema, a.target, a.version, a.undoes, a.erased, a.added, a.removed,
     a.stale_added, a.stale_removed, a.created, a.domain_before, a.domain_after);
}

}  // namespace mkb
