// Charts as plain boxes, lines and labels, which the page draws in SVG.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace poolwise {

struct Figure {
  struct Box {
    double x;
    double y;
    double width;
    double height;
    std::string color;
    std::string tip;
  };
  struct Label {
    double x;
    double y;
    std::string text;
    std::string anchor = "start";
    double size = 12;
    double turn = 0;  // degrees
  };

  struct Line {
    std::vector<std::pair<double, double>> points;
    std::string color;
  };

  double width = 0;
  double height = 0;
  std::vector<Box> boxes;
  std::vector<Label> labels;
  std::vector<Line> lines;
};

// Writes a number in any unit, to four figures or to the whole.
std::string SpellValue(double value);

// Colours that people with the common forms of colour blindness can tell apart.
std::string CategoryColor(std::size_t index);
// From pale at 0 to dark at 1.
std::string ShadeColor(double share);

struct Bar {
  std::string name;
  double value;
  double error;  // drawn to each side
  std::string text;
  bool highlighted;
};
Figure BarChart(const std::vector<Bar>& bars);

// A cell with no colour is not drawn.
struct MatrixCell {
  std::string color;
  std::string text;
  std::string tip;
};
// `legend` entries take the category colours in order.
Figure MatrixChart(const std::vector<std::string>& names,
                   const std::function<MatrixCell(std::size_t, std::size_t)>& cell,
                   const std::vector<std::string>& legend = {});

// Holds accuracies or errors for one place along the horizontal axis.
struct Interval {
  std::string name;
  std::optional<std::array<double, 3>> range;  // It has the low end, the estimate and the high end.
  std::optional<double> real;
  bool marked = false;
};
Figure IntervalChart(const std::vector<Interval>& intervals, bool errors);

// A column's batch has its mean at `shift`, and its history at zero.
struct Shift {
  std::string name;
  double shift;
  double deviation;
  double usual_deviation;
};
// Draws each side's mean, and one deviation to either side of it.
Figure ShiftChart(const std::vector<Shift>& shifts);

struct CurveAxes {
  std::string x;
  std::string y;
  bool diagonal = false;
  std::array<double, 2> x_range = {0, 1};
  std::array<double, 2> y_range = {0, 1};
};
Figure CurveChart(const std::vector<std::pair<double, double>>& points, const CurveAxes& axes);

struct Span {
  std::size_t lane;
  double begin;
  double end;
};
Figure LaneChart(const std::vector<std::string>& lanes, const std::vector<Span>& spans,
                 double length);

}  // namespace poolwise
