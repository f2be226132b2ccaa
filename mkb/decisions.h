// What becomes of a mapping or a domain when it is edited, when an edit is undone, and when its schemas change.
// Pure functions.
#pragma once

#include <functional>
#include <map>

#include "mkb/memory/memory.h"
#include "mkb/store/records.h"
#include "mkb/versions.h"

namespace mkb {

// The present versions of a mapping's schemas.
struct Ends {
  const Skeleton& source;
  const Skeleton& target;
};

// Throws Error for a path that the schemas lack, and for an edit that contradicts itself.
void check_edit(const MappingEdit& edit, const StoredMapping& before, Ends ends);

// A put is a patch of a mapping that has no decisions.
StoredMapping patched(StoredMapping mapping, const MappingEdit& edit, const Skeleton& source);

// Sets the record's `added`, `removed`, `stale_added` and `stale_removed`.
void describe_change(const StoredMapping& before, const StoredMapping& after, AuditRecord& record);

// Takes the record's change back. Throws Fault::conflict if what it decided, or an element that it needs, has changed.
StoredMapping reverted(StoredMapping mapping, const AuditRecord& record, Ends ends);

// Whether the target has gained fields since one of its versions.
using Growth = std::function<bool(uint32_t since)>;

// Sorts all the decisions again into those that apply to `ends` and the stale ones. `was` is what they applied to.
// `moves` are those of the schema that changed, if one did.
using Moves = std::map<std::string, std::string>;
StoredMapping followed(const StoredMapping& mapping, Ends was, Ends ends, const Moves& moves, const Growth& grew);

LiveMapping live_mapping(const StoredMapping& mapping);

// Renames the labels, and lists those that the schema lacks as stale.
StoredDomain followed(StoredDomain domain, const Skeleton& schema, const SheetRenaming& renamed = {});

// Without the settings that name a stale label.
Domain live_domain(const StoredDomain& domain);

}  // namespace mkb
