// The HTML form. The template escapes every value.
#include <fmt/format.h>

#include <kainjow/mustache.hpp>

#include "base/sequence.h"
#include "report/document.h"

namespace poolwise {
namespace {

using kainjow::mustache::data;
using kainjow::mustache::object;

constexpr const char* kTemplate = R"html(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{{title}}</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 880px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
header, footer { color: #616e7c; font-size: 13px; }
footer { margin-top: 3em; }
section { overflow-x: auto; }
h1 { font-size: 21px; font-weight: 600; line-height: 1.35; margin: .2em 0 .5em; }
.lead { font-size: 17px; color: #1f2933; }
h2 { font-size: 16px; margin: 1.8em 0 .5em; }
p { color: #52606d; margin: .5em 0; }
svg { display: block; width: 100%; min-width: 620px; margin: .8em 0; fill: #1f2933; }
svg text { pointer-events: none; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px; }
td { overflow-wrap: normal; padding: .2em 1.4em .2em 0; border-bottom: 1px solid #e4e7eb; }
tr:first-child td { font-weight: 600; border-color: #9aa5b1; }
.number { text-align: right; }
</style>
</head>
<body>
<header>poolwise &middot; {{title}}</header>
<h1>{{headline}}</h1>
{{#has_lead}}<p class="lead">{{lead}}</p>{{/has_lead}}
{{#sections}}
<section>
{{#has_heading}}<h2>{{heading}}</h2>{{/has_heading}}
{{#has_figure}}
<svg viewBox="0 0 {{width}} {{height}}" role="img" aria-label="{{heading}}">
{{#boxes}}<rect x="{{x}}" y="{{y}}" width="{{w}}" height="{{h}}" fill="{{color}}"><title>{{tip}}</title></rect>{{/boxes}}
{{#lines}}<polyline points="{{points}}" fill="none" stroke="{{color}}" stroke-width="2"/>{{/lines}}
{{#labels}}<text transform="translate({{x}} {{y}}) rotate({{turn}})" text-anchor="{{anchor}}" font-size="{{size}}">{{text}}</text>{{/labels}}
</svg>
{{/has_figure}}
{{#has_table}}
<table>
{{#rows}}<tr>{{#cells}}<td{{#number}} class="number"{{/number}}>{{text}}</td>{{/cells}}</tr>
{{/rows}}
</table>
{{/has_table}}
{{#notes}}<p>{{.}}</p>{{/notes}}
</section>
{{/sections}}
<footer>Made by poolwise {{version}}{{#has_origin}}, with <code>{{origin}}</code>{{/has_origin}}</footer>
</body>
</html>
)html";

data Number(double value) { return fmt::format("{:.1f}", value); }

data FromBox(const Figure::Box& box) {
  return object{{"x", Number(box.x)},      {"y", Number(box.y)}, {"w", Number(box.width)},
                {"h", Number(box.height)}, {"color", box.color}, {"tip", Printable(box.tip)}};
}

data FromLabel(const Figure::Label& label) {
  return object{{"x", Number(label.x)},       {"y", Number(label.y)},
                {"turn", Number(label.turn)}, {"anchor", label.anchor},
                {"size", Number(label.size)}, {"text", Printable(label.text)}};
}

data FromLine(const Figure::Line& line) {
  const auto points = Map(line.points, [](const auto& one) {
    return fmt::format("{:.1f},{:.1f}", one.first, one.second);
  });
  return object{{"points", fmt::to_string(fmt::join(points, " "))}, {"color", line.color}};
}

data FromSection(const Section& section) {
  constexpr std::size_t kMaxRows = 50;
  Section shown = section;
  Shorten(shown, kMaxRows);
  const std::vector<bool> numbers = NumberColumns(shown);
  const auto from_row = [&](const std::vector<std::string>& row) -> data {
    const auto from_cell = [&](std::size_t k) -> data {
      return object{{"text", Printable(row[k])}, {"number", bool{numbers[k]}}};
    };
    return {"cells", Map(Iota(row.size()), from_cell)};
  };
  const Figure& figure = section.figure;
  return object{
      {"heading", Printable(section.heading)},
      {"has_heading", !section.heading.empty()},
      {"has_figure", figure.height > 0},
      {"width", Number(figure.width)},
      {"height", Number(figure.height)},
      {"boxes", Map(figure.boxes, FromBox)},
      {"lines", Map(figure.lines, FromLine)},
      {"labels", Map(figure.labels, FromLabel)},
      {"has_table", shown.table.size() > 1 && section.shown != Section::Shown::kAsFigureOnPage},
      {"rows", Map(shown.table, from_row)},
      {"notes", Map(shown.notes, [](const std::string& note) { return data(Printable(note)); })}};
}

}  // namespace

std::string Report::Html(std::string_view origin) const {
  std::vector<Section> sections = content_->sections;
  std::erase_if(sections, [](const Section& one) {
    return one.shown == Section::Shown::kInText ||
           (one.table.size() < 2 && one.notes.empty() && one.figure.height == 0);
  });
  // The first sentence is the headline.
  const std::string conclusion = Printable(content_->conclusion);
  const std::size_t stop =
      conclusion.contains(". ") ? conclusion.find(". ") + 1 : conclusion.size();
  return kainjow::mustache::mustache(kTemplate).render(
      object{{"title", content_->title},
             {"version", std::string(Version())},
             {"has_origin", !origin.empty()},
             {"origin", Printable(origin)},
             {"headline", conclusion.substr(0, stop)},
             {"has_lead", stop < conclusion.size()},
             {"lead", conclusion.substr(stop)},
             {"sections", Map(sections, FromSection)}});
}

}  // namespace poolwise
