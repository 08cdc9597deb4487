"""The physics of gases, and finding their plumes.

docs/method.md tells the method, under "Finding the plume" and "A gas from its spectrum". To read
the code, start at `detection.detector.Detector.fit`.

- `frames` makes the reference image, aligns it with a frame, and removes drift. What is left of
  the frame is its *residual*.
- `detection` models the residual's background, outlines the plumes, and names their gases.
- `physics` computes what a gas does to light, and how little of it can be detected.
- `selection` scores bands and filters by how well they find and name thin plumes.
- `plain` is the plain recipe, which finds a plume by k-means instead of by the detector.

Where a plume's threshold is decided
------------------------------------
The detector's thresholds are in standard deviations of plume-free scores. They follow from the
false-alarm rate, which is the config's `detection.false_alarm_rate`.

- A plume's outline: `detection.pooling.Thresholds.at` turns that rate into two thresholds for the
  pooled (smoothed) score, `edge` and `peak`. `detection.pooling.regions` applies them, after
  `detection.region_judge.RegionJudge` has discounted the regions that look like ground. Neither
  threshold is taken lower than the noise of a single pixel. If the background is mostly white
  noise, that floor is about seven pooled standard deviations, and so it decides the outline.
- A single pixel's alarm, and with it the detection limits: `physics.limits.alarm_threshold`.
  In `svmbands.sensor.heads.gases`, `alarms.AlarmRule` stores it with the model, and
  `plume_map.PlumeMap.threshold` raises it for a frame that needs it.

- Which of a plume's pixels are trained on: those whose unpooled score passes `edge` too, in
  `svmbands.sources.gases.robust_frames`.

The plain recipe has no false-alarm rate. Its threshold is `plain.PLUME_DISTANCE`.
"""
