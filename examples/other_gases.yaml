# Another SIMULATED pair: two nerve-agent simulants whose main bands overlap.
simulate:
  gases: [DMMP, TMP]
output: ../results/other_gases
bands: {keep: 4, shared: 4}
