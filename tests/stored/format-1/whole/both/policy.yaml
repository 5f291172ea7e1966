task: lifting
structure: [dont_go_fast, hurry_up, push_more, stop, slow_down]
tables:
  push_more: {}
  dont_go_fast: {}
  stop:
    z < goal - margin: v = 0
    z ≥ goal - margin: v = 0
  hurry_up:
    level and lowest: v = push
    tilted and lowest: v = push
    tilted and middle: v = push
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
  structure:
    search: zero_order
    free: [0, 1, 2, 3, 4]
    run: [0, 20, true, 380628155]
    initial: null
    best: [1, 3, 0, 2, 4]
    episodes: 20
    spent: 20
    scale: 0.08117805657194299
    running: [2, 4, 1, 0, 3]
    holder: null
    tried:
    - [17.952710080891794, 3, 1, 0, 4, 2]
    - [12.526275721254398, 4, 3, 2, 0, 1]
    - [11.50020623756572, 1, 3, 0, 2, 4]
    - [9.933333333333334, 2, 4, 1, 0, 3]
    - [8.383935976121547, 1, 0, 4, 2, 3]
    - [3.4526528820394673, 3, 1, 2, 4, 0]
    - [2.4539943586413666, 0, 2, 1, 3, 4]
    - [2.3252249609368367, 4, 0, 3, 1, 2]
    - [-3.907303811516593, 2, 4, 3, 1, 0]
    playoff:
      entrants:
      - [1, 3, 0, 2, 4]
      - [4, 3, 2, 0, 1]
      totals: [66.68990851178135, 56.30188564105572]
      budget: 1
      start: 12
      done: 1
    values:
    - [0.003543352122971183, 0.014020304980002642, 0.009600696703949927, 0.008676569703969383, 
        0.004511703110674056]
    - [0.001990935261913176, 0.0021277218787583035, 0.00046784338659450165, 0.004660359606074848, 
        -0.00327339123604469]
    - [-2.159691135048459e-05, 0.00012655526094535458, 0.005824039652441462, 0.0034406639448012286, 
        -0.00031300692682218134]
    - [0.00017436174031742563, -0.0013352597653557433, 0.0011110379627159936, 8.258632634382105e-06, 
        0.0017858360303366588]
    - [0.0002467086775336564, 0.0, -0.00017231702669593025, 4.8015072853764044e-05, 
        2.7390261820459864e-05]
    untried:
    - [0.4927244206861721, 0.49167622545580125, 0.4925121561815543, 0.4923074441736606, 
        0.4923056522586753]
    - [0.4918848492303455, 0.4923074441736606, 0.4927244206861721, 0.49209685000838366, 
        0.4925121561815543]
    - [0.49251663373248544, 0.49293289446668564, 0.4918878387468305, 0.4920953559978941, 
        0.49209326438111517]
    - [0.4927226305613099, 0.4920953559978941, 0.49167622545580125, 0.4927244206861721, 
        0.4923074441736606]
    - [0.49167772096179674, 0.49251424570671665, 0.4927256141017515, 0.49230147111673406, 
        0.4923068468688648]
  behaviors:
    episodes: 20
    values:
      push_more: eAHzfnR4D2v/UvuABx5Hr72cYw8ASvEI/A==
      dont_go_fast: eAHbL6R17aDcSvtzPM6vjl9YYl/3JYRtButWe52wbvsWg3X2DBQCAJRaDmQ=
      stop: eAEBIADf/049vsao84I/L7au3Vp0oD90zatWCVC8P5wpqoCE58E/E7EQeQ==
      hurry_up: 
        eAEBYACf/7lP/fUIsHu/TwCIqd7Tgj82DRwXmpywPwSmc4SFEr4/7JhLP3Dloj+r/LUtTnuTP+lCH3FQt7I/rhNbldUKwT/5Op8t7ZCjP0i4q1KmN4M/+qfUb41kxT+Ub8r7UoxXP9hGL2k=
      slow_down: 
        eAEBYACf/0NUdX4rSmW/nMJaVSFPtb8TGETbterBP/Ds5+XJvsC/53bPFc9LoD/H3OogmJmZv7hc6waIHsE/MESJz96muj+U6yRusfWgPzsNuWu97ZK/sW4upHZ4xT9jurH9U4vIP9aKNKA=
    visits:
      push_more: eAH7YcFgxNPX4PCRwaZlCYexAwAyHgWN
      dont_go_fast: eAFbxBNZGCna5NB8KuvXNMVihxkxsQ1JUlEOfwNWh2x6nOjAQCEAAGqkDi0=
      stop: eAELqupV/u5U7vBc2HXTikMxDmXH9LcW+Es47OCL6d15r9gBAPBXDpQ=
      hurry_up: 
        eAEBYACf/5j0IqyMzVlAZKQY/8h1VUBV9GdFkyIPQHvav4vcSWVAr9owjGi2Z0B3WO0tlBMdQGxPovR7GlJA8+abNYB6VkDi2ihHSE1nQO9VDhPFfRNA7iBmkC5pZ0BGQ7pn6SUSQJ2XKvU=
      slow_down: 
        eAEBYACf/5blfCJi8mRAoDkvVmxBFEACrYzcVp5QQL4H/zxSmvY/1DT2UQNdZkDAK/5LgZz+Py7b/lopD1FAkThJLu8D7j9XwIrfLYdlQNmUBdqwkRtA59q9igQfXUAQxKqXgqsEQD9/K6g=
format: 1  # last, so that a file that is cut off is noticed
