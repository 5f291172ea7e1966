task: lifting
structure: [dont_go_fast, push_more, stop, hurry_up, slow_down]
tables:
  push_more: {}
  dont_go_fast: {}
  stop:
    z < goal - margin: v = 0
    z ≥ goal - margin: v = 0
  hurry_up:
    level and lowest: v = push
    level and middle: v = push
  slow_down:
    level and highest: v = -push
    tilted and highest: v = -push
constants:
  robots: 3
  ticks: 20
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
  structure:
    search: zero_order
    free: [0, 1, 2, 3, 4]
    run: [0, 3, true, 3778983603]
    initial: null
    best: [1, 0, 2, 3, 4]
    episodes: 3
    spent: 3
    scale: 0.0664760321689149
    running: [2, 4, 3, 1, 0]
    holder: null
    tried:
    - [0.33261082631845995, 1, 0, 4, 2, 3]
    - [-0.35100421402603255, 2, 4, 3, 1, 0]
    playoff:
      entrants:
      - [1, 0, 2, 3, 4]
      totals: [0.22623765117798852]
      budget: 0
      start: 3
      done: 0
    values:
    - [0.0, 0.0041601175934853855, 0.0, 0.0, 0.0]
    - [0.00251705492798049, 0.0, 0.0, 0.0, -0.004721148764287732]
    - [0.0, 0.0, 0.0, -0.0006779505331711253, -0.0006787969676996364]
    - [0.0, 0.0009084755487768494, -0.0003805653071729466, 0.0, 0.0]
    - [-0.0007639146003509102, 0.0, 0.0, -0.0007585120142111686, 0.0]
    untried:
    - [1.0, 0.7003, 0.7005996999999999, 1.0, 1.0]
    - [0.7003, 1.0, 1.0, 1.0, 0.7005996999999999]
    - [1.0, 1.0, 1.0, 0.7005996999999999, 0.7003]
    - [1.0, 0.7005996999999999, 0.7003, 1.0, 1.0]
    - [0.7005996999999999, 1.0, 1.0, 0.7003, 1.0]
  behaviors:
    episodes: 3
    values:
      push_more: eAGrzfy4bM39tfafn9pff9S2xB4AWGoKLg==
      dont_go_fast: eAGr+fV2yZEp0+0DxI4nOe+p3v+FuULySNsS+6Kb9tpl26vsGSgEADWKEE4=
      stop: eAHjDP+++XrOhP0vazrS7vyQ3N9gbBxt5LNwPwMUAAANVgy7
      hurry_up: 
        eAGL2iE388KXBfsZZoKBPQMDw4Occ9PsGdLT7Fojpu8H8iEAKr9U5zanePsUkLzf79g5+1cLCAJBoX22i4tRlcIWuPoGY+NoI5+F+wEZLSG4
      slow_down: 
        eAFTmDXT+5pB+34F481LoyWO7xd9veq69L5p9q8EBJunvN68n2EmCHTaO6Q9M33EvW3/r53f/UyapgD5aQ7zbXfuTzA2VszkXwxVN3O/3oo33R8eTti/R1d6p9Xi+fYACWgwQQ==
    visits:
      push_more: eAH7//////oVJ+2B1P//V//YAwBzqw03
      dont_go_fast: eAH7/x8Inty0ZwCCHVN5HUD0h6t/7P+BxPUngMVBYuQCAItnEYo=
      stop: eAH78////3rGU/Z/gfR/9g4I/Z/dngEKAHCxEYg=
      hurry_up: eAH7+x8EJtv/BdPtUHqh/W8w/70dhM6H8vMh8oxL4PKo+trtGaAAIs5uDwArh0mG
      slow_down: eAH7/R8E5tv/BtP19v9ANPMi+79gPjtcHCI/HyLOvAQq/t8Oom46XB1YP/cEiDruKfYABBRNbA==
format: 1  # last, so that a file that is cut off is noticed
