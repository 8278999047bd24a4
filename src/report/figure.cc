#include "report/figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {
namespace {

constexpr double kWidth = 860;
constexpr double kLine = 22;
constexpr double kLetter = 0.6;  // of the font size, on average
constexpr const char* kInk = "#1f2933";
constexpr const char* kPale = "#e4e7eb";

std::string Short(const std::string& name) { return Abbreviated(name, 24); }

// The room that `names` need beside a chart.
double Margin(const std::vector<std::string>& names, double size) {
  std::size_t longest = 0;
  for (const std::string& name : names) longest = std::max(longest, Short(name).size());
  return 12 + static_cast<double>(longest) * size * kLetter;
}

// Each entry is a name and its colour.
void AddLegend(Figure& figure, double left,
               const std::vector<std::pair<std::string, std::string>>& entries) {
  for (const auto& [name, color] : entries) {
    figure.boxes.push_back({left, 2, 12, 12, color});
    figure.labels.push_back({left + 17, 12, name});
    left += 100;
  }
}

// Widens a range so that its `steps` equal parts end on round numbers.
std::array<double, 2> RoundedRange(std::array<double, 2> range, double steps) {
  const double unit = std::pow(10, std::floor(std::log10((range[1] - range[0]) / steps)));
  for (const double factor : {1.0, 2.0, 2.5, 4.0, 5.0, 10.0, 20.0}) {
    const double step = factor * unit;
    const double low = std::floor(range[0] / step) * step;
    if (low + steps * step >= range[1]) return {low, low + steps * step};
  }
  return range;
}

}  // namespace

std::string CategoryColor(std::size_t index) {
  constexpr std::array kOkabeIto = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                    "#56b4e9", "#d55e00", "#f0e442", "#7b8794"};
  return kOkabeIto.at(index % kOkabeIto.size());
}

std::string ShadeColor(double share) {
  return fmt::format("hsl(205 75% {:.0f}%)", 94 - 42 * std::sqrt(share));
}

Figure BarChart(const std::vector<Bar>& bars) {
  std::vector<std::string> names;
  double longest = 1e-12;
  double origin = 0;  // a corrected score can be below zero
  for (const Bar& bar : bars) {
    names.push_back(bar.name);
    longest = std::max(longest, bar.value + bar.error);
    origin = std::min(origin, bar.value);
  }
  const double left = Margin(names, 12);
  const auto at = [&](double value) {
    return left + std::max(value - origin, 0.0) / (longest - origin) * (kWidth - left - 90);
  };
  Figure figure{kWidth, 0};
  for (const Bar& bar : bars) {
    const double top = std::exchange(figure.height, figure.height + kLine);
    figure.labels.push_back({left - 8, top + 15, Short(bar.name), "end"});
    figure.boxes.push_back({left, top + 3, std::max(at(bar.value) - left, 1.0), 16,
                            bar.highlighted ? CategoryColor(4) : "#cbd2d9", bar.name});
    const double low = at(bar.value - bar.error);
    const double high = at(bar.value + bar.error);
    if (bar.error > 0) {
      figure.boxes.push_back({low, top + 10.5, high - low, 1, kInk});
      for (const double end : {low, high}) figure.boxes.push_back({end, top + 7, 1, 8, kInk});
    }
    figure.labels.push_back({high + 8, top + 15, bar.text});
  }
  return figure;
}

Figure MatrixChart(const std::vector<std::string>& names,
                   const std::function<MatrixCell(std::size_t, std::size_t)>& cell,
                   const std::vector<std::string>& legend) {
  const auto count = static_cast<double>(names.size());
  const double step = std::clamp(760 / count, 1.5, 44.0);
  const double size = std::clamp(step, 7.0, 12.0);
  const double margin = Margin(names, size);
  const double top = margin + (legend.empty() ? 0 : kLine);
  Figure figure{std::max(margin + step * count, kWidth), top + step * count};
  AddLegend(figure, margin, Map(Iota(legend.size()), [&](std::size_t i) {
              return std::pair(legend[i], CategoryColor(i));
            }));
  const auto label_every = static_cast<std::size_t>(std::ceil(size / step));
  for (std::size_t row = 0; row < names.size(); ++row) {
    const double offset = step * static_cast<double>(row);
    if (row % label_every == 0) {
      figure.labels.push_back(
          {margin - 6, top + offset + step / 2 + size / 3, Short(names[row]), "end", size});
      figure.labels.push_back(
          {margin + offset + step / 2 + size / 3, top - 6, Short(names[row]), "start", size, -90});
    }
    for (std::size_t column = 0; column < names.size(); ++column) {
      const MatrixCell own = cell(row, column);
      if (own.color.empty()) continue;
      const double left = margin + step * static_cast<double>(column);
      figure.boxes.push_back({left, top + offset, step * 0.94, step * 0.94, own.color, own.tip});
      if (step >= 26 && !own.text.empty())
        figure.labels.push_back(
            {left + step * 0.47, top + offset + step / 2 + 3, own.text, "middle", 11});
    }
  }
  return figure;
}

std::string SpellValue(double value) {
  const bool whole = std::abs(value) >= 1000 && std::abs(value) < 1e9;
  return whole ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

Figure IntervalChart(const std::vector<Interval>& intervals, bool errors) {
  constexpr double kLeft = 60;
  constexpr double kTop = 34;
  constexpr double kHeight = 220;
  constexpr const char* kRange = "#b9dcf2";
  constexpr const char* kMarked = "#f6cfb2";
  double bottom = errors ? 0 : 0.9;
  double top = errors ? std::numeric_limits<double>::min() : 1;
  for (const Interval& one : intervals) {
    const double low = one.range ? one.range->at(one.marked ? 1 : 0) : 1;
    bottom = std::min(bottom, std::floor(10 * std::min(low, one.real.value_or(1))) / 10);
    top = std::max({top, one.range ? one.range->at(one.marked ? 1 : 2) : 0, one.real.value_or(0)});
  }
  if (errors) top = RoundedRange({0, top}, 5).back();
  const auto at = [&](double share) {
    return kTop + kHeight * (top - std::clamp(share, bottom, top)) / (top - bottom);
  };
  const auto names = Map(intervals, [](const Interval& one) { return one.name; });
  Figure figure{kWidth, kTop + kHeight + Margin(names, 12)};
  AddLegend(
      figure, kLeft,
      {{"expected", CategoryColor(0)}, {"90% range", kRange}, {"real", kInk}, {"alarm", kMarked}});
  for (const double part : {0.0, 0.2, 0.4, 0.6, 0.8, 1.0}) {
    const double share = std::lerp(bottom, top, part);
    figure.boxes.push_back({kLeft, at(share), kWidth - kLeft, 1, kPale});
    figure.labels.push_back({kLeft - 6, at(share) + 4,
                             errors ? SpellValue(share) : fmt::format("{:.0f}%", 100 * share),
                             "end"});
  }
  const double step = (kWidth - kLeft) / static_cast<double>(intervals.size());
  const double width = std::min(0.7 * step, 36.0);
  const auto label_every = static_cast<std::size_t>(std::ceil(14 / step));
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const Interval& one = intervals[i];
    const double middle = kLeft + step * (static_cast<double>(i) + 0.5);
    const auto tip = [&](double share) {
      return errors ? one.name + ": " + SpellValue(share)
                    : fmt::format("{}: {:.1f}%", one.name, 100 * share);
    };
    if (one.range) {
      const auto [low, expected, high] = *one.range;
      figure.boxes.push_back({middle - width / 2, at(high), width, at(low) - at(high),
                              one.marked ? kMarked : kRange, tip(expected)});
      figure.boxes.push_back(
          {middle - width / 2, at(expected) - 1, width, 2, CategoryColor(0), tip(expected)});
    }
    const double side = std::clamp(width, 2.0, 7.0);
    if (one.real)
      figure.boxes.push_back(
          {middle - side / 2, at(*one.real) - side / 2, side, side, kInk, tip(*one.real)});
    if (i % label_every == 0)
      figure.labels.push_back({middle + 4, kTop + kHeight + 8, Short(one.name), "end", 12, -90});
  }
  return figure;
}

Figure ShiftChart(const std::vector<Shift>& shifts) {
  constexpr const char* kHistory = "#9aa5b1";
  constexpr double kRow = 30;
  const double left = Margin(Map(shifts, [](const Shift& one) { return one.name; }), 12);
  double low = -1;
  double high = 1;
  for (const Shift& one : shifts) {
    low = std::min({low, one.shift - one.deviation, -one.usual_deviation});
    high = std::max({high, one.shift + one.deviation, one.usual_deviation});
  }
  const auto at = [&](double value) {
    return left + (value - low) / (high - low) * (kWidth - left - 10);
  };
  Figure figure{kWidth, kLine + 6};
  AddLegend(figure, left, {{"history", kHistory}, {"this batch", CategoryColor(0)}});
  for (const Shift& one : shifts) {
    const double top = std::exchange(figure.height, figure.height + kRow);
    figure.labels.push_back({left - 8, top + 15, Short(one.name), "end"});
    const auto draw = [&](double y, double mean, double deviation, const std::string& color) {
      figure.boxes.push_back({at(mean - deviation), y, at(mean + deviation) - at(mean - deviation),
                              9, color, one.name});
      figure.boxes.push_back({at(mean) - 1, y - 1, 2, 11, kInk});
    };
    draw(top, 0, one.usual_deviation, kHistory);
    draw(top + 12, one.shift, one.deviation, CategoryColor(0));
  }
  return figure;
}

Figure CurveChart(const std::vector<std::pair<double, double>>& points, const CurveAxes& axes) {
  constexpr double kLeft = 84;
  constexpr double kAcross = 420;
  constexpr double kTop = 10;
  constexpr double kUp = 240;
  const std::array x_range = RoundedRange(axes.x_range, 4);
  const std::array y_range = RoundedRange(axes.y_range, 4);
  const auto at = [](double x, double y) {
    return std::pair(kLeft + kAcross * x, kTop + kUp * (1 - y));
  };
  Figure figure{kWidth, kTop + kUp + 42};
  for (const double tick : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const auto [x, y] = at(tick, tick);
    figure.boxes.push_back({kLeft, y, kAcross, 1, kPale});
    figure.labels.push_back(
        {kLeft - 6, y + 4, SpellValue(std::lerp(y_range[0], y_range[1], tick)), "end"});
    figure.labels.push_back(
        {x, kTop + kUp + 16, SpellValue(std::lerp(x_range[0], x_range[1], tick)), "middle"});
  }
  figure.labels.push_back({kLeft + kAcross / 2, kTop + kUp + 36, axes.x, "middle"});
  figure.labels.push_back({14, kTop + kUp / 2, axes.y, "middle", 12, -90});
  if (axes.diagonal) figure.lines.push_back({{at(0, 0), at(1, 1)}, kPale});
  const auto along = [](std::array<double, 2> range, double value) {
    return (value - range[0]) / (range[1] - range[0]);
  };
  figure.lines.push_back({Map(points,
                              [&](const auto& point) {
                                return at(along(x_range, point.first),
                                          along(y_range, point.second));
                              }),
                          CategoryColor(0)});
  return figure;
}

Figure LaneChart(const std::vector<std::string>& lanes, const std::vector<Span>& spans,
                 double length) {
  const double left = Margin(lanes, 12);
  const auto at = [&](double row) { return left + row / length * (kWidth - left - 30); };
  const auto top = [](std::size_t lane) { return kLine * static_cast<double>(lane); };
  Figure figure{kWidth, top(lanes.size() + 1)};
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    figure.labels.push_back({left - 8, top(lane) + 15, Short(lanes[lane]), "end"});
    figure.boxes.push_back({left, top(lane) + 10.5, at(length) - left, 1, kPale});
  }
  for (const Span& span : spans) {
    figure.boxes.push_back(
        {at(span.begin), top(span.lane) + 3, std::max(at(span.end) - at(span.begin), 0.5), 16,
         CategoryColor(span.lane), fmt::format("rows {:.0f} to {:.0f}", span.begin + 1, span.end)});
  }
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    figure.labels.push_back({at(share * length), top(lanes.size()) + 15,
                             fmt::format("{:.0f}", share * length), "middle"});
  }
  return figure;
}

}  // namespace poolwise
