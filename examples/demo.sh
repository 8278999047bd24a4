#!/bin/sh
# The main job, on simulated data unless HISTORY, TODAY, TARGET and BY name your own.
set -eu
root=$(dirname "$(dirname "$0")")
PATH=$root/build/bin:$PATH
work=$root/build/demo
rm -rf "$work" && mkdir -p "$work"
show() { printf '\n$ %s\n' "$*" && "$@"; }

if [ -z "${HISTORY:-}" ]; then
  HISTORY=$work/history.csv TODAY=$work/today.csv TARGET=gas BY=month
  echo "Simulated gas sensors: six labelled months, and an unlabeled day that is like April."
  awk -v months="jun may apr mar feb jan" -v rows=300 -v seed=1 -v labels=1 -f "$root/examples/simulate.awk" >"$HISTORY"
  awk -v months=apr -v rows=100 -v seed=2 -v labels=0 -f "$root/examples/simulate.awk" >"$TODAY"
fi
show poolwise pool add "$work/sensors.pool" "$HISTORY" --target "${TARGET:?name the label column}" --by "${BY:?name the domain column}"
show poolwise rank "$work/sensors.pool" "${TODAY:?name the unlabeled file}" --report "$work/ranking.html"
show poolwise predict "$work/sensors.pool" "$TODAY" --proba -o "$work/predictions.csv"
show head -n 4 "$work/predictions.csv"
