rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 310000000
  files:
  - duration:
      nanoseconds: 310000000
    message_count: 961
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 961
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 63
    topic_metadata:
      name: /clock
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: rosgraph_msgs/msg/Clock
      type_description_hash: 
        RIHS01_692f7a66e93a3c83e71765d033b60349ba68023a8c689a79e48078bcb5c58564
  - message_count: 63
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
  - message_count: 63
    topic_metadata:
      name: /load/imu
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: sensor_msgs/msg/Imu
      type_description_hash: 
        RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b
  - message_count: 64
    topic_metadata:
      name: /lift_0_controller/commands
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 64
    topic_metadata:
      name: /lift_1_controller/commands
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 64
    topic_metadata:
      name: /lift_2_controller/commands
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/Float64MultiArray
      type_description_hash: 
        RIHS01_1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f
  - message_count: 63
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
  - message_count: 63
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
  - message_count: 63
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
  - message_count: 63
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
  - message_count: 63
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
  - message_count: 63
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
  - message_count: 63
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
  - message_count: 63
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
  - message_count: 63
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
  - message_count: 3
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
  - message_count: 3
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
  - message_count: 3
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
  - message_count: 3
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
