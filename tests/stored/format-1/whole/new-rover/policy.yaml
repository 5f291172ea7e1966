task: rover.c01b15fb.py
structure: [brake, drive]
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
    best: [2, 0]
    age: 20
    spent: 0
    due: -1.0
    entrants:
    - structure: [2, 0, 1]
      starts: [0, 5, 7, 4, 11, 12, 13, 16, 17, 19]
      rewards: [-6.8676159418978955, -4.329593872744245, -6.463905300473256, -19.90381556185343, 
          -20.55565527938143, -16.826387921426498, -6.508180215993017, -14.561539618007048, 
          -15.596501061886114, -4.340239953288913]
      deciders: [2, 0]
      rivals: [3, 2]
      changes: 1
    - structure: [2, 1, 0]
      starts: [0, 4, 5, 7, 16]
      rewards: [-6.639584861631786, -20.195001731730837, -5.44426698299835, -6.092648377649792, 
          -14.435864596431099]
      deciders: [2, 1, 0]
      rivals: [3, 1, 0]
      changes: 0
    - structure: [1, 2, 0]
      starts: [0, 5, 4]
      rewards: [-6.78525611343355, -5.408196864671071, -20.228665018300156]
      deciders: [1, 0]
      rivals: [5, 0]
      changes: 0
    - structure: []
      starts: [11]
      rewards: [-56.61458524073009]
      deciders: [-1]
      rivals: [1]
      changes: 0
    - structure: [0, 2, 1]
      starts: [0]
      rewards: [-420.41018261996993]
      deciders: [0]
      rivals: [6]
      changes: 0
    moves:
      activity: [20.0, 13.35, 4.35]
      successes:
      - [1.0, 1.0, 1.0]
      - [1.0123456790123457, 1.0, 1.0123456790123457]
      tries:
      - [2.0, 2.0, 2.0]
      - [3.0, 2.0, 3.0]
      peers: [-420.41018261996993, -6.78525611343355, -6.8676159418978955, -56.61458524073009]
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
    - [2, 0, 1]
    - [2, 0, 1]
    - [2, 0, 1]
    - [2, 0, 1]
    - [2, 0, 1]
    - [1, 2, 0]
    - []
    - [2, 0, 1]
    - [2, 0, 1]
    - [2, 1, 0]
    - [2, 0, 1]
format: 1  # last, so that a file that is cut off is noticed
