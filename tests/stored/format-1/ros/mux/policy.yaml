task: mux
structure: [pad, creep, back, cruise]
constants:
  topics:
    pad:
      topic: pad_in
      timeout: 0.45
      priority: 90
    back:
      topic: back_in
      timeout: 99.0
      priority: 20
    creep:
      topic: creep_in
      timeout: 99.0
      priority: 30
    cruise:
      topic: cruise_in
      timeout: 99.0
      priority: 10
  locks:
    halt:
      topic: halt_in
      timeout: 0.0
      priority: 255
  use_stamped: null
  reorder: [back, creep, cruise]
  pinned: []
  window: 0.6
format: 1  # last, so that a file that is cut off is noticed
