rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 6300000000
  files:
  - duration:
      nanoseconds: 6300000000
    message_count: 226
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 226
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 22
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
  - message_count: 22
    topic_metadata:
      name: /camera/image_raw
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 22
    topic_metadata:
      name: /diff_drive_controller/odom
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 23
    topic_metadata:
      name: /diff_drive_controller/cmd_vel
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
      type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
  - message_count: 22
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
  - message_count: 22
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
  - message_count: 22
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
  - message_count: 22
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
  - message_count: 22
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
  - message_count: 20
    topic_metadata:
      name: /policy/adult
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
      name: /learned/adult
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1"
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  version: 8
