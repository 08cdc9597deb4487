# Simulated apples under a line scanner; `make specimens` writes them and runs this.
specimens:
  cubes:
    sound: data/apples/sound/*/capture/sound_*.hdr
    bruised: data/apples/bruised/*/capture/bruised_*.hdr
    rotten: data/apples/rotten/*/capture/rotten_*.hdr
calibration:
  white: '{folder}/WHITEREF_{stem}.hdr'
  dark: '{folder}/DARKREF_{stem}.hdr'
preprocess: [absorbance]
pairs: none
output: ../results/specimens
