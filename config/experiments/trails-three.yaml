# Three trails and three reinforcers. `floor` may also be the path of your own image.
task: trails
learn: evolution
floor: three-trails
