task: rover.c01b15fb.py
structure: [brake, creep, drive]
constants:
  robots: 1
  ticks: 100
  dt: 0.1
  cruise: 1.0
  near: 1.5
learners:
  structure:
    search: race
    free: [0, 1, 2]
    run: [0, 20, true, 980204280]
    initial: null
    best: [2, 1, 0]
    age: 9
    spent: 9
    due: -0.13508604238021493
    entrants:
    - structure: [2, 1, 0]
      starts: [0, 4, 5, 7]
      rewards: [-6.639584861631786, -20.195001731730837, -5.44426698299835, -6.092648377649792]
      deciders: [2, 1, 0]
      rivals: [3, 1, 0]
      changes: 0
    - structure: [2, 0, 1]
      starts: [0, 5]
      rewards: [-6.8676159418978955, -4.329593872744245]
      deciders: [2, 0]
      rivals: [3, 2]
      changes: 0
    - structure: [1, 2, 0]
      starts: [0, 5]
      rewards: [-6.78525611343355, -5.408196864671071]
      deciders: [1, 0]
      rivals: [5, 0]
      changes: 0
    - structure: [0, 2, 1]
      starts: [0]
      rewards: [-420.41018261996993]
      deciders: [0]
      rivals: [6]
      changes: 0
    moves:
      activity: [9.0, 7.029999999999999, 1.85]
      successes:
      - [1.0, 1.0, 1.0]
      - [1.0, 1.0, 1.0]
      tries:
      - [2.0, 2.0, 2.0]
      - [2.0, 2.0, 2.0]
      peers: [-420.41018261996993, -6.78525611343355, -6.8676159418978955]
    recent:
    - [2, 1, 0]
    - [0, 2, 1]
    - [1, 2, 0]
    - [2, 0, 1]
    - [2, 1, 0]
    - [2, 1, 0]
    - [1, 2, 0]
    - [2, 1, 0]
    - [2, 0, 1]
format: 1  # last, so that a file that is cut off is noticed
