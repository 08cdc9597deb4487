# Simulated juices under a near-infrared spectrometer; `make sugar` writes them and runs this.
table: {file: data/juices.csv, value: sugar, group: sample}
output: ../results/sugar
