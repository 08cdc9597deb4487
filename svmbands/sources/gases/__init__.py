"""The inputs of gases: releases, simulated releases, and library spectra."""
