# A run's settings, as hbrl wrote them.
task: lifting
learn: structure
seed: 3
constants:
  robots: 3
  ticks: 300
  dt: 0.005
  physics_step: 0.005
  side: 1.0
  travel: [0.0, 4.5]
  start: [2.0, 3.0]
  last_start: [2.0, 3.0]
  max_speed: .inf
  max_acceleration: .inf
  delay: 0.0
  height_noise: 0.0
  tilt_noise: 0.0
  coast: true
  goal: 3.0
  fast: 5.0
  tilted: 5.0
  score_band: 0.5
  score_tilt: 10.0
  push: 1.0
  brake: 0.5
  margin: 0.2
  still: 0.2
  tilt_weight: 0.5
  rest_weight: 0.1
  rise_weight: 5.0
  speed_weight: 0.1
episodes: 20
pinned: null
learner: race
options:
  entrants: 10
  evidence: 1.7
  max_starts: 50
  opening: 5.0
  sketches: 0.05
  closing: 0.2
policy:
  task: lifting
  constants:
    robots: 3
    ticks: 300
    dt: 0.005
    physics_step: 0.005
    side: 1.0
    travel: [0.0, 4.5]
    start: [2.0, 3.0]
    last_start: [2.0, 3.0]
    max_speed: .inf
    max_acceleration: .inf
    delay: 0.0
    height_noise: 0.0
    tilt_noise: 0.0
    coast: true
    goal: 3.0
    fast: 5.0
    tilted: 5.0
    score_band: 0.5
    score_tilt: 10.0
    push: 1.0
    brake: 0.5
    margin: 0.2
    still: 0.2
    tilt_weight: 0.5
    rest_weight: 0.1
    rise_weight: 5.0
    speed_weight: 0.1
  structure: [stop, slow_down, hurry_up, dont_go_fast, push_more]
  tables:
    push_more:
      always: v = push
    dont_go_fast: {}
    stop:
      z ≥ goal - margin: v = 0
    hurry_up:
      level and lowest: v = push
      tilted and lowest: v = push
      level and middle: v = push
      level and highest: v = push
    slow_down:
      tilted and highest: v = -push
  learners:
    behaviors:
      episodes: 12
      values:
        push_more: eAFLP1SYHyq71F5U8N9J5/dr7QE8BQdr
        dont_go_fast: eAHb7qRYbeKywp7tKOerzSIL7J2YWa4rB22wz7r7oWdy5VJ7BgoBADLkDZA=
        stop: eAETWbkqoe7vYvvwguxzj2067T9v4Z+u1Lnc/pXBmx+eFvvtAQ5pEGc=
        hurry_up: 
          eAEBYACf/8kh4cQRh4s/9DpLKzBvmT8ER3se1B65P/5Og/hlRsQ/58ESgEK1gD9SIJ3HdEKEPzqK2ZxjILE/PBgKgoEXpD/nZi87bjZFP+YWHdw4yIY/Wn9a7LLAfL/gPulfSvSpvwcwLAc=
        slow_down: 
          eAEBYACf/8gGlFPVWJY/RwLjz7nsq7+7pII2/0XCP4j4ApzPTb+/h6mMpM1Jgz9JNWWx8lCgv7ivh2cYnKw/4rgBCfDyoj/5rfBS6ciBPwCZmZmZmZm/21bpmmRilL+NqlZ4AT22P/z3NFE=
      visits:
        push_more: eAFjYACCgmIHEMVwo8MBAA92AsQ=
        dont_go_fast: eAFjYACCjFYHEMWwoRBCB1RB6AfJEBooRS4AAI1FBRw=
        stop: eAFjYAACzu0OIIrBahmETqiH0AEzHAA72QRo
        hurry_up: eAFjYACCBYkOIIqhoQJCBxRD6AndEDohAUIfKIXQEi0QekEVhHaIhtAFZRD6QRaEbghzAACN5A4k
        slow_down: eAFjYACCFQ0OIIohIRtCz5kEoRlqIPSHWgj9IAtCb5kAoQ9AxR2g9IJ0iLhAMYS26HQAAMygDt4=
  format: 1
format: 1  # last, so that a file that is cut off is noticed
