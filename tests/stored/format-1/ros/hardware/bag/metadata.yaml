rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 10524887963
  files:
  - duration:
      nanoseconds: 10524887963
    message_count: 3057
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 1798911046641349040
  message_count: 3057
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1798911046641349040
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 0
    topic_metadata:
      name: /emergency_stop
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Bool
      type_description_hash: 
        RIHS01_feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9
  - message_count: 15
    topic_metadata:
      name: /orders
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 41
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
  - message_count: 0
    topic_metadata:
      name: /robot_0/jog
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
      name: /robot_1/jog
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
      name: /robot_2/jog
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 11
    topic_metadata:
      name: /robot_0/latency
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 11
    topic_metadata:
      name: /robot_1/latency
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 11
    topic_metadata:
      name: /robot_2/latency
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 285
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 282
    topic_metadata:
      name: /imu_sensor_broadcaster/imu
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: sensor_msgs/msg/Imu
      type_description_hash: 
        RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b
  - message_count: 462
    topic_metadata:
      name: /front_lift_controller/commands
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 404
    topic_metadata:
      name: /left_lift_controller/commands
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 423
    topic_metadata:
      name: /right_lift_controller/commands
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 234
    topic_metadata:
      name: /robot_0/sensors
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 203
    topic_metadata:
      name: /robot_1/sensors
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 216
    topic_metadata:
      name: /robot_2/sensors
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 26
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
  - message_count: 26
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
  - message_count: 124
    topic_metadata:
      name: /robot_0/cmd_vel
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 124
    topic_metadata:
      name: /robot_1/cmd_vel
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 124
    topic_metadata:
      name: /robot_2/cmd_vel
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 26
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
  - message_count: 2
    topic_metadata:
      name: /performance
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 2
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
  - message_count: 0
    topic_metadata:
      name: /policy/loaded
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 2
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
  - message_count: 2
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
