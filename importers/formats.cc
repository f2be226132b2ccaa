#include "importers/formats.h"

#include <array>

#include "codec/schema_json.h"
#include "importers/csv.h"
#include "importers/data.h"
#include "importers/languages/languages.h"
#include "importers/text.h"
#include "importers/xlsx.h"

namespace mkb {
namespace {

// What a store said of a schema (its id, version and guesses) is not part of a file's content.
Schema read_native(const Input& input) {
  const Json json = parse_json(decode_text(input.bytes, input.options.encoding));
  Schema read = schema_from_json(Field(json));
  return {.elements = std::move(read.elements), .masked = read.masked};
}

constexpr std::array kFormats = {
    Format{"csv", "csv tsv tab psv txt dat", read_csv},
    Format{"xlsx", "xlsx xlsm xltx", read_xlsx, nullptr, true},
    Format{"xml", "xml", read_xml_data},
    Format{"json", "json geojson", read_json_data, language_of_json},
    Format{"jsonl", "jsonl ndjson", read_json_data},
    Format{"native", "mkb.json", read_native},
    Format{"sql", "sql ddl pgsql psql mysql bq", read_sql},
    Format{"sqlite", "sqlite sqlite3 db db3", read_sqlite},
    Format{"dtd", "dtd", read_dtd, nullptr, true},
    Format{"xsd", "xsd", read_xsd, nullptr, true},
    Format{"yaml", "yaml yml", read_yaml, language_of_yaml},
    Format{"jsonschema", "jsonschema", read_json_schema, nullptr, true},
    Format{"openapi", "openapi swagger", read_openapi, nullptr, true},
    Format{"avro", "avsc avpr avro", read_avro, nullptr, true},
    Format{"datapackage", "datapackage", read_data_package},
    Format{"dbt", "dbt", read_dbt},
};

}  // namespace

std::span<const Format> formats() { return kFormats; }

}  // namespace mkb
