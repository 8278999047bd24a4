// Charts as plain boxes and labels, which the page draws in SVG.
#pragma once

#include <cstddef>
#include <functional>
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

  double width = 0;
  double height = 0;
  std::vector<Box> boxes;
  std::vector<Label> labels;
};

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

struct Span {
  std::size_t lane;
  double begin;
  double end;
};
Figure LaneChart(const std::vector<std::string>& lanes, const std::vector<Span>& spans,
                 double length);

}  // namespace poolwise
