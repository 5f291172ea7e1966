task: lifting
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
    episodes: 5
    values:
      push_more: eAE7oPwuI5drlv3sRd1TP2uutAcAQ3cH6w==
      dont_go_fast: eAHr51J2sOtdaB/48oRZeudEe+EL4j4uVuvsJVYwT5e4scCegUIAAOoVDHo=
      stop: eAGr93dZ2zh/lv3emtPbK8va7b2+lUx/tHOZvcE+pvIIwX32AA+7D8E=
      hurry_up: 
        eAFzaHm99HZhiT3DTDCwb92u9fbZ7632qYrH2wosj9jP/ThFwZ+zCS6vkpbWeOX7TPtnCZoXWVxm2E8V+1aYKF9uv+7y+5ehOzvt2coWfFNpyN+veS/2ZV7U2v0AIwcwTw==
      slow_down: 
        eAFr48mT59abYF+ZY3rhjNG8/cnvZ04LunjA3mX+Ut6+L3v3z7DYcqJsX7990Ys9Z23t5+5PvqitaX5zhv1uf85o5u5p9nG1bpo5Mc32DDPBYP9t4wzPxwem77+yV7Vn09qN9gC9wi9e
    visits:
      push_more: eAFjYAAChQQHEMXQkO0AAAoGAew=
      dont_go_fast: eAFjYACCggIHEMVwIBlCN4RCaAYfKA2UIxMAAEw/BCU=
      stop: eAFjYAACm0UOIIphyRwI7RANoRlyHABCMgQm
      hurry_up: eAFjYAABFwcw1eAOoRVSIbRAEYRmcIPS9lA6GUI7wORh4s4Q8QPxUHVBDgCDvQig
      slow_down: eAFjYACCA6EOIIrBIRBCL6iB0A/yIPSBICgNVXegGsJvKIDQMH0wdQ8yIOIC5Q4Avk4O1Q==
format: 1  # last, so that a file that is cut off is noticed
