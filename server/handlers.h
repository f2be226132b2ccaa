// The handlers that the route table names. Each turns a request into one call of the KnowledgeBase, and back.
#pragma once

#include "server/call.h"

namespace mkb {

using RouteHandler = Response(const Call&);

// match_routes.cc
RouteHandler post_match, post_search;

// schema_routes.cc
RouteHandler post_inspect, list_schemas, post_schemas, get_schema, put_schema, delete_schema;
RouteHandler post_samples, list_versions, get_diff;

// decision_routes.cc
RouteHandler list_mappings, get_mapping, put_mapping, patch_mapping, delete_mapping;
RouteHandler list_domains, get_domain, put_domain, delete_domain, get_suggestions;
RouteHandler list_history, get_change, post_undo;

// exchange_routes.cc
RouteHandler post_import, get_export, get_value_map, post_apply;

// upkeep_routes.cc
RouteHandler get_health, get_openapi, get_statistics, get_metrics;
RouteHandler list_jobs, post_job, get_job, cancel_job, get_dump, post_backup;

}  // namespace mkb
