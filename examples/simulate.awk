# Simulated gas sensors: three gases, six sensors, and a drift that differs from month to month.
# Usage: awk -v months="jan feb" -v rows=300 -v seed=1 -v labels=1 -f simulate.awk
function noise() { return sqrt(-2 * log(1 - rand())) * cos(6.283185 * rand()) }
BEGIN {
  srand(seed)
  split("ethanol ammonia acetone", gases)
  print (labels ? "month,gas," : "") "s1,s2,s3,s4,s5,s6"
  for (m = split(months, names); m >= 1; m--) {
    age = (index("janfebmaraprmayjun", names[m]) + 2) / 3
    for (i = 0; i < rows; i++) {
      gas = 1 + int(3 * rand())
      line = labels ? names[m] "," gases[gas] "," : ""
      for (s = 1; s <= 6; s++) {
        value = 10 + 3 * sin(s * gas + 0.9 * age) + 1.5 * cos(s * age) + 0.8 * noise()
        line = line sprintf("%.3f%s", value, s < 6 ? "," : "")
      }
      print line
    }
  }
}
