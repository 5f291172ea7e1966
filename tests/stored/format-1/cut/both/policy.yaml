task: lifting
structure: [dont_go_fast, hurry_up, stop, slow_down, push_more]
tables:
  push_more: {}
  dont_go_fast:
    0 < v ≤ 1: v = v - brake
  stop:
    z ≥ goal - margin: v = 0
  hurry_up:
    tilted and lowest: v = push
    level and middle: v = push
    tilted and middle: v = push
  slow_down:
    tilted and middle: v = -push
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
    best: [1, 3, 2, 4, 0]
    episodes: 7
    spent: 7
    scale: 0.08117805657194299
    running: [1, 3, 0, 2, 4]
    holder: null
    tried:
    - [17.952710080891794, 3, 1, 0, 4, 2]
    - [12.526275721254398, 4, 3, 2, 0, 1]
    - [11.50020623756572, 1, 3, 0, 2, 4]
    - [8.383935976121547, 1, 0, 4, 2, 3]
    - [3.4526528820394673, 3, 1, 2, 4, 0]
    - [2.2603919465404796, 0, 2, 1, 3, 4]
    - [-3.907303811516593, 2, 4, 3, 1, 0]
    playoff: null
    values:
    - [0.002061403678621833, 0.014020304980002642, -0.00014472983037998015, 0.008676569703969383, 
        0.0028203895309488907]
    - [0.0026152231387341985, 0.0021277218787583035, 0.00019771391984380296, 0.004660359606074848, 
        -0.004681195241817205]
    - [-2.159691135048459e-05, -7.753666398953245e-06, 0.005824039652441462, 0.0010074363118800958, 
        -0.0004454414777029118]
    - [0.0002728184987316747, -0.0004312985113217011, 0.0011110379627159936, 0.0, 
        0.0017858360303366588]
    - [0.0002467086775336564, 0.0, -7.406429329439904e-05, 6.830155401164309e-05, 
        2.7390261820459864e-05]
    untried:
    - [0.7011982011997, 0.49167622545580125, 0.7005996999999999, 0.4923074441736606, 0.7008991003]
    - [0.7003, 0.4923074441736606, 0.7011982011997, 0.49209685000838366, 0.7005996999999999]
    - [0.49251663373248544, 0.7011982011997, 0.4918878387468305, 0.7005996999999999, 0.7003]
    - [0.7008991003, 0.7005996999999999, 0.49167622545580125, 0.7011982011997, 0.4923074441736606]
    - [0.49167772096179674, 0.7008991003, 0.7014970029985004, 0.7003, 0.4923068468688648]
  behaviors:
    episodes: 7
    values:
      push_more: eAHbbDS7sOzHfvtU/pmvM17W2gMAR5QIYw==
      dont_go_fast: eAH7UvBm2/yMnfZ/Gr8xN1gvtm+MzD0Wvr3UniP6rKLP01n2DBQCADb1EEM=
      stop: eAEBIADf/9UytM3ht6A/n5zjQMFKgT/24kI4s+p6v/0kL7s5frU/OaoSBw==
      hurry_up: 
        eAEBYACf/2EOQ3M+Mpq/JfJrFeGVnL/lgWzIlsWgP2qtz1FXprA/+/YEEuDhpb+530i/XoGFv2EmSvbHh60/enE03zgBsT96qGCKWthDv0hdEtuuSKG/2PK4Z3abrz8pGxG2wC+Yv3jgMcU=
      slow_down: 
        eAEBYACf/++sxS0Odok/6KB3OBSDr78p0R7TWw/QP+Iakteh5Ke/MJUCG/vZgz8T4lB8gmqPv2JkIa9J18o/XWJPZ4AM0T++7rp33Gl/Px3khX8WL4G/FxkF1q6zwT8BNejRMTHCP/xlLjU=
    visits:
      push_more: eAFjYGB40HHlkz0LA8OJKZbcDgAt8AVS
      dont_go_fast: eAH7////n+U2hg4MDAkuMjxFDv/+/5/i5eIA5DOsezHZCERTBACElw4F
      stop: eAEBIADf//3//2/g1vE//P//oHXzPkD9//8fogTgP/7//3VnBSJAhpAU7w==
      hurry_up: 
        eAH7+/9//RbV9/Z//v8/vOy2rsP////vF9e9tP/3/79Fg6eJw9///yPndmg5MDAwCNy1+GgP5L/N69JyAMoHry6UAdHyqxQ/2//+/3+7Q4YuiH86ZL4xWPyW8xN7AI2MO0E=
      slow_down: 
        eAFjZmBgaGTabg+kGDb8q7RnAtIOzyeC6YbNnvbMQH5M0zYwfwFPC5jmcJ0AFm9oDobId26zZwSqa3jQYP8fCMx3zgDR/CtWf7AHADJdHOQ=
format: 1  # last, so that a file that is cut off is noticed
