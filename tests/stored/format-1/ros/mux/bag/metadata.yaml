rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 6870501787
  files:
  - duration:
      nanoseconds: 6870501787
    message_count: 488
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 1798911029390736171
  message_count: 488
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1798911029390736171
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 0
    topic_metadata:
      name: /pad_in
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 64
    topic_metadata:
      name: /back_in
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 64
    topic_metadata:
      name: /creep_in
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 64
    topic_metadata:
      name: /cruise_in
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 0
    topic_metadata:
      name: /halt_in
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Bool
      type_description_hash: 
        RIHS01_feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9
  - message_count: 62
    topic_metadata:
      name: /mux/earned
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64
      type_description_hash: 
        RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
  - message_count: 51
    topic_metadata:
      name: /cmd_vel_out
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 4
    topic_metadata:
      name: /mux/controller
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 34
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
      type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
  - message_count: 42
    topic_metadata:
      name: /observations
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 42
    topic_metadata:
      name: /decisions
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 42
    topic_metadata:
      name: /reward
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 1
    topic_metadata:
      name: /settings
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 6
    topic_metadata:
      name: /episodes
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 6
    topic_metadata:
      name: /policy/structure
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 6
    topic_metadata:
      name: /learned/structure
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  version: 8
