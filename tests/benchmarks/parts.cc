// Times the encoder and the constraint handler by themselves, on made-up input. Times are CPU time over all threads.
#include <benchmark/benchmark.h>

#include <cmath>

#include "learners/encoder/encoder.h"
#include "tests/constraints/cases.h"

namespace mkb {
namespace {

void load_encoder(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(Encoder(MKB_ENCODER_DIR).dimensions());
}
BENCHMARK(load_encoder)->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);

// New texts of 10 tokens each. An item is a token.
void encode(benchmark::State& state) {
  const Encoder encoder(MKB_ENCODER_DIR);
  std::vector<Sentence> sentences(state.range(0), {"", 10});
  for (int serial = 0; state.KeepRunning();) {
    for (Sentence& sentence : sentences) sentence.text = std::to_string(++serial) + " is the date on which it was sent";
    benchmark::DoNotOptimize(encoder.encode(sentences));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0) * 10);
}
BENCHMARK(encode)->Arg(4)->Arg(40)->Arg(2000)->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);

// A schema against itself, with 20 options an element. The right one is usually, but not always, the likeliest.
void add_options(Case& problem, std::mt19937& random) {
  const int size = std::ssize(problem.options);
  const auto uniform = [&] { return (random() % 1000 + 0.5F) / 1000; };
  for (int element = 0; element < size; ++element) {
    auto& options = problem.options[element];
    const float right = std::sqrt(uniform());
    options = {{element, -std::log(right)}, {kOther, -std::log((1 - right) * uniform() / 2)}};
    for (float rest = 1 - right; options.size() < 20;) {
      const int label = random() % size;
      if (std::ranges::count(options, label, &LabelOption::label) == 0)
        options.push_back({label, -std::log(rest *= uniform())});
    }
  }
}

enum class Rules { repeats, one_to_one, nesting, constraints };

void label(benchmark::State& state, Rules rules) {
  using enum Constraint::Kind;
  std::mt19937 random(1);
  const auto paths = random_paths(random, state.range(0), 6);
  Case problem(paths, paths);
  add_options(problem, random);
  problem.repeat_costs.assign(paths.size(), 1.5);
  problem.one_to_one = rules == Rules::one_to_one;
  problem.nesting_cost = rules >= Rules::nesting ? 1 : 0;
  for (size_t i = 0; rules == Rules::constraints && i < 48; ++i) {
    const auto kind = std::array{frequency, nested, contiguous, exclusive, not_nested, proximity}[i % 6];
    Constraint constraint{kind, {paths[2 * i], paths[2 * i + 1]}};
    if (kind == frequency) constraint = {kind, {paths[2 * i]}, 1, 1};
    if (i % 5 == 0) constraint.weight = 1;
    problem.constraints.push_back(constraint);
  }
  Labelling found;
  while (state.KeepRunning()) found = best_labelling(problem);
  state.counters = {{"cost", found.cost}, {"proven", found.proven_best}};
}
BENCHMARK_CAPTURE(label, repeats, Rules::repeats)->Arg(100)->Arg(5000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(label, one_to_one, Rules::one_to_one)->Arg(100)->Arg(5000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(label, nesting, Rules::nesting)->Arg(100)->Arg(5000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(label, constraints, Rules::constraints)->Arg(100)->Arg(5000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace mkb
