# Real data: sulphur dioxide over Etna, from a camera with two filters. `make etna` runs and maps it.
# The cross-section is by Bogumil, Orphal and Burrows (University of Bremen, 2000), at 293 K, as
# shipped with iFit (MIT).
library:
  gases: {SO2: so2_cross_section.csv}
  background: data/etna/sky_*.hdr
output: ../results/etna
bands: {shared: 2}
