task: lifting
structure: [stop, slow_down, push_more]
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
  structure:
    search: race
    free: [0, 1, 2, 3, 4]
    run: [3, 20, true, 1451863359]
    initial: [2, 4, 3, 1, 0]
    best: [2, 4, 0]
    age: 34
    spent: 9
    due: 0.8787269859104843
    entrants:
    - structure: [2, 4, 3, 1, 0]
      starts: [25, 26, 27, 28, 29, 30, 31]
      rewards: [40.65369182405991, 31.99406541145092, 29.456095355966415, 37.822529771365204, 
          40.01691850768401, 34.156480951327815, 38.44140991494057]
      deciders: [2, 0, 4]
      rivals: [25, 0, 1]
      changes: 1
    - structure: [2, 4]
      starts: [30]
      rewards: [10.0]
      deciders: [2, -1]
      rivals: [17, 9]
      changes: 0
    - structure: [0, 4, 3]
      starts: [27]
      rewards: [2.266666666666618]
      deciders: [0]
      rivals: [20]
      changes: 0
    moves:
      activity: [9.0, 0.0, 6.686666666666666, 5.01111111111111, 1.9944444444444442]
      successes:
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      - [2.0, 1.0, 1.0, 1.0, 1.0]
      tries:
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      - [3.0, 2.0, 2.0, 2.0, 2.0]
      peers: [2.266666666666618, 10.0]
    recent:
    - [2, 4, 3, 1, 0]
    - [2, 4, 3, 1, 0]
    - [2, 4, 3, 1, 0]
    - [2, 4, 3, 1, 0]
    - [2, 4, 3, 1, 0]
    - [2, 4, 3, 1, 0]
    - [2, 4, 3, 1, 0]
    - [0, 4, 3]
    - [2, 4]
format: 1  # last, so that a file that is cut off is noticed
