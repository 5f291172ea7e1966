# Five behaviors learn when to act, from empty tables, while their structure is learned too.
task: lifting
learn: both
from_scratch: true
episodes: 200
behaviors:
  method: values
