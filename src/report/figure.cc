#include "report/figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/fail.h"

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
  for (std::size_t i = 0; i < legend.size(); ++i) {
    const double left = margin + 100 * static_cast<double>(i);
    figure.boxes.push_back({left, 2, 12, 12, CategoryColor(i)});
    figure.labels.push_back({left + 17, 12, legend[i]});
  }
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
