#include "mkb/memory/memory.h"

#include <fmt/core.h>

#include <fstream>
#include <shared_mutex>
#include <sstream>

#include "mkb/memory/search.h"
#include "mkb/memory/staging.h"
#include "schema/error.h"
#include "schema/path.h"

namespace mkb {
namespace {

FusionModel read_fusion_model(const std::filesystem::path& file) {
  if (file.empty()) return FusionModel::built_in();
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(file, std::ios::binary).rdbuf())) {
    throw Error(Fault::invalid, fmt::format("The fusion model {} cannot be read. Check its name.", file.string()));
  }
  return FusionModel::parse(bytes.view());
}

}  // namespace

struct Memory::Parts {
  Parts(const ModelOptions& models, SchemaLoader schema_loader)
      : matcher(models.encoder.empty() ? nullptr : std::make_shared<const Encoder>(models.encoder),
                read_fusion_model(models.fusion)),
        models_hash(hash_text(matcher.model().bytes(),
                              matcher.encoder() != nullptr ? hash_text(matcher.encoder()->name()) : 0)),
        loader(std::move(schema_loader)) {}

  // Readers pass a turnstile that a waiting writer holds, so that a stream of them cannot keep it out.
  std::shared_lock<std::shared_mutex> read() const {
    const std::scoped_lock passing(turnstile);
    return std::shared_lock(mutex);
  }

  // Null for a stored schema, which is found under the lock.
  static std::shared_ptr<const SchemaProfile> profile_given(const SchemaRef& schema) {
    const auto* given = std::get_if<std::shared_ptr<const Schema>>(&schema);
    return given != nullptr ? std::make_shared<const SchemaProfile>(profile_schema(**given)) : nullptr;
  }

  std::shared_ptr<const SchemaProfile> resolve(const SchemaRef& schema,
                                               std::shared_ptr<const SchemaProfile> given) const {
    if (given) return given;
    const auto& id = std::get<std::string>(schema);
    if (const Stored* stored = corpus.find(id)) return stored->profile;
    throw Error(Fault::not_found,
                fmt::format("There is no schema \"{}\". Check the id, or store the schema first.", id));
  }

  std::function<std::shared_ptr<const Schema>()> data_of(const SchemaRef& schema,
                                                         std::shared_ptr<const SchemaProfile> profile) const {
    return [this, &schema, profile = std::move(profile)] {
      if (const auto* given = std::get_if<std::shared_ptr<const Schema>>(&schema)) return *given;
      auto data = loader(profile->id, profile->version);
      if (data && std::ranges::equal(data->elements, profile->paths, {}, &Element::path)) return data;
      throw Error(Fault::conflict, fmt::format("The schema \"{}\" changed during the match. Ask again.", profile->id));
    };
  }

  const Matcher matcher;
  const uint64_t models_hash;
  const SchemaLoader loader;

  mutable std::mutex turnstile;
  mutable std::shared_mutex mutex;
  Corpus corpus;
  std::shared_ptr<const Training> training = std::make_shared<const Training>();
  uint64_t revision = 0;
};

Memory::Memory(const ModelOptions& models, SchemaLoader loader)
    : parts_(std::make_unique<Parts>(models, std::move(loader))) {}

Memory::~Memory() = default;

void Memory::restore(std::string_view key, std::string_view value) {
  if (key == kTrainingKey) {
    parts_->training = std::make_shared<const Training>(read_training(value));
  } else {
    restore_record(key, value, parts_->corpus);
  }
}

void Memory::finish_restoring(uint64_t revision, std::vector<std::pair<std::string, Domain>> domains) {
  for (auto& named : domains)
    parts_->corpus.set_domain(named.first, std::make_shared<const Domain>(std::move(named.second)));
  parts_->corpus.settle();
  parts_->revision = revision;
}

// The one writer needs no lock to read.
Memory::Update Memory::prepare(FactChange change) const { return stage_change(parts_->corpus, std::move(change)); }

void Memory::commit(Update update) {  // NOLINT(performance-unnecessary-value-param): it is freed after the lock is
  const std::scoped_lock closed(parts_->turnstile);
  const std::scoped_lock lock(parts_->mutex);
  apply_change(*update.staged, parts_->corpus);
  if (update.staged->training) parts_->training = update.staged->training;
  parts_->revision = update.staged->revision;
}

std::optional<std::string> Memory::train(const Progress& progress) const {
  auto lock = parts_->read();
  TrainingPlan plan = plan_training(parts_->corpus);
  lock.unlock();
  std::optional<Training> training = run_training(plan, parts_->matcher, progress);
  if (!training) return {};
  training->models = parts_->models_hash;
  return record_of(*training);
}

MatchAnswer Memory::match(const SchemaRef& source, const SchemaRef& target, const MatchOptions& options) const {
  auto given_source = Parts::profile_given(source);
  auto given_target = Parts::profile_given(target);
  auto lock = parts_->read();
  const uint64_t revision = parts_->revision;
  const std::shared_ptr<const Training> training = parts_->training;
  MatchInput input = gather_input(parts_->corpus, parts_->resolve(source, std::move(given_source)),
                                  parts_->resolve(target, std::move(given_target)));
  Learnt learnt{.weights = training->weights, .source_data = parts_->data_of(source, input.source)};
  // The fusion model was fitted with the usual table of types, and would misread another.
  if (options.method != Method::automatic) input.types = &training->types;
  if (options.method == Method::mkb || options.method == Method::combination) {
    learnt.interpretations = interpret(parts_->corpus, input, learnt.weights);
  }
  lock.unlock();

  if (training->models == parts_->models_hash) learnt.calibration = training->calibration(input);
  MatchAnswer answer = parts_->matcher.match(input, learnt, options);
  answer.revision = revision;
  return answer;
}

std::vector<SearchHit> Memory::similar_schemas(const SchemaRef& schema, size_t limit) const {
  auto given = Parts::profile_given(schema);
  const auto lock = parts_->read();
  return search_schemas(parts_->corpus, *parts_->resolve(schema, std::move(given)), limit);
}

std::vector<SearchHit> Memory::similar_elements(const SchemaRef& schema, std::string_view path, size_t limit) const {
  auto given = Parts::profile_given(schema);
  const auto lock = parts_->read();
  const auto profile = parts_->resolve(schema, std::move(given));
  const auto element = static_cast<int>(std::ranges::find(profile->paths, path) - profile->paths.begin());
  if (element == profile->size()) {
    throw Error(Fault::not_found, fmt::format("The schema has no element \"{}\". Give a path that it lists.", path));
  }
  return search_elements(parts_->corpus, *profile, element, limit);
}

std::vector<SearchHit> Memory::find_elements(std::string_view words, size_t limit) const {
  const std::string path = child_path("", words);
  return similar_elements(std::make_shared<const Schema>(Schema{.elements = {{.path = path}}}), path, limit);
}

std::vector<AccuracyPoint> Memory::accuracy() const {
  const auto lock = parts_->read();
  return parts_->training->accuracy;
}

std::string Memory::encoder_name() const {
  return parts_->matcher.encoder() != nullptr ? parts_->matcher.encoder()->name() : "";
}

}  // namespace mkb
