# For launch/gripper.launch.py with driver:=ros2_control.
gripper_controller_manager:
  ros__parameters:
    update_rate: 100
    gripper_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    robotiq_gripper_controller:
      type: parallel_gripper_action_controller/GripperActionController

robotiq_gripper_controller:
  ros__parameters:
    joint: robotiq_85_left_knuckle_joint
    # The hardware's own names for these, which take newtons and metres a second.
    max_effort_interface: robotiq_85_left_knuckle_joint/set_gripper_max_effort
    max_effort: 100.0
    max_velocity_interface: robotiq_85_left_knuckle_joint/set_gripper_max_velocity
    max_velocity: 0.05
    allow_stalling: true
