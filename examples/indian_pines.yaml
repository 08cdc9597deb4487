# Real data: the AVIRIS Indian Pines scene, 16 classes and 120 pairs. Run it with `make pines`.
# Baumgardner, Biehl and Landgrebe (2015), Purdue University Research Repository,
# doi:10.4231/R7RX991C, CC BY 3.0.
scene:
  cube: data/indian_pines.hdr
  labels: data/indian_pines_labels.hdr
output: ../results/indian_pines
bands: {shared: 10}
