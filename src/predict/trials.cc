#include "predict/trials.h"

#include <ranges>

#include "model/parts.h"
#include "model/recipe.h"
#include "model/target.h"
#include "pool/catalog.h"
#include "predict/predictor.h"
#include "predict/trial_folds.h"
#include "predict/trust.h"
#include "predict/value_lessons.h"
#include "table/labels.h"

namespace poolwise {
namespace {

using BatchKind = DrawnBatches::Kind;

// These budgets bound the time. The stand-in is boosted trees, in place of the overall model.
constexpr std::size_t kStandInRows = 30'000;
constexpr double kStandInTimeShare = 0.1;
constexpr std::size_t kReferenceRows = 3000;
constexpr std::size_t kMaxAdaptedClasses = 100;

Dataset WithAllWeights(const Dataset& all, const Factor& labels, const TrainOptions& recipe) {
  Dataset data = WithClassWeights(all, recipe.class_weights);
  data.weights.resize(labels.codes.size(), 1);
  if (!recipe.balance_classes) return data;
  for (const Indices& rows : labels.RowsByValue()) {
    const double total = Sum(Gather(data.weights, rows));
    for (const std::size_t row : rows) data.weights[row] /= total > 0 ? total : 1;
  }
  return data;
}

// Lists each domain's rows that have weight.
std::vector<Indices> RowsOf(std::span<const SampledDomain> domains, const Dataset& all) {
  std::vector<Indices> rows(domains.size());
  for (std::size_t d = 0, row = 0; d < domains.size(); ++d) {
    for (const std::size_t end = row + domains[d].sample.data.features.rows(); row < end; ++row) {
      if (all.weights[row] > 0) rows[d].push_back(row);
    }
  }
  return rows;
}

class Trials {
 public:
  Trials(const Snapshot& snapshot, std::span<const SampledDomain> domains, const Dataset& all,
         const TrainOptions& recipe)
      : snapshot_(snapshot),
        domains_(domains),
        recipe_(recipe),
        labels_(ClassesOrThirds(all)),
        scale_(snapshot.regresses() ? TargetScale(*all.labels, all.weights) : TargetScale()),
        data_(WithAllWeights(all, labels_, recipe)),
        costs_(CostsFor(all, labels_, recipe)),
        rows_(RowsOf(domains, data_)),
        plan_(Map(domains, [&](const auto& one) { return snapshot.info(one.member).name; }),
              Map(rows_, [](const Indices& rows) { return rows.size(); }),
              snapshot.settings().order) {}

  std::optional<Lessons> Run(const Context& context) {
    if (plan_.folds.empty() || labels_.values.size() < 2) return std::nullopt;
    CopyMembers(context);
    std::vector<std::vector<LeftOut>> by_fold(plan_.folds.size());
    Context(context, 0.6).ForSteps(by_fold.size(), [&](std::size_t fold, const Context& step) {
      by_fold[fold] = LeaveOut(fold, step);
    });
    std::vector<LeftOut> tested;
    for (std::vector<LeftOut>& own : by_fold) std::ranges::move(own, std::back_inserter(tested));
    if (tested.size() < 2) return std::nullopt;

    Lessons lessons;
    lessons.tested_domains = tested.size();
    lessons.ordered = plan_.ordered;
    lessons.trust_when_new = TrustWhenNew(tested);
    std::vector<Familiarity::Example> matches;
    for (const LeftOut& domain : tested)
      std::ranges::copy(domain.matches, std::back_inserter(matches));
    lessons.familiarity = Familiarity(matches);
    if (snapshot_.regresses()) {
      lessons.values =
          LearnValues(tested, lessons.trust_when_new, data_, scale_, MeanTargetsOfFolds());
    } else {
      lessons.classes = labels_.values;
      LearnCorrections(tested, lessons, context);
    }
    return lessons;
  }

 private:
  // The studied members make a pool of their own. Its space depends on no other member, and is
  // quick to build however large the real pool is.
  void CopyMembers(const Context& context) {
    std::vector<NewMember> members;
    for (const std::size_t d : plan_.studied) {
      const std::size_t member = domains_[d].member;
      if (!domains_[d].sample.trained()) continue;
      trained_.push_back(d);
      NewMember& copy = members.emplace_back();
      copy.info.name = snapshot_.info(member).name;
      copy.fingerprint = snapshot_.LoadFingerprint(member, context);
      copy.model = snapshot_.LoadModelBytes(member, context);
    }
    if (members.empty()) return;
    Catalog pool("", snapshot_.options());
    pool.Insert(members, {snapshot_.schema(), snapshot_.options(), snapshot_.label_type()},
                /*replace=*/false, context);
    members_ = pool.Current(context);
  }

  std::optional<Model> TrainStandIn(const Indices& known, const Context& context) const {
    if (!snapshot_.info(domains_.front().member).has_overall) return std::nullopt;
    Indices rows;
    for (const std::size_t d : known) std::ranges::copy(rows_[d], std::back_inserter(rows));
    TrainOptions options = TrainOptions::Fast();
    options.seed = recipe_.seed;
    options.time_limit_seconds =
        WithTimeShare(recipe_, kStandInTimeShare / static_cast<double>(plan_.folds.size()))
            .time_limit_seconds;
    const Dataset data =
        data_.Take(Gather(rows, Random(recipe_.seed).Sample(rows.size(), kStandInRows)));
    return Training(data, options, context).Fit(options, context);
  }

  Probabilities InColumns(const Predictions& predictions) const {
    if (predictions.regresses()) {
      Matrix<float> result(predictions.rows(), LeftOut::kValueColumns);
      for (std::size_t row = 0; row < result.rows(); ++row) {
        result[row][LeftOut::kValue] =
            static_cast<float>(scale_.Standardize(predictions.values[row]));
        result[row][LeftOut::kSpread] =
            static_cast<float>(predictions.spreads[row] / scale_.deviation);
      }
      return result;
    }
    const Dictionary columns(labels_.values);
    Probabilities result(predictions.rows(), labels_.values.size());
    for (std::size_t c = 0; c < predictions.classes.size(); ++c) {
      const std::int32_t column = columns.Find(predictions.classes[c]);
      for (std::size_t row = 0; row < result.rows() && column != Column::kMissing; ++row)
        result[row][column] = static_cast<float>(predictions.probabilities_of(row)[c]);
    }
    return result;
  }

  std::vector<LeftOut> LeaveOut(std::size_t fold, const Context& context) const {
    const Indices& known = plan_.folds[fold].known;
    const std::optional<Model> stand_in = TrainStandIn(known, context);
    const Indices candidates = Where(trained_.size(), [&](std::size_t k) {
      return std::ranges::binary_search(known, trained_[k]);
    });
    if (!stand_in && candidates.empty()) return {};
    const Context quiet(context, 0);
    ClassMixer mixer(members_);
    return Map(plan_.folds[fold].tested, [&](std::size_t d) {
      LeftOut domain{fold, {Gather(labels_.codes, rows_[d]), Random(recipe_.seed).Fork(d)}};
      domain.rows = Gather(rows_[d], domain.drawn.rows);
      domain.cells = data_.Take(domain.rows).features;
      if (stand_in) domain.stand_in = InColumns(stand_in->Predict(domain.cells, context.Silent()));
      if (candidates.empty()) return domain;
      const Table whole = domain.cells.Take(domain.drawn.batches.front().places);
      const Predictor blend(members_, {Mix(mixer, whole, candidates, quiet)}, quiet);
      domain.members = InColumns(blend.Predict(domain.cells, {}, quiet));
      if (Contains(trained_, d)) domain.matches = Matches(mixer, d, domain, candidates, quiet);
      return domain;
    });
  }

  std::vector<Voter> Mix(ClassMixer& mixer, const Table& rows, const Indices& candidates,
                         const Context& context) const {
    EncodingTally ignored;
    const Batch batch(rows);
    const Query query(*members_, batch, ignored, context);
    return mixer.Fit(candidates, BatchEvidence(query).ClassMeans(candidates, context), context);
  }

  // Matches one batch of each kind with the domain's own member at hand, and without it.
  std::vector<Familiarity::Example> Matches(ClassMixer& mixer, std::size_t d, const LeftOut& domain,
                                            const Indices& candidates,
                                            const Context& context) const {
    std::vector<Familiarity::Example> matches;
    using enum Familiarity::Source;
    const auto add = [&](const Table& rows, Familiarity::Source source, std::size_t drawn_from) {
      Match match(mixer,
                  Mix(mixer, rows, source == kNew ? candidates : Iota(trained_.size()), context),
                  rows, context);
      if (source != kNew) match.AllowForOverlap(drawn_from);
      matches.push_back({match, source});
    };
    for (const BatchKind kind :
         {BatchKind::kWhole, BatchKind::kFew, BatchKind::kRun, BatchKind::kSkewed}) {
      const auto batch = std::ranges::find(domain.drawn.batches, kind, &DrawnBatches::Batch::kind);
      for (const auto source : {kNew, kKnown})
        add(domain.cells.Take(batch->places), source, rows_[d].size());
    }
    // These are the domains in a mix, and the rows of each.
    constexpr std::array<std::array<std::size_t, 2>, 3> kMixes = {{{2, 100}, {4, 12}, {8, 35}}};
    Random random(d);
    for (const auto [count, each] : kMixes) {
      Indices mixed;
      std::size_t total = 0;
      for (const std::size_t other : Gather(trained_, random.Sample(trained_.size(), count))) {
        std::ranges::copy(Gather(rows_[other], random.Sample(rows_[other].size(), each)),
                          std::back_inserter(mixed));
        total += rows_[other].size();
      }
      add(data_.Take(mixed).features, kMixed, total);
    }
    return matches;
  }

  double TrustWhenNew(std::span<const LeftOut> tested) const {
    // On most data, members do somewhat worse than the overall model on a domain that is new.
    constexpr double kUsual = 0.3;
    constexpr double kPriorShare = 0.2;
    std::vector<TrustExample> examples;
    for (const LeftOut& domain : tested) {
      if (domain.stand_in.rows() == 0) return 1;
      if (domain.members.rows() == 0) continue;
      const Indices& places = domain.drawn.batches.front().places;
      const double total = Sum(Gather(data_.weights, Gather(domain.rows, places)));
      for (const std::size_t i : places) {
        const std::size_t row = domain.rows[i];
        const std::size_t label = labels_.codes[row];
        const auto figure = [&](const Probabilities& answers) {
          return snapshot_.regresses()
                     ? answers[i][LeftOut::kValue] -
                           static_cast<float>(scale_.Standardize(data_.labels->number(row)))
                     : answers[i][label];
        };
        examples.push_back(
            {figure(domain.members), figure(domain.stand_in), label, data_.weights[row] / total});
      }
    }
    // The stand-in is weaker than the real overall model, which flatters the members.
    constexpr double kDiscount = 0.75;
    const double prior_rows = 1 + kPriorShare * static_cast<double>(examples.size());
    return kDiscount * (snapshot_.regresses() ? FitTrustInValues(examples, kUsual, prior_rows)
                                              : FitTrust(examples, costs_, kUsual, prior_rows));
  }

  std::vector<double> MeanTargetsOfFolds() const {
    const auto sums = Map(rows_, [&](const Indices& rows) {
      const auto weights = Gather(data_.weights, rows);
      return std::pair(
          Dot(weights, Map(rows, [&](std::size_t row) { return data_.labels->number(row); })),
          Sum(weights));
    });
    return Map(plan_.folds, [&](const TrialFolds::Fold& fold) {
      const auto known = Gather(sums, fold.known);
      return Sum(known | std::views::keys) / Sum(known | std::views::values);
    });
  }

  void LearnCorrections(std::span<const LeftOut> tested, Lessons& lessons,
                        const Context& context) const {
    LabelledPoints labelled{.classes = labels_.values.size()};
    Indices rows;
    for (const std::size_t d : plan_.studied) {
      const std::size_t count = kReferenceRows / plan_.studied.size();
      std::ranges::copy(
          Gather(rows_[d], Random(recipe_.seed).Fork(d).Sample(rows_[d].size(), count)),
          std::back_inserter(rows));
      labelled.domains.resize(rows.size(), d);
    }
    const Table cells = data_.Take(rows).features;
    if (labelled.classes <= kMaxAdaptedClasses)
      lessons.coordinates = Coordinates::Fit(cells, context);

    std::vector<TrialBatch> batches;
    for (const LeftOut& domain : tested) {
      const Points points = lessons.coordinates ? lessons.coordinates->Of(domain.cells)
                                                : Points(domain.rows.size(), 0);
      const Probabilities blended = domain.Blended(lessons.trust_when_new);
      DrawnBatches drawn = domain.drawn;
      drawn.AddSlices(points, Random(recipe_.seed).Fork(domain.rows.front()));
      for (const auto& [kind, weight, places] : drawn.batches) {
        const Indices own = Gather(domain.rows, places);
        batches.push_back(
            {domain.fold,
             kind == BatchKind::kSkewed,
             weight,
             points.Take(places),
             blended.Take(places),
             Gather(labels_.codes, own),
             Map(own,
                 [&](std::size_t row) { return data_.weights[row] * costs_[labels_.codes[row]]; }),
             static_cast<std::size_t>(&domain - tested.data()),
             {std::from_range, costs_.values()}});
        Normalize(batches.back().row_weights);
      }
    }
    lessons.scores =
        TrialScores::Of(batches, Map(batches, [](const TrialBatch& one) { return one.blended; }));
    if (!lessons.coordinates) return;
    labelled.points = lessons.coordinates->Of(cells);
    labelled.labels = Gather(labels_.codes, rows);
    auto known_rows = Map(plan_.folds, [&](const TrialFolds::Fold& fold) {
      return Where(rows.size(), [&](std::size_t i) {
        return std::ranges::binary_search(fold.known, labelled.domains[i]);
      });
    });
    lessons.adapter = Adapter::Learn({std::move(labelled), lessons.coordinates->movable(),
                                      std::move(known_rows), plan_.ordered, std::move(batches)},
                                     lessons.scores, context);
  }

  const Snapshot& snapshot_;
  std::span<const SampledDomain> domains_;
  const TrainOptions& recipe_;
  Factor labels_;
  TargetScale scale_;  // Only a regression has one.
  Dataset data_;       // Its weights include those of the classes.
  ClassCosts costs_;
  std::vector<Indices> rows_;
  TrialFolds plan_;
  // These are the studied domains whose models were trained here, and the pool of those models.
  Indices trained_;
  SnapshotPtr members_;
};

}  // namespace

Factor ClassesOrThirds(const Dataset& all) {
  if (all.task() == Task::kClassify) return Factor(*all.labels);
  const Indices thirds =
      QuantileBins(TargetScale(*all.labels, all.weights).Standardize(*all.labels), 3);
  return Factor(Column::Categories("", {thirds.begin(), thirds.end()}, {"0", "1", "2"}));
}

ClassCosts CostsFor(const Dataset& all, const Factor& labels, const TrainOptions& recipe) {
  const std::vector<double> weights = WithAllWeights(all, labels, recipe).weights;
  const double mean_weight = Sum(weights) / static_cast<double>(weights.size());
  return {recipe.metric, Map(labels.RowsByValue(), [&](const Indices& rows) {
            return Sum(Gather(weights, rows)) / mean_weight;
          })};
}

std::optional<Lessons> RunTrials(const Snapshot& snapshot, std::span<const SampledDomain> domains,
                                 const Dataset& all, const TrainOptions& recipe,
                                 const Context& context) {
  return Trials(snapshot, domains, all, recipe).Run(context);
}

}  // namespace poolwise
